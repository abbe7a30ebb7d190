"""One player's chance against a rival, over both seats: exact where that is affordable."""

import gc
import math
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.runtime.batch import seed_for
from farkle_sim.core.stats.estimate import Z95
from farkle_sim.core.text import percent
from farkle_sim.games.farkle.rules.schema import Rules
from farkle_sim.games.match.results.simulation import simulate
from farkle_sim.games.match.rules import Lineup
from farkle_sim.games.match.solver import MatchSolver
from farkle_sim.games.match.state.match_state import MatchPosition

SIMULATED_STARTS = (0, 0.03, 0.07, 0.12, 0.2, 0.3, 0.45, 0.6, 0.8, 0.95)  # of the target


class ContestBudget(NamedTuple):
    seconds: float  # the most that an exact solution may be estimated to take
    games: int  # to simulate otherwise, in both seats together
    seed: int
    workers: int | None


class Chance(NamedTuple):
    going_first: float
    going_second: float
    stderr: float  # of `wins`; 0 where it is exact
    simulated: bool
    remarks: tuple[str, ...]

    @property
    def wins(self) -> float:
        return (self.going_first + self.going_second) / 2

    def __str__(self) -> str:
        return percent(self.wins) + (f" ± {100 * Z95 * self.stderr:.2f}" if self.simulated else "")


def solver_of(own: Rules, rival: Rules, effort: ContestBudget) -> MatchSolver:
    """Each takes both seats, so `match.head_start`, which goes with a seat, must be 0."""
    gc.collect()  # earlier solvers refer to themselves, and their tables are large
    return MatchSolver(Lineup.of(own, [own, rival]), effort.seconds)


def contest(
    solver: MatchSolver, effort: ContestBudget, start: MatchPosition | None = None
) -> Chance:
    starts = [(start or solver.start)._replace(mover=seat) for seat in (0, 1)]
    if not solver.why_not_exact:
        equilibrium = solver.equilibrium(starts[0], effort.workers)
        first, second = map(equilibrium.chance, starts)
        return Chance(first, 1 - second, 0, False, ())
    half = max(effort.games // 2, 1)
    one, two = (
        simulate(solver, "strong", half, seed_for(effort.seed, p), effort.workers, start=starts[p])
        for p in (0, 1)
    )
    # From the intervals, since a share of 0 or 1 has no standard error of its own.
    reach = (
        max(run.first_player - run.interval[0], run.interval[1] - run.first_player)
        for run in (one, two)
    )
    stderr = math.hypot(*reach) / 2 / Z95
    return Chance(one.first_player, two.first_player, stderr, True, tuple(one._how_played))


def by_head_start(own: Rules, rival: Rules, effort: ContestBudget) -> tuple[Ints, Floats]:
    """Further points for the player to begin with, from 0, and the chance that each gives."""
    solver = solver_of(own, rival, effort)
    start, target = solver.start, own.match.target
    if solver.why_not_exact:
        points = np.unique((np.array(SIMULATED_STARTS) * (target - start.totals[0])).astype(int))
        chances = []
        for further in points.tolist():
            ahead = start._replace(totals=(start.totals[0] + further, start.totals[1]))
            chances.append(contest(solver, effort, ahead).wins)
        return points, np.maximum.accumulate(chances)
    grain = solver.space(start.totals).grain[0]
    totals = range(start.totals[0], target, grain)
    starts = [start._replace(totals=(total, start.totals[1])) for total in totals]
    equilibrium = solver.equilibrium(starts[-1], effort.workers)
    chances = [
        (equilibrium.chance(s) + 1 - equilibrium.chance(s._replace(mover=1))) / 2 for s in starts
    ]
    return np.array(totals) - start.totals[0], np.maximum.accumulate(chances)
