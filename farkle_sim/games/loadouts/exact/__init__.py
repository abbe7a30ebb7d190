"""Valuing sets of dice, and searching for the best."""
