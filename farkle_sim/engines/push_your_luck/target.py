"""Playing for the best chance of banking a target score.

It is backward induction with a payoff of 1 for a bank from the target up, and otherwise 0.
"""

from dataclasses import dataclass

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Floats
from farkle_sim.core.limits import require_room

from .asymptote import least_risk
from .backward import Payoffs, backward_induction, backward_seconds
from .mdp import MDP, NEVER
from .policy import Policy, one_line, value_policy


@dataclass(frozen=True, eq=False)
class TargetPlay:
    """Best play for a player to whom nothing matters but the target."""

    mdp: MDP
    roll_value: Floats  # [score index below the goal, node] the chance of getting there
    safe: Floats  # [node] past the goal, the chance of surviving a roll and banking

    def chance(self, node: int, score_index: int) -> float:
        """On rolling this node."""
        return min(
            float(
                self.roll_value[score_index, node]
                if score_index < len(self.roll_value)
                else self.safe[node]
            ),
            1,
        )

    def policy(self) -> Policy:
        lines = one_line(0 * self.safe, self.safe)
        bank_index = np.where(self.mdp.can_bank, len(self.roll_value), NEVER)
        return value_policy(self.mdp, bank_index, self.roll_value, lines)


def solve_for_target(mdp: MDP, points: int) -> TargetPlay:
    goal = max(ceil_div(points, mdp.step), 1)
    require_room(
        f"a table of {goal:,} turn scores",
        size=goal * (len(mdp.can_bank) + 2) * 8,
        seconds=backward_seconds(mdp, goal),
        fix="aim for fewer points, or use rounder points or fewer dice",
    )
    safe = 1 - least_risk(mdp)
    there = np.where(mdp.can_bank, 1, safe)
    return TargetPlay(
        mdp, backward_induction(mdp, Payoffs(np.zeros((2, goal)), 0 * there, there)), safe
    )
