"""The results of a round robin: shares of wins with intervals, and Elo ratings."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..errors import InputError, shown
from ..jit.arrays import Floats
from ..limits import whole
from .estimate import Estimate

MAX_ENTRANTS = 32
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
