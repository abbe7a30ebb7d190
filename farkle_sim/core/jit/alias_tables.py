"""Weighted draws inside kernels, by Walker's alias method: one random number for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import uint64

from .arrays import Floats, Ints, Words, offsets_of
from .kernel import inlined, kernel
from .streams import next_word


class AliasTables(NamedTuple):
    """Walker alias tables for several distributions, laid end to end.

    An alias table has a power of two of slots. The low bits of a word pick a slot, and the whole
    word, set against the slot's `cut`, picks one of its two outcomes.
    """

    slot_offsets: Words  # [distribution]
    mask: Words  # [distribution] its number of slots, less one
    cut: Words  # [slot]
    outcome: Ints  # [slot, 2] below the cut, and from the cut up


def build_alias_tables(chance: Floats, first: Ints) -> AliasTables:
    """Table `u` draws an index from `first[u]` up to `first[u + 1]`, with that index's chance."""
    slots = np.array([1 << max(int(n) - 1, 0).bit_length() for n in np.diff(first)])
    slot_offsets = offsets_of(slots)
    share = np.ones(slot_offsets[-1])
    outcome = np.zeros((slot_offsets[-1], 2), np.int32)
    _pair_slots(chance, first, slot_offsets, share, outcome)
    cut = (np.clip(share, 0, np.nextafter(1, 0)) * 2.0**64).astype(uint64)
    return AliasTables(slot_offsets[:-1].astype(uint64), (slots - 1).astype(uint64), cut, outcome)


@kernel
def _pair_slots(chance: Floats, first: Ints, slot_offsets: Ints, share: Floats, out: Ints) -> None:
    """Vose's method: top up each slot that is under its share from one that is over."""
    for distribution in range(len(first) - 1):
        base, size = (
            slot_offsets[distribution],
            slot_offsets[distribution + 1] - slot_offsets[distribution],
        )
        outcomes = first[distribution + 1] - first[distribution]
        # One array holds both work lists: light slots from the left, heavy ones from the right.
        todo = np.empty(size, np.int64)
        light, heavy = 0, size
        for i in range(size):
            share[base + i] = chance[first[distribution] + i] * size if i < outcomes else 0.0
            out[base + i, 0] = out[base + i, 1] = first[distribution] + min(i, outcomes - 1)
            if share[base + i] < 1:
                todo[light] = base + i
                light += 1
            else:
                heavy -= 1
                todo[heavy] = base + i
        while light > 0 and heavy < size:
            slot, donor = todo[light - 1], todo[heavy]
            out[slot, 1] = out[donor, 0]
            share[donor] -= 1 - share[slot]
            if share[donor] < 1:
                todo[light - 1] = donor
                heavy += 1
            else:
                light -= 1


@inlined
def draw(alias_tables: AliasTables, distribution: int, rng: Words) -> int:
    """One outcome from one alias table."""
    word = next_word(rng)
    slot = alias_tables.slot_offsets[uint64(distribution)] + (
        word & alias_tables.mask[uint64(distribution)]
    )
    outcome: int = alias_tables.outcome[slot, uint64(word >= alias_tables.cut[slot])]
    return outcome


def dice_alias_tables(dice: Sequence[Sequence[int]]) -> AliasTables:
    """An alias table for each die, given as the weights of its sides, that draws its face."""
    chances = [weight / sum(weights) for weights in dice for weight in weights]
    drawn = build_alias_tables(np.array(chances), offsets_of(list(map(len, dice))))
    faces = np.array([face for weights in dice for face in range(1, len(weights) + 1)], np.int32)
    return drawn._replace(outcome=faces[drawn.outcome])


@kernel
def roll_dice(dice: AliasTables, count: int, rng: Words) -> Ints:
    """[roll, die] faces, from `dice_alias_tables`."""
    faces = np.empty((count, len(dice.mask)), np.int8)
    for roll in range(count):
        for die in range(len(dice.mask)):
            faces[roll, die] = draw(dice, die, rng)
    return faces
