"""Playing whole games with random dice."""
