"""Hold-and-reroll dice combat: fights and runs."""
