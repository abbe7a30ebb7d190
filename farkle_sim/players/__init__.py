"""Playtest logs: reading them, reviewing their players, and fitting models to those."""
