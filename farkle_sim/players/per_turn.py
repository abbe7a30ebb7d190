"""Each player's mean of a figure over their turns, with its interval."""

import math

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints, sums
from farkle_sim.core.stats.estimate import NEVER_SEEN, Estimate, student_t

FEWEST_TURNS = 30  # for an interval
SLIP = 0.25  # of an average roll's points: a mistake that a short log may lack


def means(player: Ints, figure: Floats, players: int, rare: float) -> list[Estimate]:
    """From [turn] arrays. `rare` is the size of an event that a short log may have missed.

    Most turns cost little and a few cost much, so Student's interval is widened by the most that
    such unseen events are likely to add.
    """
    counts = np.bincount(player, minlength=players)
    mean = sums(player, figure, players) / np.maximum(counts, 1)
    squares = sums(player, (figure - mean[player]) ** 2, players)
    found = []
    for turns, value, square in zip(counts.tolist(), mean.tolist(), squares.tolist(), strict=True):
        if turns < FEWEST_TURNS:
            found.append(Estimate.normal(value if turns else math.nan, math.nan))
            continue
        stderr = math.sqrt(square / (turns - 1) / turns)
        margin = student_t(turns - 1) * stderr + NEVER_SEEN * rare / turns
        found.append(Estimate(value, stderr, value - margin, value + margin))
    return found
