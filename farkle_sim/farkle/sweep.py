"""The one exact solver of a turn: a sweep from high turn scores down to none."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from ..core.arrays import Floats
from ..core.kernel import inlined, kernel
from ..core.progress import progress
from .table import Table

SECONDS_A_CHOICE = 1e-9  # for estimates only


class Payoffs(NamedTuple):
    """What each end of a turn is worth, in each of a batch of problems `k`."""

    bank: Floats  # [row, k] minus infinity where banking is not allowed
    farkle: Floats  # [row, k]
    slope: Floats  # [hand, k] past the last row, a hand is worth slope * row + offset
    offset: Floats  # [hand, k]


def sweep_seconds(table: Table, rows: float) -> float:
    return rows * (len(table.choice) + 2 * len(table.chance)) * SECONDS_A_CHOICE


def sweep(table: Table, payoffs: Payoffs) -> Floats:
    """[row, hand, k] the worth of rolling a hand, with best play after it.

        rolled[row, hand] = sum over classes of chance * max over moves of worth[row + rows, next]
        worth[row, hand] = max(rolled[row, hand], bank[row])

    Turn scores only rise, so each row needs only the rows above it.
    """
    rows, problems = payoffs.bank.shape
    rolled = np.empty((rows, len(table.can_bank), problems))
    # Short calls keep the progress bar moving and let Ctrl-C through.
    block = max(1, int(0.05 / sweep_seconds(table, problems)))
    with progress("Solving", rows) as advance:
        for top in range(rows, 0, -block):
            _sweep_rows(table, payoffs, max(top - block, 0), top, rolled)
            advance(block)
    return rolled


@kernel
def _sweep_rows(table: Table, payoffs: Payoffs, low: int, high: int, rolled: Floats) -> None:
    problems = rolled.shape[2]
    worth = np.empty((len(table.move_hand), problems))
    best = np.empty(problems)
    for row in range(high - 1, low - 1, -1):
        for hand in range(len(table.can_bank)):
            _price_moves(table, payoffs, rolled, row, hand, worth)
            if problems == 1:  # loops of length one cost three times their work
                rolled[row, hand, 0] = _roll_one(table, hand, worth, payoffs.farkle[row, 0])
            else:
                _roll_many(table, hand, worth, payoffs.farkle[row], best, rolled[row, hand])


@inlined
def _price_moves(
    table: Table, payoffs: Payoffs, rolled: Floats, row: int, hand: int, worth: Floats
) -> None:
    for move in range(table.first_move[hand], table.first_move[hand + 1]):
        to, left = row + table.move_rows[move], table.move_hand[move]
        if to >= len(rolled):
            for k in range(worth.shape[1]):
                worth[move, k] = payoffs.slope[left, k] * to + payoffs.offset[left, k]
        elif table.can_bank[left]:
            for k in range(worth.shape[1]):
                worth[move, k] = _larger(rolled[to, left, k], payoffs.bank[to, k])
        else:
            for k in range(worth.shape[1]):
                worth[move, k] = rolled[to, left, k]


@inlined
def _roll_one(table: Table, hand: int, worth: Floats, farkle: float) -> float:
    total = 0.0
    for roll in range(uintp(table.first_class[hand]), uintp(table.first_class[hand + 1])):
        first, end = uintp(table.first_choice[roll]), uintp(table.first_choice[roll + uintp(1)])
        best = farkle if first == end else -np.inf
        for choice in range(first, end):
            best = _larger(best, worth[uintp(table.choice[choice]), 0])
        total += table.chance[roll] * best
    return total


@inlined
def _roll_many(
    table: Table, hand: int, worth: Floats, farkle: Floats, best: Floats, total: Floats
) -> None:
    for k in range(len(total)):
        total[k] = 0.0
    for roll in range(table.first_class[hand], table.first_class[hand + 1]):
        first, end = table.first_choice[roll], table.first_choice[roll + 1]
        for k in range(len(total)):
            best[k] = farkle[k] if first == end else -np.inf
        for choice in range(first, end):
            move = table.choice[choice]
            for k in range(len(total)):
                best[k] = _larger(best[k], worth[move, k])
        for k in range(len(total)):
            total[k] += table.chance[roll] * best[k]


@inlined
def _larger(a: float, b: float) -> float:
    """`max` without its care for NaN, so that it is one instruction."""
    return a if a > b else b
