"""Yahtzee, its house rules and the daily game."""
