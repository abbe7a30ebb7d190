"""Best play for most wins in a two-player match."""

import functools
from collections.abc import Callable

import numpy as np

from farkle_sim.core.jit.arrays import Array, Floats, Ints
from farkle_sim.core.jit.cache import stored
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.limits import MAX_BYTES
from farkle_sim.core.runtime.batch import parallel
from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.policy import Policy, capped_policy

from ..state.match_state import Position
from ..tables import BY_POINTS
from .fixed_point import (
    TOLERANCE,
    Block,
    Racer,
    Room,
    room,
    solve_states,
    weigh_block,
    weigh_options,
)
from .state_space import RARE, Course, Run

WORTH_STORING_SECONDS = WORTH_THREADS_SECONDS = 2
MOST_STORED_BYTES = 2**27
SECONDS_A_JOB = 0.2  # so that Ctrl-C gets through


class Duel:
    """`wins[p]` is laid out as in `race`, for player `p` to move."""

    def __init__(self, course: Course, closed_up_to: tuple[int, ...], workers: int) -> None:
        self.course, seconds = course, course.seconds()
        self.closed_up_to = (max(closed_up_to),) * 2 if course.mirrored else closed_up_to
        solve = functools.partial(self._solve, workers if seconds > WORTH_THREADS_SECONDS else 1)
        if seconds < WORTH_STORING_SECONDS or course.shape_bytes > MOST_STORED_BYTES:
            arrays = solve()
        else:
            turns = [(p.rules.to_dict(), p.opening) for p in course.players]
            key = turns, course.lineup.rules.match.set({"head_start": 0}), course.base
            arrays = stored(__name__, f"{key} {self.closed_up_to}", solve)
        self.wins: list[Floats] = [arrays["first"], arrays.get("second", arrays["first"])]

    @property
    def error(self) -> float:
        """The most that any chance can be off. Each state's error passes on no larger."""
        course = self.course
        states_in_a_row = sum(course.count) + sum(course.modes)
        return TOLERANCE * states_in_a_row + RARE * course.lineup.final_round

    def _solve(self, workers: int) -> dict[str, Array]:
        course = self.course
        wins = [np.zeros(course.shape(0))]
        wins.append(wins[0] if course.mirrored else np.zeros(course.shape(1)))
        falls = np.full(course.count[0], 0.9)

        @functools.cache
        def own_room(worker: int, p: int, standing: int) -> Room:
            return room(course.side(p, standing), course.levels[1] if p == 0 else 1)

        def job(worker: int, run: Run, some: slice) -> Callable[[], None]:
            felt = course.felt(run)
            one, two = (
                Racer(
                    course.side(p, felt[p]),
                    wins[p],
                    own_room(worker, p, felt[p]),
                    run.closed[p],
                    run.totals[p][some],
                )
                for p in (0, 1)
            )
            return functools.partial(solve_states, one, two, falls)

        sums = sum(course.count) - 1
        size = sum(own_room(0, p, 0).rolled.nbytes for p in (0, 1))
        workers = max(min(workers, MAX_BYTES // 2 // size), 1)
        a_block = course.seconds() * LANES / (course.count[0] * course.count[1])
        with progress("Solving the match", sums) as advance, parallel(workers) as each:
            for total in range(sums - 1, -1, -1):
                for run in course.runs(total, self.closed_up_to, course.mirrored):
                    blocks = -(-len(run.totals[0]) // LANES)
                    width = LANES * max(min(-(-blocks // workers), int(SECONDS_A_JOB / a_block)), 1)
                    parts = [slice(at, at + width) for at in range(0, len(run.totals[0]), width)]
                    for first in range(0, len(parts), workers):
                        wave = enumerate(parts[first : first + workers])
                        each([job(worker, run, some) for worker, some in wave])
                advance(1)
        return {"first": wins[0]} | ({} if course.mirrored else {"second": wins[1]})

    def chance(self, position: Position) -> float:
        """Of the player about to begin a turn, while nobody has reached the target."""
        course, seats = self.course, (position.mover, 1 - position.mover)
        modes = [course.mode(p, position.stocks[p], position.opened[p]) for p in seats]
        totals = [course.number(p, position.totals[p]) for p in seats]
        return float(self.wins[position.mover][*modes, *totals])

    def policy(self, p: int, standing: int, block: Block) -> Policy:
        """With a lane for each of the block's states, which may be fewer than `LANES`."""
        side = self.course.side(p, self.course.players[p].felt(standing))
        block = block._replace(own=_full(block.own), rival=_full(block.rival))
        swept = room(side, rows=int(side.rows[block.own].max()))
        weigh_block(side, self.wins[1 - p], block, swept)
        return capped_policy(swept.rolled[0], swept.ending[0])

    def option_worth(self, p: int, standing: int, block: Block) -> Floats:
        """[ending, row, option, lane]; empty where no ending has a choice of options."""
        side = self.course.side(p, self.course.players[p].felt(standing))
        block = block._replace(own=_full(block.own), rival=_full(block.rival))
        return weigh_options(side, self.wins[1 - p], block) if side.gain.shape[2] > 1 else BY_POINTS

    def after_turn(self, p: int, own: int, rival: int, mode: int, rival_mode: int) -> float:
        """The chance of player `p`, whose turn has just left them with that total number."""
        if own < self.course.count[p]:
            return 1 - float(self.wins[1 - p][rival_mode, mode, rival, own])
        holds = self.course.side(p, 0).holds
        return float(holds[rival_mode, min(own - rival, holds.shape[1] - 1)]) if len(holds) else 1.0


def _full(totals: Ints) -> Ints:
    return np.resize(totals, LANES).astype(np.int64)
