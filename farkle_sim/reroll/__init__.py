"""The hold-and-reroll step that Yahtzee and combat share."""
