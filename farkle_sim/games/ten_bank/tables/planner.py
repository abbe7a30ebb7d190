"""What the simulator needs from a strategy that is compiled into tables."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.engines.push_your_luck.policy import Policy

from ..rules import Ware
from .shared_turns import Stage, Stages
from .values import Ahead, Axis, Offers, ahead, offers


class Batch(NamedTuple):
    """Consecutive plans that one policy plays, each in its own lane."""

    stage: Stage
    lanes: Ints
    policy: Callable[[], Policy]


class Planner(ABC):
    """`left` is always the number of turns still to be played."""

    def __init__(self, stages: Stages, axis: Axis, tie: float, wanted: list[Ware] | None) -> None:
        self.stages, self.economy = stages, stages.economy
        self.axis, self.tie, self._wanted = axis, tie, wanted
        self.offers = functools.lru_cache(maxsize=64)(self._offers)
        self.ahead = functools.lru_cache(maxsize=64)(self._ahead)

    @abstractmethod
    def worth(self, left: int) -> Floats:
        """[banks, holding, column] what is still to come, at the start of a turn."""

    @abstractmethod
    def plans(self, left: int) -> Ints:
        """[banks, holding, column] a number for the way each state plays its turn."""

    @abstractmethod
    def batches(self, left: int, plans: Ints) -> Iterator[Batch]:
        """Policies for these plans, which are distinct and rising."""

    def _offers(self, left: int) -> Offers:
        return offers(self.economy, left, self._wanted)

    def _ahead(self, left: int) -> Ahead:
        return ahead(self.worth(left), self.offers(left), self.axis, self.tie)

    def guide(self, left: int) -> Ahead:
        """The tables that play follows between turns."""
        return self.ahead(left)

    def start(self, left: int) -> float:
        """The expected final total of a game with that turn limit."""
        return self._start(self.worth(left), self.economy.head_start)

    def _start(self, worth: Floats, total: int) -> float:
        """For a player who can spend that `total`."""
        economy = self.economy
        holding = economy.number[economy.empty]
        return economy.head_start + look_up(worth, self.axis, economy.banks, holding, total)


def look_up(table: Ints | Floats, axis: Axis, banks: int, holding: int, total: int) -> float:
    """From a [banks, holding, column] table, whose last banks and column stand for any more."""
    place = np.minimum((banks, holding, total // axis.grain), np.subtract(table.shape, 1))
    return float(table[tuple(place)])
