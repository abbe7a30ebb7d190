"""The one exact solver of a turn: a sweep from high turn scores down to none."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from ..core.arrays import Floats
from ..core.kernel import inlined, kernel
from ..core.lanes import LANES, add_times, aligned, filled, larger, load, store
from ..core.progress import progress
from .table import Table, landing

SECONDS_A_CHOICE = 1e-9  # for estimates only; a full set of lanes costs about as much as one


class Payoffs(NamedTuple):
    """What each end of a turn is worth. For `LANES` problems at once, each has a last axis more."""

    ending: Floats  # [ending, row] minus infinity where it is not allowed
    slope: Floats  # [hand] past the last row, a hand is worth slope * row + offset
    offset: Floats  # [hand]


def sweep_seconds(table: Table, rows: float) -> float:
    return rows * (len(table.choice) + 2 * len(table.chance)) * SECONDS_A_CHOICE


def sweep(table: Table, payoffs: Payoffs) -> Floats:
    """[row, hand] the worth of rolling a hand, with best play after it; then lanes, if any.

        rolled[row, hand] = sum over classes of chance * max over moves of worth
        worth = max(rolled[to, left], ending[bank_ending[left], to]) where the move lands

    Turn scores only rise, so each row needs only the rows above it. A move that leaves the score
    as it is spends a use, and so leads to an earlier hand of the same row.
    """
    _, rows, *lanes = payoffs.ending.shape
    assert lanes in ([], [LANES])
    rolled, worth = (
        aligned(rows, len(table.can_bank), *lanes),
        aligned(len(table.move_hand), *lanes),
    )
    # Short calls keep the progress bar moving and let Ctrl-C through.
    block = max(1, int(0.05 / sweep_seconds(table, 1)))
    with progress("Solving", rows) as advance:
        for top in range(rows, 0, -block):
            run = _sweep_lanes if lanes else _sweep_one
            run(table, payoffs, max(top - block, 0), top, rolled, worth)
            advance(block)
    return rolled


# Two kernels, each with one signature: numba's cache can mix up two that are saved at once.
@kernel
def _sweep_one(
    table: Table, pay: Payoffs, low: int, top: int, rolled: Floats, worth: Floats
) -> None:
    _sweep_rows(table, pay, low, top, rolled, worth)


@kernel
def _sweep_lanes(
    table: Table, pay: Payoffs, low: int, top: int, rolled: Floats, worth: Floats
) -> None:
    _sweep_rows(table, pay, low, top, rolled, worth)


@inlined
def _sweep_rows(
    table: Table, payoffs: Payoffs, low: int, top: int, rolled: Floats, worth: Floats
) -> None:
    for row in range(top - 1, low - 1, -1):
        for hand in range(len(table.can_bank)):
            farkle = load(payoffs.ending, (table.farkle_ending[hand], row))
            first = uintp(table.first_move[hand])
            for move in range(first, uintp(table.first_move[hand + 1])):
                # Every hand reuses the start of `worth`, which so stays in the nearest cache.
                store(worth, (move - first,), _worth(table, payoffs, rolled, row, move, farkle))
            store(rolled, (row, hand), _roll(table, hand, worth, farkle))


@inlined
def _worth(
    table: Table, payoffs: Payoffs, rolled: Floats, row: int, move: int, like: float
) -> float:
    to, left = landing(table, row, move), uintp(table.move_hand[move])
    if to < 0:
        return filled(like, -np.inf)
    if to >= len(rolled):
        return add_times(load(payoffs.offset, (left,)), to, load(payoffs.slope, (left,)))
    worth = load(rolled, (to, left))
    if table.move_banks[move]:
        return larger(worth, load(payoffs.ending, (table.bank_ending[left], to)))
    return worth


@inlined
def _roll(table: Table, hand: int, worth: Floats, farkle: float) -> float:
    first_roll, last_roll = uintp(table.first_class[hand]), uintp(table.first_class[hand + 1])
    base = table.first_move[hand]
    total = filled(farkle, 0.0 if first_roll < last_roll else -np.inf)
    for roll in range(first_roll, last_roll):
        first, end = uintp(table.first_choice[roll]), uintp(table.first_choice[roll + uintp(1)])
        best = load(worth, (table.choice[first] - base,)) if first < end else farkle
        for choice in range(first + uintp(1), end):
            best = larger(best, load(worth, (table.choice[choice] - base,)))
        total = add_times(total, table.chance[roll], best)
    return total
