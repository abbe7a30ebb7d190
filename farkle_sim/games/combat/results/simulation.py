"""Simulated fights, as a result."""

import contextlib
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Words
from farkle_sim.core.limits import whole
from farkle_sim.core.output.kinds import Simulation
from farkle_sim.core.output.result import Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.people.files import people_or_one_of
from farkle_sim.core.people.model import People, PlayerMix
from farkle_sim.core.runtime.batch import MAX_SAMPLES, choose_seed, choose_workers, mixed, run_batch
from farkle_sim.core.runtime.cluster import Rebuilt
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.core.stats.estimate import Estimate, share
from farkle_sim.core.text import counted, cut_off_note, number, percent

from ..exact.backward import States
from ..exact.solved_fight import SolvedFight
from ..rules.schema import with_relics
from ..simulate.by_state import play_by_state
from ..simulate.fights import UNFINISHED, FightTally, FixedHoldPlayer, play_to_win
from ..simulate.length import (
    MAX_TURNS,
    PATIENCE,
    EndlessFightError,
    Player,
    cut_off,
    piloted_length,
)
from ..simulate.table_free import TableFreePlayer
from ..solver import FightSolver
from ..state import FightState, Places
from ..tables.attacks import DAMAGE
from .base import CombatResult

Strategy = str | People | Callable[[FightState], Places]

STRATEGIES = "best", "optimal", "steady", "damage", "high"
DEFAULT_GAMES, DEFAULT_SECONDS = 100_000, 10  # whichever is less
MOST_A_CHUNK, SECONDS_A_CHUNK = 2**17, 1
CHUNK_BY_STATE, DEFAULT_BY_STATE = 20, 1000
LEAST_TURNS = 1000  # that a function is given to end a fight


@dataclass(frozen=True, eq=False, repr=False)
class FightSimulation(Simulation, CombatResult):
    """From `Combat.simulate`, and from `Combat.solve` for a fight too large to solve.

    Attributes:
        seed: It gives the same result again.
        win: The share of the `games` that the hero won, and the main figure.
        exact: The same from the solver, where that is known.
        unfinished: How many were cut off.
    """

    strategy: str
    seed: int
    exact: float | None  # what `win` estimates, where that is known
    reason: str | None  # why it was too large to solve
    _tally: FightTally
    _damage: dict[str, Distribution]

    @property
    def games(self) -> int:
        return int(self._tally.healths.weights.sum())

    @property
    def _estimate(self) -> Estimate:
        healths = self._tally.healths
        won = int(healths.weights[healths.values > 0].sum())
        return Estimate.of_share(won, self.games, self.unfinished)

    @property
    def win(self) -> float:
        return self._estimate.value

    @property
    def unfinished(self) -> int:
        return int(self._tally.healths.weights[self._tally.healths.values == UNFINISHED].sum())

    @property
    def turns(self) -> float:
        """In a fight, on average. It is unknown if any fight is unfinished."""
        return math.nan if self.unfinished else self._tally.turns / self.games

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
        unended = [cut_off_note(self.unfinished, "fight")] if self.unfinished else []
        return super()._notes() + ([note] if self.reason else []) + unended

    def _view(self) -> View:
        facts = [("Win", share(self._estimate))]
        facts += [] if self.exact is None else [("Exact", percent(self.exact))]
        facts += [("Length", f"{number(self.turns)} turns")]
        if self.unfinished:
            facts.append(("Unfinished", counted(self.unfinished, "fight")))
        rows = [
            [row["tool"], number(row["damage"]), f"{row['low']:,}", f"{row['high']:,}"]
            for row in self.tools
        ]
        return View(
            self._title(f"{counted(self.games, 'fight')} with {self.strategy}"),
            [*facts, *self._sides(), self._seed_fact()],
            (
                [Grid("Tools", ["Tool", "Mean damage", "5% below", "5% above"], rows)]
                if rows
                else []
            ),
        )


def simulate(
    fight: FightSolver,
    strategy: Strategy,
    games: float | None,
    seed: int | None,
    workers: int | None,
) -> FightSimulation:
    count = None if games is None else whole("games", games, 1, MAX_SAMPLES)
    return simulate_within(fight, strategy, count, DEFAULT_GAMES, seed, workers)


