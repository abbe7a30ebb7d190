"""One turn in each of many matches, played by one policy."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.alias_tables import Urns, urns
from farkle_sim.core.jit.arrays import Floats, Ints, Words
from farkle_sim.core.jit.kernel import inlined, kernel
from farkle_sim.engines.push_your_luck.endings import Endings, end
from farkle_sim.engines.push_your_luck.mdp import Table
from farkle_sim.engines.push_your_luck.packed_state import (
    BANKED,
    FARKLED,
    PLAYING,
    ending_at,
    pack,
    row_of,
    status_of,
)
from farkle_sim.engines.push_your_luck.policy import Policy
from farkle_sim.engines.push_your_luck.rollout import (
    NO_GOALS,
    NO_LANES,
    NO_LOG,
    SIDE_BY_SIDE,
    Goals,
    Log,
    play_turns,
    richest_rolls,
)
from farkle_sim.games.farkle.tables.turn import Turn

from ..tables import BY_POINTS, level_endings, level_starts
from .forward_kernel import MOST_ROLLS
from .matches import Played


class Board(NamedTuple):
    """A table, and how its turns begin and end. A turn takes no more uses than its last level."""

    table: Table
    urns: Urns
    richest: Ints  # [class]
    uses: Ints  # [level, effect] a game
    starts: Ints  # [level]
    ends: Endings

    @classmethod
    def of(cls, table: Table, turn: Turn, game_effects: int) -> "Board":
        most = turn.outfit.stock[:game_effects]
        uses = np.array(list(np.ndindex(*(n + 1 for n in most))), np.int64)
        starts, ends = level_starts(turn, most), level_endings(turn, most)
        dice = urns(table.chance, table.first_class)
        return cls(table, dice, richest_rolls(table), uses, starts, ends)


class Batch(NamedTuple):
    """Matches whose turns one policy plays."""

    places: Ints
    policy: Policy
    lanes: Ints = NO_LANES
    needs: Ints = NO_GOALS.row  # points to bank as soon as that is possible
    option_worth: Floats = BY_POINTS  # [ending, row, option, lane]


def play_batch(board: Board, batch: Batch, played: Played, rng: Words) -> None:
    highest = _play_batch(board, batch, played, rng, NO_LOG)
    board.ends.require_small(highest * board.table.step)


@kernel
def _play_batch(board: Board, batch: Batch, played: Played, rng: Words, log: Log) -> int:
    """Returns the highest row at which a turn ended."""
    table, highest = board.table, 0
    for first in range(0, len(batch.places), SIDE_BY_SIDE):
        some = slice(first, first + SIDE_BY_SIDE)
        places, lanes = batch.places[some], batch.lanes[some]
        goals = Goals(np.ceil(batch.needs[some] / table.step).astype(np.int64), board.richest)
        levels, turns = np.empty((2, len(places)), np.int64)
        for i in range(len(places)):
            levels[i] = _level(board, played, places[i])
            turns[i] = pack(0, board.starts[uintp(levels[i])], PLAYING)
        play_turns(table, board.urns, batch.policy, MOST_ROLLS, rng, turns, lanes, log, goals)
        for i in range(len(places)):
            if (status_of(turns[i]) == BANKED) | (status_of(turns[i]) == FARKLED):
                highest = max(highest, row_of(turns[i]))
                lane = lanes[i] if len(lanes) else 0
                _finish(board, batch, played, uintp(places[i]), turns[i], levels[i], lane)
    return highest


@inlined
def _level(board: Board, played: Played, place: int) -> int:
    level = 0
    for effect in range(len(played.uses)):
        most = board.uses[-1, effect]
        level = level * (most + 1) + min(played.uses[effect, place], most)
    return level


@inlined
def _finish(
    board: Board, batch: Batch, played: Played, place: uintp, turn: int, level: int, lane: int
) -> None:
    table, row, banked = board.table, row_of(turn), status_of(turn) == BANKED
    ending = ending_at(table, turn)
    most, best, left = -np.inf, 0, level
    for option in range(board.ends.after.shape[2]):
        points, after = end(board.ends, ending, row * table.step, option)
        worth = float(points)
        if len(batch.option_worth):
            worth = batch.option_worth[ending, min(row, batch.policy.top), option, lane]
        if option == 0 or (after >= 0 and worth > most):
            most, best, left = worth, points, after
    played.points[place], played.banked[place] = best, banked
    for effect in range(len(played.uses)):
        played.uses[effect, place] -= board.uses[level, effect] - board.uses[left, effect]
