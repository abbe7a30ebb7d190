"""The solved forms of one set of rules, each worked out when first asked for."""

import functools

import numpy as np

from farkle_sim.core.jit.arrays import Bools, owners
from farkle_sim.engines.push_your_luck.asymptote import ENDLESS, EndlessError, unbounded_hands
from farkle_sim.engines.push_your_luck.forward import Outcome
from farkle_sim.engines.push_your_luck.mdp import Table, only
from farkle_sim.engines.push_your_luck.optimal import Optimum, optimum

from .exact.long_run import LongRun, long_run
from .exact.plan import Plan
from .exact.truncated import Horizon, horizon
from .rules.schema import Rules
from .scoring.turn_config import Outfit
from .state.turn_state import State
from .tables.effect_turn import compiled
from .tables.plain_turn import turn_table
from .tables.turn import GATE, HOT_DICE, Turn


class Solver:
    """For a turn that triggers no effect. Its table's hands are hands of dice."""

    turn: Turn | None = None

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @functools.cached_property
    def table(self) -> Table:
        return turn_table(self.rules)

    def node(self, state: State) -> int:
        """The table's hand for a state in which the dice decide next."""
        return state._hand

    @functools.cached_property
    def why_unbounded(self) -> str | None:
        return ENDLESS if unbounded_hands(self.table)[-1] else None

    @property
    def unbounded(self) -> bool:
        return self.why_unbounded is not None

    @functools.cached_property
    def best(self) -> Optimum | Horizon:
        """Only for bounded rules."""
        return optimum(self.table, self.rules.turn.minimum)

    @functools.cached_property
    def best_plan(self) -> Plan:
        if self.why_unbounded:
            raise EndlessError(self.why_unbounded)
        return Plan(self.best.table, self.best.policy(), self.turn)

    @functools.cached_property
    def best_outcome(self) -> Outcome:
        return self.best_plan.outcome()

    @functools.cached_property
    def long_run(self) -> LongRun:
        return long_run(self.best, self.rules.turn.third_farkle_penalty)

    @functools.cached_property
    def greedy_table(self) -> Table:
        return richest_only(self.table)


class RelicSolver(Solver):
    """With `whole_game`, its plans can begin a turn with any uses left."""

    def __init__(self, rules: Rules, standing: int = 0, whole_game: bool = False) -> None:
        super().__init__(rules)
        self._standing, self._whole_game = standing, whole_game

    @functools.cached_property
    def turn(self) -> Turn:  # type: ignore[override]
        return compiled(Outfit.of(self.rules, standing=self._standing), self._whole_game)

    @functools.cached_property
    def eager_turn(self) -> Turn:
        outfit = Outfit.of(self.rules, standing=self._standing, eager=True)
        return compiled(outfit, self._whole_game)

    @functools.cached_property
    def table(self) -> Table:
        return self.turn.table

    def node(self, state: State) -> int:
        return state._node(self.turn)

    @functools.cached_property
    def why_unbounded(self) -> str | None:
        try:
            _ = self.best
        except EndlessError as endless:
            return str(endless)
        return None

    @functools.cached_property
    def best(self) -> Horizon:
        return horizon(self.turn, self.table)

    @functools.cached_property
    def greedy_table(self) -> Table:
        """Of the eager turn."""
        turn = self.eager_turn
        return richest_only(turn.table, np.isin(turn.role, (GATE, HOT_DICE)))


def solver_for(rules: Rules) -> Solver:
    return RelicSolver(rules) if Outfit.of(rules).kit.effects else Solver(rules)


def richest_only(table: Table, spared: Bools | None = None) -> Table:
    """Each roll offers only its richest keep, and of those the one with the fewest dice."""
    classes, rows = owners(table.first_choice), table.move_rows[table.choice]
    offered = rows == 0
    if spared is not None:
        offered |= spared[owners(table.first_class)[classes]]
    by_points = np.lexsort((-rows, classes))
    offered[by_points[table.first_choice[:-1][np.diff(table.first_choice) > 0]]] = True
    return only(table, offered)
