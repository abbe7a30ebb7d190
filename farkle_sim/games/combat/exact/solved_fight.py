"""A fight solved from one state."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Self

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints, sums
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.limits import duration
from farkle_sim.core.people.model import PlayerMix
from farkle_sim.core.runtime.batch import interruptible
from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.reroll.backward import new_flow
from farkle_sim.engines.reroll.turn import HoldPolicy

from ..state import FightState
from ..tables.attacks import DAMAGE, POISON, RollOutcomes
from ..tables.state_space import (
    MAX_CELLS,
    SEEN,
    Phases,
    build_tables,
    cell_of,
    explore,
    layer_size,
    state_in,
)
from .backward import NUDGE, Occupancy, States, go_forward, new_workspace, outcome_values_of, solve

USUAL_SECONDS = 60
MAX_STATES = 2**24
MAX_LANE_BYTES = 2**29
MOST_DRAWS, SECONDS_OF_DRAWS = 16, 0.5
PASSES = 8  # the usual number, of a layer that leads to itself


class SolvedFight:
    """Raises `TooLargeError`, before any long work, if it would take more than so many seconds."""

    def __init__(
        self, roll_outcomes: RollOutcomes, start: FightState, seconds: float = USUAL_SECONDS
    ) -> None:
        self.roll_outcomes, self.start, self._seconds = roll_outcomes, start, seconds
        if roll_outcomes.pool.holds * (2 * roll_outcomes.rolls + 3) * LANES * 8 > MAX_LANE_BYTES:
            raise TooLargeError(f"its dice can be held in {roll_outcomes.pool.holds:,} ways")
        self.phases = Phases(roll_outcomes, start)
        self.tables = tables = build_tables(roll_outcomes, self.phases, start)
        cells = (start.enemy_health + 1) * layer_size(tables)
        if cells > MAX_CELLS:
            raise TooLargeError(f"it could have {cells:,} states")
        self._stalls = not tables.strikes[:, [DAMAGE, POISON]].any(axis=1).all()
        # A turn is settled once going back, and at about twice the cost going forward.
        steps = (
            len(tables.strikes) / len(roll_outcomes.tools) * len(tables.attack) / len(tables.tool)
        )
        self._a_turn = 6e-9 * steps + roll_outcomes.pool.holds * (roll_outcomes.rolls - 0.5) * 2e-9
        room = min(int(seconds / self._a_turn / (3 * PASSES if self._stalls else 3)), MAX_STATES)
        self._number, self._cells = (
            np.zeros(cells, np.int32),
            np.empty(min(room, cells) + 1, np.int32),
        )
        self._number[list(map(self._cell, self.phases.opening))] = SEEN
        stop = np.zeros(1, np.int64)
        self.count, self.can_lose = interruptible(
            lambda: explore(tables, self._number, self._cells, stop), lambda: stop.fill(1)
        )
        if self.count > room:
            raise TooLargeError(
                f"it has over {room:,} states, and would take over {duration(seconds)}"
            )
        self._cells = self._cells[: self.count].copy()
        # From 1, to last for ever would pass for a win. Only a harmless hero can last so long.
        wins = np.full(self.count, float(roll_outcomes.can_harm))
        self.states = States(self._cells, self._number, wins, self._stalls)

    def _cell(self, phase: int) -> int:
        start = self.start
        poison = min(start.poison, start.enemy_health)
        return cell_of(self.tables, start.enemy_health, poison, phase, start.health)

    @functools.cached_property
    def opening(self) -> dict[int, float]:
        """The chance of each state that the fight can begin in."""
        return {int(self._number[self._cell(p)]) - 1: c for p, c in self.phases.opening.items()}

    def solve(self) -> Self:
        """Find the win chance of every state. Everything below needs this first."""

        def work(budget: Ints) -> None:
            workspace = new_workspace(self.roll_outcomes, self.tables, budget)
            solve(self.tables, self.roll_outcomes.pool.lattice, self.states, workspace)

        self._run("Solving", work)
        return self

    @property
    def win(self) -> float:
        return min(math.fsum(p * self.states.wins[state] for state, p in self.opening.items()), 1.0)

    def as_judged(self, strategy: str | PlayerMix) -> list[tuple[States, float]]:
        """The win chances that a strategy goes by, with the share of fights for each table.

        A person is off by a random amount in the log odds of each state. Several such tables take
        turns, so that no one error counts for much.
        """
        if isinstance(strategy, str):
            return [(self.states, 1.0)]
        seconds = self.count * self._a_turn * len(strategy)
        draws = int(np.clip(SECONDS_OF_DRAWS / seconds, 1, MOST_DRAWS))
        wins, found = self.states.wins, []
        for (model, share), draw in itertools.product(strategy, range(draws)):
            errors = model.noise * np.random.default_rng(draw).standard_normal(self.count)
            times = np.exp(errors.clip(-30, 30))
            judged = self.states._replace(wins=wins * times / (wins * times + 1 - wins))
            found.append((judged, share / draws))
        return found

    def occupancy(self, strategy: str | PlayerMix) -> Occupancy:
        fixed = strategy if isinstance(strategy, str) and strategy != "optimal" else None
        parts = [
            [field * share for field in self._occupancy(states, fixed)]
            for states, share in self.as_judged(strategy)
        ]
        return Occupancy._make(np.sum(fields, axis=0) for fields in zip(*parts, strict=True))

    def _occupancy(self, states: States, strategy: str | None) -> Occupancy:
        """Of a fixed way of holding, or else of playing to win by those chances."""
        tables, pool = self.tables, self.roll_outcomes.pool
        lengths = self.count, self.count, self.count, len(tables.strikes), len(tables.healths)
        occupancy, fixed = Occupancy(*map(np.zeros, lengths)), strategy is not None
        occupancy.waiting[list(self.opening)] = list(self.opening.values())
        chances: Floats = np.zeros(len(tables.strikes))
        if strategy:
            rolls = np.concatenate([plan.chances for plan in self.roll_outcomes.plans(strategy)])
            chances = sums(tables.outcome.ravel(), rolls)

        def work(budget: Ints) -> None:
            workspace = new_workspace(self.roll_outcomes, tables, budget)
            go_forward(
                tables, pool.lattice, states, workspace, new_flow(pool), fixed, chances, occupancy
            )

        self._run("Computing the exact distribution", work)
        return occupancy

    def _run(self, label: str, work: Callable[[Ints], None]) -> None:
        budget = np.array([2 * self._seconds / self._a_turn], np.int64)
        with progress(label, None):
            interruptible(lambda: work(budget), lambda: budget.fill(-1))
        if budget[0] <= 0:
            raise TooLargeError(f"it did not settle in about {duration(2 * self._seconds)}")

    def find(self, state: FightState) -> int | None:
        """The number of a state whose tool is drawn, if this fight can reach it."""
        (phase,), tables = self.phases.of(state), self.tables
        poison = min(state.poison, state.enemy_health)
        inside = state.enemy_health <= self.start.enemy_health and poison < tables.poisons
        if not (inside and phase in self.phases.numbers and state.health in tables.healths):
            return None
        cell = cell_of(tables, state.enemy_health, poison, self.phases.numbers[phase], state.health)
        return int(self._number[cell]) - 1 if self._number[cell] else None

    def situation(self, state: int) -> tuple[int, int, int, int]:
        """The enemy's health and poison, the tool, and the hero's health."""
        enemy, poison, phase, health = state_in(self.tables, int(self._cells[state]))
        return enemy, poison, int(self.tables.tool[phase]), int(health)

    def value(self, state: int, nudge: float = 0.0) -> Floats:
        """The win chance after each final roll."""
        after = np.zeros(len(self.tables.strikes))
        outcome_values_of(self.tables, self.states, state, nudge, after)
        value: Floats = after[self.tables.outcome[self.situation(state)[2]]]
        return value

    def plans(self, state: int) -> tuple[HoldPolicy, HoldPolicy]:
        """One with the win chances of holds, and one that also breaks their ties as play does."""
        pool, rolls = self.roll_outcomes.pool, self.roll_outcomes.rolls
        return HoldPolicy(pool, rolls, self.value(state)), HoldPolicy(
            pool, rolls, self.value(state, NUDGE), 0.0
        )
