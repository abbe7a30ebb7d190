"""The exact solver of a fight."""
