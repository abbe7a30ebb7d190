"""What the simulator needs from a strategy that is compiled into tables."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Array, Floats, Ints
from farkle_sim.core.runtime.memo import remembered
from farkle_sim.engines.push_your_luck.policy import Policy
from farkle_sim.games.farkle.rules.shop import MAX_TURNS

from ..rules import Ware
from .shared_turns import HoldingGroup, HoldingGroups
from .values import Continuation, ShopOffers, TotalAxis, continuation_from, offers

NO_CHANCES = np.zeros((0, 0, 0, 0))


class PlanBatch(NamedTuple):
    """Consecutive plans that one policy plays, each in its own lane."""

    group: HoldingGroup
    lanes: Ints
    policy: Callable[[], Policy]


class Planner(ABC):
    """`left` is always the number of turns still to be played."""

    sitting: int | None = None  # the rolls after which the player quits, with no turn limit
    most_turns = MAX_TURNS  # that they play under one
    wants_more_dice = True  # even with the most that can be held

    def __init__(
        self, holding_groups: HoldingGroups, axis: TotalAxis, tie: float, wanted: list[Ware] | None
    ) -> None:
        self.holding_groups, self.economy = holding_groups, holding_groups.economy
        self.axis, self.tie, self._wanted = axis, tie, wanted
        self.offers = remembered(self._offers, 64)
        self.continuation = remembered(self._continuation, 64)

    @abstractmethod
    def value(self, left: int) -> Floats:
        """[banks, holding, column] what is still to come, at the start of a turn."""

    @abstractmethod
    def plans(self, left: int) -> Ints:
        """[banks, holding, column] a number for the way each state plays its turn."""

    @abstractmethod
    def batches(self, left: int, plans: Ints) -> Iterator[PlanBatch]:
        """Policies for these plans, which are distinct and rising."""

    def _offers(self, left: int) -> ShopOffers:
        return offers(self.economy, left, self._wanted)

    def _continuation(self, left: int) -> Continuation:
        return continuation_from(self.value(left), self.offers(left), self.axis, self.tie)

    def guide(self, left: int) -> Continuation:
        """The tables that play follows between turns."""
        return self.continuation(left)

    def purchase_chances(self, left: int) -> Floats:
        """[banks, holding, column, offer] for a random shopper; empty if `guide` decides."""
        return NO_CHANCES

    def start(self, left: int) -> float:
        """The expected final total of a game with that turn limit."""
        return self._start(self.value(min(left, self.most_turns)), self.economy.head_start)

    def _start(self, value: Floats, total: int) -> float:
        """For a player who can spend that `total`."""
        economy = self.economy
        holding = economy.number[economy.empty]
        return economy.head_start + look_up(value, self.axis, economy.banks, holding, total)


def look_up(table: Ints | Floats, axis: TotalAxis, banks: int, holding: int, total: int) -> float:
    """From a [banks, holding, column] table, whose last banks and column stand for any more."""
    return float(look_up_all(table, axis, banks, holding, total))


def look_up_all(
    table: Array, axis: TotalAxis, banks: Ints | int, holding: Ints | int, total: Ints | int
) -> Array:
    """`look_up` for whole arrays of states."""
    places = zip((banks, holding, total // axis.grain), table.shape, strict=False)
    found: Array = table[tuple(np.minimum(place, size - 1) for place, size in places)]
    return found
