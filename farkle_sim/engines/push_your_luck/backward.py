"""The one exact solver of a turn: a sweep from high turn scores down to none."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.arrays import Floats
from farkle_sim.core.jit.kernel import inlined, kernel, outlined
from farkle_sim.core.jit.lanes import LANES, add_times, aligned, differ, filled, larger, load, store
from farkle_sim.core.runtime.progress import progress

from .mdp import Table, landing

# For estimates only. A full set of lanes costs about as much as one, until it outgrows the cache.
SECONDS_A_CHOICE = 1e-9
PASSES_OF_A_LOOP = 60

SETTLED, MOST_PASSES = 4e-15, 10**6


class Payoffs(NamedTuple):
    """What each end of a turn is worth. For `LANES` problems at once, each has a last axis more.

    With no lines past the last row the turn is `capped`: every higher row is the same as the last.
    """

    ending: Floats  # [ending, row] minus infinity where it is not allowed
    slope: Floats  # [hand] past the last row, a hand is worth slope * row + offset
    offset: Floats  # [hand]


class Patch(NamedTuple):
    """The part of a table to sweep. What lies in higher rows or earlier hands is already known."""

    rows: int  # in all
    low: int
    top: int  # past the highest to sweep
    first_hand: int
    past_hand: int


def capped(ending: Floats) -> Payoffs:
    """A turn that never ends is worth 0, so no ending that is allowed may be worth less."""
    no_lines = np.zeros((0, *ending.shape[2:]))
    return Payoffs(np.ascontiguousarray(ending, np.float64), no_lines, no_lines)


def sweep_seconds(table: Table, rows: float) -> float:
    work = len(table.choice) + 2 * len(table.chance) + 4 * len(table.can_bank)
    return rows * work * SECONDS_A_CHOICE * (PASSES_OF_A_LOOP if table.loops else 1)


def room_for_moves(table: Table, *lanes: int) -> Floats:
    return aligned(int(np.max(np.diff(table.first_move), initial=0)), *lanes)


def sweep(table: Table, payoffs: Payoffs) -> Floats:
    """[row, hand] the worth of rolling a hand, with best play after it; then lanes, if any.

        rolled[row, hand] = sum over classes of chance * max over moves of worth
        worth = max(rolled[to, left], ending[bank_ending[left], to]) where the move lands

    Turn scores only rise, so each row needs only the rows above it. A move that leaves the score
    as it is spends a use, and so leads to an earlier hand of the same row. A row that does lead
    to itself, at a cap or by an endless rescue, is repeated until it settles.

    The table's chances may have lanes too.
    """
    _, rows, *lanes = payoffs.ending.shape
    assert lanes in ([], [LANES])
    rolled, worth = aligned(rows, len(table.can_bank), *lanes), room_for_moves(table, *lanes)
    run = _sweep_one if not lanes else _sweep_lanes if table.chance.ndim == 1 else _sweep_dice
    # Short calls keep the progress bar moving and let Ctrl-C through.
    block = max(1, int(0.05 / sweep_seconds(table, 1)))
    with progress("Solving", rows) as advance:
        for top in range(rows, 0, -block):
            patch = Patch(rows, max(top - block, 0), top, 0, len(table.can_bank))
            run(table, payoffs, patch, rolled, worth)
            advance(block)
    return rolled


# Three kernels, each with one signature: numba's cache can mix up two that are saved at once.
@kernel
def _sweep_one(table: Table, pay: Payoffs, patch: Patch, rolled: Floats, worth: Floats) -> None:
    sweep_patch(table, pay, patch, rolled, worth)


@kernel
def _sweep_lanes(table: Table, pay: Payoffs, patch: Patch, rolled: Floats, worth: Floats) -> None:
    sweep_patch(table, pay, patch, rolled, worth)


@kernel
def _sweep_dice(table: Table, pay: Payoffs, patch: Patch, rolled: Floats, worth: Floats) -> None:
    sweep_patch(table, pay, patch, rolled, worth)


@outlined
def sweep_patch(table: Table, pay: Payoffs, patch: Patch, rolled: Floats, worth: Floats) -> None:
    for row in range(patch.top - 1, patch.low - 1, -1):
        is_last = row == patch.rows - 1
        repeats = table.loops or (is_last and len(pay.slope) == 0)
        for hand in range(patch.first_hand, patch.past_hand if repeats else 0):
            above = load(rolled, (row + 1 - is_last, hand))
            store(rolled, (row, hand), filled(above, 0.0) if is_last else above)
        for _ in range(MOST_PASSES):
            moved = False
            for hand in range(patch.first_hand, patch.past_hand):
                farkle = load(pay.ending, (table.farkle_ending[hand], row))
                first = uintp(table.first_move[hand])
                for move in range(first, uintp(table.first_move[hand + 1])):
                    # Every hand reuses the start of `worth`, which so stays in the nearest cache.
                    landed = _worth(table, pay, patch.rows, rolled, row, move, farkle)
                    store(worth, (move - first,), landed)
                mean = _roll(table, hand, worth, farkle)
                if repeats:
                    moved |= differ(load(rolled, (row, hand)), mean, SETTLED)
                store(rolled, (row, hand), mean)
            if not moved:
                break


@inlined
def _worth(
    table: Table, payoffs: Payoffs, rows: int, rolled: Floats, row: int, move: int, like: float
) -> float:
    to, left = landing(table, row, move), uintp(table.move_hand[move])
    if to < 0:
        return filled(like, -np.inf)
    if to >= rows:
        if len(payoffs.slope):
            return add_times(load(payoffs.offset, (left,)), to, load(payoffs.slope, (left,)))
        to = rows - 1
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
        total = add_times(total, load(table.chance, (roll,)), best)
    return total
