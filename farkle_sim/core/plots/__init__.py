"""The plot style, and the plots that several games share."""
