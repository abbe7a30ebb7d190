"""Measuring one game under one change of its rules after another."""

import gc
import time
from collections.abc import Mapping

from farkle_sim.core.errors import InputError
from farkle_sim.core.runtime.once import once

from ..games import AnyGame, adapter_of, changed, measures_of
from ..measures.base import Effort, Figure, Measure
from .grid import Value

TIDY_SECONDS = 3


class Measurer:
    """It travels to other machines as it is."""

    def __init__(self, game: AnyGame, names: list[str], effort: Effort) -> None:
        self.game, self.names, self.effort = game, names, effort
        self._untidy = 0.0

    def __call__(self, changes: Mapping[str, Value]) -> list[Figure]:
        start, figures = time.perf_counter(), self._figures(changes)
        # Solvers refer to themselves. They are large, but too few to wake the collector.
        self._untidy += time.perf_counter() - start
        if self._untidy > TIDY_SECONDS:
            self._untidy = 0.0
            gc.collect()
        return figures

    @once
    def _measures(self) -> list[Measure]:
        return measures_of(adapter_of(self.game, self.effort), self.names)

    def _figures(self, changes: Mapping[str, Value]) -> list[Figure]:
        try:
            adapter = changed(self.game, self.effort.afresh(), changes)
        except InputError as error:
            return [Figure.missing("failed", str(error))] * len(self.names)
        return list(map(adapter.figure, self._measures))

    def seconds(self, changes: Mapping[str, Value]) -> float:
        adapter, names = changed(self.game, self.effort, changes), dict[str, list[str]]()
        for name, player in dict.fromkeys(need for each in self._measures for need in each.needs):
            names.setdefault(player, []).append(name)
        return sum(adapter.played_by(player).seconds(some) for player, some in names.items())
