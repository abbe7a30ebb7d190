"""Rolls without their order. Twenty dice fall 6**20 ways, but make only 53,130 multisets."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .jit.arrays import Array, Ints, offsets_of

SIDES = 6


class Multisets(NamedTuple):
    """Every multiset of up to some number of dice, numbered by size. Number 0 has no dice.

    A multiset has the same number whatever that largest size is.
    """

    counts: Ints  # [multiset, side] dice that show each side; side 0 is the face 1
    plus: Ints  # [multiset, side] the multiset with one more die; the largest have no row
    first: Ints  # [size] the first multiset of that size, and one past the last

    def of_size(self, size: int) -> slice:
        return slice(int(self.first[size]), int(self.first[size + 1]))

    def faces(self, size: int) -> Ints:
        """[multiset of this size, die]: its faces, rising."""
        counts = self.counts[self.of_size(size)]
        every_face = np.tile(np.arange(1, counts.shape[1] + 1, dtype=np.int8), len(counts))
        return np.repeat(every_face, counts.ravel()).reshape(len(counts), size)


@functools.lru_cache(maxsize=16)
def multisets(dice: int, sides: int = SIDES) -> Multisets:
    """Number the multisets of up to `dice` dice. A joker is a seventh side."""
    unit = (dice + 1) ** np.arange(sides)
    layers, plus = [np.zeros(1, np.int64)], []
    numbered = 1
    for _ in range(dice):
        codes, place = np.unique(layers[-1][:, None] + unit, return_inverse=True)
        plus.append(numbered + place.reshape(-1, sides))
        layers.append(codes)
        numbered += len(codes)
    counts = np.concatenate(layers)[:, None] // unit % (dice + 1)
    return Multisets(
        counts.astype(np.int8),
        np.concatenate(plus).astype(np.int32),
        offsets_of([len(layer) for layer in layers]),
    )


def ways(sets: Multisets, dice: Iterable[Sequence[int]]) -> Iterator[Array]:
    """Add dice one at a time, each as its sides' weights; yield the weight of every multiset.

    The weights are Python integers, so they stay exact however large they grow.
    """
    weights = np.ones(1, dtype=object)
    for size, die in enumerate(dice):
        grown = sets.of_size(size + 1)
        targets = sets.plus[sets.of_size(size)] - grown.start
        before, weights = weights, np.zeros(grown.stop - grown.start, dtype=object)
        for side, weight in enumerate(die[: targets.shape[1]]):
            weights[targets[:, side]] += before * weight
        yield weights
