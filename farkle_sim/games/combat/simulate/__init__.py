"""Playing fights with random dice."""
