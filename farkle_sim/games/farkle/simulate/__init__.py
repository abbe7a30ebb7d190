"""Playing many turns with random dice."""
