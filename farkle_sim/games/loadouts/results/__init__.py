"""The answers about loadouts and relics."""
