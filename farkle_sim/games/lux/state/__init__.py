"""A position in plain Python, and its diagram."""
