"""A fight compiled into arrays."""
