"""What a final roll must show, for a box to score or a tool to act."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from farkle_sim.core.config.model import Model, Points, Whole, spelling
from farkle_sim.core.dice import MAX_DICE
from farkle_sim.core.jit.arrays import Bools, Ints
from farkle_sim.core.text import counted

MAX_ROLLS = 12

Count = Annotated[Whole, Field(ge=1, le=MAX_DICE)]
Rolls = Annotated[Whole, Field(ge=1, le=MAX_ROLLS)]


def listed(value: object) -> object:
    """A single item for a list of one."""
    return value if isinstance(value, list | tuple | None) else [value]


class Pattern(Model):
    """Every condition that is given must hold. With none, any roll will do."""

    alike: Count | None = None
    pairs: Count | None = None
    full_house: bool | None = None  # false asks for any other roll
    groups: Annotated[tuple[Count, ...], Field(min_length=1, max_length=6)] | None = None
    run: Count | None = None
    faces: Annotated[tuple[Points, ...] | None, BeforeValidator(listed)] = None
    parity: Annotated[Literal["odd", "even"], BeforeValidator(spelling)] | None = None
    min_sum: Points | None = None
    max_sum: Points | None = None

    def group_sizes(self) -> list[tuple[int, ...]]:
        """For each condition on dice that are alike, its groups, each of a different face."""
        asked = [
            (self.alike,) if self.alike else None,
            (2,) * self.pairs if self.pairs else None,
            (3, 2) if self.full_house else None,
            self.groups,
        ]
        return [tuple(sorted(sizes, reverse=True)) for sizes in asked if sizes]

    @property
    def dice_needed(self) -> int:
        return max(self.run or 0, len(self.faces or ()), *map(sum, self.group_sizes()))

    def met(self, pips: Ints) -> Bools:
        """For each of [roll, die]."""
        return self.met_by_rising(rising(pips))

    def met_by_rising(self, pips: Ints) -> Bools:
        """The same for the result of `rising`, which many patterns can share."""
        met = np.ones(len(pips), np.bool_)
        if self.group_sizes() or self.run:
            gaps = np.diff(pips, axis=1)
            for sizes in self.group_sizes():
                alike = _streaks(gaps, 0)
                for number, size in enumerate(sizes, 1):
                    met &= (alike == size).sum(axis=1) >= number
            if self.run:
                met &= _streaks(gaps, 1).max(axis=1) >= self.run
        if self.full_house is False:
            met &= ~Pattern(full_house=True).met_by_rising(pips)
        for face in set(self.faces or ()):
            met &= (pips == face).sum(axis=1) >= (self.faces or ()).count(face)
        if self.parity:
            met &= (pips % 2 == (self.parity == "odd")).all(axis=1)
        if self.min_sum is not None:
            met &= pips.sum(axis=1) >= self.min_sum
        if self.max_sum is not None:
            met &= pips.sum(axis=1) <= self.max_sum
        return met

    @property
    def condition(self) -> str:
        """In words; empty if there is none."""
        parts = [
            self.alike and f"{self.alike} alike",
            self.pairs and counted(self.pairs, "pair"),
            self.full_house is not None
            and ("a full house" if self.full_house else "no full house"),
            self.groups and f"groups of {' and '.join(map(str, self.groups))}",
            self.run and f"{self.run} in a row",
            self.faces and f"{' '.join(map(str, self.faces))} showing",
            self.parity and f"all {self.parity}",
            self.min_sum is not None and f"a sum of {self.min_sum:,} or more",
            self.max_sum is not None and f"a sum of {self.max_sum:,} or less",
        ]
        return " and ".join(str(part) for part in parts if part)


def rising(pips: Ints) -> Ints:
    """Each roll's pips in order. They are stored die by die, where numpy sums a roll fastest."""
    return np.asfortranarray(np.sort(pips, axis=1))


def _streaks(gaps: Ints, step: int) -> Ints:
    """[roll, die] the length so far of the streak of faces that rise by `step`.

    A repeated face neither lengthens nor breaks a streak that rises.
    """
    lengths = np.ones((len(gaps), gaps.shape[1] + 1), np.int8, order="F")
    for die, gap in enumerate(gaps.T):
        lengths[:, die + 1] = np.where(gap <= step, lengths[:, die] + (gap == step), 1)
    return lengths
