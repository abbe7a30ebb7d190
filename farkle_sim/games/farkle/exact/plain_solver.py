"""The solver of a turn that triggers no effect. It is 2 to 14 times as fast as the other."""

import functools
import math

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.engines.push_your_luck.asymptote import (
    ENDLESS,
    EndlessError,
    unbounded_hands,
    without_nodes,
)
from farkle_sim.engines.push_your_luck.mdp import NEVER, Table, richest_only
from farkle_sim.engines.push_your_luck.optimal import Optimum, optimum
from farkle_sim.engines.push_your_luck.policy import greedy_policy
from farkle_sim.engines.push_your_luck.target import chase

from ..state.turn_state import State
from ..tables.plain_turn import plain_turn, turn_table
from ..tables.turn import Turn
from .plan import Plan
from .turn_solver import BankRows, RollValue, TurnSolver


class PlainSolver(TurnSolver):
    """Nothing but the dice left and the turn score matters, so the asymptote is known exactly."""

    can_tabulate = True

    @functools.cached_property
    def turn(self) -> Turn:
        return plain_turn(self.rules)

    @functools.cached_property
    def table(self) -> Table:
        return turn_table(self.rules)

    @functools.cached_property
    def _richest_keeps(self) -> Table:
        return richest_only(self.table)

    @functools.cached_property
    def why_unbounded(self) -> str | None:
        return ENDLESS if unbounded_hands(self.table)[-1] else None

    @functools.cached_property
    def best(self) -> Optimum:
        return optimum(self.table, self.rules.turn.minimum)

    def keep_everything_plan(self) -> Plan:
        table = self._richest_keeps
        if unbounded_hands(table)[-1]:
            raise EndlessError(ENDLESS)
        return Plan(table, optimum(table, self.rules.turn.minimum).policy(), self.turn)

    def threshold_plan(self, bank_rows: BankRows, best_keeps: bool) -> Plan:
        bank_row = np.where(self.table.can_bank, bank_rows(self.turn), NEVER)
        if best_keeps:
            return self.best_plan._replace(policy=self.best.policy(bank_row))
        return Plan(self._richest_keeps, greedy_policy(self._richest_keeps, bank_row), self.turn)

    def target_plan(self, points: int) -> Plan:
        best = chase(self.table, max(points, self.rules.turn.minimum))
        return Plan(self.table, best.policy(), self.turn)

    def target_chances(self, points: int) -> tuple[Ints, Floats]:
        """Only the gap matters, so a start `n` rows up answers a target that is `n` rows less."""
        minimum, step = self.rules.turn.minimum, self.table.step
        rolled = chase(self.table, max(points, minimum)).rolled
        goals = np.arange(1, -(-points // step) + 1)
        needed = np.maximum(goals, -(-minimum // step))
        return goals * step, np.minimum(rolled[len(rolled) - needed, -1], 1)

    def points_from(self, state: State, loss: float) -> RollValue:
        unbounded = unbounded_hands(self.table)
        table = without_nodes(self.table, unbounded) if self.unbounded else self.table
        # Points in hand that fall between rows are one more thing that a farkle loses.
        odd = state.turn_score % table.step
        usual = not (odd or loss or self.unbounded)
        best = self.best if usual else optimum(table, self.rules.turn.minimum - odd, loss + odd)

        def bounds(after: State) -> tuple[float, float]:
            low, high = best.node_bounds(after._hand, after.turn_score // table.step)
            return (math.inf, math.inf) if unbounded[after._hand] else (low + odd, high + odd)

        return bounds

    def chances_from(self, state: State, points: int) -> RollValue:
        best = chase(self.table, max(points, self.rules.turn.minimum) - state.turn_score)

        def bounds(after: State) -> tuple[float, float]:
            gained = (after.turn_score - state.turn_score) // self.table.step
            chance = best.chance(after._hand, gained)
            return chance, chance

        return bounds
