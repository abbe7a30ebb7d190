"""Best holds for any worth of the final roll, apart from any game."""

import math
import numbers
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from farkle_sim.core.config.model import Model, tidy
from farkle_sim.core.dice import MAX_DICE, Die, parse_roll
from farkle_sim.core.errors import InputError, shown
from farkle_sim.core.jit.arrays import Floats
from farkle_sim.core.limits import whole
from farkle_sim.core.output.result import Result
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import counted, number, percent

from .backward import TIE
from .conditions import Rolls
from .pool import Kind, Pool
from .turn import HoldPolicy


class HoldRules(Model):
    dice: Annotated[tuple[Die, ...], Field(min_length=1, max_length=MAX_DICE)]
    rolls: Rolls


@dataclass(frozen=True, eq=False, repr=False)
class BestHolds(Result):
    """From `best_holds`.

    Attributes:
        expected: The mean worth of the final roll under best play.
    """

    rules: HoldRules
    _plan: HoldPolicy
    _places: list[int]  # where each die of the pool stands among the user's
    _worth: Floats

    @property
    def expected(self) -> float:
        return self._plan.expected

    def hold(self, roll: str | Iterable[int], rolls_left: int | None = None) -> tuple[int, ...]:
        """The places, from 0, of the dice to hold.

        Args:
            roll: A face for each die, in order.
            rolls_left: After this roll; by default it is the first.

        Example:
            >>> fs.best_holds(sum, dice=3).hold("6 1 5")
            (0, 2)
        """
        faces, most = [die.face for die in parse_roll(roll)], self.rules.rolls - 1
        if len(faces) != len(self._places) or max(faces) > 6:
            raise InputError(f"give a face from 1 to 6 for each of the {len(self._places)} dice")
        rerolls = most if rolls_left is None else whole("rolls left", rolls_left, 0, most)
        pool, sides = self._plan.pool, [faces[place] - 1 for place in self._places]
        best = self._plan.best(pool.number(sides), rerolls)
        return tuple(sorted(self._places[die] for die in pool.dice_of(best, sides)))

    def _rules(self) -> Model:
        return self.rules

    def _data(self) -> dict[str, Any]:
        return {"expected": self.expected}

    def _tables(self) -> dict[str, Any]:
        worths, place = np.unique(self._worth, return_inverse=True)
        return {"worths": {"worth": worths, "chance": np.bincount(place, self._plan.chances)}}

    def _view(self) -> View:
        table = self._tables()["worths"]
        likeliest = np.sort(np.argsort(-table["chance"], kind="stable")[:12])
        rows = [[f"{table['worth'][n]:g}", percent(table["chance"][n])] for n in likeliest]
        dice = counted(len(self._places), "die", "dice")
        return View(
            f"Best holds for {dice} and {counted(self.rules.rolls, 'roll')}",
            [("Expected", number(self.expected, 4)), ("Method", self.method)],
            [Grid("The likeliest ends", ["Worth", "Chance"], rows, labels=0)],
        )


def best_holds(
    worth: Callable[[tuple[int, ...]], float], dice: int | Sequence[Die] = 5, rolls: int = 3
) -> BestHolds:
    """Solve one turn of holds and rerolls, for any worth of the final roll.

    Args:
        worth: A function of the final faces, one for each die in order. It must not tell dice with
            the same weights apart.
        dice: A number of fair dice, or a list of `Die`s.
        rolls: The most rolls in the turn, the first included.

    Example:
        >>> round(fs.best_holds(sum, dice=1, rolls=2).expected, 2)
        4.25
    """
    fair = not isinstance(dice, Iterable)
    turn = HoldRules.read({"dice": [{"count": dice}] if fair else tidy(dice), "rolls": rolls})
    if any(die.joker for die in turn.dice):
        raise InputError("dice that are held and rerolled have no jokers")
    each = [die.whole_weights for die in turn.dice for _ in range(die.count)]
    whole("the number of dice", len(each), 1, MAX_DICE)
    places = sorted(range(len(each)), key=lambda place: each.index(each[place]))
    pool = Pool([Kind(each.count(weights), weights) for weights in dict.fromkeys(each)])
    worths: list[float] = []
    for faces in map(tuple, (pool.rolls[:, np.argsort(places)] + 1).tolist()):
        value = worth(faces)
        if not (isinstance(value, numbers.Real | np.bool_) and math.isfinite(value)):
            raise InputError(f"the worth of {faces} should be a number, not {shown(value)}")
        worths.append(float(value))
    tie = TIE / 100 * max(map(abs, worths))
    return BestHolds(
        turn, HoldPolicy(pool, turn.rolls, np.array(worths), tie), places, np.array(worths)
    )
