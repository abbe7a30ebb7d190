"""Shopping lists, the strong strategy, and the value of each choice in a state."""
