"""When best play banks, for many pairs of totals."""

import numpy as np

from ...core.arrays import Floats, Ints, groups
from ...core.lanes import LANES
from ..policy import TIE
from .duel import Duel
from .lineup import standings
from .race import Block


def bank_scores(duel: Duel, p: int, own: Ints, rival: Ints) -> Floats:
    """[dice to roll - 1, state] the least turn score to bank; infinite for never.

    Both players have opened, and have all their uses. With unlike dice it is the score from
    which to bank whichever dice are left.
    """
    course, player = duel.course, duel.course.players[p]
    found = np.zeros((player.rules.dice_count, len(own)))
    for standing, alike in groups(standings(own, rival)):
        turn = course.turn(p, player.felt(standing))
        nodes = turn.ready[-1, turn.outfit.own_hands[1:]]
        dice = turn.dice[nodes]
        may_bank = (dice < dice.max()) | (not player.rules.turn.must_roll_hot_dice)
        for some in np.split(alike, range(LANES, len(alike), LANES)):
            numbers = course.number(p, own[some]), course.number(1 - p, rival[some])
            policy = duel.policy(p, standing, Block(*numbers, 0, course.levels[1 - p] - 1))
            banked = policy.ending[turn.table.bank_ending[nodes]]
            rolled = policy.rolled[:, nodes].swapaxes(0, 1)
            banks = (banked * (1 + TIE) >= rolled)[..., : len(some)] & may_bank[:, None, None]
            scores = np.where(banks.any(axis=1), banks.argmax(axis=1) * turn.table.step, np.inf)
            np.maximum.at(found, (dice[:, None] - 1, some), scores)
    return found
