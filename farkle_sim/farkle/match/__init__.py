"""Matches: players take turns in a race to a target."""
