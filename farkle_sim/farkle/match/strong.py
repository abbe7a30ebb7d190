"""A strong strategy for matches too large to solve.

It plays each turn perfectly, by an estimate of what its end is worth: the chance of finishing
before the leading rival, if from then on everyone played for points. A use that is kept counts as
some points nearer the target, and a streak of farkles as some further. Similar states share a turn.
"""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.lanes import LANES
from ..effect_table import Turn
from ..goals import rows_to_decide
from ..kit import Stock
from ..penalty import STREAKS
from ..policy import Policy, capped_policy
from ..sweep import capped, sweep
from ..table import BANK, FARKLE
from .games import Matches
from .last_turn import groups
from .lineup import BEHIND, Lineup
from .pace import CELLS, Pace, Turns, race
from .seats import Batch, Board, TableSeat

TABLE_BYTES = 2**28  # for one player's turns
MOST_NEEDS = 64
BELOW_ZERO = 1.25  # needs go up to this times the target
OTHER_RIVALS = 0.5  # each counts as this much of a leader
HOLDING = 0.45  # how a use gains worth with the logarithm of the turns left to pick its moment


class Outlook(NamedTuple):
    """[state] all that the strategy looks at."""

    need: Ints  # points to the target
    rival: Ints  # the leading rival's place among `StrongSeat.rival_needs`
    farkles: Ints


