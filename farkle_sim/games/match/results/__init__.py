"""The answers about a match."""
