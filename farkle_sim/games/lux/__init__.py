"""The dice chess Lux et Umbra."""
