"""The solved forms of one set of rules, each worked out when first asked for."""

import functools

import numpy as np

from .forward import Outcome, outcome
from .optimum import Optimum, optimum
from .penalty import LongRun, long_run
from .policy import Policy
from .rules import Rules
from .table import Table, only, owners, turn_table
from .tail import unbounded_hands


class Solver:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @functools.cached_property
    def table(self) -> Table:
        return turn_table(self.rules)

    @functools.cached_property
    def unbounded(self) -> bool:
        return bool(unbounded_hands(self.table)[-1])

    @functools.cached_property
    def best(self) -> Optimum:
        """Only for bounded rules."""
        return optimum(self.table, self.rules.turn.minimum)

    @functools.cached_property
    def best_policy(self) -> Policy:
        return self.best.policy()

    @functools.cached_property
    def best_outcome(self) -> Outcome:
        return outcome(self.table, self.best_policy)

    @functools.cached_property
    def long_run(self) -> LongRun:
        return long_run(self.best, self.rules.turn.third_farkle_penalty)

    @functools.cached_property
    def greedy_table(self) -> Table:
        """Each roll offers only its richest keep, and of those the one with the fewest dice."""
        table = self.table
        classes = owners(table.first_choice)
        by_points = np.lexsort((-table.move_rows[table.choice], classes))
        richest = np.zeros(len(table.choice), np.bool_)
        richest[by_points[table.first_choice[:-1][np.diff(table.first_choice) > 0]]] = True
        return only(table, richest)
