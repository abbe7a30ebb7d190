"""The rolls of one hand with some dice picked up again, numbered so that a die is easily added."""

import itertools
import math
from collections.abc import Collection, Iterator

import numpy as np

from farkle_sim.core.jit.arrays import Bools, Floats, Ints
from farkle_sim.core.multisets import multisets

from ..rules.effects import Effect
from .hands import Hands


class PartialRolls:
    """A partial roll is a multiset for each kind of die, as the digits of one number.

    Whole rolls include faces of no weight, since a die can be turned to one.
    """

    def __init__(self, hands: Hands, hand: int) -> None:
        self._kinds = [(k, n) for k, n in zip(hands.kinds, hands.counts(hand), strict=True) if n]
        self._sets = [multisets(count, len(kind.sides)) for kind, count in self._kinds]
        self._shape = [len(sets.counts) for sets in self._sets]
        self._kind_of = [kind for kind, (_, n) in enumerate(self._kinds) for _ in range(n)]
        self.count = math.prod(self._shape)

        by_kind = [sets.faces(n) for sets, (_, n) in zip(self._sets, self._kinds, strict=True)]
        picks = np.indices([len(faces) for faces in by_kind]).reshape(len(by_kind), -1)
        self.rolls: Ints = np.hstack([f[pick] for f, pick in zip(by_kind, picks, strict=True)])
        self.whole = self.number(self.rolls)  # [roll] as a partial roll
        self._roll_of = np.full(self.count, -1)
        self._roll_of[self.whole] = np.arange(len(self.rolls))
        possible, chance = hands.rolls(hand)
        self.chance: Floats = np.zeros(len(self.rolls))
        self.chance[self._roll_of[self.number(possible)]] = chance

    def number(self, rolls: Ints, without: Collection[int] = ()) -> Ints:
        """[roll] the partial roll that is left once the dice at these places are picked up."""
        digits = np.zeros((len(self._sets), len(rolls)), np.int64)
        for place, kind in enumerate(self._kind_of):
            if place not in without:
                digits[kind] = self._sets[kind].plus[digits[kind], rolls[:, place] - 1]
        return np.asarray(np.ravel_multi_index(tuple(digits), self._shape))

    def turned(self, place: int, faces: Ints) -> Ints:
        """[roll] the roll once one die is turned to its face among `faces`."""
        rolls = self.rolls.copy()
        rolls[:, place] = faces
        turned: Ints = self._roll_of[self.number(rolls)]
        return turned

    def throws(self, missing: int) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Partial rolls that lack so many dice; [roll, side] each with one more thrown; chances."""
        digits = np.indices(self._shape).reshape(len(self._shape), -1)
        lacks = np.array(
            [
                count - sets.counts.sum(axis=1)[digit]
                for sets, (_, count), digit in zip(self._sets, self._kinds, digits, strict=True)
            ]
        )
        first_lacking = np.where(lacks.sum(axis=0) == missing, (lacks > 0).argmax(axis=0), -1)
        for kind, (die, _) in enumerate(self._kinds):
            partial, shows = np.flatnonzero(first_lacking == kind), np.flatnonzero(die.sides)
            digit = digits[kind, partial]
            moved = self._sets[kind].plus[digit][:, shows] - digit[:, None]
            chance = np.array([die.sides[side] / sum(die.sides) for side in shows])
            yield partial, partial[:, None] + moved * math.prod(self._shape[kind + 1 :]), chance


def pickings(effect: Effect, rolls: Ints) -> Iterator[tuple[tuple[int, ...], Bools]]:
    """The places that an effect after a roll can change, each with the rolls where it may."""
    change = effect.roll_change
    for count in change.dice_counts():
        for places in itertools.combinations(range(rolls.shape[1]), count):
            faces = rolls[:, places]
            yield places, change.allows(faces) & (faces == (effect.face or faces)).all(axis=1)
