"""A compiled strategy for one turn."""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.limits import MAX_SECONDS
from farkle_sim.engines.push_your_luck.backward import Payoffs, backward_induction
from farkle_sim.engines.push_your_luck.endings import Endings
from farkle_sim.engines.push_your_luck.forward import Outcome, outcome, outcome_seconds
from farkle_sim.engines.push_your_luck.mdp import MDP
from farkle_sim.engines.push_your_luck.policy import Policy, greedy_policy

from ..tables.endings import endings
from ..tables.turn import CompiledTurn, Role


class TurnPlan(NamedTuple):
    """A policy, with the table that it plays: the turn's own, or one with other choices."""

    mdp: MDP
    policy: Policy
    turn: CompiledTurn

    @property
    def ends(self) -> Endings:
        return endings(self.turn)

    @property
    def outcome_seconds(self) -> float:
        return outcome_seconds(self.mdp, self.policy)

    def outcome(self, most_seconds: float = MAX_SECONDS) -> Outcome:
        return outcome(self.mdp, self.policy, self.ends, self.turn.start(), most_seconds)


def greedy_with_effects(turn: CompiledTurn, bank_index: Ints) -> Policy:
    """Get the most out of each roll, with any change of dice that adds to its mean points."""
    mdp = turn.mdp
    flat = np.zeros(len(mdp.can_bank))
    one_roll = Payoffs(np.zeros((2 * len(turn.ends), 1)), flat + mdp.step, flat)
    promise: Floats = backward_induction(mdp, one_roll)[0]
    promise[turn.is_ready | np.isin(turn.role, (Role.HOT_DICE, Role.LOST))] = 0
    return greedy_policy(mdp, bank_index, promise)
