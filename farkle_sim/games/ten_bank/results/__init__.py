"""The answers about the ten-bank game."""
