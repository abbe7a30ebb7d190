"""The cost of each choice in a log, the habit that it shows, and the luck of each roll.

    luck = the best value once the dice are seen - the value of rolling them
    loss = the best value - the value of what was chosen

Over a turn these add up: the result is what best play expects, plus the luck, less the losses.
"""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints, offsets_of, segment_items
from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.policy import Policy
from farkle_sim.engines.push_your_luck.quantal import values_at

from .playtest import Playtest
from .rolls import FARKLED, Decisions
from .yardsticks import Batch, Yardstick, not_for_points

NOTICED = 1e-6  # of a point
ROLLS_AT_ONCE = 2**17

_DICE = ("one or two dice", "three or four dice", "five or six dice", "seven dice or more")
HABITS = (
    *(f"banks too early with {dice}" for dice in _DICE),
    *(f"rolls on too long with {dice}" for dice in _DICE),
    "banks where keeping fewer dice and rolling on would pay",
    "keeps too many dice before rolling on",
    "keeps too few dice before rolling on",
    "leaves points on the table",
    "passes over perks that would pay",
    "buys the wrong perks, or too few",
)
EARLY, LATE = 0, len(_DICE)
INSTEAD, TOO_MANY, TOO_FEW, POORER, NO_PURCHASE, WRONG_PURCHASE = range(2 * len(_DICE), len(HABITS))


class Judged(NamedTuple):
    """[roll] in points."""

    luck: Floats
    loss: Floats
    habit: Ints  # where there is a loss


def judge(log: Playtest, yardstick: Yardstick) -> Judged:
    count = len(log.turn)
    found = Judged(np.zeros(count), np.zeros(count), np.zeros(count, np.int64))
    first_roll = offsets_of(np.bincount(log.turn))  # a turn's rolls lie together
    with progress("Judging each choice", len(log.turns.player)) as advance:
        for batch in yardstick.batches:
            rolls = segment_items(first_roll, batch.turns)
            lanes, values = np.repeat(batch.lanes, np.diff(first_roll)[batch.turns]), batch.values()
            for start in range(0, len(rolls), ROLLS_AT_ONCE):
                some = slice(start, start + ROLLS_AT_ONCE)
                part = _judged(log.decisions, log.decision[rolls[some]], lanes[some], batch, values)
                for whole, own in zip(found, part, strict=True):
                    whole[rolls[some]] = own
            advance(len(batch.turns))
    luck, loss = found.luck * yardstick.points, found.loss * yardstick.points
    skipped = yardstick.is_for_points & not_for_points(log)
    return Judged(luck, np.where(skipped | (loss < NOTICED), 0, loss), found.habit)


def _judged(found: Decisions, which: Ints, lanes: Ints, batch: Batch, values: Policy) -> Judged:
    def valued(score_indices: Ints, nodes: Ints, lanes: Ints) -> Floats:
        nodes = nodes if batch.nodes is None else batch.nodes[nodes]
        return values_at(batch.mdp, values, score_indices, nodes, lanes)

    before, _, after = valued(found.score_index[which], found.node[which], lanes)
    scoring = np.flatnonzero(found.chosen[which] != FARKLED)
    loss, habit, which = np.zeros(len(which)), np.zeros(len(which), np.int64), which[scoring]
    if len(scoring):
        keeps, counts = segment_items(found.keep_offsets, which), np.diff(found.keep_offsets)[which]
        landed = (
            found.keep_score_index[keeps],
            found.keep_node[keeps],
            np.repeat(lanes[scoring], counts),
        )
        rolling, banking, _ = valued(*landed)
        banking[~found.keep_banks[keeps]] = -np.inf
        first, banked = offsets_of(counts)[:-1], found.banked[which]
        own, dice = first + found.chosen[which], found.keep_dice[keeps]
        best_roll, best_bank = (np.maximum.reduceat(each, first) for each in (rolling, banking))
        after[scoring] = np.maximum(best_roll, best_bank)
        loss[scoring] = after[scoring] - np.where(banked, banking[own], rolling[own])
        best_dice = np.maximum.reduceat(dice * (rolling == np.repeat(best_roll, counts)), first)
        by_dice, should_bank = (
            np.minimum((dice[own] - 1) // 2, len(_DICE) - 1),
            best_bank >= best_roll,
        )
        habit[scoring] = np.select(
            [
                banked & should_bank,
                banked & (rolling[own] > banking[own]),
                banked,
                should_bank,
                dice[own] < best_dice,
                dice[own] > best_dice,
            ],
            [POORER, EARLY + by_dice, INSTEAD, LATE + by_dice, TOO_MANY, TOO_FEW],
            POORER,
        )
    return Judged(after - before, loss, habit)
