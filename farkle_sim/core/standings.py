"""The results of a round robin: shares of wins with intervals, and Elo ratings."""

import functools
import itertools
import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from .arrays import Floats
from .errors import InputError, shown
from .estimate import Z95, Estimate
from .limits import whole
from .result import Method, Plot, Result
from .view import Grid, View, number, percent, share

MAX_ENTRANTS = 32
MOST_COLUMNS = 8
ELO = 400 / math.log(10)  # for each unit of log odds

T = TypeVar("T")


def entered(entrants: Iterable[T] | Mapping[str, T], name_of: Callable[[T], str]) -> dict[str, T]:
    if isinstance(entrants, str) or not isinstance(entrants, Iterable):
        raise InputError(f"entrants are a list or a dict, not {shown(entrants)}")
    given = (
        entrants.items() if isinstance(entrants, Mapping) else ((name_of(e), e) for e in entrants)
    )
    found: dict[str, T] = {}
    for name, entrant in itertools.islice(given, MAX_ENTRANTS + 1):
        if str(name) in found:
            raise InputError(f"two entrants are both named {shown(name)}")
        found[str(name)] = entrant
    whole("the number of entrants", len(found), 2, MAX_ENTRANTS)
    return found


@dataclass(frozen=True, eq=False)
class Standings:
    """Entrants go from the winner down. An unfinished game is nobody's win."""

    names: tuple[str, ...]
    won: Floats  # [entrant, rival]
    games: int  # for each pair
    cut_short: bool  # whether an unfinished game would have had a winner, had it gone on

    @classmethod
    def of(cls, names: Sequence[str], won: Floats, games: int, cut_short: bool) -> "Standings":
        order = np.argsort(-won.sum(axis=1), kind="stable")
        return cls(tuple(names[n] for n in order), won[np.ix_(order, order)], games, cut_short)

    @functools.cached_property
    def _unfinished(self) -> Floats:
        """[entrant, rival]"""
        left: Floats = (self.games * (1 - np.eye(len(self.names))) - self.won - self.won.T).round()
        return left

    def _share(self, own: int, rivals: list[int]) -> Estimate:
        undecided = int(self._unfinished[own, rivals].sum()) if self.cut_short else 0
        won = float(self.won[own, rivals].sum())
        return Estimate.of_share(won, self.games * len(rivals), undecided)

    @functools.cached_property
    def overall(self) -> list[Estimate]:
        places = range(len(self.names))
        return [self._share(own, [rival for rival in places if rival != own]) for own in places]

    @property
    def wins(self) -> dict[str, float]:
        return {name: found.value for name, found in zip(self.names, self.overall, strict=True)}

    def pair(self, own: int, rival: int) -> Estimate:
        return self._share(own, [] if own == rival else [rival])

    @property
    def unfinished(self) -> int:
        return int(self._unfinished.sum()) // 2

    @functools.cached_property
    def elo(self) -> list[Estimate]:
        """Bradley and Terry's model, with the winner at 0.

        An unfinished game is a draw. Each pair is given one draw more, so that a clean sweep has a
        finite rating.
        """
        won = self.won + (self._unfinished + 1 - np.eye(len(self.names))) / 2
        played, strength = won + won.T, np.zeros(len(won))
        for _ in range(200):
            chance = 1 / (1 + np.exp(strength - strength[:, None]))
            weight = played * chance * (1 - chance)
            spread = np.linalg.inv((np.diag(weight.sum(axis=1)) - weight)[1:, 1:])
            step = spread @ (won - played * chance).sum(axis=1)[1:]
            strength[1:] += step / max(np.abs(step).max(), 1)
        errors = np.append(0, np.sqrt(np.diag(spread)))
        idle = (self.won + self.won.T).sum(axis=1) == 0
        strength[idle] = errors[idle] = np.nan
        return list(map(Estimate.normal, (ELO * strength).tolist(), (ELO * errors).tolist()))

    def tables(self) -> dict[str, list[dict[str, Any]]]:
        names = self.names
        return {
            "ranking": [
                {"entrant": name} | found.row("wins") | {"elo": elo.value, "elo_stderr": elo.stderr}
                for name, found, elo in zip(names, self.overall, self.elo, strict=True)
            ],
            "pairs": [
                {"entrant": names[own], "rival": names[rival]} | self.pair(own, rival).row("wins")
                for own, rival in itertools.permutations(range(len(names)), 2)
            ],
        }

    def plots(self, assumed: str) -> dict[str, Plot]:
        from .plotting import pair_map, share_plot

        places = range(len(self.names))
        shares = np.array([[100 * self.pair(a, b).value for b in places] for a in places])
        title = f"Each row's wins against each column ({assumed})"
        return {
            "ranking": lambda ax: share_plot(
                ax, self.names, self.overall, 0.5, f"Round robin ({assumed})"
            ),
            "pairs": lambda ax: pair_map(ax, self.names, shares, 50, title, "Wins, %"),
        }

    def grid(self) -> Grid:
        rivals = range(min(len(self.names), MOST_COLUMNS))
        rows = [
            [f"{own + 1}", name, share(self.overall[own])]
            + [number(elo.value, 0) + f" ± {Z95 * elo.stderr:,.0f}" * (elo.stderr > 0)]
            + ["" if own == rival else percent(self.pair(own, rival).value) for rival in rivals]
            for own, (name, elo) in enumerate(zip(self.names, self.elo, strict=True))
        ]
        columns = ["", "Entrant", "Wins", "Elo", *(f"v {rival + 1}" for rival in rivals)]
        return Grid("Ranking", columns, rows, labels=2)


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
        return self._standings.plots(self._assumed()) if self._standings.won.any() else {}

    def _view(self) -> View:
        facts = [("Games", f"{self.games:,} for each pair, with sides swapped for half")]
        facts += [("Unfinished", f"{self.unfinished:,}, which nobody won")] * bool(self.unfinished)
        facts += [("Method", f"simulated with 95% intervals, seed {self.seed}")]
        return View(f"Round robin ({self._assumed()})", facts, [self._standings.grid()])
