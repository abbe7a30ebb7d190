"""Bounds on best play, for rules whose score axis is too long to sweep row by row.

The turn is solved only at some turn scores, the posts. A move that lands between two posts goes
to one of them at random, so that it lands right on average. Above the minimum to bank, worth is
convex in the turn score, and that gives both bounds:

- Rounding the score itself at random can only raise a convex worth: the ceiling.
- Rounding only which post's choices the player follows is a real strategy. Its worth is a
  straight line in the turn score: the floor.
"""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Bools, Floats, owners
from farkle_sim.core.limits import require_room
from farkle_sim.core.runtime.progress import progress

from .asymptote import Tail, move_chances
from .backward import sweep_seconds
from .mdp import Table, farkle_chance

SECONDS_TO_SPEND = 4


class Posts(NamedTuple):
    """What rolling a hand adds to the turn score. The last post is the exact tail."""

    score: Floats  # [post]
    floor: Floats  # [post, hand] at this post; it falls by `risk` for each point past it
    risk: Floats  # [post, hand]
    ceiling: Floats  # [post, hand] at this post; straight between posts


def tail_post(tail: Tail, score: float) -> Posts:
    edge = (tail.gain - tail.risk * score)[None]
    return Posts(np.array([score], np.float64), edge, tail.risk[None], edge)


def solve_posts(table: Table, tail: Tail, minimum: int, loss: float) -> Posts:
    scores = _place_posts(table, tail, minimum)
    shape = (len(scores), len(table.can_bank))
    posts = Posts(scores, np.zeros(shape), np.zeros(shape), np.zeros(shape))
    last = tail_post(tail, scores[-1])
    posts.floor[-1] = posts.ceiling[-1] = last.floor[0]
    posts.risk[-1] = tail.risk
    rolls = np.zeros(shape, np.bool_)
    rolls[-1] = tail.rolls_on
    farkle = farkle_chance(table)
    with progress("Bounding", len(scores)) as advance:
        for post in range(len(scores) - 2, -1, -1):
            must_roll = ~table.can_bank | (scores[post] < minimum)
            _solve_post(table, posts, rolls, post, must_roll, farkle, loss)
            advance(1)
    return posts


def _place_posts(table: Table, tail: Tail, minimum: int) -> Floats:
    """A post on every row up to the minimum, then ever further apart up to the tail."""
    seconds_a_post = 3 * sweep_seconds(table, 1) + 4e-4
    dense = max(-(-minimum // table.step), 0)
    spaced = int(np.clip(SECONDS_TO_SPEND / seconds_a_post, 400, 4000))
    require_room(
        f"a table of {dense + spaced:,} turn scores",
        size=(dense + spaced) * len(table.can_bank) * 64,
        seconds=(dense + spaced) * seconds_a_post * (10 if dense > spaced else 1),
        fix="lower the minimum to bank, use rounder points, or use fewer dice",
    )
    top = max(np.ceil(tail.start / table.step), dense + 1)
    scale = max(tail.gain.max() / table.step, 1)
    rows = dense - scale + np.geomspace(scale, top - dense + scale, spaced)
    every_row = np.concatenate((np.arange(dense + 1), np.rint(rows[1:-1]), [top]))
    return np.unique(every_row).astype(np.float64) * table.step


def _solve_post(
    table: Table,
    posts: Posts,
    rolls: Bools,
    post: int,
    must_roll: Bools,
    farkle: Floats,
    loss: float,
) -> None:
    """Policy iteration at one post, since a small move may land on this post again."""
    hands, mover, left = len(farkle), owners(table.first_move), table.move_hand
    points = table.move_rows * float(table.step)
    landing = posts.score[post] + points
    below = np.searchsorted(posts.score, landing, side="right") - 1
    above = np.minimum(below + 1, len(posts.score) - 1)
    gap = posts.score[above] - posts.score[below]
    up = np.divide(landing - posts.score[below], gap, out=np.zeros_like(gap), where=gap > 0)
    lost = farkle * (posts.score[post] + loss)

    def landed(at_posts: Floats, falling: Bools | bool = False) -> Floats:
        """[move] a figure of the hand left, averaged over the two posts. Banking adds nothing."""
        total = np.zeros(len(left))
        for near, share in ((below, 1 - up), (above, up)):
            fall = falling * posts.risk[near, left] * (landing - posts.score[near])
            total += share * rolls[near, left] * (at_posts[near, left] - fall)
        return total

    def settle(at_posts: Floats, earned: Floats, extra: Floats, falling: Bools | bool) -> None:
        """Solve this post's row of `at_posts`, under the choices in `chance` and `rolls`."""
        at_posts[post] = 0
        known = np.bincount(mover, chance * (earned + landed(at_posts, falling)), hands)
        at_posts[post] = np.linalg.solve(np.eye(hands) - flow, known + extra)

    in_tail = gap == 0
    posts.ceiling[post] = posts.ceiling[post + 1]
    reached = np.full(hands, -np.inf)
    while True:
        rolls[post] = must_roll | (posts.ceiling[post] > 0)
        chance = move_chances(table, points + landed(posts.ceiling, in_tail))
        flow = np.zeros((hands, hands))
        np.add.at(flow, (mover, left), chance * (below == post) * (1 - up) * rolls[post, left])
        settle(posts.ceiling, points, -lost, in_tail)
        if (posts.ceiling[post] <= reached + 1e-11 * np.abs(posts.ceiling[post]).max()).all():
            break
        reached = np.maximum(reached, posts.ceiling[post])
    settle(posts.risk, np.zeros(len(left)), farkle, False)
    settle(posts.floor, points, -lost, True)
