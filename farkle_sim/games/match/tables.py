"""A compiled turn, as a match needs it: by the uses a game that a player has left."""

import math

import numpy as np

from farkle_sim.core.jit.arrays import Ints
from farkle_sim.engines.push_your_luck.endings import Endings
from farkle_sim.games.farkle.scoring.effect_set import Stock
from farkle_sim.games.farkle.tables.endings import endings
from farkle_sim.games.farkle.tables.turn import Turn


def level_of(uses: Stock, stock: Stock) -> int:
    """A number for the uses a game that are left, out of these."""
    return int(np.ravel_multi_index(stock[: len(uses)], np.add(uses, 1))) if uses else 0


def level_endings(turn: Turn, uses: Stock) -> Endings:
    return endings(turn, lambda stock, banked: level_of(uses, stock))


def level_starts(turn: Turn, uses: Stock) -> Ints:
    """[level] the node that begins a turn."""
    stocks = len(turn.stocks) // math.prod(np.add(uses, 1).tolist())
    starts: Ints = turn.ready[stocks - 1 :: stocks, turn.outfit.full].copy()
    return starts


BY_POINTS = np.zeros((0, 0, 0, 0))
