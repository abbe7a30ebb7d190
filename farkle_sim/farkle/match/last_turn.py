"""A player's last turn in a final round, which every compiled strategy plays to beat the leader."""

import functools

import numpy as np

from ...core.arrays import Bools, Ints, Words
from ...core.lanes import LANES
from ...core.streams import urns
from ..effect_table import Turn
from ..goals import goal_policy
from ..play import NO_GOALS, NO_LOG, play_turns
from ..players import finished
from ..policy import Policy
from ..steps import PLAYING, ending_of, pack, row_of
from .course import level_endings, level_starts
from .lineup import Player
from .walk import MOST_ROLLS

FURTHEST = 64  # times the richest keep: a larger gap is played like one of this size


class LastTurn:
    def __init__(self, player: Player, turn: Turn) -> None:
        self._player, self._turn, table = player, turn, turn.table
        uses = turn.outfit.stock[: len(player.game_uses)]
        self._ends, self._starts = level_endings(turn, uses), level_starts(turn, uses)
        self._urns = urns(table.chance, table.first_class)
        self._furthest = FURTHEST * table.step * int(table.move_rows.max(initial=1))
        self._policy = functools.lru_cache(maxsize=max(2**24 // len(table.can_bank) // 400, 1))(
            self._solve
        )

    def _solve(self, closed: bool, gaps: tuple[int, ...]) -> Policy:
        return goal_policy(self._turn, self._ends, self._player.least(closed), np.array(gaps), 0.5)

    def points(self, gaps: Ints, levels: Ints, closed: Bools, rng: Words) -> Ints:
        """[turn] what each brings, when it trails by that gap."""
        table, grain = self._turn.table, self._ends.grain
        # A gap between two multiples of the grain cannot be tied, and is played like its middle.
        places = np.minimum(gaps, self._furthest) // grain * 2 + (gaps % grain > 0)
        blocks, lanes = np.divmod(places, LANES)
        turns = pack(0, self._starts[levels], PLAYING)
        for block, chosen in groups(2 * blocks + closed):
            whole, between = np.divmod(np.arange(LANES) + block // 2 * LANES, 2)
            policy = self._policy(bool(block % 2), tuple((whole * grain + between).tolist()))
            some, lane = turns[chosen], lanes[chosen].astype(np.int8)
            play_turns(table, self._urns, policy, MOST_ROLLS, rng, some, lane, NO_LOG, NO_GOALS)
            turns[chosen] = some
        points, done = np.zeros_like(turns), finished(turns)
        ended = ending_of(table, turns[done]), row_of(turns[done])
        points[done] = self._ends.options(*ended)[0].max(axis=-1, initial=0)
        return points


def groups(keys: Ints) -> list[tuple[int, Ints]]:
    """Each key that occurs, rising, with its places."""
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
    edges = np.flatnonzero(np.diff(keys[order])) + 1
    return [(int(keys[some[0]]), some) for some in np.split(order, edges) if len(some)]
