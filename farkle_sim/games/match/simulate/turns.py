"""One turn in each of many matches, played by one policy."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.alias_tables import AliasTables, build_alias_tables
from farkle_sim.core.jit.arrays import Floats, Ints, Words
from farkle_sim.core.jit.kernel import inlined, kernel
from farkle_sim.engines.push_your_luck.endings import Endings, end
from farkle_sim.engines.push_your_luck.mdp import MDP
from farkle_sim.engines.push_your_luck.packed_state import (
    BANKED,
    FARKLED,
    PLAYING,
    ending_at,
    pack,
    score_index_of,
    status_of,
)
from farkle_sim.engines.push_your_luck.policy import Policy
from farkle_sim.engines.push_your_luck.rollout import (
    NO_COUNTS,
    NO_GOALS,
    NO_LANES,
    SIDE_BY_SIDE,
    Goals,
    RollCounts,
    play_turns,
    richest_rolls,
)
from farkle_sim.games.farkle.tables.turn import CompiledTurn

from ..tables import BY_POINTS, level_endings, level_starts
from .forward_kernel import MOST_ROLLS
from .matches import Played


class RolloutTables(NamedTuple):
    """An MDP, and how its turns begin and end. A turn takes no more uses than its last level."""

    mdp: MDP
    alias_tables: AliasTables
    richest: Ints  # [class]
    uses: Ints  # [level, effect] a game
    starts: Ints  # [level]
    ends: Endings

    @classmethod
    def of(cls, mdp: MDP, turn: CompiledTurn, game_effects: int) -> "RolloutTables":
        most = turn.config.charges[:game_effects]
        uses = np.array(list(np.ndindex(*(n + 1 for n in most))), np.int64)
        starts, ends = level_starts(turn, most), level_endings(turn, most)
        alias_tables = build_alias_tables(mdp.chance, mdp.class_offsets)
        return cls(mdp, alias_tables, richest_rolls(mdp), uses, starts, ends)


class MatchBatch(NamedTuple):
    """Matches whose turns one policy plays."""

    places: Ints
    policy: Policy
    lanes: Ints = NO_LANES
    needs: Ints = NO_GOALS.score_index  # points to bank as soon as that is possible
    option_values: Floats = BY_POINTS  # [ending, score index, option, lane]


def play_batch(
    rollout_tables: RolloutTables, batch: MatchBatch, played: Played, rng: Words
) -> None:
    highest = _play_batch(rollout_tables, batch, played, rng, NO_COUNTS)
    rollout_tables.ends.require_small(highest * rollout_tables.mdp.step)


@kernel
def _play_batch(
    rollout_tables: RolloutTables,
    batch: MatchBatch,
    played: Played,
    rng: Words,
    roll_counts: RollCounts,
) -> int:
    """Returns the highest score index at which a turn ended."""
    mdp, highest = rollout_tables.mdp, 0
    for first in range(0, len(batch.places), SIDE_BY_SIDE):
        some = slice(first, first + SIDE_BY_SIDE)
        places, lanes = batch.places[some], batch.lanes[some]
        needs = batch.needs[some]
        goals = Goals(np.empty(len(needs), np.int64), rollout_tables.richest)
        for i in range(len(needs)):
            goals.score_index[i] = math.ceil(needs[i] / mdp.step)
        levels, turns = np.empty(len(places), np.int64), np.empty(len(places), np.int64)
        for i in range(len(places)):
            levels[i] = _level(rollout_tables, played, places[i])
            turns[i] = pack(0, rollout_tables.starts[uintp(levels[i])], PLAYING)
        play_turns(
            mdp,
            rollout_tables.alias_tables,
            batch.policy,
            MOST_ROLLS,
            rng,
            turns,
            lanes,
            roll_counts,
            goals,
        )
        for i in range(len(places)):
            if (status_of(turns[i]) == BANKED) | (status_of(turns[i]) == FARKLED):
                highest = max(highest, score_index_of(turns[i]))
                lane = lanes[i] if len(lanes) else 0
                _finish(rollout_tables, batch, played, uintp(places[i]), turns[i], levels[i], lane)
    return highest


@inlined
def _level(rollout_tables: RolloutTables, played: Played, place: int) -> int:
    level = 0
    for effect in range(len(played.uses)):
        most = rollout_tables.uses[-1, effect]
        level = level * (most + 1) + min(played.uses[effect, place], most)
    return level


@inlined
def _finish(
    rollout_tables: RolloutTables,
    batch: MatchBatch,
    played: Played,
    place: uintp,
    turn: int,
    level: int,
    lane: int,
) -> None:
    mdp, score_index, banked = rollout_tables.mdp, score_index_of(turn), status_of(turn) == BANKED
    ending = ending_at(mdp, turn)
    most, best, left = -np.inf, 0, level
    for option in range(rollout_tables.ends.after.shape[2]):
        points, after = end(rollout_tables.ends, ending, score_index * mdp.step, option)
        value = float(points)
        if len(batch.option_values):
            value = batch.option_values[ending, min(score_index, batch.policy.top), option, lane]
        if option == 0 or (after >= 0 and value > most):
            most, best, left = value, points, after
    played.points[place], played.banked[place] = best, banked
    for effect in range(len(played.uses)):
        played.uses[effect, place] -= (
            rollout_tables.uses[level, effect] - rollout_tables.uses[left, effect]
        )
