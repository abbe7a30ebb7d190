"""One section of the report for each game."""
