"""A set of dice, with a number for everything that a player could hold of it."""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.alias_tables import AliasTables, build_alias_tables
from farkle_sim.core.jit.arrays import Floats, Ints, offsets_of, sums
from farkle_sim.core.multisets import multisets

MAX_HOLDS = 2_000_000
SMALL_HOLDS = 70_000  # the tables of a smaller pool are kept for later
ABSENT = -1


class Kind(NamedTuple):
    """Dice that are alike, so that their order does not matter."""

    dice: int
    weights: tuple[float, ...]  # by side


class Lattice(NamedTuple):
    """Holds, numbered by size. Number 0 has no dice, and a hold of all the dice is a roll."""

    plus: Ints  # [hold, side] with one more die, of the first kind that is short of any
    kind: Ints  # [hold] that kind
    minus: Ints  # [hold, n] with one die fewer; the first is repeated to fill the row
    fewer: Ints  # [hold] how many of those there are
    sides: Ints  # [kind]
    chance: Floats  # [kind, side]
    opening: Floats  # [roll] its chance when all the dice are thrown
    first_short: int  # the first hold that lacks only one die
    first_roll: int


def count_holds(kinds: Iterable[Kind]) -> int:
    return math.prod(math.comb(kind.dice + len(kind.weights), kind.dice) for kind in kinds)


class _Shape:
    """What depends only on how many dice and sides each kind has."""

    def __init__(self, shape: tuple[tuple[int, int], ...]) -> None:
        self.sets = [multisets(dice, sides) for dice, sides in shape]
        lengths = [len(sets.counts) for sets in self.sets]
        self.strides = [math.prod(lengths[place + 1 :]) for place in range(len(shape))]
        # Before it is numbered by size, a hold has a code, with a digit for each kind.
        digits = np.indices(lengths, np.int32).reshape(len(shape), -1)
        sizes = [sets.counts.sum(axis=1)[own] for sets, own in zip(self.sets, digits, strict=True)]
        size = np.sum(sizes, axis=0)
        codes = np.argsort(size, kind="stable")
        self.number = np.argsort(codes).astype(np.int32)
        *_, self.first_short, self.first_roll, _ = offsets_of(np.bincount(size)).tolist()
        short = np.array(sizes)[:, codes[: self.first_roll]] < np.array(shape)[:, :1]
        self.kind = short.argmax(axis=0).astype(np.int32)
        self.plus = np.zeros((self.first_roll, max(sides for _, sides in shape)), np.int32)
        shown, minus = [], []
        for kind, (sets, own) in enumerate(zip(self.sets, digits[:, codes], strict=True)):
            stride, grown = self.strides[kind], np.flatnonzero(self.kind == kind)
            steps = (sets.plus[own[grown]] - own[grown, None]) * stride
            self.plus[grown, : steps.shape[1]] = self.number[codes[grown, None] + steps]
            sides, less = (table[own] for table in _dice_of(*shape[kind]))
            smaller = self.number[
                codes[:, None] + (less - own[:, None]).clip(-own[:, None]) * stride
            ]
            shown.append(sides)
            minus.append(np.where(less == ABSENT, ABSENT, smaller))
        self.shown, every = np.hstack(shown), np.hstack(minus)
        order = np.argsort(every == ABSENT, axis=1, kind="stable")
        every = np.take_along_axis(every, order, axis=1)
        self.minus = np.where(every == ABSENT, every[:, :1], every).clip(0).astype(np.int32)
        self.fewer = (every != ABSENT).sum(axis=1).astype(np.int32)


def _dice_of(dice: int, sides: int) -> tuple[Ints, Ints]:
    """[multiset, die] its side, rising; and the multiset without it, once for each side."""
    sets = multisets(dice, sides)
    shown = np.full((len(sets.counts), dice), ABSENT, np.int8)
    for size in range(1, dice + 1):
        shown[sets.of_size(size), :size] = sets.faces(size) - 1
    without = np.full(sets.counts.shape, ABSENT, np.int32)
    without[sets.plus, np.arange(sides)] = np.arange(len(sets.plus))[:, None]
    first_of_side = (shown != ABSENT) & (np.diff(shown, axis=1, prepend=ABSENT) != 0)
    return shown, np.where(first_of_side, np.take_along_axis(without, shown, axis=1), ABSENT)


