"""Playing for the best chance of banking a target score."""

from dataclasses import dataclass

import numpy as np

from farkle_sim.core.jit.arrays import Floats
from farkle_sim.core.limits import require_room

from .asymptote import least_risk
from .backward import Payoffs, sweep, sweep_seconds
from .mdp import NEVER, Table
from .policy import Policy, one_line, weighing_policy


@dataclass(frozen=True, eq=False)
class Chase:
    """Best play for a player who needs `goal` rows, and to whom nothing else matters."""

    table: Table
    rolled: Floats  # [row below the goal, hand] the chance of getting there
    safe: Floats  # [hand] past the goal, the chance of surviving a roll and banking

    def chance(self, hand: int, row: int) -> float:
        """On rolling this hand."""
        return min(float(self.rolled[row, hand] if row < len(self.rolled) else self.safe[hand]), 1)

    def policy(self) -> Policy:
        lines = one_line(0 * self.safe, self.safe)
        bank_row = np.where(self.table.can_bank, len(self.rolled), NEVER)
        return weighing_policy(self.table, bank_row, self.rolled, lines)


def chase(table: Table, points: int) -> Chase:
    goal = max(-(-points // table.step), 1)
    require_room(
        f"a table of {goal:,} turn scores",
        size=goal * (len(table.can_bank) + 2) * 8,
        seconds=sweep_seconds(table, goal),
        fix="aim for fewer points, or use rounder points or fewer dice",
    )
    safe = 1 - least_risk(table)
    there = np.where(table.can_bank, 1, safe)
    return Chase(table, sweep(table, Payoffs(np.zeros((2, goal)), 0 * there, there)), safe)
