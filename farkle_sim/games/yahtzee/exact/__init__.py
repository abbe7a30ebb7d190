"""The exact solver, the distribution of final scores, and advice."""
