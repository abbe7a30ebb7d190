"""A turn's rules compiled into arrays. The solver and the simulator both read only these."""

import functools
import hashlib
import pickle
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import uint64

from ..core.arrays import Bools, Floats, Ints, Words, starts, sums
from ..core.errors import TooLargeError
from ..core.kernel import inlined, kernel
from ..core.progress import progress
from .hands import Hands
from .rules import Rules
from .scoring import Keeps, Scorer, find_keeps, room_for_keeps, scorer

MAX_SUBSETS = 10**9  # eight dice that all differ have 8.2e8; twenty like dice have 2.3e8
ROLLS_AT_ONCE = 20_000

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
    move_times: Ints  # [move]
    move_from: Ints  # [move] it is open from this row,
    move_until: Ints  # [move] and up to this one
    bank_ending: Ints  # [hand]
    farkle_ending: Ints  # [hand]


@inlined
def landing(table: Table, row: int, move: int | np.uintp) -> int:
    """The row that a move leads to, or -1 if it is not open."""
    if not table.move_from[move] <= row < table.move_until[move]:
        return -1
    to: int = (row + table.move_rows[move]) * table.move_times[move]
    return to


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
        *(np.full(len(move_hand), plain) for plain in (1, 0, NEVER)),
        *(np.full(len(parts), ending) for ending in (BANK, FARKLE)),
    )


def digest(table: Table) -> str:
    """A name for this table in the cache."""
    return hashlib.sha256(pickle.dumps([np.asarray(part).tobytes() for part in table])).hexdigest()


def owners(first: Ints) -> Ints:
    """For each item of runs laid end to end, the run that it belongs to."""
    return np.repeat(np.arange(len(first) - 1), np.diff(first))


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


@functools.lru_cache(maxsize=16)
def turn_table(rules: Rules) -> Table:
    """Compile the rules. Of the keeps that leave the same dice, only the richest is offered."""
    hands = Hands.of(rules.dice_set)
    if hands.all_subsets() > MAX_SUBSETS:
        raise TooLargeError(
            f"{rules.dice_count} dice of {len(hands.kinds)} kinds are too many to solve: their "
            f"table has {hands.all_rolls():,} rolls. Any eight dice fit; use fewer dice or kinds"
        )
    compiled = scorer(rules, rules.dice_count)
    parts, step = [NO_ROLLS], 0
    with progress("Listing keeps", hands.all_rolls()) as advance:
        for hand in range(1, hands.full + 1):
            rolls, chance = hands.rolls(hand)
            classes, examples, hand_step = classify(compiled, hands, hand, rolls)
            parts.append(_offers(compiled, hands, hand, rolls[examples], sums(classes, chance)))
            step = int(np.gcd(step, hand_step))
            advance(len(rolls))
    can_bank = np.ones(hands.full + 1, np.bool_)
    can_bank[hands.full] = not rules.turn.must_roll_hot_dice
    return assemble(parts, step or 1, can_bank)


def classify(compiled: Scorer, hands: Hands, hand: int, rolls: Ints) -> tuple[Ints, Ints, int]:
    """The class of each roll, one roll of each class, and the divisor of all keeps' points."""
    strides = np.array(hands.die_strides(hand))
    prints, keeps, step = np.zeros(len(rolls), uint64), room_for_keeps(strides), 0
    for start in range(0, len(rolls), ROLLS_AT_ONCE):
        some = slice(start, start + ROLLS_AT_ONCE)
        step = _fingerprints(compiled, rolls[some], strides, keeps, step, prints[some])
    _, examples, classes = np.unique(prints, return_index=True, return_inverse=True)
    return classes, examples, step


def _offers(compiled: Scorer, hands: Hands, hand: int, rolls: Ints, chance: Floats) -> HandTable:
    """A hand's part of the table, from one roll of each class."""
    strides = np.array(hands.die_strides(hand))
    keeps = room_for_keeps(strides)
    ways_to_take = np.array(sorted(range(hand + 1), key=hands.size))
    choices, offers = [], []
    for start in range(0, len(rolls), ROLLS_AT_ONCE):
        some = rolls[start : start + ROLLS_AT_ONCE]
        richest = np.zeros((len(some), hand + 1), np.int64)
        _richest(compiled, some, strides, keeps, richest)
        roll, way = np.nonzero(richest[:, ways_to_take])
        choices.append(np.bincount(roll, minlength=len(some)))
        offers.append(richest[roll, ways_to_take[way]] * (hand + 1) + ways_to_take[way])
    moves, choice = np.unique(np.concatenate(offers), return_inverse=True)
    points, taken = np.divmod(moves, hand + 1)
    left = np.where(taken == hand, hands.full, hand - taken)
    return HandTable(chance, np.concatenate(choices), choice, left, points)


@kernel
def _richest(scorer: Scorer, rolls: Ints, strides: Ints, keeps: Keeps, richest: Ints) -> None:
    """richest[roll, taken]: the most points for setting those dice aside."""
    for roll in range(len(rolls)):
        for keep in range(find_keeps(scorer, rolls[roll], strides, keeps)):
            taken = keeps.taken[keep]
            richest[roll, taken] = max(richest[roll, taken], keeps.points[keep])


@kernel
def _fingerprints(
    scorer: Scorer, rolls: Ints, strides: Ints, keeps: Keeps, step: int, prints: Words
) -> int:
    """Hash each roll's row of `_richest` to 64 bits. Returns `step`, cut to divide all points."""
    richest = np.zeros(strides.sum() + 1, np.int64)
    for roll in range(len(rolls)):
        found = find_keeps(scorer, rolls[roll], strides, keeps)
        for keep in range(found):
            points, taken = keeps.points[keep], keeps.taken[keep]
            richest[taken] = max(richest[taken], points)
            if step == 0 or points % step:
                step = np.gcd(step, points)
        for keep in range(found):
            taken = keeps.taken[keep]
            if richest[taken]:
                prints[roll] += _scramble(uint64(richest[taken] * len(richest) + taken))
                richest[taken] = 0
    return step


@inlined
def _scramble(word: uint64) -> uint64:
    """The SplitMix64 finaliser: one to one, and each bit in moves every bit out."""
    word = (word ^ (word >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> uint64(27))) * uint64(0x94D049BB133111EB)
    return word ^ (word >> uint64(31))
