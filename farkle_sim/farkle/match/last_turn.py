"""A player's last turn in a final round, which every compiled strategy plays to beat the leader."""

import functools

import numpy as np

from ...core.arrays import Bools, Ints, Words, groups
from ...core.lanes import LANES
from ..effect_table import Turn
from ..goals import goal_policy
from ..policy import Policy
from .board import Batch, Board, play_batch
from .games import Played
from .lineup import Player

FURTHEST = 64  # times the richest keep: a larger gap is played like one of this size


class LastTurn:
    def __init__(self, player: Player, turn: Turn) -> None:
        self._player, self._turn, table = player, turn, turn.table
        self._board = Board.of(table, turn, len(player.game_uses))
        self._furthest = FURTHEST * table.step * int(table.move_rows.max(initial=1))
        kept = max(2**24 // len(table.can_bank) // 400, 1)
        self._policy = functools.lru_cache(maxsize=kept)(self._solve)

    def _solve(self, closed: bool, block: int) -> Policy:
        whole, between = np.divmod(np.arange(LANES) + block * LANES, 2)
        ends, least = self._board.ends, self._player.least(closed)
        return goal_policy(self._turn, ends, least, whole * ends.grain + between, 0.5)

    def points(self, gaps: Ints, uses: Ints, closed: Bools, rng: Words) -> Ints:
        """[turn] what each brings, when it trails by that gap and has [effect, turn] uses left."""
        grain = self._board.ends.grain
        # A gap between two multiples of the grain cannot be tied, and is played like its middle.
        places = np.minimum(gaps, self._furthest) // grain * 2 + (gaps % grain > 0)
        blocks, lanes = np.divmod(places, LANES)
        played = Played(np.zeros_like(gaps), closed.copy(), uses.astype(np.int8, order="C"))
        for key, chosen in groups(2 * blocks + closed):
            policy = self._policy(bool(key % 2), key // 2)
            batch = Batch(chosen, policy, lanes[chosen].astype(np.int8))
            play_batch(self._board, batch, played, rng)
        return played.points
