"""Best play for most wins in a two-player match: a zero-sum stochastic game (a Markov game).

Players move in turn and see everything, so each state has one value: the mover's chance of
winning when both play their best. With `W(a, b)` that chance at the totals `a` and `b`,

    W(a, b) = the best expected payoff of one turn, where
              a bank of t points pays 1 - W(b, a + t), or 1 if it wins, and
              a farkle pays 1 - W(b, a)

This is Shapley's equation, the Bellman equation for two players. Totals only rise, so it is solved
by backward induction on the sum of the totals, from the highest down:

1. `state_space` numbers the states, and lists those with one sum: a *diagonal*.
2. For each of them, the turn is one backward induction of the push-your-luck engine.
3. A farkle ties `W(a, b)` to `W(b, a)`. `fixed_point` solves each such pair by the secant method.

The states of a diagonal do not depend on each other, so they share vector lanes and threads.
"""

import functools
from collections.abc import Callable

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Array, Floats, Ints
from farkle_sim.core.jit.cache import stored
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.limits import MAX_BYTES
from farkle_sim.core.runtime.batch import parallel
from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.policy import Policy, capped_policy

from ..state.match_state import MatchPosition
from ..tables import BY_POINTS
from .fixed_point import (
    TOLERANCE,
    Block,
    BlockWorkspace,
    SeatProblem,
    block_workspace,
    option_values,
    solve_every_level,
    solve_states,
)
from .state_space import RARE, Diagonal, StateSpace

WORTH_STORING_SECONDS = WORTH_THREADS_SECONDS = 2
MOST_STORED_BYTES = 2**27
SECONDS_A_JOB = 0.2  # so that Ctrl-C gets through


class Equilibrium:
    """The solved match.

    `wins[p]` is for player `p` to move, and is laid out as in `fixed_point`.
    """

    def __init__(self, space: StateSpace, unopened_up_to: tuple[int, ...], workers: int) -> None:
        self.space, seconds = space, space.seconds()
        self.unopened_up_to = (max(unopened_up_to),) * 2 if space.mirrored else unopened_up_to
        solve = functools.partial(self._solve, workers if seconds > WORTH_THREADS_SECONDS else 1)
        if seconds < WORTH_STORING_SECONDS or space.table_bytes > MOST_STORED_BYTES:
            arrays = solve()
        else:
            turns = [(p.rules.to_dict(), p.opening) for p in space.players]
            key = turns, space.lineup.rules.match.set({"head_start": 0}), space.base
            arrays = stored(__name__, f"{key} {self.unopened_up_to}", solve)
        self.wins: list[Floats] = [arrays["first"], arrays.get("second", arrays["first"])]

    @property
    def error(self) -> float:
        """The most that any chance can be off. Each state's error passes on no larger."""
        space = self.space
        states_in_a_row = sum(space.count) + sum(space.modes)
        return TOLERANCE * states_in_a_row + RARE * space.lineup.final_round

    def _solve(self, workers: int) -> dict[str, Array]:
        space = self.space
        wins = [np.zeros(space.shape(0))]
        wins.append(wins[0] if space.mirrored else np.zeros(space.shape(1)))
        steepnesses = np.full(space.count[0], 0.9)

        @functools.cache
        def own_workspace(worker: int, p: int, standing: int) -> BlockWorkspace:
            return block_workspace(space.tables(p, standing), space.levels[1] if p == 0 else 1)

        def job(worker: int, diagonal: Diagonal, some: slice) -> Callable[[], None]:
            effective = space.effective_standing(diagonal)
            one, two = (
                SeatProblem(
                    space.tables(p, effective[p]),
                    wins[p],
                    own_workspace(worker, p, effective[p]),
                    diagonal.unopened[p],
                    diagonal.totals[p][some],
                )
                for p in (0, 1)
            )
            return functools.partial(solve_states, one, two, steepnesses)

        sums = sum(space.count) - 1
        size = sum(own_workspace(0, p, 0).roll_value.nbytes for p in (0, 1))
        workers = max(min(workers, MAX_BYTES // 2 // size), 1)
        a_block = space.seconds() * LANES / (space.count[0] * space.count[1])
        with progress("Solving the match", sums) as advance, parallel(workers) as each:
            for total_sum in range(sums - 1, -1, -1):
                for diagonal in space.diagonals(total_sum, self.unopened_up_to, space.mirrored):
                    blocks = ceil_div(len(diagonal.totals[0]), LANES)
                    width = LANES * max(
                        min(ceil_div(blocks, workers), int(SECONDS_A_JOB / a_block)), 1
                    )
                    parts = [
                        slice(at, at + width) for at in range(0, len(diagonal.totals[0]), width)
                    ]
                    for first in range(0, len(parts), workers):
                        wave = enumerate(parts[first : first + workers])
                        each([job(worker, diagonal, some) for worker, some in wave])
                advance(1)
        return {"first": wins[0]} | ({} if space.mirrored else {"second": wins[1]})

    def chance(self, position: MatchPosition) -> float:
        """Of the player about to begin a turn, while nobody has reached the target."""
        space, seats = self.space, (position.mover, 1 - position.mover)
        modes = [space.mode(p, position.charges_by_seat[p], position.opened[p]) for p in seats]
        totals = [space.total_index(p, position.totals[p]) for p in seats]
        return float(self.wins[position.mover][*modes, *totals])

    def policy(self, p: int, standing: int, block: Block) -> Policy:
        """With a lane for each of the block's states, which may be fewer than `LANES`."""
        tables = self.space.tables(p, self.space.players[p].effective_standing(standing))
        block = block._replace(own=_full(block.own), rival=_full(block.rival))
        backward_workspace = block_workspace(tables, n_scores=int(tables.n_scores[block.own].max()))
        solve_every_level(tables, self.wins[1 - p], block, backward_workspace)
        return capped_policy(backward_workspace.roll_value[0], backward_workspace.ending[0])

    def option_values(self, p: int, standing: int, block: Block) -> Floats:
        """[ending, score index, option, lane]; empty where no ending has a choice of options."""
        tables = self.space.tables(p, self.space.players[p].effective_standing(standing))
        block = block._replace(own=_full(block.own), rival=_full(block.rival))
        return (
            option_values(tables, self.wins[1 - p], block)
            if tables.gain.shape[2] > 1
            else BY_POINTS
        )

    def after_turn(self, p: int, own: int, rival: int, mode: int, rival_mode: int) -> float:
        """The chance of player `p`, whose turn has just left them with that total index."""
        if own < self.space.count[p]:
            return 1 - float(self.wins[1 - p][rival_mode, mode, rival, own])
        holds = self.space.tables(p, 0).holds
        return float(holds[rival_mode, min(own - rival, holds.shape[1] - 1)]) if len(holds) else 1.0


def _full(totals: Ints) -> Ints:
    return np.resize(totals, LANES).astype(np.int64)
