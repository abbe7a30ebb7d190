"""A round robin: each entrant against each other one, half of the matches in each seat."""

import functools
import gc
import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.limits import whole
from farkle_sim.core.output.round_robin import RoundRobin
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.runtime.batch import MAX_SAMPLES, choose_seed, seed_for
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.stats.standings import Standings, entered
from farkle_sim.games.farkle.rules.describe import describe_player
from farkle_sim.games.farkle.rules.schema import RULE_BOOK, Rules

from ..rules import Lineup, Source
from ..solver import MatchSolver
from ..strategies.turn_strategy import MatchStrategy, resolved
from .base import MatchResult
from .simulation import simulate

USUAL = ("optimal", "points", "keep-everything", "bank-at-300", "bank-at-500", "bank-at-1000")

Entrant = MatchStrategy | tuple[MatchStrategy, Source]
Entrants = Iterable[Entrant] | Mapping[str, Entrant]


@dataclass(frozen=True, eq=False, repr=False)
class Tournament(MatchResult, RoundRobin):
    """From `Match.tournament`.

    Attributes:
        games: For each pair.
        elo: Each entrant's rating.
    """

    games: int
    seed: int
    _standings: Standings
    _remarks: tuple[str, ...]

    def _assumed(self) -> str:
        return str(self._lineup)

    def _notes(self) -> list[str]:
        return list(self._remarks)


def _entered(rules: Rules, entrants: Entrants) -> dict[str, tuple[MatchStrategy, Rules]]:
    def read(entrant: Any) -> tuple[MatchStrategy, Rules]:
        paired = isinstance(entrant, tuple) and len(entrant) == 2
        strategy, player = entrant if paired else (entrant, rules)
        return resolved(strategy), RULE_BOOK.over(rules, player)

    def label(entrant: Entrant) -> str:
        strategy, own = read(entrant)
        player = describe_player(own) if own.name == rules.name else own.name
        return name_of(strategy) + (f"@{player}" if own != rules else "")

    found = {name: read(entrant) for name, entrant in entered(entrants, label).items()}
    return {
        name: (strategy, own if own == rules else own.set({"name": name[:200]}))
        for name, (strategy, own) in found.items()
    }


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
        gc.collect()  # earlier solvers refer to themselves, and their tables are large
        lineup = Lineup.of(rules, [first, second])
        return solver if lineup == solver.lineup else MatchSolver(lineup)

    won, remarks = np.zeros((len(names),) * 2), list[str]()
    with progress("Playing each pair", won.size - len(names)) as advance:
        for pair in itertools.combinations(range(len(names)), 2):
            for half, some in enumerate((count - count // 2, count // 2)):
                # With no head start one solution serves both halves, whoever begins.
                first = 0 if rules.match.head_start else half
                a, b = pair[::-1] if half > first else pair
                strategies, seats = zip(players[a], players[b], strict=True)
                pairing = solver_of(*seats)
                how = some, seed_for(seed, *pair, half), workers, pure
                run = simulate(pairing, strategies, *how, pairing.start._replace(mover=first))
                won[[a, b], [b, a]] += run._tally.wins
                remarks += run._notes()
                advance(1)
    standings = Standings.of(names, won, count, cut_short=True)
    return Tournament(solver.lineup, count, seed, standings, tuple(dict.fromkeys(remarks)))
