"""A row, a hand and a status in one integer: where a turn stands, or one step of it.

Taking a step is then one addition. The readers work on numbers in kernels and on whole arrays.
"""

from typing import TypeVar

import numpy as np

from farkle_sim.core.jit.arrays import Ints
from farkle_sim.core.jit.kernel import inlined, shared

from .mdp import Table

PLAYING, BANKED, FARKLED, UNDECIDED = 0, 1, 2, 3

_HAND_SHIFT, _ROW_SHIFT = 2, 22
MAX_HANDS = 1 << (_ROW_SHIFT - _HAND_SHIFT)
MAX_ROW = (1 << (63 - _ROW_SHIFT)) - 1

N = TypeVar("N", int, Ints)


@shared
def pack(row: int, hand: N, status: int) -> N:
    return (row << _ROW_SHIFT) | (hand << _HAND_SHIFT) | status


@shared
def row_of(packed: N) -> N:
    return packed >> _ROW_SHIFT


@shared
def hand_of(packed: N) -> N:
    return (packed >> _HAND_SHIFT) & (MAX_HANDS - 1)


@shared
def status_of(packed: N) -> N:
    return packed & ((1 << _HAND_SHIFT) - 1)


@shared
def after(turn: int, step: int) -> int:
    """The rows add up, and the step's hand and status replace the turn's."""
    return (row_of(turn) << _ROW_SHIFT) + step


@inlined
def ending_at(table: Table, turn: int) -> int:
    """Of a turn that has ended. It is arithmetic, since no processor could predict the branch."""
    hand = np.uintp(hand_of(turn))
    bank, farkle = table.bank_ending[hand], table.farkle_ending[hand]
    return int(farkle + (bank - farkle) * (status_of(turn) == BANKED))


def ending_of(table: Table, turns: Ints) -> Ints:
    """`ending_at` for an array of turns."""
    hands = hand_of(turns)
    return np.where(
        status_of(turns) == BANKED, table.bank_ending[hands], table.farkle_ending[hands]
    )


def finished(ends: Ints) -> Ints:
    """The places of those turns that ended by themselves."""
    return np.flatnonzero((status_of(ends) == BANKED) | (status_of(ends) == FARKLED))
