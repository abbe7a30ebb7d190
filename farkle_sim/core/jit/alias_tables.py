"""Weighted draws inside kernels, by Walker's alias method: one random number for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import uint64

from .arrays import Floats, Ints, Words, starts
from .kernel import inlined, kernel
from .streams import next_word


class Urns(NamedTuple):
    """Walker alias tables for several distributions, laid end to end.

    An urn has a power of two of slots. The low bits of a word pick a slot, and the whole word,
    set against the slot's `cut`, picks one of its two outcomes.
    """

    first_slot: Words  # [urn]
    mask: Words  # [urn] its number of slots, less one
    cut: Words  # [slot]
    outcome: Ints  # [slot, 2] below the cut, and from the cut up


def urns(chance: Floats, first: Ints) -> Urns:
    """Urn `u` draws an index from `first[u]` up to `first[u + 1]`, with that index's chance."""
    slots = np.array([1 << max(int(n) - 1, 0).bit_length() for n in np.diff(first)])
    first_slot = starts(slots)
    share = np.ones(first_slot[-1])
    outcome = np.zeros((first_slot[-1], 2), np.int32)
    _pair_slots(chance, first, first_slot, share, outcome)
    cut = (np.clip(share, 0, np.nextafter(1, 0)) * 2.0**64).astype(uint64)
    return Urns(first_slot[:-1].astype(uint64), (slots - 1).astype(uint64), cut, outcome)


@kernel
def _pair_slots(chance: Floats, first: Ints, first_slot: Ints, share: Floats, out: Ints) -> None:
    """Vose's method: top up each slot that is under its share from one that is over."""
    for urn in range(len(first) - 1):
        base, size = first_slot[urn], first_slot[urn + 1] - first_slot[urn]
        outcomes = first[urn + 1] - first[urn]
        # One array holds both work lists: light slots from the left, heavy ones from the right.
        todo = np.empty(size, np.int64)
        light, heavy = 0, size
        for i in range(size):
            share[base + i] = chance[first[urn] + i] * size if i < outcomes else 0.0
            out[base + i, 0] = out[base + i, 1] = first[urn] + min(i, outcomes - 1)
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
def draw(urns: Urns, urn: int, rng: Words) -> int:
    """One outcome from one urn."""
    word = next_word(rng)
    slot = urns.first_slot[uint64(urn)] + (word & urns.mask[uint64(urn)])
    outcome: int = urns.outcome[slot, uint64(word >= urns.cut[slot])]
    return outcome


def dice_urns(dice: Sequence[Sequence[int]]) -> Urns:
    """An urn for each die, given as the weights of its sides, that draws its face."""
    chances = [weight / sum(weights) for weights in dice for weight in weights]
    drawn = urns(np.array(chances), starts(list(map(len, dice))))
    faces = np.array([face for weights in dice for face in range(1, len(weights) + 1)], np.int32)
    return drawn._replace(outcome=faces[drawn.outcome])


@kernel
def roll_dice(dice: Urns, count: int, rng: Words) -> Ints:
    """[roll, die] faces, from `dice_urns`."""
    faces = np.empty((count, len(dice.mask)), np.int8)
    for roll in range(count):
        for die in range(len(dice.mask)):
            faces[roll, die] = draw(dice, die, rng)
    return faces
