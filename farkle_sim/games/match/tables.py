"""A compiled turn, as a match needs it: by the per-game uses that a player has left."""

import math

import numpy as np

from farkle_sim.core.jit.arrays import Ints
from farkle_sim.engines.push_your_luck.endings import Endings
from farkle_sim.games.farkle.scoring.effect_set import Charges
from farkle_sim.games.farkle.tables.endings import endings
from farkle_sim.games.farkle.tables.turn import CompiledTurn


def level_of(uses: Charges, charges: Charges) -> int:
    """A number for the per-game uses that are left, out of these."""
    return int(np.ravel_multi_index(charges[: len(uses)], np.add(uses, 1))) if uses else 0


def level_endings(turn: CompiledTurn, uses: Charges) -> Endings:
    return endings(turn, lambda charges, banked: level_of(uses, charges))


def level_starts(turn: CompiledTurn, uses: Charges) -> Ints:
    """[level] the node that begins a turn."""
    states_per_level = len(turn.charge_states) // math.prod(np.add(uses, 1).tolist())
    starts: Ints = turn.ready[states_per_level - 1 :: states_per_level, turn.config.full].copy()
    return starts


# As the values of the options at an ending: take the one with the most points.
BY_POINTS = np.zeros((0, 0, 0, 0))
