"""What the items of each game are worth, and which of them are no real choice."""
