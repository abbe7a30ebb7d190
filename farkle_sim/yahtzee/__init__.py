"""Yahtzee and its relatives: scorecards, best play, the daily game and reviews."""
