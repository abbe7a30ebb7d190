"""The rows of a calendar and of a review."""

from typing import NamedTuple


class Rating(NamedTuple):
    date: str
    grade: str
    difficulty: float  # the chance that best play scores more with other dice; ties count half
    best_play: int
    greedy: int
    foresight: int


class Decision(NamedTuple):
    round: int
    line: int
    roll: str
    luck: float  # what the roll added to the expected score
    played: str
    best: str
    cost: float
    expected: float  # afterwards
