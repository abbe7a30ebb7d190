"""The answers about one turn."""
