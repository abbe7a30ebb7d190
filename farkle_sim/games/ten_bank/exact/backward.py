"""The exact solver: backward induction over turns left, banks, holdings and totals."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Array, Floats, Ints
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.runtime.batch import parallel
from farkle_sim.core.runtime.progress import progress

from ..tables.shared_turns import Stages
from ..tables.values import PLENTY, Ahead, Axis, ahead, offers
from .turn import SharedTurnSolver


class Solved(NamedTuple):
    """Each list goes by turns left, from 0."""

    worth: list[Floats]  # [banks, holding, column] at the start of a turn
    width: list[Ints]  # [stage, banks] columns solved; from the last of them, money is no object
    error: Floats  # a bound on how far `worth` is from the truth

    def arrays(self) -> dict[str, Array]:
        tables: dict[str, list[Array]] = {"worth": self.worth, "width": self.width}
        flat = {f"{key}{n}": table for key, some in tables.items() for n, table in enumerate(some)}
        return flat | {"error": self.error}

    @classmethod
    def of(cls, arrays: dict[str, Array]) -> "Solved":
        turns = range(len(arrays["error"]))
        worth, width = ([arrays[f"{key}{n}"] for n in turns] for key in ("worth", "width"))
        return cls(worth, width, arrays["error"])


def induct(
    stages: Stages,
    solvers: list[SharedTurnSolver],
    turns: int,
    axis: Axis,
    tie: float,
    workers: int,
) -> Solved:
    """A total is plenty once its worth is within `tie` of unlimited money's."""
    economy = stages.economy
    all_banks = economy.most_banks + 1
    worth: list[Floats] = [np.zeros((all_banks, len(economy.holdings), 1))]
    width, error = [np.ones((len(solvers), all_banks), np.int64)], [0.0]
    useful = [min(left, economy.most_banks) for left in range(1, turns + 1)]
    with progress("Solving the game", sum(useful)) as advance, parallel(workers) as each:
        for left, banks in enumerate(useful, 1):
            later = ahead(worth[-1], offers(economy, left - 1), axis, tie)
            climbs = [_Climb(solver, later, banks, tie) for solver in solvers]
            while jobs := [job for climb in reversed(climbs) if (job := climb.next_job())]:
                each(jobs)
                advance(0)
            worth.append(_gather(stages, climbs, all_banks))
            found = np.array([climb.widths() for climb in climbs])
            width.append(np.pad(found, ((0, 0), (1, all_banks - 1 - banks)), "edge"))
            error.append(error[-1] + 2 * tie + max(solver.error(later) for solver in solvers))
            advance(banks)
    return Solved(worth, width, np.array(error))


class _Climb:
    """One stage's states in one turn: unlimited money first, and then totals from 0 upward.

    More money never hurts, so the climb stops at the first total that is as good as unlimited.
    """

    def __init__(self, solver: SharedTurnSolver, later: Ahead, banks: int, tie: float) -> None:
        self.solver, self._later, self._tie = solver, later, tie
        stage = solver.stage
        self._hands = [stage.turn.start(holding.stock) for holding in stage.members]
        # For each number of banks, [member] worths: with plenty, at column 0, at column 1, ...
        self.found: dict[int, list[Floats]] = {n: [] for n in range(1, banks + 1)}

    def _reached(self, found: list[Floats]) -> bool:
        if len(found) >= self._later.worth.shape[3]:
            return True
        return len(found) > 1 and (found[0] - found[-1]).max() <= self._tie

    def _wanted(self) -> Iterator[tuple[int, int]]:
        climbing = {n: len(found) for n, found in self.found.items() if not self._reached(found)}
        for further in range(LANES):
            yield from ((banks, done + further) for banks, done in climbing.items())

    def next_job(self) -> Callable[[], None] | None:
        states = list(itertools.islice(self._wanted(), LANES))
        return functools.partial(self._solve, *np.array(states).T) if states else None

    def _solve(self, banks: Ints, places: Ints) -> None:
        totals = np.where(places == 0, PLENTY, (places - 1) * self._later.axis.grain)
        worth = self.solver.policy(self._later, banks, totals).rolled[0, self._hands]
        for lane, left in enumerate(banks.tolist()):
            if not self._reached(self.found[left]):
                self.found[left].append(worth[:, lane])

    def widths(self) -> list[int]:
        """A climb that ran to the last column ends with plenty itself."""
        last = self._later.worth.shape[3]
        return [last if len(found) >= last else len(found) - 1 for found in self.found.values()]


def _gather(stages: Stages, climbs: list[_Climb], all_banks: int) -> Floats:
    columns = max(max(climb.widths()) for climb in climbs) + 1
    worth = np.zeros((all_banks, len(stages.stage_of), columns))
    for stage, climb in enumerate(climbs):
        members = np.flatnonzero(stages.stage_of == stage)
        for banks, (plenty, *poorer) in climb.found.items():
            filled = poorer + [plenty] * (columns - len(poorer))
            worth[banks:, members] = np.transpose(filled)  # banks past the turns left add nothing
    return worth if np.ptp(worth, axis=2).any() else worth[:, :, :1].copy()