class StrongSeat(TableSeat):
    def __init__(self, lineup: Lineup, seat: int, paces: list[Pace], turns: Turns) -> None:
        super().__init__(lineup, seat)
        self._paces, self._turns, self.pace = paces, turns, paces[seat]
        self._rival = max((p for n, p in enumerate(paces) if n != seat), key=lambda p: p.mean)
        self._streaks = STREAKS if self.player.rules.turn.third_farkle_penalty else 1
        self.board, self._swept = functools.cache(self._board), functools.cache(self._block)

        step, furthest = turns.turn(0, turns.armings[0]).table.step, lineup.target * BELOW_ZERO
        states = self._room() // self._streaks
        rivals = int(np.clip(math.sqrt(states), 2, LANES))
        self.rival_needs = np.linspace(0, 1, rivals + 1)[1:] ** 1.5 * lineup.target
        # Every row near the target, where it matters most, and ever fewer further off.
        count = int(np.clip(states // rivals, 2, MOST_NEEDS))
        first = lineup.target / step / count**2
        spread = np.geomspace(count / 4, count / 4 + furthest / step, count) - count / 4
        self.needs = np.unique(np.ceil(spread + min(first, 1))).astype(np.int64) * step
        self._cells = np.arange(CELLS + 1) * step * math.ceil(furthest / step / CELLS)
        crowd = 1 + OTHER_RIVALS * (len(paces) - 2)
        self._chance = race(self.pace, self._rival, self._cells * 1.0, self.rival_needs, crowd)

    def _room(self) -> int:
        """How many states can have a turn of their own."""
        boards = [self.board(0, arming) for arming in self._turns.armings]
        a_state = sum(
            8 * self.pace.longest / b.table.step * (len(b.table.can_bank) + b.ends.after[:, 0].size)
            for b in boards
        )
        return int(TABLE_BYTES / a_state / len(self.player.standings))

    def turn(self, standing: int, arming: Stock) -> Turn:
        return self._turns.turn(self.player.felt(standing), arming)

    def _board(self, standing: int, arming: Stock) -> Board:
        turn = self.turn(standing, arming)
        return Board.of(turn.table, turn, len(self.player.game_uses))

    def chasing_turn(self) -> Turn:
        return self.turn(BEHIND, self._turns.armings[0])

    def outlook(self, matches: Matches) -> Outlook:
        """The leader is whoever needs the fewest turns."""
        speeds = np.array([self._rival.mean / pace.mean for pace in self._paces])
        needs = (self.lineup.target - matches.totals) * speeds[:, None]
        leader = np.delete(needs, self.seat, axis=0).min(axis=0)
        nearest = np.searchsorted((self.rival_needs[1:] + self.rival_needs[:-1]) / 2, leader)
        farkles = matches.farkles[self.seat] % self._streaks
        return Outlook(self.lineup.target - matches.totals[self.seat], nearest, farkles)

    def batches(self, matches: Matches, round_number: int) -> Iterator[Batch]:
        arming = self._turns.armings[round_number % len(self._turns.armings)]
        need, rival, farkles = self.outlook(matches)
        # A need is rounded up, so that a player who banks for the target has reached it.
        nearest = np.minimum(np.searchsorted(self.needs, need), len(self.needs) - 1)
        blocks, lanes = np.divmod(
            np.ravel_multi_index((nearest, farkles, rival), self._shape), LANES
        )
        for standing, closed, alike in self.situations(matches):
            board = self.board(standing, arming)
            for block, some in groups(blocks[alike]):
                policy, worth = self._swept(standing, closed, arming, block)
                places = alike[some]
                goals = -(-np.maximum(need[places], self.player.least(closed)) // board.table.step)
                sure = not self.lineup.final_round and board.ends.slopes[BANK::2].min() >= 1
                yield Batch(places, board, policy, lanes[places], goals[: len(goals) * sure], worth)

    @property
    def _shape(self) -> tuple[int, int, int]:
        return len(self.needs), self._streaks, len(self.rival_needs)

    def _block(
        self, standing: int, closed: bool, arming: Stock, block: int
    ) -> tuple[Policy, Floats | None]:
        states = np.minimum(np.arange(LANES) + block * LANES, math.prod(self._shape) - 1)
        nearest, farkles, rival = np.unravel_index(states, self._shape)
        policy, worth = self.weigh(
            standing, closed, arming, Outlook(self.needs[nearest], rival, farkles)
        )
        return policy, worth if worth.shape[2] > 1 else None

    def weigh(
        self, standing: int, closed: bool, arming: Stock, states: Outlook
    ) -> tuple[Policy, Floats]:
        """A lane for each of `LANES` states, and the worth of [ending, row, option, lane]."""
        board, least = self.board(standing, arming), self.player.least(closed)
        most = (
            self.pace.longest
            if self.lineup.final_round
            else min(self.pace.longest, states.need.max())
        )
        rows = int(
            rows_to_decide(self.turn(standing, arming), board.ends, least, np.array([most]))[0]
        )
        points, after = board.ends.by_row(rows)
        worth = np.empty((*points.shape, LANES))
        for lane in range(LANES):
            for kind in (BANK, FARKLE):
                state = Outlook(*(field[lane] for field in states))
                worth[kind::2, ..., lane] = self.worth(
                    board, state, points[kind::2], after[kind::2], kind
                )
        worth[after < 0] = -np.inf
        ending = worth.max(axis=2)
        ending[BANK::2, : -(-least // board.table.step)] = -np.inf
        return capped_policy(sweep(board.table, capped(ending)), ending), worth

    def worth(self, board: Board, state: Outlook, points: Ints, levels: Ints, kind: int) -> Floats:
        """The estimated chance, after a turn that brings these points and leaves these levels."""
        penalty, risk = self.player.rules.turn.third_farkle_penalty, self.pace.farkle
        streak = (state.farkles + 1) * (kind == FARKLE)
        need = state.need - points + penalty * (streak == STREAKS)
        turns_left = np.maximum(need, 0) / self.pace.mean
        uses = (
            np.indices([n + 1 for n in board.uses]).reshape(len(board.uses), -1)
            if board.uses
            else np.zeros((0, 1))
        )
        kept = (self.pace.use_worth @ uses)[levels] * (1 + HOLDING * np.log1p(turns_left))
        felt = need - np.minimum(kept, 0.8 * need)
        felt += penalty * risk ** (STREAKS - streak) * (0 < streak < STREAKS)
        racing = np.interp(felt, self._cells[1:], self._chance[1:, state.rival])
        if not self.lineup.final_round:
            return np.where(need > 0, racing, 1.0)
        leads = self.rival_needs[state.rival] - np.minimum(need, 0)
        lasts = (1 - self._rival.catches(leads)) ** (1 + OTHER_RIVALS * (len(self._paces) - 2))
        return np.where(need > 0, racing, lasts)
