"""Playing any `GameState` to its end in plain Python. Users' own strategies run on this."""

import random
from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from farkle_sim.core.state import GameState

S = TypeVar("S", bound=GameState)


class Transition(NamedTuple, Generic[S]):
    before: S
    event: Any
    after: S
    by_chance: bool


def rollout(
    state: S, choose: Callable[[S], Any], sample: Callable[[S], Any]
) -> Iterator[Transition[S]]:
    """Each step of one game. To cut a game off, stop reading.

    `sample` gives what chance brings, or None where a player moves; `choose` then gives the action.
    A game that can roll its dice without listing every outcome has a `sample` of its own.
    """
    while not state.done:
        drawn = sample(state)
        event = choose(state) if drawn is None else drawn
        before, state = state, state.step(event)
        yield Transition(before, event, state, drawn is not None)


def sample_outcome(generator: random.Random, state: GameState) -> Any:
    """A `sample` for any game."""
    if not (outcomes := state.outcomes):
        return None
    events, chances = zip(*outcomes, strict=True)
    return generator.choices(events, chances)[0]
