"""Best play in one turn: for points, for a target, and in the long run."""
