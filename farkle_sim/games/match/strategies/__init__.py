"""Fixed strategies for a turn, and the model behind the strong strategy."""
