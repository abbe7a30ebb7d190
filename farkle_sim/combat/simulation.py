"""Simulated fights, as a result."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Words
from ..core.batch import MAX_SAMPLES, choose_seed, choose_workers, run_batch
from ..core.cluster import Rebuilt
from ..core.distribution import Distribution
from ..core.errors import InputError, unknown
from ..core.estimate import Estimate, Sampled
from ..core.limits import whole
from ..core.model import spelling
from ..core.names import name_of
from ..core.result import Method, Plot
from ..core.view import Grid, View, counted, number, percent, share
from .arms import DAMAGE
from .fight import Fight
from .games import UNFINISHED, Fixed, Tally, high, play_by_state, play_optimal
from .result import CombatResult
from .state import FightState, Places

Strategy = str | Callable[[FightState], Places]

STRATEGIES = "best", "optimal", "steady", "damage", "high"
MOST_A_CHUNK, TURNS_A_CHUNK = 2**17, 2**22
CHUNK_BY_STATE, DEFAULT_BY_STATE = 20, 1000
LEAST_TURNS, PATIENCE = 1000, 100  # a fight is cut off at so many turns, or times its usual length


def strategy_name(typed: object, known: tuple[str, ...] = STRATEGIES) -> str:
    if spelling(typed) not in known:
        raise InputError(unknown("strategy", str(typed), known))
    return str(spelling(typed))


@dataclass(frozen=True, eq=False, repr=False)
class FightSimulation(CombatResult, Sampled):
    """An unfinished fight is not won."""

    strategy: str
    seed: int
    exact: float | None  # what `win` estimates, where that is known
    reason: str | None  # why it was too large to solve
    _tally: Tally
    _damage: dict[str, Distribution]

    @property
    def method(self) -> Method:
        return "simulated"

    @property
    def games(self) -> int:
        return int(self._tally.healths.weights.sum())

    @property
    def _estimate(self) -> Estimate:
        healths = self._tally.healths
        return Estimate.of_share(int(healths.weights[healths.values > 0].sum()), self.games)

    @property
    def win(self) -> float:
        return self._estimate.value

    @property
    def unfinished(self) -> int:
        return int(self._tally.healths.weights[self._tally.healths.values == UNFINISHED].sum())

    @property
    def turns(self) -> float:
        return self._tally.turns / self.games

    @property
    def health(self) -> Distribution:
        """The hero's at the end; 0 if the fight was not won."""
        return Distribution.of(self._tally.healths.values.clip(0), self._tally.healths.weights)

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The exact damage of each, under a strategy that holds by the tool alone."""
        return [
            {
                "tool": tool,
                "damage": dealt.mean,
                "low": dealt.quantile(0.05),
                "high": dealt.quantile(0.95),
            }
            for tool, dealt in self._damage.items()
        ]

    def _data(self) -> dict[str, Any]:
        return self._figures("win stderr interval exact seed games unfinished strategy turns tools")

    def _tables(self) -> dict[str, Any]:
        tables = {"health": self.health.to_frame().rename(columns={"points": "health"})}
        return tables | ({"tools": self.tools} if self._damage else {})

    def _plots(self) -> dict[str, Plot]:
        from .plots import damages, healths

        ends, title = (
            self._title("The hero's health at the end"),
            self._title("Damage of an attack"),
        )
        plots: dict[str, Plot] = {
            "health": lambda ax: healths(ax, self.health, ends),
            "damage": lambda ax: damages(ax, self._damage, title),
        }
        return plots if self._damage else {"health": plots["health"]}

    def _notes(self) -> list[str]:
        note = (
            f"This fight is too large to solve: {self.reason}. It was simulated with the "
            f"{self.strategy} strategy, and best play wins at least as often."
        )
        return super()._notes() + [note] * bool(self.reason)

    def _view(self) -> View:
        facts = [("Win", share(self._estimate))]
        facts += [] if self.exact is None else [("Exact", percent(self.exact))]
        facts += [("Length", f"{number(self.turns)} turns")]
        facts += [("Unfinished", counted(self.unfinished, "fight"))] * bool(self.unfinished)
        rows = [
            [row["tool"], number(row["damage"]), f"{row['low']:,}", f"{row['high']:,}"]
            for row in self.tools
        ]
        return View(
            self._title(f"{counted(self.games, 'fight')} with {self.strategy}"),
            [*facts, *self._sides(), ("Method", f"simulated, seed {self.seed}")],
            [Grid("Tools", ["Tool", "Mean damage", "5% below", "5% above"], rows)] * bool(rows),
        )


def simulate(
    fight: Fight, strategy: Strategy, games: float | None, seed: int | None, workers: int | None
) -> FightSimulation:
    count = None if games is None else whole("games", games, 1, MAX_SAMPLES)
    seed, workers = choose_seed(seed), choose_workers(workers)
    chosen, reason = (
        (strategy, None) if callable(strategy) else _chosen(fight, strategy_name(strategy))
    )
    longest, exact, damage = max(LEAST_TURNS, int(PATIENCE * fight.length)), None, {}
    chunk = int(np.clip(TURNS_A_CHUNK / fight.length, 1, MOST_A_CHUNK))
    default = min(100_000, 4 * chunk)
    if callable(chosen):
        chunk, default, workers = CHUNK_BY_STATE, DEFAULT_BY_STATE, 1
    elif chosen == "optimal":
        exact = fight.solver.win
    else:
        arms = fight.arms
        for tool, plan, strikes in zip(arms.tools, arms.plans(chosen), arms.strikes, strict=True):
            damage[str(tool)] = Distribution.of(strikes[:, DAMAGE], plan.chances)
    tally = run_batch(
        functools.partial(_must_end, Rebuilt(_player, fight, chosen, longest), longest),
        Tally.merged,
        samples=count or default,
        chunk=chunk,
        seed=seed,
        workers=workers,
    )
    return FightSimulation(fight.rules, name_of(chosen), seed, exact, reason, tally, damage)


def _player(fight: Fight, chosen: Strategy, longest: int) -> Callable[[Words, int], Tally]:
    if callable(chosen):
        return functools.partial(play_by_state, fight.start, chosen, longest)
    if chosen == "optimal":
        return functools.partial(play_optimal, fight.solver, longest)
    return Fixed(fight.arms, chosen, longest).play


def _must_end(play: Callable[[Words, int], Tally], longest: int, rng: Words, fights: int) -> Tally:
    tally = play(rng, fights)
    if tally.healths.values.max() == UNFINISHED and fights >= CHUNK_BY_STATE:
        raise InputError(
            f"this fight cannot end: none that was played had ended by turn {longest:,}"
        )
    return tally


def _chosen(fight: Fight, name: str) -> tuple[Strategy, str | None]:
    if name != "best":
        return high if name == "high" else name, None
    if fight.solved():
        return "optimal", None
    return "steady" if fight.has_tables else high, fight.reason
