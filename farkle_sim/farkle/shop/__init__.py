"""The ten-bank game: Farkle for one player, with a shop of perks."""
