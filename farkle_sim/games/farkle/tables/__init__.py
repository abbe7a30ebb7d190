"""A turn compiled into a Markov decision process."""
