"""The ranking of relics, as a result."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from farkle_sim.core.jit.arrays import Floats
from farkle_sim.core.output.result import Method, Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.stats.estimate import Z95
from farkle_sim.core.text import number
from farkle_sim.games.farkle.results.base import TurnResult
from farkle_sim.games.farkle.rules.describe import describe_player
from farkle_sim.games.farkle.rules.relics import Relic
from farkle_sim.games.farkle.rules.schema import Rules

MOST_SHOWN_PAIRS = 5

HOW_TO_READ = (
    "The win gain is in percentage points, over both seats.",
    "A pair's synergy is its win chance, less the one that it would have if each relic multiplied "
    "the odds of winning as it does alone.",
)


@dataclass(frozen=True)
class RelicValue:
    """A figure that does not exist is NaN, and an unbounded one infinite."""

    relic: Relic
    points_gain: float  # in a turn that is played for points
    when: str  # which turn that is, if not every one
    win_gain: float
    stderr: float
    head_start: float  # that gains as much
    method: Literal["exact", "simulated"]

    @property
    def name(self) -> str:
        return self.relic.name

    def _row(self) -> dict[str, Any]:
        figures = {key: value for key, value in vars(self).items() if key != "relic"}
        return {"name": self.name, "price": self.relic.price} | figures


@dataclass(frozen=True)
class PairValue:
    names: tuple[str, str]
    win_gain: float
    synergy: float
    stderr: float  # of the synergy
    points_synergy: float  # its gain in a turn, less those of each relic alone
    method: Literal["exact", "simulated"]

    def _row(self) -> dict[str, Any]:
        figures = {key: value for key, value in vars(self).items() if key != "names"}
        return {"first": self.names[0], "second": self.names[1]} | figures


@dataclass(frozen=True, eq=False, repr=False)
class RelicValues(TurnResult):
    """From `value_relics`.

    Attributes:
        rows: One for each relic, the best first, with its `points_gain`, `win_gain` and
            `head_start`.
        pairs: One for each pair, with its `synergy`.
    """

    rows: tuple[RelicValue, ...]
    pairs: tuple[PairValue, ...]
    seed: int
    games: int  # for each simulated figure
    _rival: Rules
    _remarks: tuple[str, ...]

    @property
    def method(self) -> Method:
        methods = {row.method for row in self.rows} | {pair.method for pair in self.pairs}
        return "simulated" if "simulated" in methods else "exact"

    def _title(self, subject: str) -> str:
        return f"{subject} ({self.rules.label} to {self.rules.match.target:,})"

    def _notes(self) -> list[str]:
        return list(self._remarks)

    def _tables(self) -> dict[str, Any]:
        pairs = {"pairs": [pair._row() for pair in self.pairs]} if self.pairs else {}
        return {"relics": [row._row() for row in self.rows]} | pairs

    def _data(self) -> dict[str, Any]:
        how = {"seed": self.seed, "games": self.games, "rival": self._rival.to_dict()["relics"]}
        return {"pairs": []} | self._tables() | how

    def _paired(self, figure: str) -> tuple[list[str], Floats]:
        names = list(dict.fromkeys(name for pair in self.pairs for name in pair.names))
        grid = np.full((len(names),) * 2, np.nan)
        for pair in self.pairs:
            places = list(map(names.index, pair.names))
            grid[places, places[::-1]] = getattr(pair, figure)
        return names, grid

    def _plots(self) -> dict[str, Plot]:
        from farkle_sim.core.plots.bars import pair_map, ranking

        names = [
            row.name + (" (simulated)" if row.method == "simulated" else "") for row in self.rows
        ]
        gains = 100 * np.array([row.win_gain for row in self.rows])
        picture = names, gains, self._title("What each relic adds"), "Win chance, percentage points"
        plots: dict[str, Plot] = {"relics": lambda ax: ranking(ax, *picture, "{:+.1f}")}
        if self.pairs:
            (best, wins), (_, points) = self._paired("synergy"), self._paired("points_synergy")
            some = (
                "\n(partly simulated)"
                if any(pair.method == "simulated" for pair in self.pairs)
                else ""
            )
            title = self._title("Pairs that help or hurt each other")
            unit = f"Win chance, percentage points{some}"
            plots["pairs"] = lambda ax: pair_map(ax, best, 100 * wins, 0, title, unit)
            plots["pairs-in-a-turn"] = lambda ax: pair_map(
                ax, best, points, 0, title, "Points a turn, beyond the sum of both"
            )
        return plots

    def _relic_grid(self) -> Grid:
        priced = any(row.relic.price is not None for row in self.rows)
        rows = [
            [row.name, row.when, _signed(row.points_gain, 0), _gain(row.win_gain, row)]
            + ["none" if math.isnan(row.head_start) else number(row.head_start, 0)]
            + (["" if row.relic.price is None else f"{row.relic.price:,}"] if priced else [])
            for row in self.rows
        ]
        columns = ["Relic", "In a turn", "Points a turn", "Win gain", "Equal head start"]
        return Grid("Relics, best first", columns + (["Price"] if priced else []), rows, labels=2)

    def _pair_grid(self) -> Grid:
        known = [pair for pair in self.pairs if not math.isnan(pair.synergy)]
        known.sort(key=lambda pair: -pair.synergy)
        if len(known) > 2 * MOST_SHOWN_PAIRS:
            del known[MOST_SHOWN_PAIRS:-MOST_SHOWN_PAIRS]
        rows = [
            [
                *pair.names,
                _signed(100 * pair.win_gain, 1),
                _gain(pair.synergy, pair),
                _signed(pair.points_synergy, 0),
            ]
            for pair in known
        ]
        columns = ["Relic", "With", "Win gain", "Synergy", "In points a turn"]
        return Grid("The pairs that help and hurt most", columns, rows, labels=2)

    def _view(self) -> View:
        sampled = (
            f", but figures with ± (95%) are from {self.games:,} simulated matches of strong play, "
            f"seed {self.seed}"
        )
        facts = [("Rival", describe_player(self._rival))]
        facts += [("Method", "exact" + (sampled if self.method == "simulated" else ""))]
        grids = [self._relic_grid(), *([self._pair_grid()] if self.pairs else [])]
        return View(
            self._title("What relics are worth"), facts, grids, HOW_TO_READ[: 1 + bool(self.pairs)]
        )


def _signed(value: float, places: int) -> str:
    if not math.isfinite(value):
        return "unknown" if math.isnan(value) else "unbounded"
    return f"{round(value, places) + 0.0:+,.{places}f}"


def _gain(value: float, row: RelicValue | PairValue) -> str:
    margin = "" if row.method == "exact" else f" ± {100 * Z95 * row.stderr:.2f}"
    return _signed(100 * value, 2) + margin
