"""Playing games with random dice."""
