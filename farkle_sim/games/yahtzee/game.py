"""`Yahtzee`: every question about one scorecard."""

import dataclasses
import functools
from os import PathLike
from pathlib import Path
from typing import Any

from farkle_sim.core.errors import InputError, prefixed
from farkle_sim.core.game import Game
from farkle_sim.core.limits import whole
from farkle_sim.core.parsing.dates import Date, read_date
from farkle_sim.core.parsing.files import read_text

from .logs.daily import Day
from .logs.log import Log, read_log
from .results.advice import YahtzeeAdvice, YahtzeeScore, advise, score
from .results.calendar import Calendar, rate
from .results.review import Review, review
from .results.simulation import YahtzeeSimulation, simulate
from .results.solution import Strategy, YahtzeeSolution, evaluate
from .rules.schema import RULE_BOOK, Source, YahtzeeRules
from .solver import Solver, solver_for, strategy_name
from .state.game_state import Typed, YahtzeeState, read_faces
from .state.scorecard import Filled, Open, scorecard


class Yahtzee(Game[YahtzeeRules]):
    """Yahtzee under a preset, a rule file, or a dict like one.

    A strategy is `"optimal"`, `"par"`, `"greedy"`, `"most-alike"`, `"no-rerolls"`, or a function
    from a `YahtzeeState` with a roll to the faces to hold or the name of a box.
    """

    _book = RULE_BOOK

    def __init__(self, rules: Source | None = None) -> None:
        super().__init__(rules)
        self._chosen = rules is not None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rules if self._chosen else None,)

    @functools.cached_property
    def _solver(self) -> Solver:
        return solver_for(self.rules)

    def state(
        self,
        roll: Typed = (),
        filled: Filled = None,
        *,
        rolls_left: int | None = None,
        open: Open = None,
        upper: int | None = None,
        further: int = 0,
    ) -> YahtzeeState:
        """A card, and any roll: by default the first of its turn.

        `filled` gives boxes their points. `open` lists the open boxes, so that not all the others
        need be given; `upper` is then the subtotal. `further` Yahtzees have earned their bonus.
        """
        state, faces = scorecard(self._solver.card, filled, open, upper, further), read_faces(roll)
        if rolls_left is None:
            return state.step(faces) if faces else state
        if not faces:
            raise InputError("the rolls left go with a roll; give the dice too")
        left = whole("the rolls left", rolls_left, 0, self.rules.rolls - 1)
        return dataclasses.replace(state.step(faces), rolls_left=left)

    def score(self, roll: Typed | YahtzeeState, filled: Filled = None) -> YahtzeeScore:
        """What a roll scores in each box that it may go in."""
        return score(self._own(roll, filled))

    def advise(
        self, roll: Typed | YahtzeeState = (), filled: Filled = None, rolls_left: int | None = None
    ) -> YahtzeeAdvice:
        """Every hold and box, ranked by the expected final score."""
        return advise(self._solver.judge(), self._own(roll, filled, rolls_left))

    def _own(
        self, roll: Typed | YahtzeeState, filled: Filled, rolls_left: int | None = None
    ) -> YahtzeeState:
        if not isinstance(roll, YahtzeeState):
            return self.state(roll, filled, rolls_left=rolls_left)
        if roll.rules != self.rules or filled is not None or rolls_left is not None:
            raise InputError("a state goes alone, and to a game with its own rules")
        return roll

    def solve(self, *, distribution: bool = False, workers: int | None = None) -> YahtzeeSolution:
        """Best play. With `distribution`, its text and JSON show the spread of scores too."""
        self._solver.tables(workers=workers)
        solver = self._solver
        return YahtzeeSolution(self.rules, "optimal", solver, solver.expected, distribution)

    def evaluate(self, strategy: str) -> YahtzeeSolution:
        """The exact final scores of a built-in strategy."""
        return evaluate(self._solver, strategy)

    def simulate(
        self,
        strategy: Strategy = "optimal",
        games: float | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
        precision: float | None = None,
    ) -> YahtzeeSimulation:
        """By default a million games, or a thousand of a function."""
        return simulate(self._solver, strategy, games, seed, workers, precision)

    def daily(
        self, date: Date = "today", strategy: Strategy = "optimal", *, salt: str = ""
    ) -> Review:
        """Play a date's dice, and review the game."""
        day = Day(self._solver.card, read_date(date), salt)
        play = strategy if callable(strategy) else self._solver.judge(strategy_name(strategy)).best
        return review(Log(self.rules, day.play(play)[0], day.date, salt).numbered())

    def rate(self, first: Date, last: Date | None = None, *, salt: str = "") -> Calendar:
        """The difficulty of each date, from the first to the last."""
        return rate(self._solver, read_date(first), read_date(last or first), salt)

    def review(self, log: str | PathLike[str]) -> Review:
        """Price each decision of a log: a file, or text with a line break in it.

        A log that names its rules is reviewed under them, or refused if this game was given others.
        """
        if isinstance(log, str) and "\n" in log:
            return self._review(log, Path())
        text = read_text(Path(log))
        with prefixed(log):
            return self._review(text, Path(log).parent)

    def _review(self, text: str, folder: Path) -> Review:
        log = read_log(text, self.rules, folder)
        if log.rules != self.rules and self._chosen:
            raise InputError(f"it was played under {log.rules.label}, not {self.rules.label}")
        if not log.events:
            raise InputError("it has no turns; one looks like 13356 hold 33 > 33243 threes")
        return review(log)

    def __repr__(self) -> str:
        return f"<Yahtzee: {self.rules.label}>"
