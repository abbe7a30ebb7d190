"""The result of a tournament, in any game."""

from abc import abstractmethod
from typing import Any

import numpy as np

from ..stats.estimate import Z95, share
from ..stats.standings import Standings
from ..text import number, percent
from .result import Method, Plot, Result
from .view import Grid, View

MOST_COLUMNS = 8


class RoundRobin(Result):
    """A result with standings."""

    games: int  # for each pair
    seed: int
    _standings: Standings

    @property
    def method(self) -> Method:
        return "simulated"

    @property
    def entrants(self) -> tuple[str, ...]:
        """The winner first."""
        return self._standings.names

    @property
    def wins(self) -> dict[str, float]:
        """Each entrant's share of its games."""
        return self._standings.wins

    @property
    def elo(self) -> dict[str, float]:
        return dict(zip(self.entrants, (elo.value for elo in self._standings.elo), strict=True))

    @property
    def unfinished(self) -> int:
        return self._standings.unfinished

    @abstractmethod
    def _assumed(self) -> str: ...

    def _tables(self) -> dict[str, Any]:
        return dict(self._standings.tables())

    def _data(self) -> dict[str, Any]:
        figures = {"games": self.games, "unfinished": self.unfinished, "seed": self.seed}
        return self._tables() | figures

    def _plots(self) -> dict[str, Plot]:
        from ..plots.bars import pair_map, share_plot

        standings, assumed = self._standings, self._assumed()
        names, places = standings.names, range(len(standings.names))
        shares = np.array([[100 * standings.pair(a, b).value for b in places] for a in places])
        titles = f"Round robin ({assumed})", f"Each row's wins against each column ({assumed})"
        plots: dict[str, Plot] = {
            "ranking": lambda ax: share_plot(ax, names, standings.overall, 0.5, titles[0]),
            "pairs": lambda ax: pair_map(ax, names, shares, 50, titles[1], "Wins, %"),
        }
        return plots if standings.won.any() else {}

    def _grid(self) -> Grid:
        standings = self._standings
        rivals = range(min(len(standings.names), MOST_COLUMNS))
        rows = [
            [f"{own + 1}", name, share(standings.overall[own])]
            + [number(elo.value, 0) + (f" ± {Z95 * elo.stderr:,.0f}" if elo.stderr > 0 else "")]
            + [
                "" if own == rival else percent(standings.pair(own, rival).value)
                for rival in rivals
            ]
            for own, (name, elo) in enumerate(zip(standings.names, standings.elo, strict=True))
        ]
        columns = ["", "Entrant", "Wins", "Elo", *(f"v {rival + 1}" for rival in rivals)]
        return Grid("Ranking", columns, rows, labels=2)

    def _view(self) -> View:
        facts = [("Games", f"{self.games:,} for each pair, with sides swapped for half")]
        if self.unfinished:
            facts.append(("Unfinished", f"{self.unfinished:,}, which nobody won"))
        facts += [("Method", f"simulated with 95% intervals, seed {self.seed}")]
        return View(f"Round robin ({self._assumed()})", facts, [self._grid()])
