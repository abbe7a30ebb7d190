"""Simulating turns in a row, where a third farkle costs a penalty."""

from collections.abc import Callable

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.stats.estimate import cycle_moments
from farkle_sim.engines.push_your_luck.packed_state import FARKLED, status_of

from ..exact.long_run import STREAKS


def in_a_row(play: Callable[[int, int], Ints], count: int) -> Ints:
    """[turn, field] one player's next turns, where `play(streak, n)` plays n at that streak.

    A turn's first field is its packed end. The streak is added as the last field. Turns are
    independent given the streak, so each streak's turns are played together and then dealt out.
    """
    cycles, turns, order = np.arange(count), [], []
    for streak in range(STREAKS):
        played = play(streak, len(cycles))
        turns.append(np.column_stack((played, np.full(len(played), streak))))
        order.append(cycles)
        cycles = cycles[status_of(played[:, 0]) == FARKLED]
    return np.concatenate(turns)[np.argsort(np.concatenate(order), kind="stable")[:count]]


def penalties(ends: Ints, streaks: Ints, penalty: int) -> Ints:
    """[turn]"""
    paid: Ints = penalty * ((status_of(ends) == FARKLED) & (streaks == STREAKS - 1))
    return paid


def streak_moments(points: Ints, streaks: Ints) -> Floats:
    """Turns in a row are not independent, but the stretches between restarts of the count are."""
    cycle = np.cumsum(streaks == 0)
    lengths = np.bincount(cycle)
    return cycle_moments(np.bincount(cycle, points)[lengths > 0], lengths[lengths > 0])
