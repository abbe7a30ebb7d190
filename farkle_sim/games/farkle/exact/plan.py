"""A compiled strategy for one turn."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.limits import MAX_SECONDS
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.engines.push_your_luck.backward import Payoffs, backward_induction
from farkle_sim.engines.push_your_luck.endings import Endings
from farkle_sim.engines.push_your_luck.forward import Outcome, outcome, outcome_seconds
from farkle_sim.engines.push_your_luck.mdp import MDP
from farkle_sim.engines.push_your_luck.policy import Policy, greedy_policy

from ..tables.endings import endings
from ..tables.turn import CompiledTurn, Role
from .long_run import fixed_rate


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


class MixedOutcome(NamedTuple):
    """Of a turn that falls to one of several players."""

    parts: Sequence[tuple[Outcome, float]]  # with their shares
    distribution: Distribution

    @property
    def farkle(self) -> float:
        return math.fsum(part.farkle * share for part, share in self.parts)

    @property
    def error(self) -> float:
        return math.fsum(part.error * share for part, share in self.parts)

    def rate(self, penalty: int) -> float:
        """Points a turn in the long run, where each player has a streak of their own."""
        return math.fsum(
            share * fixed_rate(part.distribution.mean, part.farkle, penalty)
            for part, share in self.parts
        )


class MixedPlan(NamedTuple):
    """The plans of a mix of players, with their shares. As a rule there is only one."""

    parts: Sequence[tuple[TurnPlan, float]]

    @property
    def outcome_seconds(self) -> float:
        return self.parts[0][0].outcome_seconds * len(self.parts)

    def outcome(self, most_seconds: float = MAX_SECONDS) -> MixedOutcome:
        parts = [(plan.outcome(most_seconds), share) for plan, share in self.parts]
        spreads = [(part.distribution, share) for part, share in parts]
        return MixedOutcome(parts, Distribution._mixture(spreads) if parts[1:] else spreads[0][0])


class ValuedTurn(NamedTuple):
    """A turn, with the points that rolling or banking is worth anywhere in it."""

    turn: CompiledTurn
    values: Policy


def greedy_with_effects(turn: CompiledTurn, bank_index: Ints) -> Policy:
    """Get the most out of each roll, with any change of dice that adds to its mean points."""
    mdp = turn.mdp
    flat = np.zeros(len(mdp.can_bank))
    one_roll = Payoffs(np.zeros((2 * len(turn.ends), 1)), flat + mdp.step, flat)
    promise: Floats = backward_induction(mdp, one_roll)[0]
    promise[turn.is_ready | np.isin(turn.role, (Role.HOT_DICE, Role.LOST))] = 0
    return greedy_policy(mdp, bank_index, promise)
