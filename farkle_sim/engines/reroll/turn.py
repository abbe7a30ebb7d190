"""One turn, settled, for Python to ask about."""

import functools

import numpy as np

from farkle_sim.core.jit.arrays import Array, Floats, Ints
from farkle_sim.core.jit.kernel import lean_kernel

from .backward import FINAL, TIE, best_hold, follow, new_flow, new_hold_values, solve_turn
from .pool import Lattice, Pool


class HoldPolicy:
    """The best holds for a value of each final roll. Rolls are numbered as the holds they are."""

    def __init__(self, pool: Pool, rolls: int, value: Array, tie: float = TIE) -> None:
        self.pool, self.tie = pool, tie
        self.hold_values = new_hold_values(pool, rolls, lanes=False)
        self.hold_values[0, pool.first_roll :] = value
        _solve_turn(pool.lattice, self.hold_values)

    @property
    def expected(self) -> float:
        return float(self.hold_values[-1, 0])

    def roll_value(self, roll: int, rerolls: int) -> float:
        """What a roll is worth to a player who may still reroll so many times."""
        return float(self.hold_values[2 * rerolls, roll])

    def held(self, holds: Ints | list[int], rerolls: int) -> Floats:
        """What it is worth to spend one of those on the other dice. To hold all is to stop."""
        return self.hold_values[np.less(holds, self.pool.first_roll) * (2 * rerolls - 1), holds]

    def best(self, roll: int, rerolls: int) -> int:
        return int(self.bests(np.array([roll]), rerolls)[0])

    def bests(self, rolls: Ints, rerolls: int) -> Ints:
        holds = rolls.astype(np.int64)
        _best_holds(self.pool.lattice, self.hold_values, holds, rerolls, self.tie)
        return holds

    @functools.cached_property
    def chances(self) -> Floats:
        """Of each final roll."""
        flow = new_flow(self.pool, lanes=False)
        _follow(self.pool.lattice, self.hold_values, self.tie, flow)
        return flow[FINAL, self.pool.first_roll :].copy()


@lean_kernel
def _solve_turn(lattice: Lattice, hold_values: Floats) -> None:
    solve_turn(lattice, hold_values)


@lean_kernel
def _best_holds(
    lattice: Lattice, hold_values: Floats, rolls: Ints, rerolls: int, tie: float
) -> None:
    for n in range(len(rolls)):
        rolls[n] = best_hold(lattice, hold_values, rolls[n], rerolls, tie)


@lean_kernel
def _follow(lattice: Lattice, hold_values: Floats, tie: float, flow: Floats) -> None:
    follow(lattice, hold_values, tie, flow)
