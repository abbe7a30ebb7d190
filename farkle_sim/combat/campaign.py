"""Whole runs as a result: how often they are won, where they end, and what each reward is worth."""

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Ints
from ..core.batch import MAX_SAMPLES, choose_seed, choose_workers, run_batch
from ..core.errors import InputError, prefixed
from ..core.estimate import Estimate, Sampled
from ..core.limits import whole
from ..core.names import name_of
from ..core.progress import progress
from ..core.result import Method, Plot
from ..core.view import Grid, View, counted, number, percent, share
from .choosers import CHOOSERS, Offer, asking
from .fight import Fight
from .result import CombatResult
from .rewards import Reward, Rewards
from .rules import CombatRules
from .runs import RunTally, play_runs
from .simulation import strategy_name

Choosing = str | Callable[[Offer], Reward]

CHUNK, DEFAULT_RUNS = 500, 1000
TRIALS = 5  # so many times as many runs choose at random, since worths are measured on those


@dataclass(frozen=True, eq=False, repr=False)
class Runs(CombatResult, Sampled):
    """`win` is that of the first way of choosing."""

    seed: int
    _tallies: dict[str, RunTally]
    _rewards: tuple[Reward, ...]

    @property
    def method(self) -> Method:
        return "simulated"

    @property
    def strategy(self) -> str:
        return next(iter(self._tallies))

    @property
    def games(self) -> int:
        return self._tallies[self.strategy].runs

    @property
    def win(self) -> float:
        return self._estimate.value

    @property
    def _estimate(self) -> Estimate:
        return self._shares[self.strategy]

    @property
    def _shares(self) -> dict[str, Estimate]:
        return {name: Estimate.of_share(t.wins, t.runs) for name, t in self._tallies.items()}

    @property
    def strategies(self) -> list[dict[str, Any]]:
        return [
            {"strategy": name, **self._shares[name].row("win"), "games": tally.runs}
            | {"unfinished": int(tally.unfinished.sum())}
            for name, tally in self._tallies.items()
        ]

    @property
    def fights(self) -> list[dict[str, Any]]:
        """For each way of choosing and each fight: the share of runs that die in it."""
        rows = []
        for name, tally in self._tallies.items():
            winners = (tally.runs - np.cumsum(tally.deaths + tally.unfinished)).tolist()
            for n, enemy in enumerate(self._enemies):
                row = {"strategy": name, "fight": n + 1, "enemy": enemy}
                health = int(tally.healths[n]) / winners[n] if winners[n] else math.nan
                rows.append(
                    row | {"deaths": int(tally.deaths[n]) / tally.runs, "health_after": health}
                )
        return rows

    @property
    def _enemies(self) -> list[str]:
        return [foe.name or f"Fight {n}" for n, foe in enumerate(self.rules.course.enemies, 1)]

    @functools.cached_property
    def rewards(self) -> list[dict[str, Any]]:
        """The win chance gained by taking each, and not another that is offered with it."""
        first, trials = self._tallies[self.strategy].offers, self._tallies["random"].offers
        rows = []
        for place, reward in enumerate(self._rewards):
            passed, taken = first[:, place].sum(axis=(0, 2)).tolist()
            rate = taken / (passed + taken) if passed + taken else math.nan
            rows.append(reward._asdict() | _worth(trials[:, place]).row("worth") | {"taken": rate})
        return sorted(rows, key=lambda row: math.inf if math.isnan(row["worth"]) else -row["worth"])

    @property
    def best_face(self) -> str | None:
        faces = (row for row in self.rewards if row["kind"] == "face")
        return next((row["name"] for row in faces if not math.isnan(row["worth"])), None)

    def _data(self) -> dict[str, Any]:
        return self._figures(
            "win stderr interval seed games strategy strategies fights rewards best_face"
        )

    def _tables(self) -> dict[str, Any]:
        return {"strategies": self.strategies, "fights": self.fights, "rewards": self.rewards}

    def _plots(self) -> dict[str, Plot]:
        from ..core.plotting import share_plot
        from .plots import survival, worths

        shares, known = self._shares, [r for r in self.rewards if not math.isnan(r["worth"])]
        won, alive, worth = map(
            self._title, ("Runs won", "Where runs die", "What each reward is worth")
        )
        plots: dict[str, Plot] = {
            "strategies": lambda ax: share_plot(
                ax, list(shares), list(shares.values()), shares["random"].value, won
            ),
            "fights": lambda ax: survival(ax, self._enemies, self._tallies, alive),
        }
        return plots | ({"rewards": lambda ax: worths(ax, known, worth)} if known else {})

    def _view(self) -> View:
        unfinished = sum(row["unfinished"] for row in self.strategies)
        facts = [("Win", f"{share(self._estimate)}, choosing by {self.strategy}")]
        facts += [("Best face", self.best_face)] if self.best_face else []
        facts += [("Unfinished", counted(unfinished, "run"))] * bool(unfinished)
        facts += [self._hero(), ("Method", f"simulated, seed {self.seed}; holds are steady")]
        ways = [
            [name, share(self._shares[name]), f"{t.runs:,}"] for name, t in self._tallies.items()
        ]
        deaths = [
            [enemy, *(percent(tally.deaths[n] / tally.runs) for tally in self._tallies.values())]
            for n, enemy in enumerate(self._enemies)
        ]
        worths = [
            [
                row["name"],
                row["kind"],
                row["about"],
                number(100 * row["worth"], 1),
                number(100 * (row["high"] - row["worth"]), 1),
                percent(row["taken"]),
            ]
            for row in self.rewards
        ]
        heads = ["Reward", "Kind", "Effect", "Worth", "+/-", f"Taken by {self.strategy}"]
        grids = [
            Grid("Ways of choosing", ["Chooser", "Win", "Runs"], ways),
            Grid("Where runs die", ["Enemy", *self._tallies], deaths),
            Grid("Rewards", heads, worths, labels=3),
        ]
        note = (
            "Worth is the percentage points of win chance gained by taking a reward and not "
            "another of the same offer, in runs that choose at random; +/- gives its 95% interval."
        )
        title = self._title(f"Runs of {counted(len(self._enemies), 'fight')}")
        return View(title, facts, [grid for grid in grids if grid.rows], [note] * bool(worths))


