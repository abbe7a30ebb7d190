"""Bounds on best play, for rules with too many turn scores to solve one by one.

This is state aggregation by linear interpolation. The turn is solved only at some scores, the
*knots*, each by policy iteration. A move that lands between two knots goes to one of them at
random, so that it lands right on average. Above the minimum to bank, value is convex in the turn
score, and that gives both bounds:

- Rounding the score itself at random can only raise a convex value (Jensen's inequality). That is
  the upper bound.
- Rounding only which knot's choices the player follows is a real strategy. Its value is a straight
  line in the turn score, and is the lower bound.
"""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Bools, Floats, segment_ids
from farkle_sim.core.limits import require_room
from farkle_sim.core.runtime.progress import progress

from .asymptote import Asymptote, move_chances
from .backward import backward_seconds
from .mdp import MDP, farkle_chance

SECONDS_TO_SPEND = 4


class Knots(NamedTuple):
    """What rolling a node adds to the turn score. The last knot is the exact asymptote."""

    score: Floats  # [knot]
    lower: Floats  # [knot, node] at this knot; it falls by `risk` for each point past it
    risk: Floats  # [knot, node]
    upper: Floats  # [knot, node] at this knot; straight between knots


def asymptote_knot(asymptote: Asymptote, score: float) -> Knots:
    edge = (asymptote.gain - asymptote.risk * score)[None]
    return Knots(np.array([score], np.float64), edge, asymptote.risk[None], edge)


def solve_knots(mdp: MDP, asymptote: Asymptote, minimum: int, loss: float) -> Knots:
    scores = _place_knots(mdp, asymptote, minimum)
    shape = (len(scores), len(mdp.can_bank))
    knots = Knots(scores, np.zeros(shape), np.zeros(shape), np.zeros(shape))
    last = asymptote_knot(asymptote, scores[-1])
    knots.lower[-1] = knots.upper[-1] = last.lower[0]
    knots.risk[-1] = asymptote.risk
    rolls = np.zeros(shape, np.bool_)
    rolls[-1] = asymptote.rolls_on
    farkle = farkle_chance(mdp)
    with progress("Bounding", len(scores)) as advance:
        for knot in range(len(scores) - 2, -1, -1):
            must_roll = ~mdp.can_bank | (scores[knot] < minimum)
            _solve_knot(mdp, knots, rolls, knot, must_roll, farkle, loss)
            advance(1)
    return knots


def _place_knots(mdp: MDP, asymptote: Asymptote, minimum: int) -> Floats:
    """A knot on every score up to the minimum, then ever further apart up to the asymptote."""
    seconds_a_knot = 3 * backward_seconds(mdp, 1) + 4e-4
    dense = max(ceil_div(minimum, mdp.step), 0)
    spaced = int(np.clip(SECONDS_TO_SPEND / seconds_a_knot, 400, 4000))
    require_room(
        f"a table of {dense + spaced:,} turn scores",
        size=(dense + spaced) * len(mdp.can_bank) * 64,
        seconds=(dense + spaced) * seconds_a_knot * (10 if dense > spaced else 1),
        fix="lower the minimum to bank, use rounder points, or use fewer dice",
    )
    top = max(np.ceil(asymptote.start / mdp.step), dense + 1)
    scale = max(asymptote.gain.max() / mdp.step, 1)
    indices = dense - scale + np.geomspace(scale, top - dense + scale, spaced)
    every_index = np.concatenate((np.arange(dense + 1), np.rint(indices[1:-1]), [top]))
    return np.unique(every_index).astype(np.float64) * mdp.step


def _solve_knot(
    mdp: MDP, knots: Knots, rolls: Bools, knot: int, must_roll: Bools, farkle: Floats, loss: float
) -> None:
    """Policy iteration at one knot, since a small move may land on this knot again."""
    n_nodes, from_node, next_node = len(farkle), segment_ids(mdp.move_offsets), mdp.move_node
    points = mdp.move_steps * float(mdp.step)
    landing = knots.score[knot] + points
    below = np.searchsorted(knots.score, landing, side="right") - 1
    above = np.minimum(below + 1, len(knots.score) - 1)
    gap = knots.score[above] - knots.score[below]
    up = np.divide(landing - knots.score[below], gap, out=np.zeros_like(gap), where=gap > 0)
    lost = farkle * (knots.score[knot] + loss)

    def landed(at_knots: Floats, falling: Bools | bool = False) -> Floats:
        """[move] a figure of the node left, averaged over the two knots. Banking adds nothing."""
        total = np.zeros(len(next_node))
        for near, share in ((below, 1 - up), (above, up)):
            fall = falling * knots.risk[near, next_node] * (landing - knots.score[near])
            total += share * rolls[near, next_node] * (at_knots[near, next_node] - fall)
        return total

    def settle(at_knots: Floats, earned: Floats, extra: Floats, falling: Bools | bool) -> None:
        """Solve this knot's row of `at_knots`, under the choices in `chance` and `rolls`."""
        at_knots[knot] = 0
        known = np.bincount(from_node, chance * (earned + landed(at_knots, falling)), n_nodes)
        at_knots[knot] = np.linalg.solve(np.eye(n_nodes) - flow, known + extra)

    in_asymptote = gap == 0
    knots.upper[knot] = knots.upper[knot + 1]
    reached = np.full(n_nodes, -np.inf)
    while True:
        rolls[knot] = must_roll | (knots.upper[knot] > 0)
        chance = move_chances(mdp, points + landed(knots.upper, in_asymptote))
        flow = np.zeros((n_nodes, n_nodes))
        np.add.at(
            flow,
            (from_node, next_node),
            chance * (below == knot) * (1 - up) * rolls[knot, next_node],
        )
        settle(knots.upper, points, -lost, in_asymptote)
        if (knots.upper[knot] <= reached + 1e-11 * np.abs(knots.upper[knot]).max()).all():
            break
        reached = np.maximum(reached, knots.upper[knot])
    settle(knots.risk, np.zeros(len(next_node)), farkle, False)
    settle(knots.lower, points, -lost, True)
