"""Fights played through `FightState`, for users' functions."""

from collections.abc import Callable, Iterable

import numpy as np

from farkle_sim.core.jit.arrays import Words
from farkle_sim.core.jit.streams import generator
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.engines.generic.rollout import rollout

from ..rules.schema import Faces
from ..state import FightState, Places
from .fights import UNFINISHED, FightTally


def play_by_state(
    start: FightState,
    strategy: Callable[[FightState], Places],
    longest: int,
    rng: Words,
    fights: int,
) -> FightTally:
    chance, dice, healths, turns = generator(rng), start.dice, [], 0
    weights = [[face.share for face in die] for die in dice]

    def choose(state: FightState) -> Iterable[int]:
        return strategy(state) if state.rolls_left else range(len(dice))

    def sample(state: FightState) -> Faces | int | None:
        if state.phase == "throw":
            return tuple(
                state.roll[place] if place in state.held else chance.choices(die, weights[place])[0]
                for place, die in enumerate(dice)
            )
        return None if state.phase == "hold" else chance.choice(state._even)

    for _ in range(fights):
        for step in rollout(start, choose, sample):
            state = step.after
            if state.turn > longest:
                break
        healths.append(max(state.health, 0) if state.done else UNFINISHED)
        turns += min(state.turn, longest)
    return FightTally(Distribution.tally(np.array(healths)), turns)
