"""The groups that a set of scoring rules puts in play."""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import NamedTuple

from .rules import Scoring

FACES = (1, 2, 3, 4, 5, 6)
NOTHING_SCORES_DICE = 6
ALIKE_KINDS = ("single", "triple", "four of a kind", "five of a kind", "six of a kind")

_TRIPLES_WORTH = {"double": (2, 4, 8), "add": (2, 3, 4), "none": (0, 0, 0)}


class ScoringGroup(NamedTuple):
    kind: str
    faces: tuple[int, ...]
    points: int


def groups(scoring: Scoring) -> list[ScoringGroup]:
    """Every group worth more than 0, simplest kinds first."""
    return [ScoringGroup(*group) for group in _candidates(scoring) if group[2]]


def spaced(faces: tuple[int, ...]) -> str:
    """Faces as players write them: `1 1 5`."""
    return " ".join(map(str, faces))


def _candidates(scoring: Scoring) -> Iterator[tuple[str, tuple[int, ...], int]]:
    for face, points in zip(FACES, scoring.singles, strict=True):
        yield "single", (face,), points
    for face, points in zip(FACES, scoring.triples, strict=True):
        yield "triple", (face,) * 3, points
    more = scoring.more_of_a_kind
    for extra, kind in enumerate(ALIKE_KINDS[2:]):
        for face, triple in zip(FACES, scoring.triples, strict=True):
            points = triple * _TRIPLES_WORTH[more][extra] if isinstance(more, str) else more[extra]
            yield kind, (face,) * (4 + extra), points
    yield "low straight", FACES[:-1], scoring.low_straight
    yield "high straight", FACES[1:], scoring.high_straight
    yield "straight", FACES, scoring.straight
    for a, b, c in combinations(FACES, 3):
        yield "three pairs", (a, a, b, b, c, c), scoring.three_pairs
    for a, b in permutations(FACES, 2):
        yield "four and a pair", tuple(sorted((a, a, a, a, b, b))), scoring.four_and_pair
    for a, b in combinations(FACES, 2):
        yield "two triples", (a, a, a, b, b, b), scoring.two_triples
    for group in sorted(scoring.groups, key=lambda group: group.points):  # the richest twin last
        yield f"group {spaced(group.faces)}", group.faces, group.points
