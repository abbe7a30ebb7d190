"""A round robin, with colours swapped."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from farkle_sim.core.limits import whole
from farkle_sim.core.output.round_robin import RoundRobin
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.runtime.batch import MAX_SAMPLES, choose_seed, seed_for
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.stats.standings import Standings, entered

from ..rules.schema import LuxRules
from ..simulate.games import usual_games
from ..strategies import Player, resolved
from .base import LuxResult
from .selfplay import selfplay

USUAL = ("search", "search:depth=1", "greedy", "random")


@dataclass(frozen=True, eq=False, repr=False)
class LuxTournament(LuxResult, RoundRobin):
    """From `Lux.tournament`.

    Attributes:
        games: For each pair.
        elo: Each entrant's rating.
    """

    games: int
    seed: int
    _standings: Standings

    def _assumed(self) -> str:
        return self.rules.label


def tournament(
    rules: LuxRules,
    entrants: Iterable[Player] | Mapping[str, Player],
    games: float | None,
    seed: int | None,
    workers: int | None,
) -> LuxTournament:
    players = {
        name: resolved(player)
        for name, player in entered(entrants, lambda p: name_of(resolved(p))).items()
    }
    names, seed = list(players), choose_seed(seed)
    usual = max(min(usual_games([player]) for player in players.values()), 2)
    count = usual if games is None else whole("games", games, 2, MAX_SAMPLES)
    won = np.zeros((len(names),) * 2)
    with progress("Playing each pair", won.size - len(names)) as advance:
        for a, b in itertools.permutations(range(len(names)), 2):
            some, pair = (count + (a < b)) // 2, (players[names[a]], players[names[b]])
            run = selfplay(rules, *pair, some, seed_for(seed, a, b), workers)
            won[[a, b], [b, a]] += run._won.sum(axis=(0, 2))
            advance(1)
    return LuxTournament(rules, count, seed, Standings.of(names, won, count, cut_short=False))