def simulate_within(
    fight: FightSolver,
    strategy: Strategy,
    games: int | None,
    most: int,
    seed: int | None,
    workers: int | None,
) -> FightSimulation:
    """With no number of games, as many as fit the time for it, up to `most`."""
    seed, workers = choose_seed(seed), choose_workers(workers)
    chosen, reason = (
        (strategy, None)
        if callable(strategy)
        else _chosen(fight, people_or_one_of(strategy, STRATEGIES))
    )
    play = Rebuilt(_player, fight, chosen)
    if callable(chosen):
        chunk, default, workers, longest = CHUNK_BY_STATE, DEFAULT_BY_STATE, 1, _patience(fight)
    else:
        length = piloted_length(play, f"with the {chosen} strategy, ")
        a_fight, longest = length * _seconds_a_turn(fight, chosen), cut_off(length)
        chunk = int(np.clip(SECONDS_A_CHUNK / a_fight, 1, MOST_A_CHUNK))
        default = int(np.clip(min(DEFAULT_SECONDS, fight.seconds) / a_fight, 1, most))
    tally = run_batch(
        functools.partial(_must_end, play, longest),
        FightTally.merged,
        samples=games or default,
        chunk=chunk,
        seed=seed,
        workers=workers,
    )
    exact, damage = fight.solver.win if chosen == "optimal" else None, {}
    if chosen in ("steady", "damage"):
        roll_outcomes, plans = fight.roll_outcomes, fight.roll_outcomes.plans(str(chosen))
        for tool, plan, strikes in zip(
            roll_outcomes.tools, plans, roll_outcomes.strikes, strict=True
        ):
            damage[str(tool)] = Distribution.of(strikes[:, DAMAGE], plan.chances)
    return FightSimulation(fight.rules, name_of(chosen), seed, exact, reason, tally, damage)


def _seconds_a_turn(fight: FightSolver, name: str | People) -> float:
    """From the rules and not the clock, so that a seed gives the same answer on any machine."""
    hero = fight.rules.hero
    dice = len(with_relics(hero.own_dice, hero.relics))
    if name == "high":
        items = len(hero.hand) + len(hero.relics)
        return 1e-7 * dice + 2e-8 * items * (dice + len(hero.hand))
    # A throw in a large table mostly waits for memory.
    throw = 1.2e-8 + 1.6e-10 * math.sqrt(fight.roll_outcomes.pool.holds)
    return (
        4e-8 + throw * dice * fight.roll_outcomes.rolls + 4e-7 * (name not in ("steady", "damage"))
    )


def _patience(fight: FightSolver) -> int:
    """The turns for a function, whose pace is unknown: it may be as slow as any built-in one."""
    lengths = [fight.length]
    for name in ("steady", "high") if fight.has_tables else ("high",):
        with contextlib.suppress(EndlessFightError):
            lengths.append(piloted_length(_player(fight, name)))
    return int(np.clip(PATIENCE * max(lengths), LEAST_TURNS, MAX_TURNS))


def _player(fight: FightSolver, chosen: Strategy) -> Player:
    if callable(chosen):
        return lambda rng, fights, turns: play_by_state(fight.start, chosen, turns, rng, fights)
    if chosen == "optimal" or isinstance(chosen, PlayerMix):
        judged = fight.solver.as_judged(chosen if isinstance(chosen, PlayerMix) else "optimal")
        return functools.partial(_play_to_win, fight.solver, judged)
    if chosen == "high":
        return TableFreePlayer(fight.rules.hero, fight.rules.foe).play
    if not fight.has_tables:
        raise TooLargeError(f"{fight.reason}; simulate it with the high strategy")
    return FixedHoldPlayer(fight.roll_outcomes, str(chosen), MAX_TURNS).play


def _play_to_win(
    solver: SolvedFight, judged: list[tuple[States, float]], rng: Words, fights: int, turns: int
) -> FightTally:
    plays = [(functools.partial(play_to_win, solver, each, turns), share) for each, share in judged]
    return mixed(plays, FightTally.merged, rng, fights)


def _must_end(play: Player, longest: int, rng: Words, fights: int) -> FightTally:
    tally = play(rng, fights, longest)
    if tally.healths.values.max() == UNFINISHED and fights >= CHUNK_BY_STATE:
        raise EndlessFightError(
            f"with this strategy, the fight cannot end in {longest:,} turns: "
            "none that was played did"
        )
    return tally


def _chosen(fight: FightSolver, name: str | PlayerMix) -> tuple[Strategy, str | None]:
    if name != "best":
        return name, None
    if fight.solved():
        return "optimal", None
    return "steady" if fight.has_tables else "high", fight.reason
