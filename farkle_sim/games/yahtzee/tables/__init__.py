"""A scorecard compiled into arrays."""
