"""Models of people, which every game takes as a strategy."""
