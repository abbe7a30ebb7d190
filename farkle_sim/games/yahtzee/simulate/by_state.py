"""Games played through `YahtzeeState`, for users' functions."""

from collections.abc import Callable

import numpy as np

from farkle_sim.core.jit.arrays import Words
from farkle_sim.core.jit.streams import generator
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.engines.generic.rollout import rollout

from ..state.game_state import Faces, YahtzeeState, new_game
from ..tables.card import CompiledCard, YahtzeeTally


def play_by_state(
    card: CompiledCard, strategy: Callable[[YahtzeeState], Faces | str], rng: Words, count: int
) -> YahtzeeTally:
    dice, totals = generator(rng), []
    entries = dict.fromkeys(card.entries, 0)

    def sample(state: YahtzeeState) -> list[int] | None:
        thrown = card.rules.dice - len(state.held)
        return None if state.roll else dice.choices(range(1, 7), card.rules.weights, k=thrown)

    for _ in range(count):
        state = list(rollout(new_game(card), strategy, sample))[-1].after
        totals.append(state.total)
        for entry in enumerate(state.scores.values()):
            entries[entry] += 1
    return YahtzeeTally(Distribution.tally(np.array(totals)), np.array(list(entries.values())))
