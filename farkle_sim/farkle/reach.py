"""The best chance of banking a given number of points in one turn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.limits import require_room
from ..core.result import Method, Plot
from ..core.view import Grid, View, percent
from .endings import endings
from .goals import goal_chances
from .policy import Policy, one_line, weighing_policy
from .result import TurnResult
from .solver import Solver
from .sweep import Payoffs, sweep, sweep_seconds
from .table import NEVER, Table
from .tail import least_risk

GOALS_WITH_RELICS = 48


@dataclass(frozen=True, eq=False)
class Chase:
    """Best play for a player who needs `goal` rows, and to whom nothing else matters."""

    table: Table
    rolled: Floats  # [row below the goal, hand] the chance of getting there
    safe: Floats  # [hand] past the goal, the chance of surviving a roll and banking

    def chance(self, hand: int, row: int) -> float:
        """On rolling this hand."""
        return min(float(self.rolled[row, hand] if row < len(self.rolled) else self.safe[hand]), 1)

    def policy(self) -> Policy:
        lines = one_line(0 * self.safe, self.safe)
        bank_row = np.where(self.table.can_bank, len(self.rolled), NEVER)
        return weighing_policy(self.table, bank_row, self.rolled, lines)


def chase(table: Table, points: int) -> Chase:
    goal = max(-(-points // table.step), 1)
    require_room(
        f"a table of {goal:,} turn scores",
        size=goal * (len(table.can_bank) + 2) * 8,
        seconds=sweep_seconds(table, goal),
        fix="aim for fewer points, or use rounder points or fewer dice",
    )
    safe = 1 - least_risk(table)
    there = np.where(table.can_bank, 1, safe)
    return Chase(table, sweep(table, Payoffs(np.zeros((2, goal)), 0 * there, there)), safe)


@dataclass(frozen=True, eq=False, repr=False)
class Reach(TurnResult):
    """The best chance of banking `points` or more, and the same for each smaller goal."""

    points: int
    _goals: Ints
    _chances: Floats

    @property
    def method(self) -> Method:
        return "exact"

    @property
    def chance(self) -> float:
        return float(self._chances[-1])

    @property
    def _curve(self) -> dict[str, Any]:
        return {"points": self._goals, "chance": self._chances}

    def _data(self) -> dict[str, Any]:
        return {"points": self.points, "chance": self.chance}

    def _tables(self) -> dict[str, Any]:
        return {"reach": self._curve}

    def _plots(self) -> dict[str, Plot]:
        from .plots import reach_plot

        return {"reach": lambda ax: reach_plot(ax, {self.rules.label: self._curve})}

    def _view(self) -> View:
        points, chance = self._curve.values()
        some = np.unique(np.ceil(np.linspace(0, len(points), 11)[1:]).astype(int)) - 1
        return View(
            self._title(f"Banking {self.points:,} or more in one turn"),
            [("Best chance", percent(self.chance)), ("Method", "exact")],
            [
                Grid(
                    "Playing for each goal",
                    ["Goal", "Best chance"],
                    [[f"{points[i]:,}", percent(chance[i])] for i in some],
                    labels=0,
                )
            ],
        )


def reach(solver: Solver, points: int) -> Reach:
    minimum, step, turn = solver.rules.turn.minimum, solver.table.step, solver.turn
    if turn:
        grain = endings(turn).grain
        spread = np.ceil(np.linspace(0, points / grain, GOALS_WITH_RELICS + 1)[1:]).astype(np.int64)
        goals = np.unique(np.minimum(spread * grain, points))
        chances = goal_chances(turn, endings(turn), minimum, goals)
        return Reach(solver.rules, points, goals, chances)
    # Only the gap to the goal matters, so a start `n` rows up answers a goal `n` rows less.
    rolled = chase(solver.table, max(points, minimum)).rolled
    goals = np.arange(1, -(-points // step) + 1)
    needed = np.maximum(goals, -(-minimum // step))
    return Reach(
        solver.rules, points, goals * step, np.minimum(rolled[len(rolled) - needed, -1], 1)
    )
