"""Strategies that play each turn in one of a few fixed ways.

A way of playing has the same outcomes in every state, so the game's worth needs no more sweeps:
only a sum over those outcomes for each total.
"""

import functools
from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.kernel import kernel
from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.policy import Policy

from ..rules import Ware
from ..tables.planner import Batch, Planner
from ..tables.shared_turns import Stage, Stages
from ..tables.values import Ahead, Axis

MOST_WAYS = 64


class Ends(NamedTuple):
    """How a way of playing ends its turn."""

    chance: Floats
    ending: Ints
    row: Ints


class _Settled(NamedTuple):
    chance: Floats
    kind: Ints  # BANK or FARKLE
    holding: Ints
    points: Ints


class Menu(Planner):
    def __init__(self, stages: Stages, axis: Axis, tie: float, wanted: list[Ware] | None) -> None:
        super().__init__(stages, axis, tie, wanted)
        shape = (self.economy.most_banks + 1, len(self.economy.holdings), 1)
        self._worth: list[Floats] = [np.zeros(shape)]
        self._way: list[Ints] = [np.zeros(shape, np.int8)]

    @abstractmethod
    def ways(self, stage: Stage) -> int:
        """How many ways there are to play this stage."""

    @abstractmethod
    def policy(self, stage: Stage, way: int) -> tuple[Policy, int]:
        """A policy, and the lane of it to follow."""

    @abstractmethod
    def ends(self, stage: Stage, way: int, hand: int) -> Ends: ...

    @functools.cached_property
    def _settled(self) -> list[list[_Settled]]:
        """[holding][way]"""
        stages, settled = self.stages, []
        with progress("Trying ways to play a turn", len(stages.stage_of)) as advance:
            for number, hand in zip(stages.stage_of, stages.first_hand.tolist(), strict=True):
                stage = stages.all[number]
                ways = range(self.ways(stage))
                settled.append([_settle(stage, self.ends(stage, way, hand)) for way in ways])
                advance(1)
        return settled

    def worth(self, left: int) -> Floats:
        while len(self._worth) <= left:
            worth, way = self._one_turn_more(self.ahead(len(self._worth) - 1))
            self._worth.append(worth)
            self._way.append(way)
        return self._worth[left]

    def _one_turn_more(self, later: Ahead) -> tuple[Floats, Ints]:
        """[banks, holding, column] the worth and the best way, one turn before `later`."""
        worth, way = np.zeros(later.worth.shape[1:]), np.zeros(later.worth.shape[1:], np.int8)
        for holding, ways in enumerate(self._settled):
            each = np.array([_expect(ends, later) for ends in ways])
            worth[:, holding], way[:, holding] = each.max(axis=0), each.argmax(axis=0)
        differs = (np.abs(worth - worth[:, :, -1:]) > self.tie).any(axis=(0, 1))
        columns = [*range(np.flatnonzero(differs).max(initial=-1) + 1), -1]
        return worth.take(columns, axis=2), way.take(columns, axis=2)

    def plans(self, left: int) -> Ints:
        self.worth(left)
        plans: Ints = self.stages.stage_of[:, None] * MOST_WAYS + self._way[left]
        return plans

    def batches(self, left: int, plans: Ints) -> Iterator[Batch]:
        for number, way in zip(*np.divmod(plans, MOST_WAYS), strict=True):
            stage = self.stages.all[number]
            policy, lane = self.policy(stage, int(way))
            yield Batch(stage, np.array([lane]), functools.partial(Policy._make, policy))


def _settle(stage: Stage, ends: Ends) -> _Settled:
    """An eager player has one option at each ending."""
    points, after = stage.endings.options(ends.ending, ends.row)
    return _Settled(ends.chance, ends.ending % 2, after[:, 0].copy(), points[:, 0].copy())


@kernel
def _expect(ends: _Settled, ahead: Ahead) -> Floats:
    """[banks, column] Most outcomes leave plenty, and so are the same for every column."""
    _, all_banks, _, width = ahead.worth.shape
    worth = np.zeros((all_banks, width))
    for banks in range(1, all_banks):
        with_plenty = 0.0
        for i, chance in enumerate(ends.chance):
            kind = ends.kind[i]
            later = ahead.worth[kind, banks - ahead.banks_spent[kind], ends.holding[i]]
            with_plenty += chance * (ends.points[i] + later[-1])
            short, here = later[min(ends.points[i] // ahead.axis.grain, width) :], worth[banks]
            for column in range(len(short)):
                here[column] += chance * (short[column] - later[width - 1])
        for column in range(width):
            worth[banks, column] += with_plenty
    return worth
