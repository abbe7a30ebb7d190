"""Lux et Umbra: chess in which dice say which colour of square may move."""
