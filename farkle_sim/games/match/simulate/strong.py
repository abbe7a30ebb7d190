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

from farkle_sim.core.jit.arrays import Array, Floats, Ints, groups
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.limits import require_room
from farkle_sim.engines.push_your_luck.backward import capped, sweep
from farkle_sim.engines.push_your_luck.mdp import BANK, FARKLE, forbid_banks_below
from farkle_sim.engines.push_your_luck.policy import Policy, capped_policy
from farkle_sim.games.farkle.exact.long_run import STREAKS
from farkle_sim.games.farkle.exact.target import rows_to_decide
from farkle_sim.games.farkle.scoring.effect_set import Stock
from farkle_sim.games.farkle.tables.turn import Turn

from ..rules import BEHIND, Lineup
from ..strategies.race_model import CELLS, Pace, Rival, holds, race
from ..tables import BY_POINTS
from .matches import Matches, uses_of
from .seats import TableSeat
from .turns import Batch, Board

TABLE_BYTES = 2**28  # for one player's turns
MOST_NEEDS = 64
BELOW_ZERO = 1.25  # needs go up to this times the target
OTHER_RIVALS = 0.5  # each counts as this much of a leader


class Outlook(NamedTuple):
    """[state] all that the strategy looks at."""

    need: Ints  # points to the target
    rival: Ints  # the leading rival's place among `StrongSeat.rival_needs`
    farkles: Ints

    def one(self, state: int) -> "Outlook":
        return Outlook._make(field[state] for field in self)


