"""One turn in plain Python."""
