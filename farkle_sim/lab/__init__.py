"""The balance lab: sweeps, tuning, comparisons and audits of any game."""
