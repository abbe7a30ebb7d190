"""The answers about dice combat."""
