"""What a keep pays, under the effects that act when it is scored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Ints
from farkle_sim.core.multisets import multisets

from .effect_set import Charges, subsets
from .keeps import paid
from .turn_config import TurnConfig


class Ways(NamedTuple):
    """The ways to be paid for a keep, from the fewest uses spent."""

    fired: tuple[tuple[int, ...], ...]  # [way] the limited effects that it spends
    pays: Ints  # [way, multiset of the keep] 0 where that way is closed


def ready_by_size(
    config: TurnConfig, charges: Charges, turn_score: int, rolled: int
) -> tuple[tuple[int, ...], ...]:
    """The effects that are ready for a keep of 1, 2, ... of the dice rolled."""
    returned = config.hands.size(config.returned)
    return tuple(
        tuple(config.effect_set.ready("keep", charges, turn_score, rolled - kept or returned))
        for kept in range(1, rolled + 1)
    )


def ways_to_pay(config: TurnConfig, by_size: Sequence[Sequence[int]]) -> Ways:
    """A use is spent only on a keep whose points it changes."""
    effect_set, dice = config.effect_set, len(config.every_die)
    sets, found = multisets(dice, config.scoring_table.sides), dict[tuple[int, ...], Ints]()
    for size, ready in enumerate(by_size, 1):
        keeps = sets.of_size(size)
        always = [i for i in ready if not effect_set.effects[i].uses]
        optional = [i for i in ready if effect_set.optional(i)]
        forced = [i for i in ready if i not in always + optional]

        def value(*fired: int, always: list[int] = always, keeps: slice = keeps) -> Ints:
            acting = effect_set.acting(config.charges, sorted((*always, *fired)))
            return paid(config.scoring_table, dice, acting)[keeps]

        for pick in subsets(optional):
            points = value(*forced, *pick)
            unsettled = points > 0
            for idle in pick:
                unsettled &= value(*forced, *(i for i in pick if i != idle)) != points
            for some in subsets(forced):
                enough = unsettled & (value(*some, *pick) == points)
                unsettled &= ~enough
                if enough.any():
                    way = tuple(sorted((*some, *pick)))
                    found.setdefault(way, np.zeros(len(sets.counts), np.int64))
                    found[way][keeps][enough] = points[enough]
    fired = sorted(found, key=lambda way: (len(way), way)) or [()]
    return Ways(tuple(fired), np.array([found.get(w, 0 * sets.counts[:, 0]) for w in fired], int))
