"""What things are worth in the games made of turns."""
