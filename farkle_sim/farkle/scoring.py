"""The scoring core: what a keep is worth, which keeps a roll offers, and the best of them."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bools, Ints, starts
from ..core.kernel import inlined, kernel
from ..core.multisets import multisets
from .groups import NOTHING_SCORES_DICE, groups
from .rules import Rules, Scoring


class Scorer(NamedTuple):
    """Scoring rules compiled for rolls of up to some number of dice."""

    plus: Ints  # [multiset, side] as in `Multisets`
    worth: Ints  # [multiset] its best split into groups; 0 where a die would be left over
    nothing_scores: int
    must_keep_all: bool


class Keeps(NamedTuple):
    """Room for the keeps of one roll."""

    dice: Ints  # [keep] a bit for each place in the roll
    multiset: Ints  # [keep]
    taken: Ints  # [keep] the sum of its dice's strides
    points: Ints  # [keep]


class BestKeeps(NamedTuple):
    """What every possible roll is worth."""

    plus: Ints
    points: Ints  # [multiset] of its best keep; 0 is a farkle
    hot: Bools  # [multiset] whether every die can be kept


def scorer(rules: Rules, dice: int) -> Scorer:
    return Scorer(
        multisets(dice).plus,
        _worth(rules.scoring, dice),
        rules.scoring.nothing_scores,
        rules.turn.must_keep_all,
    )


@functools.lru_cache(maxsize=32)
def _worth(scoring: Scoring, dice: int) -> Ints:
    sets, in_play = multisets(dice), groups(scoring)
    worth = np.zeros(len(sets.counts), np.int64)
    faces = np.array([face for group in in_play for face in group.faces], np.int64)
    points = np.array([group.points for group in in_play], np.int64)
    _best_splits(sets.plus, faces, starts([len(group.faces) for group in in_play]), points, worth)
    return worth


@kernel
def _best_splits(plus: Ints, faces: Ints, first_face: Ints, points: Ints, worth: Ints) -> None:
    """worth[keep + group] = max(worth[keep] + points[group]), from small keeps to large."""
    for keep in range(len(plus)):
        if keep > 0 and worth[keep] == 0:
            continue
        for group in range(len(points)):
            larger, i = keep, first_face[group]
            while i < first_face[group + 1] and larger < len(plus):
                larger = plus[larger, faces[i] - 1]
                i += 1
            if i == first_face[group + 1]:
                worth[larger] = max(worth[larger], worth[keep] + points[group])


def room_for_keeps(strides: Sequence[int] | Ints) -> Keeps:
    """Enough room for any roll of these dice."""
    room = 1
    for alike in np.unique(strides, return_counts=True)[1]:
        # Like dice have the most subsets when they are spread evenly over the six faces.
        each, spare = divmod(int(alike), 6)
        room *= (each + 2) ** spare * (each + 1) ** (6 - spare)
    return Keeps(*np.zeros((4, room), np.int64))


@inlined
def find_keeps(scorer: Scorer, faces: Ints, strides: Ints, keeps: Keeps) -> int:
    """Write the legal keeps of a roll into `keeps`, and return how many there are.

    Dice of one kind share a stride, and come together with their faces rising. Of dice that agree
    in kind and face, a keep takes the first ones, so that no keep is listed twice.
    """
    keeps.dice[0] = keeps.multiset[0] = keeps.taken[0] = 0
    subsets = block = 1
    for die in range(len(faces)):
        if die == 0 or faces[die] != faces[die - 1] or strides[die] != strides[die - 1]:
            block = subsets
        for old in range(subsets - block, subsets):
            keeps.dice[old + block] = keeps.dice[old] | (1 << die)
            keeps.multiset[old + block] = scorer.plus[keeps.multiset[old], faces[die] - 1]
            keeps.taken[old + block] = keeps.taken[old] + strides[die]
        subsets += block

    found = 0
    for subset in range(1, subsets):
        points = scorer.worth[keeps.multiset[subset]]
        if subset == subsets - 1 and found == points == 0 and len(faces) == NOTHING_SCORES_DICE:
            points = scorer.nothing_scores
        _put(keeps, found, subset, points)
        found += points > 0
    return _only_largest(keeps, found) if scorer.must_keep_all else found


@inlined
def _put(keeps: Keeps, place: int, source: int, points: int) -> None:
    keeps.dice[place] = keeps.dice[source]
    keeps.taken[place] = keeps.taken[source]
    keeps.points[place] = points


@inlined
def _only_largest(keeps: Keeps, found: int) -> int:
    """Drop each keep that is part of another. A keep is always listed after its parts."""
    first = found
    for keep in range(found - 1, -1, -1):
        other = first
        while other < found and keeps.dice[keep] & ~keeps.dice[other]:
            other += 1
        if other == found:
            first -= 1
            _put(keeps, first, keep, keeps.points[keep])
    for keep in range(first, found):
        _put(keeps, keep - first, keep, keeps.points[keep])
    return found - first


@kernel
def _find_keeps(scorer: Scorer, faces: Ints, strides: Ints, keeps: Keeps) -> int:
    return find_keeps(scorer, faces, strides, keeps)


def legal_keeps(
    scorer: Scorer, faces: Sequence[int], strides: Sequence[int]
) -> list[tuple[tuple[int, ...], int]]:
    """Each keep of one roll, as its places in the roll and its points. See `find_keeps`."""
    keeps = room_for_keeps(strides)
    found = _find_keeps(scorer, np.array(faces, np.int8), np.array(strides, np.int64), keeps)
    return [
        (tuple(place for place in range(len(faces)) if dice >> place & 1), points)
        for dice, points in zip(keeps.dice[:found].tolist(), keeps.points.tolist(), strict=False)
    ]


@functools.lru_cache(maxsize=16)
def best_keeps(rules: Rules, dice: int) -> BestKeeps:
    """Score every roll of up to `dice` dice."""
    sets, compiled = multisets(dice), scorer(rules, dice)
    points, hot = compiled.worth.copy(), compiled.worth > 0
    for size in range(1, dice + 1):
        smaller, rolls = sets.of_size(size - 1), sets.of_size(size)
        # A best keep takes every die, or is the best keep of a roll with one die fewer.
        for larger in sets.plus[smaller].T:
            points[larger] = np.maximum(points[larger], points[smaller])
        if compiled.must_keep_all:
            strides = np.ones(size, np.int64)
            _best_legal(compiled, sets.faces(size), strides, room_for_keeps(strides), points[rolls])
    if dice >= NOTHING_SCORES_DICE and compiled.nothing_scores:
        rolls = sets.of_size(NOTHING_SCORES_DICE)
        hot[rolls] |= points[rolls] == 0
        points[rolls][points[rolls] == 0] = compiled.nothing_scores
    return BestKeeps(sets.plus, points, hot)


@kernel
def _best_legal(scorer: Scorer, rolls: Ints, strides: Ints, keeps: Keeps, best: Ints) -> None:
    for roll in range(len(rolls)):
        best[roll] = 0
        for keep in range(find_keeps(scorer, rolls[roll], strides, keeps)):
            best[roll] = max(best[roll], keeps.points[keep])


@kernel
def score_rolls(best: BestKeeps, rolls: Ints, points: Ints) -> None:
    """The points of each row of faces: one table step a die, with no sorting or counting."""
    for roll in range(rolls.shape[0]):
        multiset = np.uint32(0)
        for die in range(rolls.shape[1]):
            multiset = np.uint32(best.plus[multiset, np.uint8(rolls[roll, die] - 1)])
        points[roll] = best.points[multiset]
