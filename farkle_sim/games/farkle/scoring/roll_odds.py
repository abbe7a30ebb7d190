"""The odds of one roll."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class RollOdds:
    """One roll of some number of dice. Its score is that of its richest keep."""

    dice: int
    farkle: Fraction
    hot_dice: Fraction
    mean_score: float
