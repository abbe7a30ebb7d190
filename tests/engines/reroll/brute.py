"""A turn over every ordered roll and every subset of it."""

import functools
import itertools
import math
from collections import Counter


class Turn:
    """Each die is a dict from a face to its weight."""

    def __init__(self, dice, worth):
        self.dice, self.worth = dice, functools.cache(worth)
        self.roll_value, self.held = functools.cache(self.roll_value), functools.cache(self.held)

    def throws(self, held):
        """`held` has None for each die that is thrown."""
        each = [
            [(face, w / sum(die.values())) for face, w in die.items()] if h is None else [(h, 1)]
            for die, h in zip(self.dice, held, strict=True)
        ]
        for sides in itertools.product(*each):
            yield tuple(face for face, _ in sides), math.prod(p for _, p in sides)

    def held(self, held, rolls):
        return sum(p * self.roll_value(roll, rolls - 1) for roll, p in self.throws(held))

    def roll_value(self, roll, rerolls):
        holds = itertools.product(*((face, None) for face in roll))
        return max(self.held(hold, rerolls) for hold in holds) if rerolls else self.worth(roll)

    def expected(self, rolls):
        return self.held((None,) * len(self.dice), rolls)


def met(pattern, pips):
    counts = Counter(pips)

    def has(*sizes):
        picks = itertools.permutations(counts.values(), len(sizes))
        return any(all(have >= size for have, size in zip(p, sizes, strict=True)) for p in picks)

    tests = {
        "alike": has,
        "pairs": lambda n: has(*[2] * n),
        "full_house": lambda _: has(3, 2),
        "groups": lambda sizes: has(*sizes),
        "run": lambda n: any(all(low + k in counts for k in range(n)) for low in pips),
        "faces": lambda faces: not Counter(faces) - counts,
        "parity": lambda word: {pip % 2 for pip in pips} == {word == "odd"},
        "min_sum": lambda least: sum(pips) >= least,
        "max_sum": lambda most: sum(pips) <= most,
    }
    return all(test(pattern[key]) for key, test in tests.items() if key in pattern)
