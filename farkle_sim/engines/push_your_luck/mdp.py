"""A turn's rules compiled into arrays. The solver and the simulator both read only these."""

import hashlib
import pickle
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Bools, Floats, Ints, owners, starts, sums
from farkle_sim.core.jit.kernel import inlined

NEVER = 2**62  # a row that no turn reaches
BANK, FARKLE = 0, 1


class Table(NamedTuple):
    """For each hand, the classes of roll that it makes, and the moves that each class offers.

    Rolls that offer the same moves are one class; a class that offers none is a farkle. A move
    leads to a hand, some rows up. Row `r` stands for the turn score `r * step`. A hand's classes
    and moves, and a class's choices, are each a run that a `first_` array marks out.

    A turn has one of several endings: `BANK` or `FARKLE`, or with effects, a pair for each set
    of uses left. The fields from `move_banks` on matter only with effects; see `landing`.
    """

    step: int
    can_bank: Bools  # [hand]
    first_class: Ints  # [hand]
    chance: Floats  # [class]
    first_choice: Ints  # [class]
    choice: Ints  # [choice] a move; those that keep the fewest dice come first
    first_move: Ints  # [hand]
    move_hand: Ints  # [move]
    move_rows: Ints  # [move]
    move_banks: Bools  # [move] whether the turn may end after it
    move_times: Ints  # [move] the turn score is then multiplied by this,
    move_over: Ints  # [move] and divided by this
    move_from: Ints  # [move] it is open from this row,
    move_until: Ints  # [move] and up to this one
    bank_ending: Ints  # [hand]
    farkle_ending: Ints  # [hand]
    bent: bool = False  # whether any move multiplies, or is not always open
    loops: bool = False  # whether play can come back to a hand with the same turn score


@inlined
def landing(table: Table, row: int, move: int | np.uintp) -> int:
    """The row that a move leads to, or -1 if it is not open."""
    to: int = row + table.move_rows[move]
    if not table.bent:
        return to
    if not table.move_from[move] <= row < table.move_until[move]:
        return -1
    to *= table.move_times[move]
    over: int = table.move_over[move]
    return int(to // over if over > 1 else to)


class HandTable(NamedTuple):
    """One hand's part of a table. Its choices count from its own first move."""

    chance: Floats  # [class]
    choices: Ints  # [class] how many it has
    choice: Ints  # [choice]
    move_hand: Ints  # [move]
    move_points: Ints  # [move]


NO_ROLLS = HandTable(np.zeros(0), *np.zeros((4, 0), np.int64))


def assemble(parts: Sequence[HandTable], step: int, can_bank: Bools) -> Table:
    """Lay the parts of hands 0, 1, ... end to end."""
    first_move = starts([len(part.move_hand) for part in parts])
    choice = [part.choice + first for part, first in zip(parts, first_move, strict=False)]
    move_hand = np.concatenate([part.move_hand for part in parts])
    return Table(
        step,
        can_bank,
        starts([len(part.chance) for part in parts]),
        np.concatenate([part.chance for part in parts]),
        starts(np.concatenate([part.choices for part in parts])),
        np.concatenate(choice).astype(np.int32),
        first_move,
        move_hand,
        np.concatenate([part.move_points for part in parts]) // step,
        can_bank[move_hand],
        move_times=np.ones_like(move_hand),
        move_over=np.ones_like(move_hand),
        move_from=np.zeros_like(move_hand),
        move_until=np.full_like(move_hand, NEVER),
        bank_ending=np.full(len(parts), BANK),
        farkle_ending=np.full(len(parts), FARKLE),
    )


def digest(table: Table) -> str:
    """A name for this table in the cache."""
    return hashlib.sha256(pickle.dumps([np.asarray(part).tobytes() for part in table])).hexdigest()


def forbid_banks_below(minimum: int, ending: Floats, step: int) -> None:
    """In payoffs by [ending, row of turn score]."""
    ending[BANK::2, : -(-minimum // step)] = -np.inf


def chance_by_hand(table: Table, classes: Bools) -> Floats:
    """[hand] the chance of rolling one of these classes."""
    return sums(owners(table.first_class), table.chance * classes, len(table.can_bank))


def farkle_chance(table: Table) -> Floats:
    """[hand]"""
    return chance_by_hand(table, np.diff(table.first_choice) == 0)


def offering(table: Table, moves: Bools) -> Bools:
    """[class] whether it offers any of these moves."""
    return np.diff(starts(moves[table.choice])[table.first_choice]) > 0


def only(table: Table, choices: Bools) -> Table:
    """The same table with only these choices left."""
    first_choice = starts(choices)[table.first_choice]
    return table._replace(first_choice=first_choice, choice=table.choice[choices])


def richest_only(table: Table, spared: Bools | None = None) -> Table:
    """Each roll offers only its richest keep, and of those the one with the fewest dice."""
    classes, rows = owners(table.first_choice), table.move_rows[table.choice]
    offered = rows == 0
    if spared is not None:
        offered |= spared[owners(table.first_class)[classes]]
    by_points = np.lexsort((-rows, classes))
    offered[by_points[table.first_choice[:-1][np.diff(table.first_choice) > 0]]] = True
    return only(table, offered)