_small_shape = functools.lru_cache(maxsize=64)(_Shape)


class Pool:
    """The dice stand in a row, kind after kind. A hold gives each a side, or `ABSENT`."""

    def __init__(self, kinds: Sequence[Kind]) -> None:
        self.holds = count_holds(kinds)
        if self.holds > MAX_HOLDS:
            raise TooLargeError(
                f"these dice can be held in {self.holds:,} ways (limit {MAX_HOLDS:,}); "
                "use fewer dice, or make more of them alike"
            )
        shape = tuple((kind.dice, len(kind.weights)) for kind in kinds)
        self._shape = (_small_shape if self.holds < SMALL_HOLDS else _Shape)(shape)
        self.kind_of = [place for place, kind in enumerate(kinds) for _ in range(kind.dice)]
        self.shown: Ints = self._shape.shown  # [hold, die]
        self.first_roll: int = self._shape.first_roll
        chance = np.zeros((len(kinds), self._shape.plus.shape[1]))
        for place, kind in enumerate(kinds):
            chance[place, : len(kind.weights)] = np.divide(kind.weights, math.fsum(kind.weights))
        self.lattice = Lattice(
            self._shape.plus,
            self._shape.kind,
            self._shape.minus,
            self._shape.fewer,
            np.array([sides for _, sides in shape]),
            chance,
            functools.reduce(np.multiply.outer, map(_opening, kinds, chance)).ravel(),
            self._shape.first_short,
            self.first_roll,
        )

    @property
    def rolls(self) -> Ints:
        """[roll, die] sides."""
        return self.shown[self.first_roll :]

    @functools.cached_property
    def throws(self) -> AliasTables:
        chance = self.lattice.chance
        drawn = build_alias_tables(chance.ravel(), np.arange(len(chance) + 1) * chance.shape[1])
        return drawn._replace(outcome=drawn.outcome % chance.shape[1])

    def number(self, sides: Iterable[int]) -> int:
        """The hold in which each die shows its side, or is absent."""
        digits = [0] * len(self._shape.sets)
        for kind, side in zip(self.kind_of, sides, strict=False):
            if side != ABSENT:
                digits[kind] = self._shape.sets[kind].plus.item(digits[kind], side)
        return int(self._shape.number[sum(map(int.__mul__, digits, self._shape.strides))])

    def dice_of(self, hold: int, sides: Sequence[int]) -> list[int]:
        """The places of the dice to hold, where each shows its side. Of equals, the first."""
        wanted, places = list(zip(self.kind_of, self.shown[hold].tolist(), strict=True)), []
        for place, die in enumerate(zip(self.kind_of, sides, strict=True)):
            if die in wanted:
                wanted.remove(die)
                places.append(place)
        return places

    def within(self, roll: int) -> list[int]:
        """Every hold that can be made of a roll, the largest first."""
        found, newest = [roll], [roll]
        while newest[0]:
            smaller = itertools.chain.from_iterable(self.lattice.minus[newest].tolist())
            newest = list(dict.fromkeys(smaller))
            found += newest
        return found


_small_pool = functools.lru_cache(maxsize=64)(Pool)


def pool_for(kinds: tuple[Kind, ...]) -> Pool:
    """Many sets of dice differ only in what their sides show, and share a pool."""
    return (_small_pool if count_holds(kinds) < SMALL_HOLDS else Pool)(kinds)


def _opening(kind: Kind, chance: Floats) -> Floats:
    """The chance of each multiset of all the dice of a kind."""
    sets = multisets(kind.dice, len(kind.weights))
    chances: Floats = np.ones(1)
    for size in range(kind.dice):
        grown = sets.plus[sets.of_size(size)] - sets.first[size + 1]
        chances = sums(grown.ravel(), np.outer(chances, chance[: len(kind.weights)]).ravel())
    return chances
