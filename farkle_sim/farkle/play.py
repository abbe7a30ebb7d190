"""The simulator's kernel: many turns, played with random rolls."""

import numpy as np
from numpy import uintp

from ..core.arrays import Ints, Words
from ..core.kernel import kernel
from ..core.streams import Urns, draw
from .policy import Policy, decide
from .steps import BANKED, FARKLED, PLAYING, after, hand_of, row_of, status_of
from .table import Table

SIDE_BY_SIDE = 1024
NO_LANES, NO_LOG = np.zeros(0, np.int8), np.zeros((0, 2), np.int64)


@kernel
def play_turns(
    table: Table,
    urns: Urns,
    policy: Policy,
    most_rolls: int,
    rng: Words,
    turns: Ints,
    lanes: Ints,
    log: Ints,
) -> None:
    """Play each of the packed `turns` to its end. If `log` has rows, count rolls and hot dice.

    Each turn follows its own one of the policy's `lanes`, or the first if none are given.

    One random number picks the class of a whole roll. A turn on its own is a chain of look-ups
    and a branch that no processor can predict, so turns go side by side, a roll of each at a
    time: the look-ups overlap, and an ended turn drops out of `playing` without a branch.
    """
    playing = np.empty(SIDE_BY_SIDE, uintp)
    full = len(table.can_bank) - 1
    for first in range(0, len(turns), SIDE_BY_SIDE):
        count = min(SIDE_BY_SIDE, len(turns) - first)
        for i in range(count):
            playing[i] = first + i
        for _ in range(most_rolls):
            still = 0
            for i in range(count):
                turn = playing[i]
                row, hand = row_of(turns[turn]), hand_of(turns[turn])
                lane = lanes[turn] if len(lanes) else 0
                step = decide(table, policy, row, hand, draw(urns, hand, rng), lane)
                turns[turn] = after(turns[turn], step)
                playing[uintp(still)] = turn
                still += status_of(step) == PLAYING
                if len(log):
                    log[turn, 0] += 1
                    log[turn, 1] += row_of(step) > 0 and hand_of(step) == full
            count = still
            if count == 0:
                break


@kernel
def banked_rows(turns: Ints) -> Ints:
    """The rows that each finished turn banked, 0 for a farkle. They are written over `turns`."""
    finished = 0
    for turn in turns:
        turns[uintp(finished)] = row_of(turn) * (status_of(turn) == BANKED)
        finished += (status_of(turn) == BANKED) | (status_of(turn) == FARKLED)
    return turns[:finished]
