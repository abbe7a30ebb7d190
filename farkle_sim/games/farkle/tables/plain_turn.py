"""Compiling a turn in which no effect is triggered."""

import functools
import math

import numpy as np

from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.mdp import NO_ROLLS, HandTable, Table, assemble

from ..rules.schema import Rules
from ..scoring.effect_set import Kit
from ..scoring.hands import Hands
from ..scoring.roll_classes import plain_offers, require_few
from ..scoring.turn_config import Moment, Outfit
from .turn import ROLL, Turn


@functools.lru_cache(maxsize=16)
def turn_table(rules: Rules) -> Table:
    """The turn with no effects but those on the rules. Its hands are those of `Hands`."""
    hands, tariff = Hands.of(rules.dice_set), rules._tariff
    require_few(hands)
    parts, step = [NO_ROLLS], 0
    with progress("Listing keeps", hands.all_rolls()) as advance:
        for hand in range(1, hands.full + 1):
            found, chance = plain_offers(tariff, hands, hand)
            left = np.where(found.taken == hand, hands.full, hand - found.taken)
            parts.append(HandTable(chance, found.choices, found.choice, left, found.points))
            step = math.gcd(step, found.step)
            advance(len(found.of_roll))
    can_bank = np.ones(hands.full + 1, np.bool_)
    can_bank[hands.full] = not rules.turn.must_roll_hot_dice
    return assemble(parts, step or 1, can_bank)


@functools.lru_cache(maxsize=16)
def plain_turn(rules: Rules) -> Turn:
    """`turn_table` as a compiled turn, in which each node is the hand of the same number."""
    outfit, table = Outfit(rules, Kit(), ()), turn_table(rules)
    hands = np.arange(outfit.full + 1)
    return Turn(
        outfit,
        table,
        stocks={(): 0},
        ready=np.where(hands > 0, hands, -1)[None],
        stock_of=np.zeros_like(hands),
        role=np.full_like(hands, ROLL),
        dice=np.array(list(map(outfit.hands.size, hands.tolist()))),
        ends=[((), 0)],
        _rolls={Moment((), 0, hand): hand for hand in hands.tolist()},
        _rerolls={},
    )
