"""Algorithms for any `GameState`, in plain Python."""
