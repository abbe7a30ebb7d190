"""The best chance of banking a given number of points in one turn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.output.result import Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import percent

from .base import TurnResult


@dataclass(frozen=True, eq=False, repr=False)
class Reach(TurnResult):
    """From `Farkle.reach`.

    Attributes:
        points: The target.
        chance: The best chance of banking it.
    """

    points: int
    _goals: Ints
    _chances: Floats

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
