"""Runs of fights, with a choice of rewards between them."""
