"""The best chance of banking a given number of points in one turn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.output.result import Method, Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import percent
from farkle_sim.engines.push_your_luck.target import chase

from ..exact.target import goal_chances
from ..solver import Solver
from ..tables.endings import endings
from .base import TurnResult

GOALS_WITH_RELICS = 48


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
