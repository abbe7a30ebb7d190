"""A compiled strategy for one turn."""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.limits import MAX_SECONDS
from farkle_sim.engines.push_your_luck.backward import Payoffs, sweep
from farkle_sim.engines.push_your_luck.endings import Endings
from farkle_sim.engines.push_your_luck.forward import Outcome, outcome, outcome_seconds
from farkle_sim.engines.push_your_luck.mdp import Table
from farkle_sim.engines.push_your_luck.policy import Policy, greedy_policy

from ..tables.endings import endings
from ..tables.turn import HOT_DICE, LOST, Turn


class Plan(NamedTuple):
    """A policy, with the table that it plays: the turn's own, or one with other choices."""

    table: Table
    policy: Policy
    turn: Turn

    @property
    def ends(self) -> Endings:
        return endings(self.turn)

    @property
    def outcome_seconds(self) -> float:
        return outcome_seconds(self.table, self.policy)

    def outcome(self, most_seconds: float = MAX_SECONDS) -> Outcome:
        return outcome(self.table, self.policy, self.ends, self.turn.start(), most_seconds)


def greedy_with_effects(turn: Turn, bank_row: Ints) -> Policy:
    """Get the most out of each roll, with any change of dice that adds to its mean points."""
    table = turn.table
    flat = np.zeros(len(table.can_bank))
    one_roll = Payoffs(np.zeros((2 * len(turn.ends), 1)), flat + table.step, flat)
    promise: Floats = sweep(table, one_roll)[0]
    promise[turn.is_ready | np.isin(turn.role, (HOT_DICE, LOST))] = 0
    return greedy_policy(table, bank_row, promise)
