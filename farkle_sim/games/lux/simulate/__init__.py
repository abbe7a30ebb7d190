"""Playing games, and fitting an evaluation to them."""
