"""What loadouts and dice are worth, as results."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.dice import Die
from farkle_sim.core.output.result import Method, Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import counted, number, percent
from farkle_sim.games.farkle.results.base import TurnResult
from farkle_sim.games.farkle.rules.catalog import CREDIT
from farkle_sim.games.farkle.rules.describe import describe_relics, list_dice
from farkle_sim.games.farkle.rules.schema import Rules

from ..exact.contest import Chance

_POINTS = "Expected points a turn"


@dataclass(frozen=True)
class Loadout:
    dice: tuple[str, ...]
    expected: float
    farkle: float  # on the first roll
    _chance: Chance | None

    @property
    def win_chance(self) -> float | None:
        """Against the rival, if one was given, over both seats."""
        return self._chance.wins if self._chance else None

    def _row(self) -> dict[str, Any]:
        row = {"dice": self.dice, "expected": self.expected, "farkle": self.farkle}
        if not (chance := self._chance):
            return row
        seats = {"going_first": chance.going_first, "going_second": chance.going_second}
        how = {"win_method": "simulated" if chance.simulated else "exact", "stderr": chance.stderr}
        return row | {"win_chance": chance.wins} | seats | how

    def __str__(self) -> str:
        return list_dice(self.dice)


@dataclass(frozen=True, eq=False, repr=False)
class LoadoutResult(TurnResult):
    cap: int
    _credited: bool
    _rival: Rules | None
    _seed: int

    def _title(self, subject: str) -> str:
        return f"{subject} ({self.rules.label}, cap {self.cap:,}{describe_relics(self.rules)})"

    def _notes(self) -> list[str]:
        unpaid = "Expected points are those of one turn, with no third-farkle penalty at stake."
        return super()._notes() + ([unpaid] if self.rules.turn.third_farkle_penalty else [])

    def _assumed(self, rows: tuple[Loadout, ...] = ()) -> dict[str, Any]:
        rival = {"rival": [die.name for die in self._rival.dice_set]} if self._rival else {}
        seed = {"seed": self._seed} if _simulated(rows) else {}
        return {"cap": self.cap} | rival | seed | ({"credit": CREDIT} if self._credited else {})

    def _against(self, rows: tuple[Loadout, ...]) -> list[tuple[str, str]]:
        if not self._rival:
            return []
        names = list_dice(str(die.name) for die in self._rival.dice_set)
        how = f"strong play simulated with seed {self._seed}" if _simulated(rows) else "exact"
        if self.rules.relics:
            names += " and no relic"
        return [("Rival", f"{names}, to {self.rules.match.target:,} over both seats; {how}")]

    def _credit(self) -> list[str]:
        return [CREDIT] if self._credited else []


def _simulated(rows: tuple[Loadout, ...]) -> bool:
    return any(row._chance and row._chance.simulated for row in rows)


def _frame_row(loadout: Loadout) -> dict[str, Any]:
    return loadout._row() | {"dice": str(loadout)}


@dataclass(frozen=True, eq=False, repr=False)
class LoadoutValue(LoadoutResult):
    """From `Loadouts.value`.

    Attributes:
        dice: Their names.
        expected: The mean of a turn's banked points, up to the `cap`.
        ordinary: The same for fair dice.
        win_chance: Against the rival, over both seats.
    """

    _loadout: Loadout
    ordinary: float  # what as many fair dice are worth

    @property
    def dice(self) -> tuple[str, ...]:
        return self._loadout.dice

    @property
    def expected(self) -> float:
        return self._loadout.expected

    @property
    def farkle(self) -> float:
        """The chance on the first roll."""
        return self._loadout.farkle

    @property
    def win_chance(self) -> float | None:
        return self._loadout.win_chance

    def _data(self) -> dict[str, Any]:
        return self._loadout._row() | {"ordinary": self.ordinary} | self._assumed((self._loadout,))

    def _tables(self) -> dict[str, Any]:
        return {"loadout": [_frame_row(self._loadout)]}

    def _view(self) -> View:
        fair = counted(len(self.dice), "ordinary die", "ordinary dice")
        facts = [
            ("Dice", str(self._loadout)),
            (
                "Expected",
                f"{number(self.expected)} points a turn; {fair} make {number(self.ordinary)}",
            ),
            ("Farkle", f"{percent(self.farkle)} on the first roll"),
            *self._against((self._loadout,)),
        ]
        if chance := self._loadout._chance:
            seats = (
                f"{percent(chance.going_first)} going first, {percent(chance.going_second)} second"
            )
            facts.append(("Wins", f"{chance} ({seats})"))
        title = self._title(f"A loadout of {counted(len(self.dice), 'die', 'dice')}")
        return View(title, [*facts, ("Method", "exact")], notes=self._credit())


@dataclass(frozen=True, eq=False, repr=False)
class BestLoadouts(LoadoutResult):
    """From `Loadouts.best`.

    Attributes:
        dice, expected: The best set, and the mean of its turn.
        rows: The best sets, in order.
        proven: Whether every set was tried.
    """

    rows: tuple[Loadout, ...]
    weighed: int
    choices: int

    @property
    def proven(self) -> bool:
        return self.weighed == self.choices

    @property
    def method(self) -> Method:
        return "exact" if self.proven else "search"

    @property
    def dice(self) -> tuple[str, ...]:
        return self.rows[0].dice

    @property
    def expected(self) -> float:
        return self.rows[0].expected

    def _data(self) -> dict[str, Any]:
        best, *others = (row._row() for row in self.rows)
        how = {"proven": self.proven, "weighed": self.weighed, "choices": self.choices}
        return best | {"runners_up": others} | how | self._assumed(self.rows)

    def _tables(self) -> dict[str, Any]:
        return {"loadouts": list(map(_frame_row, self.rows))}

    def _plots(self) -> dict[str, Plot]:
        from farkle_sim.core.plots.bars import ranking

        copies = (Counter(name.removesuffix(" die") for name in row.dice) for row in self.rows)
        names = [list_dice(counts.elements()) for counts in copies]
        points = np.array([row.expected for row in self.rows])
        title = self._title(
            "The best loadouts" + (" that a search found" if not self.proven else "")
        )
        return {"loadouts": lambda ax: ranking(ax, names, points, title, _POINTS, "{:,.1f}")}

    def _view(self) -> View:
        how = f"exact: the best of all {counted(self.choices, 'loadout')}"
        if not self.proven:
            how = f"a search, not a proof: it tried {self.weighed:,} of {self.choices:,} loadouts"
        facts = [
            ("Best", str(self.rows[0])),
            ("Expected", f"{number(self.expected)} points a turn"),
        ]
        facts += [*self._against(self.rows), ("Method", how)]
        rival = self._rival is not None
        rows = [
            [str(row), number(row.expected), percent(row.farkle)]
            + ([str(row._chance)] if rival else [])
            for row in self.rows
        ]
        grid = Grid(
            "With the runners-up",
            ["Dice", "Expected", "Farkle"] + (["Wins"] if rival else []),
            rows,
        )
        return View(self._title("The best loadout"), facts, [grid], self._credit())


@dataclass(frozen=True)
class DieValue:
    die: Die
    expected: float  # of a whole set of it
    farkle: float
    gain_of_one: float  # in place of an ordinary die

    @property
    def name(self) -> str:
        return str(self.die.name)

    def _row(self) -> dict[str, Any]:
        weights = {f"w{face}": weight for face, weight in enumerate(self.die.weights, 1)}
        figures = {key: value for key, value in vars(self).items() if key != "die"}
        return {"name": self.name} | weights | {"joker": self.die.joker} | figures


@dataclass(frozen=True, eq=False, repr=False)
class DiceRanking(LoadoutResult):
    """From `Loadouts.dice`.

    Attributes:
        rows: One for each die, the best first.
        ordinary: The mean turn of fair dice.
    """

    rows: tuple[DieValue, ...]
    ordinary: float  # what a set of fair dice is worth
    _size: int

    def _data(self) -> dict[str, Any]:
        return {
            "dice": [row._row() for row in self.rows],
            "ordinary": self.ordinary,
        } | self._assumed()

    def _tables(self) -> dict[str, Any]:
        import pandas as pd

        return {"dice": pd.DataFrame([row._row() for row in self.rows]).astype({"joker": "Int64"})}

    def _plots(self) -> dict[str, Plot]:
        from farkle_sim.core.plots.bars import ranking

        def plot(figure: str, title: str, unit: str, form: str) -> Plot:
            rows = sorted(self.rows, key=lambda row: -getattr(row, figure))[:60]
            values = np.array([getattr(row, figure) for row in rows])
            names = [row.name for row in rows]
            return lambda ax: ranking(ax, names, values, self._title(title), unit, form)

        one = "One of each die among ordinary ones", "Points a turn gained", "{:+,.0f}"
        return {
            "dice": plot("expected", f"A set of {self._size} of each die", _POINTS, "{:,.0f}"),
            "one-die": plot("gain_of_one", *one),
        }

    def _view(self) -> View:
        rows = [
            [
                row.name,
                _odds(row.die),
                number(row.expected),
                percent(row.farkle),
                f"{row.gain_of_one:+,.2f}",
            ]
            for row in self.rows
        ]
        columns = ["Die", "Weights of 1 to 6", f"Set of {self._size}", "Farkle", "One gains"]
        facts = [("Ordinary dice", f"{number(self.ordinary)} points a turn"), ("Method", "exact")]
        grid = Grid("Expected points a turn", columns, rows, labels=2)
        return View(self._title("What dice are worth"), facts, [grid], self._credit())


def _odds(die: Die) -> str:
    faces = enumerate(die.weights, 1)
    return " ".join(f"{weight:g}" + ("J" if face == die.joker else "") for face, weight in faces)