class StrongSeat(TableSeat):
    """With `only` one match, it allows for each rival's total there, and can only weigh."""

    def __init__(
        self, lineup: Lineup, seat: int, paces: list[Pace], only: Matches | None = None
    ) -> None:
        super().__init__(lineup, seat, paces)
        self.pace, self._turns = paces[seat], paces[seat].turns
        self._rival = max((p for n, p in enumerate(paces) if n != seat), key=lambda p: p.mean)
        self._streaks = STREAKS if self.player.rules.turn.third_farkle_penalty else 1
        self.board, self.swept = functools.cache(self._board), functools.cache(self._block)

        step, furthest = self.turn(0, self._turns.armings[0]).table.step, lineup.target * BELOW_ZERO
        states = self._room() // self._streaks
        rivals = int(np.clip(math.sqrt(states), 2, LANES))
        usual = np.linspace(0, 1, rivals + 1)[1:] ** 1.5 * lineup.target
        leader = Rival(self._rival, usual, 1 + OTHER_RIVALS * (len(paces) - 2))
        self._rivals = [leader] if only is None else self._each_rival(only)
        self.rival_needs = self._rivals[0].needs
        # Every row near the target, where it matters most, and ever fewer further off.
        count = int(np.clip(states // rivals, 2, MOST_NEEDS))
        first = lineup.target / step / count**2
        spread = np.geomspace(count / 4, count / 4 + furthest / step, count) - count / 4
        self._needs = np.unique(np.ceil(spread + min(first, 1))).astype(np.int64) * step
        self._cells = np.arange(CELLS + 1) * step * math.ceil(furthest / step / CELLS)
        self._chance = race(self.pace, self._rivals, self._cells * 1.0, lineup.final_round)

    def correct(self, needs: Ints, estimated: Floats, seen: Floats) -> None:
        """Bend the estimates towards what was seen, by a straight line in their log odds."""
        slope, offset = np.polyfit(needs, _log_odds(seen) - _log_odds(estimated), 1)
        bend = offset + slope * np.clip(self._cells, needs.min(), needs.max())
        self._chance = 1 / (1 + np.exp(-_log_odds(self._chance) - bend[:, None]))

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

    def _each_rival(self, matches: Matches) -> list[Rival]:
        rivals = []
        for seat, pace in enumerate(self.paces):
            if seat != self.seat:
                needs: Array = self.lineup.target - matches.totals[seat]
                uses = matches.uses[uses_of(self.lineup, seat)]
                for arming in pace.earned if len(uses) else ():
                    shape = np.add(arming[: len(uses)], 1)
                    levels = np.ravel_multi_index(tuple(uses), tuple(shape), mode="clip")
                    needs = pace.felt(arming, needs, levels)
                rivals.append(Rival(pace, needs))
        return rivals

    def outlook(self, matches: Matches) -> Outlook:
        """The leader is whoever needs the fewest turns."""
        paced = (r.needs * (self._rival.mean / r.pace.mean) for r in self._each_rival(matches))
        leader = functools.reduce(np.minimum, paced)
        nearest = np.searchsorted((self.rival_needs[1:] + self.rival_needs[:-1]) / 2, leader)
        farkles = matches.farkles[self.seat] % self._streaks
        return Outlook(self.lineup.target - matches.totals[self.seat], nearest, farkles)

    def batches(self, matches: Matches, round_number: int) -> Iterator[tuple[Board, Batch]]:
        arming = self._turns.armings[round_number % len(self._turns.armings)]
        need, rival, farkles = self.outlook(matches)
        # A need is rounded up, so that a player who banks for the target has reached it.
        nearest = np.minimum(np.searchsorted(self._needs, need), len(self._needs) - 1)
        blocks, lanes = np.divmod(
            np.ravel_multi_index((nearest, farkles, rival), self._shape), LANES
        )
        for standing, closed, alike in self.situations(matches):
            board = self.board(standing, arming)
            sure = not self.lineup.final_round and board.ends.slopes[BANK::2].min() >= 1
            for block, some in groups(blocks[alike]):
                policy, worth = self.swept(standing, closed, arming, block)
                places = alike[some]
                needs = self.needs(matches, places[: len(places) * sure], closed)
                yield board, Batch(places, policy, lanes[places].astype(np.int8), needs, worth)

    @property
    def _shape(self) -> tuple[int, int, int]:
        return len(self._needs), self._streaks, len(self.rival_needs)

    def _block(
        self, standing: int, closed: bool, arming: Stock, block: int
    ) -> tuple[Policy, Floats]:
        states = np.minimum(np.arange(LANES) + block * LANES, math.prod(self._shape) - 1)
        nearest, farkles, rival = np.unravel_index(states, self._shape)
        policy, worth = self.weigh(
            standing, closed, arming, Outlook(self._needs[nearest], rival, farkles)
        )
        return policy, worth if worth.shape[2] > 1 else BY_POINTS

    def weigh(
        self, standing: int, closed: bool, arming: Stock, states: Outlook
    ) -> tuple[Policy, Floats]:
        """A lane for each of `LANES` states or of one, and [ending, row, option, lane] worths."""
        board, least = self.board(standing, arming), self.player.least(closed)
        most = self.pace.longest
        if len(states.need) == 1:
            most = most * self.lineup.final_round + states.need[0]
        elif not self.lineup.final_round:
            most = min(most, states.need.max())
        rows = rows_to_decide(self.turn(standing, arming), board.ends, least, np.array([most]))
        cells = int(rows[0]) * (len(board.table.can_bank) + 4 * board.ends.after[:, 0].size)
        fix = "lower the target, or use rounder points or fewer relics"
        require_room(f"a turn over {rows[0]:,} scores", size=8 * cells * len(states.need), fix=fix)
        points, after = board.ends.by_row(int(rows[0]))
        worth = np.empty((*points.shape, len(states.need)))
        for lane, kind in np.ndindex(len(states.need), 2):
            ended = points[kind::2], after[kind::2]
            worth[kind::2, ..., lane] = self.worth(arming, states.one(lane), *ended, kind)
        worth[after < 0] = -np.inf
        ending = worth.max(axis=2)
        forbid_banks_below(least, ending, board.table.step)
        payoffs = capped(ending if len(states.need) > 1 else ending[..., 0])
        return capped_policy(sweep(board.table, payoffs), ending), worth

    def worth(self, arming: Stock, state: Outlook, points: Ints, levels: Ints, kind: int) -> Floats:
        """The estimated chance, after a turn that brings these points and leaves these levels."""
        penalty, risk = self.player.rules.turn.third_farkle_penalty, self.pace.farkle
        streak = (state.farkles + 1) * (kind == FARKLE)
        need = state.need - points + penalty * (streak == STREAKS)
        felt = self.pace.felt(arming, need, levels)
        felt += penalty * risk ** (STREAKS - streak) * (0 < streak < STREAKS)
        racing = np.interp(felt, self._cells[1:], self._chance[1:, state.rival])
        if not self.lineup.final_round:
            return np.where(need > 0, racing, 1.0)
        return np.where(need > 0, racing, holds(self._rivals, int(state.rival), -need))


def _log_odds(chances: Floats) -> Floats:
    found: Floats = np.log((chances + 1e-4) / (1 - chances + 1e-4))
    return found
