"""What each of the designer's switches does, at each level of skill."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from farkle_sim.core.errors import InputError
from farkle_sim.core.output.result import Method, Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.runtime.batch import choose_seed, seed_for
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.stats.estimate import Estimate, share
from farkle_sim.core.text import number, percent

from ..rules.schema import LuxRules
from ..strategies import Player, resolved
from .base import LuxResult
from .selfplay import SelfPlay, selfplay

LEVELS = ("random", "greedy", "search:depth=1", "search")

Changes = Mapping[str, object]


@dataclass(frozen=True, eq=False, repr=False)
class Balance(LuxResult):
    """From `Lux.balance`.

    Attributes:
        runs: A `SelfPlay` for each player under each set of rules.
    """

    runs: tuple[SelfPlay, ...]
    seed: int

    @property
    def method(self) -> Method:
        return "simulated"

    def _tables(self) -> dict[str, Any]:
        rows = [
            {"rules": run.rules.label, "player": run.white, "games": run.games}
            | run._estimate.row("white_wins")
            | {"unfinished": run.unfinished, "no_move": run.endings["no move"], "turns": run.turns}
            for run in self.runs
        ]
        return {"balance": rows}

    def _data(self) -> dict[str, Any]:
        return {"rows": self._tables()["balance"], "seed": self.seed}

    def _plots(self) -> dict[str, Plot]:
        from .plots import balance_plot

        wins: dict[str, dict[str, Estimate]] = {}
        for run in self.runs:
            wins.setdefault(run.white, {})[run.rules.label] = run._estimate
        return {"balance": lambda ax: balance_plot(ax, wins)}

    def _view(self) -> View:
        rows = [
            [
                run.rules.label,
                run.white,
                f"{run.games:,}",
                share(run._estimate),
                percent(run.endings["no move"]),
                percent(run.unfinished),
                number(run.turns, 1),
            ]
            for run in self.runs
        ]
        columns = ["Rules", "Both play", "Games", "White wins", "No move", "Unfinished", "Turns"]
        facts = [("Method", f"simulated with 95% intervals, seed {self.seed}")]
        return View("The balance of the game", facts, [Grid("Self-play", columns, rows, labels=2)])


def balance(
    rules: LuxRules,
    players: Iterable[Player],
    changes: Iterable[Changes] | None,
    games: float | None,
    seed: int | None,
    workers: int | None,
) -> Balance:
    usual: list[Changes] = [{"must_leave_second": not rules.must_leave_second}]
    usual += [{"light": light} for light in ("1/3", "2/3")]
    variants = dict.fromkeys([rules, *map(rules.set, usual if changes is None else changes)])
    levels = list(map(resolved, [players] if isinstance(players, str) else players))
    if not levels:
        raise InputError("give at least one player")
    seed, runs = choose_seed(seed), []
    with progress("Playing", len(variants) * len(levels)) as advance:
        for n, (variant, player) in enumerate(itertools.product(variants, levels)):
            runs.append(selfplay(variant, player, player, games, seed_for(seed, n), workers))
            advance(1)
    return Balance(rules, tuple(runs), seed)
