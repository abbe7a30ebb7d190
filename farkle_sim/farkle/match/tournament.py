"""A round robin: each entrant against each other one, half of the matches in each seat."""

import functools
import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.batch import MAX_SAMPLES, choose_seed, seed_for
from ...core.errors import InputError, shown
from ...core.estimate import Estimate
from ...core.limits import whole
from ...core.progress import progress
from ...core.result import Method, Plot
from ...core.view import Grid, View, share
from ..result import describe_player
from ..rules import RULE_BOOK, Rules
from ..strategies import name_of
from .habits import MatchStrategy, resolved
from .lineup import Lineup, Source
from .result import MatchResult
from .simulation import simulate
from .solver import MatchSolver

MAX_ENTRANTS = 32
USUAL = ("optimal", "points", "keep-everything", "bank-at-300", "bank-at-500", "bank-at-1000")

Entrant = MatchStrategy | tuple[MatchStrategy, Source]
Entrants = Iterable[Entrant] | Mapping[str, Entrant]


@dataclass(frozen=True, eq=False, repr=False)
class Tournament(MatchResult):
    """Unfinished matches are left out of the shares."""

    entrants: tuple[str, ...]  # the winner first
    games: int  # for each pair
    seed: int
    _won: Floats  # [entrant, rival]
    _remarks: tuple[str, ...]

    @property
    def method(self) -> Method:
        return "simulated"

    @functools.cached_property
    def _overall(self) -> list[Estimate]:
        played = (self._won + self._won.T).sum(axis=1)
        return list(map(Estimate.of_share, self._won.sum(axis=1).tolist(), map(round, played)))

    def _pair(self, own: int, rival: int) -> Estimate:
        won, lost = float(self._won[own, rival]), float(self._won[rival, own])
        return Estimate.of_share(won, round(won + lost))

    @property
    def wins(self) -> dict[str, float]:
        """Each entrant's share of all its matches."""
        return {name: found.value for name, found in zip(self.entrants, self._overall, strict=True)}

    @property
    def unfinished(self) -> int:
        pairs = len(self.entrants) * (len(self.entrants) - 1) // 2
        return pairs * self.games - round(float(self._won.sum()))

    def _notes(self) -> list[str]:
        return list(self._remarks)

    def _tables(self) -> dict[str, Any]:
        names = self.entrants
        ranking = zip(names, self._overall, strict=True)
        return {
            "ranking": [{"entrant": name} | found.row("wins") for name, found in ranking],
            "pairs": [
                {"entrant": names[own], "rival": names[rival]} | self._pair(own, rival).row("wins")
                for own, rival in itertools.permutations(range(len(names)), 2)
            ],
        }

    def _data(self) -> dict[str, Any]:
        figures = {"games": self.games, "unfinished": self.unfinished, "seed": self.seed}
        return self._tables() | figures

    @functools.cached_property
    def _matrix(self) -> Floats:
        places = range(len(self.entrants))
        return np.array([[self._pair(own, rival).value for rival in places] for own in places])

    def _plots(self) -> dict[str, Plot]:
        from ...core.plotting import pair_map
        from .plots import share_plot

        ranking = self.entrants, self._overall, 0.5, self._title("Round robin")
        title = self._title("Each row's wins against each column")
        return {
            "ranking": lambda ax: share_plot(ax, *ranking),
            "pairs": lambda ax: pair_map(
                ax, self.entrants, 100 * self._matrix, 50, title, "Wins, %"
            ),
        }

    def _view(self) -> View:
        places = range(len(self.entrants))
        rows = [
            [f"{own + 1}", self.entrants[own], share(self._overall[own])]
            + ["" if own == rival else f"{self._matrix[own, rival]:.1%}" for rival in places[:8]]
            for own in places
        ]
        columns = ["", "Entrant", "Wins", *(f"v {rival + 1}" for rival in places[:8])]
        facts = [("Matches", f"{self.games:,} for each pair, half in each seat")]
        facts += [("Unfinished", f"{self.unfinished:,}, left out")] * bool(self.unfinished)
        facts += [("Method", f"simulated with 95% intervals, seed {self.seed}")]
        return View(self._title("Round robin"), facts, [Grid("Ranking", columns, rows, labels=2)])


def _entered(rules: Rules, entrants: Entrants) -> dict[str, tuple[MatchStrategy, Rules]]:
    if isinstance(entrants, str) or not isinstance(entrants, Iterable):
        raise InputError(f"entrants are a list or a dict of strategies, not {shown(entrants)}")
    given = entrants.items() if isinstance(entrants, Mapping) else (("", e) for e in entrants)
    found: dict[str, tuple[MatchStrategy, Rules]] = {}
    for name, entrant in itertools.islice(given, MAX_ENTRANTS + 1):
        pair: Any = (
            entrant if isinstance(entrant, tuple) and len(entrant) == 2 else (entrant, rules)
        )
        strategy, own = resolved(pair[0]), RULE_BOOK.over(rules, pair[1])
        player = describe_player(own) if own.name == rules.name else own.name
        name = str(name) or name_of(strategy) + f"@{player}" * (own != rules)
        if name in found:
            raise InputError(f"two entrants are both named {shown(name)}")
        found[name] = strategy, own.set({"name": name[:200]}) if own != rules else own
    whole("the number of entrants", len(found), 2, MAX_ENTRANTS)
    return found


def tournament(
    solver: MatchSolver,
    entrants: Entrants,
    games: float | None,
    seed: int | None,
    workers: int | None,
    pure: bool,
) -> Tournament:
    rules, seed = solver.lineup.rules, choose_seed(seed)
    if any(own != rules for own in solver.lineup.seated):
        raise InputError("in a tournament, dice and relics belong to entrants, not to seats")
    names, players = zip(*_entered(rules, entrants).items(), strict=True)
    slow = any(callable(strategy) for strategy, _ in players)
    count = whole("games", (200 if slow else 20_000) if games is None else games, 2, MAX_SAMPLES)

    @functools.lru_cache(maxsize=2)
    def solver_of(first: Rules, second: Rules) -> MatchSolver:
        lineup = Lineup.of(rules, [first, second])
        return solver if lineup == solver.lineup else MatchSolver(lineup)

    won, remarks = np.zeros((len(names),) * 2), list[str]()
    with progress("Playing each pair", won.size - len(names)) as advance:
        for pair in itertools.combinations(range(len(names)), 2):
            for half, some in enumerate((count - count // 2, count // 2)):
                # With no head start one solution serves both halves, whoever begins.
                first = half * (not rules.match.head_start)
                a, b = pair[::-1] if half > first else pair
                strategies, seats = zip(players[a], players[b], strict=True)
                how = some, seed_for(seed, *pair, half), workers, pure, first
                run = simulate(solver_of(*seats), strategies, *how)
                won[[a, b], [b, a]] += run._tally.wins
                remarks += run._notes()
                advance(1)
    order = np.argsort(-won.sum(axis=1) / np.maximum((won + won.T).sum(axis=1), 1), kind="stable")
    ranked, notes = tuple(names[n] for n in order), tuple(dict.fromkeys(remarks))
    return Tournament(solver.lineup, ranked, count, seed, won[np.ix_(order, order)], notes)
