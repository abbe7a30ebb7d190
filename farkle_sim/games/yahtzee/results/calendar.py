"""How hard each of a range of dates is."""

import datetime
from dataclasses import dataclass
from typing import Any

from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.output.result import Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.text import counted, number

from ..logs.daily import Day
from ..solver import YahtzeeSolver
from .base import YahtzeeResult
from .rows import Rating

MAX_DAYS = 10_000
GRADES = "very easy", "easy", "middling", "hard", "very hard"
SHOWN = 31


@dataclass(frozen=True, eq=False, repr=False)
class Calendar(YahtzeeResult):
    """From `Yahtzee.rate`.

    Attributes:
        days: One for each date, with its `difficulty` and `grade`.
    """

    expected: float
    salt: str
    days: tuple[Rating, ...]

    def _data(self) -> dict[str, Any]:
        return {"expected": self.expected, "salt": self.salt, "days": self._tables()["days"]}

    def _tables(self) -> dict[str, Any]:
        return {"days": [day._asdict() for day in self.days]}

    def _plots(self) -> dict[str, Plot]:
        from .plots import calendar

        return {"days": lambda ax: calendar(ax, self.days, self._title("Scores by date"))}

    def _view(self) -> View:
        def grid(title: str, days: list[Rating]) -> Grid:
            rows = [[*d[:2], f"{d.difficulty:.1%}", *(f"{n:,}" for n in d[3:])] for d in days]
            return Grid(
                title, ["Date", "Grade", "Difficulty", "Best play", "Greedy", "Foresight"], rows, 2
            )

        days = list(self.days)
        ranked = sorted(days, key=lambda day: day.best_play)
        extremes = [grid("The hardest", ranked[:5]), grid("The easiest", ranked[:-6:-1])]
        means = (number(sum(scores) / len(days), 1) for scores in list(zip(*days, strict=True))[3:])
        return View(
            self._title(f"{counted(len(days), 'date')}, from {days[0].date} to {days[-1].date}"),
            [("Mean scores", "best play {}, greedy {}, with foresight {}".format(*means))],
            [grid("Dates", days)] if len(days) <= SHOWN else extremes,
            ["Difficulty is the chance that best play scores more with other dice."],
        )


def rate(solver: YahtzeeSolver, first: datetime.date, last: datetime.date, salt: str) -> Calendar:
    count = (last - first).days + 1
    if count < 1:
        raise InputError(f"the last date, {last}, comes before the first, {first}")
    if count > MAX_DAYS:
        raise TooLargeError(f"that is {count:,} dates; rate at most {MAX_DAYS:,} at a time")
    scores, judges, days = solver.exact().scores, [solver.advisor(), solver.advisor("greedy")], []
    with progress("Rating", count) as advance:
        for offset in range(count):
            day = Day(solver.card, first + datetime.timedelta(offset), salt)
            best, greedy = (day.play(advisor.best)[1] for advisor in judges)
            difficulty = scores.at_least(best) - scores.chance(best) / 2
            grade = GRADES[min(int(difficulty * len(GRADES)), len(GRADES) - 1)]
            days.append(Rating(str(day.date), grade, difficulty, best, greedy, day.foresight()))
            advance(1)
    return Calendar(solver.rules, solver.expected, salt, tuple(days))
