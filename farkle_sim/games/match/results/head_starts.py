"""The first player's chance against the head start, out to the one that evens the match."""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints

from ..solver import MatchSolver


class HeadStarts(NamedTuple):
    points: Ints  # rising: the second player's, and below 0 the first's
    chances: Floats  # of the first player

    @property
    def fairest(self) -> tuple[int, float]:
        best = np.lexsort((np.abs(self.points), np.abs(self.chances - 0.5).round(12)))[0]
        return int(self.points[best]), float(self.chances[best])


def head_starts(solver: MatchSolver) -> HeadStarts:
    """In place of `match.head_start`, and on top of any that relics bring.

    Totals at which a player has not yet opened are solved only as far as they are needed.
    """
    given, (first, second) = solver.lineup.rules.match.head_start, solver.start.totals
    totals = first - max(-given, 0), second - max(given, 0)
    even = solver.start._replace(totals=totals)
    equilibrium = solver.equilibrium(even)
    space = equilibrium.space
    numbers = [space.total_index(p, totals[p]) for p in (0, 1)]
    modes = [space.mode(p, even.charges_by_seat[p], False) for p in (0, 1)]
    while True:
        ends = [
            equilibrium.unopened_up_to[p] + 1 if space.players[p].must_open else space.count[p]
            for p in (0, 1)
        ]
        wins = equilibrium.wins[0][modes[0], modes[1], numbers[0] : ends[0], numbers[1] : ends[1]]
        chances = np.concatenate((wins[:0:-1, 0], wins[0]))
        further = int(wins[0, 0] > 0.5)
        if chances.min() <= 0.5 <= chances.max() or ends[further] == space.count[further]:
            break
        wider = list(totals)
        wider[further] = int(
            space.points(further, min(3 * ends[further], space.count[further] - 1))
        )
        equilibrium = solver.equilibrium(even._replace(totals=tuple(wider)))
    ahead, behind = (np.arange(wins.shape[p]) * space.grain[p] for p in (0, 1))
    return HeadStarts(np.concatenate((-ahead[:0:-1], behind)), chances)
