"""Strategies that play each turn in one of a few fixed ways.

A way of playing has the same outcomes in every state, so the game's value needs no more backward
passes: only a sum over those outcomes for each total.
"""

import functools
from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.arrays import Floats, Ints, sums
from farkle_sim.core.jit.kernel import kernel
from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.forward import Outcome
from farkle_sim.engines.push_your_luck.policy import Policy

from ..rules import Ware
from ..tables.planner import PlanBatch, Planner
from ..tables.shared_turns import HoldingGroup, HoldingGroups
from ..tables.values import Continuation, TotalAxis

MOST_WAYS = 64


class TurnOutcomes(NamedTuple):
    """How a way of playing ends its turn."""

    chance: Floats
    ending: Ints
    score_index: Ints

    @classmethod
    def of(cls, outcome: Outcome) -> "TurnOutcomes":
        score_indices, endings = np.nonzero(outcome.ended)
        return cls(outcome.ended[score_indices, endings], endings.copy(), score_indices.copy())


class Settled(NamedTuple):
    chance: Floats
    kind: Ints  # BANK or FARKLE
    holding: Ints
    points: Ints


class FixedPolicyPlanner(Planner):
    def __init__(
        self, holding_groups: HoldingGroups, axis: TotalAxis, tie: float, wanted: list[Ware] | None
    ) -> None:
        super().__init__(holding_groups, axis, tie, wanted)
        shape = (self.economy.most_banks + 1, len(self.economy.holdings), 1)
        self._value: list[Floats] = [np.zeros(shape)]
        self._way: list[Ints] = [np.zeros(shape, np.int8)]

    @abstractmethod
    def ways(self, group: HoldingGroup) -> int:
        """How many ways there are to play this holding group."""

    @abstractmethod
    def policy(self, group: HoldingGroup, way: int) -> tuple[Policy, int]:
        """A policy, and the lane of it to follow."""

    @abstractmethod
    def ends(self, group: HoldingGroup, way: int, node: int) -> TurnOutcomes: ...

    @functools.cached_property
    def _settled(self) -> list[list[Settled]]:
        """[holding][way]"""
        holding_groups, settled = self.holding_groups, []
        with progress("Trying ways to play a turn", len(holding_groups.group_of)) as advance:
            for number, node in zip(
                holding_groups.group_of, holding_groups.start_node.tolist(), strict=True
            ):
                group = holding_groups.all[number]
                ways = range(self.ways(group))
                settled.append([_settle(group, self.ends(group, way, node)) for way in ways])
                advance(1)
        return settled

    def value(self, left: int) -> Floats:
        while len(self._value) <= left:
            value, way = self._one_turn_more(
                self.continuation(len(self._value) - 1), len(self._value)
            )
            self._value.append(value)
            self._way.append(way)
        return self._value[left]

    def _one_turn_more(self, later: Continuation, left: int) -> tuple[Floats, Ints]:
        """[banks, holding, column] the value and the way to play, one turn before `later`."""
        value, way = np.zeros(later.value.shape[1:]), np.zeros(later.value.shape[1:], np.int8)
        for holding, ways in enumerate(self._settled):
            value[:, holding], way[:, holding] = self._choose(ways, later, holding, left)
        differs = (np.abs(value - value[:, :, -1:]) > self.tie).any(axis=(0, 1))
        columns = [*range(np.flatnonzero(differs).max(initial=-1) + 1), -1]
        return value.take(columns, axis=2), way.take(columns, axis=2)

    def _choose(
        self, ways: list[Settled], later: Continuation, holding: int, left: int
    ) -> tuple[Floats, Ints]:
        """[banks, column] the best way, and its value."""
        every = np.arange(1, later.value.shape[1])
        each = np.array([expect(ends, later, every) for ends in ways])
        return each.max(axis=0), each.argmax(axis=0)

    def plans(self, left: int) -> Ints:
        self.value(left)
        plans: Ints = self.holding_groups.group_of[:, None] * MOST_WAYS + self._way[left]
        return plans

    def batches(self, left: int, plans: Ints) -> Iterator[PlanBatch]:
        for number, way in zip(*np.divmod(plans, MOST_WAYS), strict=True):
            group = self.holding_groups.all[number]
            policy, lane = self.policy(group, int(way))
            yield PlanBatch(group, np.array([lane]), functools.partial(Policy._make, policy))


def _settle(group: HoldingGroup, ends: TurnOutcomes) -> Settled:
    """An eager player has one option at each ending. Most farkles then come to the same thing."""
    points, after = group.endings.options(ends.ending, ends.score_index)
    holdings = len(group.economy.holdings)
    alike, which = np.unique(
        (points[:, 0] * holdings + after[:, 0]) * 2 + ends.ending % 2, return_inverse=True
    )
    return Settled(
        sums(which, ends.chance), alike % 2, alike // 2 % holdings, alike // 2 // holdings
    )


@kernel
def expect(ends: Settled, continuation: Continuation, wanted: Ints) -> Floats:
    """[banks, column] for the `wanted` numbers of banks, and otherwise 0.

    Most outcomes leave enough money, and so are the same for every column.
    """
    later, (_, all_banks, holdings, width) = continuation.value, continuation.value.shape
    value, ended, points = np.zeros((all_banks, width)), np.zeros((2, holdings)), 0.0
    for i, chance in enumerate(ends.chance):
        kind, holding = uintp(ends.kind[i]), uintp(ends.holding[i])
        ended[kind, holding] += chance
        points += chance * ends.points[i]
        gained = ends.points[i] // continuation.axis.grain
        for place in range(len(wanted) if gained < width - 1 else 0):
            banks = uintp(wanted[place])
            left = uintp(wanted[place] - continuation.banks_spent[kind])
            enough = later[kind, left, holding, width - 1]
            for column in range(uintp(width - 1 - gained)):
                short = later[kind, left, holding, column + uintp(gained)] - enough
                value[banks, column] += chance * short
    for count in wanted:
        with_unlimited = points
        for end in range(2):
            for held in range(holdings):
                after = count - continuation.banks_spent[end]
                with_unlimited += ended[end, held] * later[end, after, held, width - 1]
        for total in range(width):
            value[count, total] += with_unlimited
    return value
