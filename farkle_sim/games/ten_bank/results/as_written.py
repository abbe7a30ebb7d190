"""The ten-bank game as its author wrote it: no turn limit, no cap, and players who tire."""

from dataclasses import dataclass
from typing import Any

from farkle_sim.core.dice import MAX_DICE
from farkle_sim.core.errors import InputError
from farkle_sim.core.limits import whole
from farkle_sim.core.output.result import Method, Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.people.files import people_named
from farkle_sim.core.people.model import ASSUMED, ROLLS_A_MINUTE, SHIPPED, PlayerMix
from farkle_sim.core.runtime.batch import choose_seed, choose_workers
from farkle_sim.core.runtime.progress import progress
from farkle_sim.games.farkle.rules.schema import Rules

from ..strategies.people_turns import forget_turns
from .base import ShopResult
from .perks import MOST_GAMES, Strategies
from .runaways import MEANING, TOLERATED, Cure, Sittings
from .simulation import ShopSimulation

NO_LIMITS = {"shop.turn_limit": "none", "shop.max_extra_dice": "none"}
SHOWN = {"low": 0.05, "median": 0.5, "high": 0.95}


@dataclass(frozen=True, eq=False, repr=False)
class AsWritten(ShopResult):
    """From `ShopGame.as_written`. A quantile is None where it falls among the games that ran away.

    Attributes:
        players: For each, the share of games that `ran_away` and how soon, and the `median`, `low`
            and `high` (5% and 95%) of a sitting's total.
        causes: For each perk and player, the share that runs away if that perk is not sold.
        cures: The changes that stop it, the smallest first, each with its `players`.
    """

    seed: int
    games: int
    _people: tuple[PlayerMix, ...]
    _runs: list[ShopSimulation]
    _without: dict[str, list[ShopSimulation]]
    _cures: list[Cure] | None  # None if none was looked for

    @property
    def method(self) -> Method:
        return "simulated"

    @property
    def players(self) -> list[dict[str, Any]]:
        return [
            _row(run) | {"sitting": round(sum(model.sitting * share for model, share in people))}
            for people, run in zip(self._people, self._runs, strict=True)
        ]

    @property
    def causes(self) -> list[dict[str, Any]]:
        return [
            {"perk": key, "name": run.strategy, "ran_away": run.ran_away}
            for key, runs in self._without.items()
            for run in runs
        ]

    @property
    def cures(self) -> list[dict[str, Any]]:
        return [
            {"changes": cure.changes, "about": cure.words, "players": list(map(_row, cure.runs))}
            for cure in self._cures or ()
        ]

    def _data(self) -> dict[str, Any]:
        return self._figures("players causes cures seed games")

    def _tables(self) -> dict[str, Any]:
        cures = [{"cure": cure["about"]} | row for cure in self.cures for row in cure["players"]]
        others = {"runaway-causes": self.causes, "runaway-cures": cures}
        return {"sittings": self.players} | {name: rows for name, rows in others.items() if rows}

    def _files(self) -> dict[str, str | None]:
        cured = self.rules.set(self._cures[0].changes) if self._cures else None
        return {"cured.toml": cured.to_toml() if cured else None}

    def _plots(self) -> dict[str, Plot]:
        from .plots import runaway_plot

        when = {run.strategy: run._tally.runaway_turns for run in self._runs}
        title = self._title("How soon games run away")
        plots: dict[str, Plot] = {"runaways": lambda ax: runaway_plot(ax, when, self.games, title)}
        return plots if any(run.ran_away for run in self._runs) else {}

    def _sittings_grid(self) -> Grid:
        rows = [
            [
                row["name"],
                f"{row['sitting']:,}",
                f"{row['ran_away']:.0%}",
                f"{row['runaway_turns']:,}" if row["runaway_turns"] else "-",
                *map(run._quantile_text, SHOWN.values()),
            ]
            for row, run in zip(self.players, self._runs, strict=True)
        ]
        heads = ["Player", "Rolls", "Run away", "By turn", "Worst 5%", "Median", "Best 5%"]
        return Grid("The total at the end of a sitting", heads, rows)

    def _causes_grid(self) -> Grid:
        rows = [
            [self.rules.shop.title(key), *(f"{run.ran_away:.0%}" for run in runs)]
            for key, runs in self._without.items()
        ]
        return Grid(
            "Games that still run away, with one perk gone", ["Without", *self._names], rows
        )

    def _cures_grid(self) -> Grid:
        rows = [
            [
                cure.words,
                *(r._quantile_text(0.5) for r in cure.runs),
            ]
            for cure in self._cures or ()
        ]
        return Grid("The median under each cure, the smallest first", ["Cure", *self._names], rows)

    @property
    def _names(self) -> list[str]:
        return [run.strategy for run in self._runs]

    def _meaning(self) -> list[str]:
        told = (
            f"A game runs away when it passes {MAX_DICE} dice, and half of those that do are gone "
            f"by the turn shown. A minute is about {ROLLS_A_MINUTE} rolls."
        )
        assumed = [ASSUMED] if set(self._names) & set(SHIPPED) else []
        return [told, *([] if self._cures is None else [MEANING]), *assumed]

    def _view(self) -> View:
        facts = [("Method", f"simulated, {self.games:,} games for each player, seed {self.seed}")]
        if self._cures:
            changes = NO_LIMITS | self._cures[0].changes
            options = (f"--set {k}={str(v).lower()}" for k, v in changes.items())
            facts.insert(0, ("Smallest cure", f"{self._cures[0].words}: {' '.join(options)}"))
        elif self._cures is not None:
            facts.insert(0, ("Smallest cure", "no single change that was tried is enough"))
        grids = [self._sittings_grid(), self._causes_grid(), self._cures_grid()]
        title = self._title("The game as written")
        return View(title, facts, [grid for grid in grids if grid.rows], self._meaning())


def _row(run: ShopSimulation) -> dict[str, Any]:
    away = run._runaways
    shares = {"ran_away": away.value, "ran_away_low": away.low, "ran_away_high": away.high}
    spread = {name: run._quantile(share) for name, share in SHOWN.items()}
    return {"name": run.strategy} | shares | run._how_soon() | spread


def as_written(
    rules: Rules,
    strategies: Strategies,
    games: float,
    cure: bool,
    seed: int | None,
    workers: int | None,
) -> AsWritten:
    count, seed = whole("games", games, 1, MOST_GAMES), choose_seed(seed)
    given = strategies if isinstance(strategies, list | tuple) else [strategies]
    players = []
    for strategy in given or SHIPPED:
        if not (people := people_named(strategy)):
            raise InputError(
                f"{name_of(strategy)} never tires, so it has no sitting; give novice, regular, "
                "expert or a file of players"
            )
        players.append(people)
    with progress("Playing sittings", None):
        sittings = Sittings(rules.set(NO_LIMITS), players, count, seed, choose_workers(workers))
        needed = cure and any(run.ran_away > TOLERATED for run in sittings.runs)
        found = (sittings.without_each_perk(), sittings.cures()) if needed else ({}, None)
    forget_turns()
    return AsWritten(sittings.rules, seed, count, tuple(players), sittings.runs, *found)
