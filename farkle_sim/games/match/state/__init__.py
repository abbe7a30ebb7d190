"""A match in plain Python."""
