"""What the rolls of one hand offer. Rolls that offer the same moves are one class."""

import functools
from typing import NamedTuple

import numpy as np
from numpy import uint64

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints, Words, sums
from farkle_sim.core.jit.hashing import scramble
from farkle_sim.core.jit.kernel import inlined, kernel

from ..rules.scoring_table import ScoringTable
from .hands import Hands
from .keeps import Keeps, Scorer, find_keeps, keeps_workspace, scorer

MAX_SUBSETS = 3 * 10**9  # eight dice that all differ have 8.2e8, and with jokers 2.6e9
ROLLS_AT_ONCE = 20_000

FACE_VALUE = np.zeros((0, 0), np.int64)  # as `pays`: one way, which pays a keep's own points


class RollClasses(NamedTuple):
    """A move sets dice aside and is paid in one of some ways, which effects on a keep bring."""

    of_roll: Ints  # [roll] its class
    choices: Ints  # [class] how many it has; none is a farkle
    choice: Ints  # [choice] a move: by way, and then from the fewest dice up
    way: Ints  # [move]
    taken: Ints  # [move] the dice, as a hand
    points: Ints  # [move]
    step: int  # divides the points of every keep, offered or not


def require_few(hands: Hands) -> None:
    if hands.all_subsets() > MAX_SUBSETS:
        raise TooLargeError(
            f"{hands.size(hands.full)} dice of {len(hands.kinds)} kinds are too many to solve: "
            f"their table has {hands.all_rolls():,} rolls. Any eight dice fit; use fewer dice or "
            "kinds"
        )


def roll_classes(
    compiled: Scorer, hands: Hands, hand: int, rolls: Ints, pays: Ints, every_keep: bool
) -> RollClasses:
    """`pays[way, multiset]` is 0 where that way is closed.

    Of the keeps that take the same dice only the richest is offered, unless `every_keep`.
    """
    strides = np.array(hands.die_strides(hand))
    keeps, ways = keeps_workspace(strides), max(len(pays), 1)
    codes, richest = np.zeros(len(keeps.dice) * ways, np.int64), np.zeros(hand + 1, np.int64)
    job = _Job(compiled, pays, every_keep, strides, keeps, richest, codes)
    prints, step = np.zeros(len(rolls), uint64), 0
    for start in range(0, len(rolls), ROLLS_AT_ONCE):
        some = slice(start, start + ROLLS_AT_ONCE)
        step = _fingerprints(job, rolls[some], step, prints[some])
    _, examples, classes = np.unique(prints, return_index=True, return_inverse=True)
    choices = np.zeros(len(examples), np.int64)
    moves, choice = np.unique(_listed(job, rolls[examples], choices), return_inverse=True)
    points, way, taken = np.unravel_index(moves, (2**62 // ways // (hand + 1), ways, hand + 1))
    sizes = np.array([hands.size(some) for some in range(hand + 1)])
    rank = np.argsort(np.lexsort((-points, taken, sizes[taken], way)))
    order = np.argsort(np.repeat(np.arange(len(choices)), choices) * len(moves) + rank[choice])
    return RollClasses(classes.astype(np.int32), choices, choice[order], way, taken, points, step)


@functools.lru_cache(maxsize=8)
def _known(
    scoring_table: ScoringTable, every_keep: bool
) -> dict[object, tuple[RollClasses, Floats]]:
    return {}


def plain_roll_classes(
    scoring_table: ScoringTable, hands: Hands, hand: int, every_keep: bool = False
) -> tuple[RollClasses, Floats]:
    """With no effects, and the chance of each class. Sets of identical dice share their hands."""
    known = _known(scoring_table, every_keep) if len(hands.kinds) == 1 else {}
    key = hands.kinds[0].sides, hand
    if key not in known:
        rolls, chance = hands.rolls(hand)
        compiled = scorer(scoring_table, hands.size(hands.full))
        found = roll_classes(compiled, hands, hand, rolls, FACE_VALUE, every_keep)
        known[key] = found, sums(found.of_roll, chance)
    return known[key]


class _Job(NamedTuple):
    scorer: Scorer
    pays: Ints
    every_keep: bool
    strides: Ints
    keeps: Keeps
    richest: Ints  # [taken] all 0 between rolls
    codes: Ints  # room for a roll's moves, each as one number


@inlined
def _paid(job: _Job, way: int, keep: int) -> int:
    keeps = job.keeps
    points: int = job.pays[way, keeps.multiset[keep]] if len(job.pays) else keeps.points[keep]
    return points


@inlined
def _list_moves(job: _Job, found: int) -> int:
    """From the keeps just found into `codes`. Returns how many moves there are."""
    ways, moves = max(len(job.pays), 1), 0
    for way in range(ways):
        for keep in range(0 if job.every_keep else found):
            taken = job.keeps.taken[keep]
            job.richest[taken] = max(job.richest[taken], _paid(job, way, keep))
        for keep in range(found):
            taken = job.keeps.taken[keep]
            points = _paid(job, way, keep) if job.every_keep else job.richest[taken]
            job.codes[moves] = (points * ways + way) * len(job.richest) + taken
            job.richest[taken] = 0
            moves += points > 0
    return moves


@kernel
def _fingerprints(job: _Job, rolls: Ints, step: int, prints: Words) -> int:
    """Hash each roll's moves to 64 bits. Returns `step`, cut to divide all points."""
    for roll in range(len(rolls)):
        found = find_keeps(job.scorer, rolls[roll], job.strides, job.keeps)
        for way in range(max(len(job.pays), 1)):
            for keep in range(found):
                points = _paid(job, way, keep)
                if step == 0 or points % step:
                    step = np.gcd(step, points)
        for move in range(_list_moves(job, found)):
            prints[roll] += scramble(uint64(job.codes[move]))
    return step


@kernel
def _listed(job: _Job, rolls: Ints, choices: Ints) -> Ints:
    """The moves of these rolls, end to end, with their numbers written into `choices`."""
    listed, used = np.empty(len(job.codes), np.int64), 0
    for roll in range(len(rolls)):
        found = find_keeps(job.scorer, rolls[roll], job.strides, job.keeps)
        moves = choices[roll] = _list_moves(job, found)
        if used + moves > len(listed):
            listed = np.concatenate((listed, listed))
        for move in range(moves):
            listed[used + move] = job.codes[move]
        used += moves
    return listed[:used]
