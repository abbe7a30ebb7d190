"""The answers about Yahtzee."""
