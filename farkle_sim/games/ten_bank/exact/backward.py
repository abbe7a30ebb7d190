"""Backward induction over the ten-bank game, a finite-horizon Markov decision process.

A state is the turns left `n`, the banks left `b`, the perks held `h` and the total `m`. With `V`
the points still to come, the Bellman equation is

    V[n](b, h, m) = the best expected payoff of one turn with the perks h, where
                    a bank of t points pays t + S[n - 1](b - 1, h', m + t), and
                    a farkle pays V[n - 1](b, h', m)
    S[n](b, h, m) = max(V[n](b, h, m), S[n] after any one purchase - its price)

and `V[0]` is 0. The turn is one backward induction of the push-your-luck engine (`turn`), and the
shop visit `S` is in `tables/values`. The total matters only while it limits what can be bought, so
totals are solved from 0 up until one is as good as unlimited money.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Array, Floats, Ints
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.runtime.batch import parallel
from farkle_sim.core.runtime.progress import progress

from ..tables.shared_turns import HoldingGroups
from ..tables.values import UNLIMITED_MONEY, Continuation, TotalAxis, continuation_from, offers
from .solo_turn import SoloTurnSolver
from .turn import SharedTurnSolver


class Solved(NamedTuple):
    """Each list goes by turns left, from 0."""

    value: list[Floats]  # [banks, holding, column] at the start of a turn
    # [holding group, banks] columns solved; from the last of them, money is no object
    width: list[Ints]
    error: Floats  # a bound on how far `value` is from the truth

    def arrays(self) -> dict[str, Array]:
        tables: dict[str, list[Array]] = {"value": self.value, "width": self.width}
        flat = {f"{key}{n}": table for key, some in tables.items() for n, table in enumerate(some)}
        return flat | {"error": self.error}

    @classmethod
    def of(cls, arrays: dict[str, Array]) -> "Solved":
        turns = range(len(arrays["error"]))
        value, width = ([arrays[f"{key}{n}"] for n in turns] for key in ("value", "width"))
        return cls(value, width, arrays["error"])


def solve_game(
    holding_groups: HoldingGroups,
    solvers: list[SharedTurnSolver],
    solos: list[SoloTurnSolver | None],
    turns: int,
    axis: TotalAxis,
    tie: float,
    workers: int,
) -> Solved:
    """A total is enough once its value is within `tie` of unlimited money's.

    A holding group that has one of the `solos` takes its high turn scores from that.
    """
    economy = holding_groups.economy
    all_banks = economy.most_banks + 1
    value: list[Floats] = [np.zeros((all_banks, len(economy.holdings), 1))]
    width, error = [np.ones((len(solvers), all_banks), np.int64)], [0.0]
    useful = [min(left, economy.most_banks) for left in range(1, turns + 1)]
    with progress("Solving the game", sum(useful)) as advance, parallel(workers) as each:
        for left, banks in enumerate(useful, 1):
            later = continuation_from(value[-1], offers(economy, left - 1), axis, tie)
            climbs = [_Climb(*pair, later, banks, tie) for pair in zip(solvers, solos, strict=True)]
            while jobs := [job for climb in reversed(climbs) if (job := climb.next_job())]:
                each(jobs)
                advance(0)
            value.append(_gather(holding_groups, climbs, all_banks))
            found = np.array([climb.widths() for climb in climbs])
            width.append(np.pad(found, ((0, 0), (1, all_banks - 1 - banks)), "edge"))
            error.append(error[-1] + 2 * tie + max(climb.error() for climb in climbs))
            advance(banks)
    return Solved(value, width, np.array(error))


class _Climb:
    """One holding group's states in one turn: unlimited money first, and then totals from 0 upward.

    More money never hurts, so the climb stops at the first total that is as good as unlimited.
    """

    def __init__(
        self,
        solver: SharedTurnSolver,
        solo: SoloTurnSolver | None,
        later: Continuation,
        banks: int,
        tie: float,
    ) -> None:
        self.solver, self._later, self._tie, self._solo_error = solver, later, tie, 0.0
        self._solo = solo if later.value.shape[3] > LANES else None  # fewer totals gain nothing
        group = solver.group
        self._nodes = [group.turn.start(holding.charges) for holding in group.members]
        # For each number of banks, [member] values: with unlimited money, and then by column.
        self.found: dict[int, list[Floats]] = {n: [] for n in range(1, banks + 1)}
        self._climbing = list(self.found)

    def _reached(self, found: list[Floats]) -> bool:
        if len(found) >= self._later.value.shape[3]:
            return True
        return len(found) > 1 and (found[0] - found[-1]).max() <= self._tie

    def _wanted(self) -> Iterator[tuple[int, int]]:
        for further in range(LANES):
            yield from ((banks, len(self.found[banks]) + further) for banks in self._climbing)

    def next_job(self) -> Callable[[], None] | None:
        if self._solo and self._climbing:
            return functools.partial(self._solve_by_solo_turn, self._solo)
        states = list(itertools.islice(self._wanted(), LANES))
        return functools.partial(self._solve, *np.array(states).T) if states else None

    def _solve_by_solo_turn(self, solo: SoloTurnSolver) -> None:
        banks = self._climbing.pop(0)
        values, error = solo.values(self._later, banks)
        self.found[banks], self._solo_error = list(values), max(self._solo_error, error)

    def error(self) -> float:
        """The most that this turn adds to the error of any state."""
        return self.solver.error(self._later) + self._solo_error

    def _solve(self, banks: Ints, places: Ints) -> None:
        totals = np.where(places == 0, UNLIMITED_MONEY, (places - 1) * self._later.axis.grain)
        value = self.solver.policy(self._later, banks, totals).roll_value[0, self._nodes]
        for lane, left in enumerate(banks.tolist()):
            if left in self._climbing:
                self.found[left].append(value[:, lane])
                if self._reached(self.found[left]):
                    self._climbing.remove(left)

    def widths(self) -> list[int]:
        """A climb that ran to the last column ends with unlimited money itself."""
        last = self._later.value.shape[3]
        return [last if len(found) >= last else len(found) - 1 for found in self.found.values()]


def _gather(holding_groups: HoldingGroups, climbs: list[_Climb], all_banks: int) -> Floats:
    columns = max(max(climb.widths()) for climb in climbs) + 1
    value = np.zeros((all_banks, len(holding_groups.group_of), columns))
    for group, climb in enumerate(climbs):
        members = np.flatnonzero(holding_groups.group_of == group)
        for banks, (unlimited, *poorer) in climb.found.items():
            filled = poorer + [unlimited] * (columns - len(poorer))
            value[banks:, members] = np.transpose(filled)  # banks past the turns left add nothing
    return value if np.ptp(value, axis=2).any() else value[:, :, :1].copy()
