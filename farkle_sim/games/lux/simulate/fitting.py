"""Fitting the evaluation: logistic regression on the results of self-play."""

import functools
import operator
from typing import NamedTuple

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.jit.arrays import Array, Floats, Ints, Words, offsets_of
from farkle_sim.core.limits import require_room
from farkle_sim.core.runtime.batch import run_batch, seed_for
from farkle_sim.core.runtime.progress import progress

from ..rules.schema import LuxRules
from ..search.evaluation import FEATURES, features_of
from ..search.weights import Weights
from ..state.position import Position, workspace_for
from ..strategies import Search
from ..tables.moves import UNFINISHED
from .games import chunk_for, engine, logged_games, winners
from .rollout import ENDING, TURNS, boards_before

CHESS = {"pawn": 0.1, "knight": 0.3, "bishop": 0.3, "rook": 0.5, "queen": 0.9}  # the first guess
RANDOM_OPENING = 12  # turns at most, so that the games are varied
RIDGE = 10.0  # pulls a weight that the games hardly show towards 0
ROWS_AT_ONCE = 2**15
MOST_GAMES, MOST_ROUNDS = 200_000, 100
BYTES_A_GAME = 5000


class Sample(NamedTuple):
    """Each turn of some finished games."""

    boards: Ints  # [turn, field]
    rolls: Ints
    won: Ints  # by the player to move
    lengths: Ints  # [game]


def self_play(
    rules: LuxRules, player: Search, games: int, opening: int, seed: int, workers: int | None
) -> Sample:
    """Each game begins after fewer random turns than `opening`."""
    stop = np.zeros(1, np.int64)
    parts = run_batch(
        functools.partial(_chunk, rules, player, opening, stop),
        operator.iadd,
        samples=games,
        chunk=max(chunk_for([player]), RANDOM_OPENING),
        seed=seed,
        workers=workers,
        cancel=lambda: stop.fill(1),
    )
    sample = Sample._make(map(np.concatenate, zip(*parts, strict=True)))
    if not len(sample.lengths):
        raise InputError(f"no game ended within {rules.max_turns:,} turns, so none can be judged")
    return sample


def _chunk(
    rules: LuxRules, player: Search, opening: int, stop: Ints, rng: Words, count: int
) -> list[Sample]:
    workspace, boards = (
        workspace_for(rules),
        np.tile(np.array(Position(rules=rules)._board), (count, 1)),
    )
    games, log = logged_games([engine("random", workspace, stop)] * 2, boards, opening, rng, count)
    places = offsets_of(games[:, TURNS])[:-1] + np.arange(count) % opening % games[:, TURNS].clip(1)
    boards = boards if stop[0] else boards_before(boards, games[:, TURNS].copy(), log.turns)[places]

    games, log = logged_games(
        [engine(player, workspace, stop)] * 2, boards, rules.max_turns, rng, count
    )
    lengths, finished = games[:, TURNS].copy(), games[:, ENDING] != UNFINISHED
    turn = np.arange(lengths.sum()) - np.repeat(offsets_of(lengths)[:-1], lengths)
    won, kept = turn % 2 == np.repeat(winners(games), lengths), np.repeat(finished, lengths)
    each = boards_before(boards, lengths, log.turns), log.rolls[: len(turn)], won.astype(np.int8)
    return [Sample(each[0][kept], each[1][kept], each[2][kept], lengths[finished])]


def regress(features: Array, won: Ints) -> Floats:
    """Newton's method."""
    weights = np.zeros(features.shape[1])
    for _ in range(50):
        slope, curve = -RIDGE * weights, RIDGE * np.eye(len(weights))
        for first in range(0, len(won), ROWS_AT_ONCE):
            some = features[first : first + ROWS_AT_ONCE].astype(np.float64)
            chance = (1 + np.tanh(some @ weights / 2)) / 2
            slope += (won[first : first + ROWS_AT_ONCE] - chance) @ some
            curve += some.T * (chance * (1 - chance)) @ some
        step = np.linalg.solve(curve, slope)
        weights += step
        if np.abs(step).max() < 1e-7:
            break
    return weights


def fitted(rules: LuxRules, games: int, rounds: int, seed: int, workers: int | None) -> Weights:
    """Each round plays with the weights that fit all the rounds so far.

    All but the last look one turn ahead, which is quick. The last looks two, in fewer games.
    """
    require_room("this fit", size=games * rounds * BYTES_A_GAME, fix="use fewer games or rounds")
    weights, seen = Weights.read({"weights": CHESS}), []
    about = f"{rounds} rounds of up to {games:,} games under {rules.label}, seed {seed}"
    with progress("Fitting", rounds) as advance:
        for number in range(rounds):
            depth, some = (1, games) if number < rounds - 1 else (2, games // 2)
            player = Search(depth, 8, evaluation=weights)
            sample = self_play(rules, player, some, RANDOM_OPENING, seed_for(seed, number), workers)
            features, undecided = features_of(sample.boards, sample.rolls, workspace_for(rules))
            seen.append((features[undecided > 0], sample.won[undecided > 0]))
            weights = Weights.of(regress(*map(np.concatenate, zip(*seen, strict=True))), about)
            advance(1)
    # A lead is safer in better hands, so the scale and the constant come from the last round alone.
    features, won = seen[-1]
    scale, constant = regress(np.column_stack((features @ weights.values, features[:, 0])), won)
    return Weights.of(scale * weights.values + constant * (np.arange(len(FEATURES)) == 0), about)
