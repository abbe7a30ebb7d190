"""A game in plain Python."""
