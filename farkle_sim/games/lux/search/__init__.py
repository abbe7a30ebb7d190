"""Expectiminimax search, and the evaluation of its leaves."""