def _worth(counts: Ints) -> Estimate:
    """From [fight, taken, won]. Runs are compared within each fight, and those are pooled."""
    offers = counts.sum(axis=2).astype(np.float64)
    both = offers.all(axis=1)
    if not both.any():
        return Estimate.normal(math.nan, math.nan)
    offers, wins = offers[both], counts[both, :, 1]
    weight = offers.prod(axis=1) / offers.sum(axis=1)
    gain = wins[:, 1] / offers[:, 1] - wins[:, 0] / offers[:, 0]
    shares = (wins + 1) / (offers + 2)  # so that a few runs that agree do not pass for certainty
    variance = (shares * (1 - shares) / offers).sum(axis=1)
    weight /= weight.sum()
    return Estimate.normal(float(weight @ gain), math.sqrt(weight**2 @ variance))


def run(
    rules: CombatRules,
    strategies: Choosing | Iterable[Choosing] | None,
    games: float | None,
    seed: int | None,
    workers: int | None,
) -> Runs:
    count = DEFAULT_RUNS if games is None else whole("games", games, 1, MAX_SAMPLES)
    seed, workers = choose_seed(seed), choose_workers(workers)
    single = isinstance(strategies, str) or callable(strategies)
    given: Any = [strategies] if single else strategies or CHOOSERS
    choosers = {}
    for each in given:
        name = name_of(each) if callable(each) else strategy_name(each, tuple(CHOOSERS))
        if name in choosers or (callable(each) and name in CHOOSERS):
            raise InputError(f"two choosers are named {name}")
        choosers[name] = functools.partial(asking, each) if callable(each) else CHOOSERS[name]
    choosers.setdefault("random", CHOOSERS["random"])
    with prefixed("the first fight"):
        Fight(rules.model_copy(update={"enemy": rules.course.enemies[0]}))
    rewards, tallies = Rewards(rules), {}
    with progress("Running", len(choosers) + TRIALS - 1) as advance:
        for name, chooser in choosers.items():
            times = TRIALS if name == "random" and len(choosers) > 1 else 1
            tallies[name] = run_batch(
                functools.partial(play_runs, rewards, chooser),
                RunTally.merged,
                samples=count * times,
                chunk=CHUNK,
                seed=seed,
                workers=workers if name in CHOOSERS else 1,
            )
            advance(times)
    return Runs(rules, seed, tallies, tuple(rewards.all))
