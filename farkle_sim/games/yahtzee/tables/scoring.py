"""What each roll scores in each box, and where a further Yahtzee may go."""

import itertools
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Bools, Ints
from farkle_sim.core.jit.kernel import shared
from farkle_sim.core.multisets import SIDES

from ..rules.schema import Box, YahtzeeRules

NO_JOKER, FREE, FORCED = range(3)


class Jokers(NamedTuple):
    """The rules for a further Yahtzee. A set of boxes has a bit for each."""

    rule: int
    box: int  # that of the first Yahtzee; none if further ones are like any other roll
    bonus: int
    upper: int
    every: int


def jokers(rules: YahtzeeRules) -> Jokers:
    further = rules.further
    rule = {"none": NO_JOKER, "free": FREE, "forced": FORCED}[further.joker]
    acts = further.box in rules.names and (rule or further.bonus)
    return Jokers(
        rule,
        1 << rules.names.index(further.box) if acts else 0,
        further.bonus if acts else 0,
        sum(1 << place for place, box in enumerate(rules.boxes) if box.face),
        (1 << len(rules.boxes)) - 1,
    )


@shared
def allowed(jokers: Jokers, filled: int, yahtzee: bool, own: int) -> tuple[int, int]:
    """The boxes that a roll may go in, and 1 if it is then a joker. `own` is its upper box."""
    free = jokers.every & ~filled
    if not (yahtzee and filled & jokers.box and jokers.rule != NO_JOKER):
        return free, 0
    if free & own:
        return (own if jokers.rule == FORCED else free), 0
    if jokers.rule == FORCED and free & ~jokers.upper:
        return free & ~jokers.upper, 1
    return free, 1


class BoxScores(NamedTuple):
    points: Ints  # [as a joker, roll, box]
    yahtzee: Bools  # [roll]
    own: Ints  # [roll] the upper box of its commonest face, as a bit


def scores(rules: YahtzeeRules, faces: Ints) -> BoxScores:
    """For each of [roll, die]."""
    counts = (faces[:, :, None] == np.arange(1, SIDES + 1)).sum(axis=1)
    commonest = SIDES - counts[:, ::-1].argmax(axis=1)
    plain = np.array([_points(box, faces, counts) for box in rules.boxes]).T
    first = jokers(rules).box.bit_length() - 1
    yahtzee = rules.boxes[first].met(faces) if first >= 0 else np.zeros(len(faces), np.bool_)
    in_full = np.array([_as_joker(box, faces, commonest) for box in rules.boxes]).T
    joker = np.where(yahtzee[:, None] & (rules.further.joker != "none"), in_full, 0)
    bits = np.zeros(SIDES + 1, np.int64)
    for place, box in enumerate(rules.boxes):
        bits[box.face or 0] = 1 << place
    return BoxScores(np.array([plain, np.maximum(plain, joker)]), yahtzee, bits[commonest])


def _points(box: Box, faces: Ints, counts: Ints) -> Ints:
    if box.face:
        return box.face * counts[:, box.face - 1]
    if box.points == "matched" and _patterns(box):
        patterns = np.array(_patterns(box))
        shown = (counts[:, None] >= patterns).all(axis=2)
        worth = (shown * (patterns @ np.arange(1, SIDES + 1))).max(axis=1)
    else:
        worth = box.points if isinstance(box.points, int) else faces.sum(axis=1)
    return np.where(box.met(faces), worth, 0).astype(np.int64)


def _as_joker(box: Box, faces: Ints, face: Ints) -> Ints:
    """In full, as though the condition were met."""
    if box.face or isinstance(box.points, int):
        return np.full(len(faces), box.points or 0)
    if box.points == "matched" and _patterns(box):
        return face * min(max(map(sum, _patterns(box))), faces.shape[1])
    return np.array(faces.sum(axis=1), np.int64)


def _patterns(box: Box) -> list[list[int]]:
    """Each set of dice that is a match, as its count of each face."""
    faces = range(1, SIDES + 1)
    matches = [
        dict(zip(chosen, sizes, strict=True))
        for sizes in box.group_sizes()
        for chosen in itertools.permutations(faces, len(sizes))
    ]
    if box.run:
        matches += [dict.fromkeys(range(low, low + box.run), 1) for low in faces[: -box.run + 7]]
    if box.faces:
        matches.append({face: box.faces.count(face) for face in box.faces})
    return [[match.get(face, 0) for face in faces] for match in matches]
