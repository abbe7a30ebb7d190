"""Hold-and-reroll dice combat: single fights and whole runs."""
