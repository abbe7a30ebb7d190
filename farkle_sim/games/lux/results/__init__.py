"""The answers about Lux et Umbra."""
