"""The ten-bank game: Farkle for one player, with a perk shop between turns."""
