"""Bitboards, move generation and threats."""
