"""A compiled turn: its Markov decision process, and what each node stands for in the game."""

import functools
from dataclasses import dataclass

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.jit.arrays import Bools, Ints
from farkle_sim.engines.push_your_luck.mdp import Table

from ..scoring.effect_set import Stock
from ..scoring.rerolls import Partials
from ..scoring.turn_config import Moment, Outfit
from ..state.turn_state import State

GATE, ROLL, WITHIN_ROLL, HOT_DICE, LOST = range(5)  # what a node stands for


@dataclass(frozen=True, eq=False)
class Turn:
    """A compiled turn. The hands of its table are called nodes here."""

    outfit: Outfit
    table: Table
    stocks: dict[Stock, int]
    ready: Ints  # [stock, hand] its node; -1 where so many dice cannot be in hand
    stock_of: Ints  # [node] rising
    role: Ints  # [node]
    dice: Ints  # [node] in hand
    ends: list[tuple[Stock, int]]  # the uses and dice left at the endings 2n and 2n + 1
    _rolls: dict[Moment, int]
    _rerolls: dict[Moment, Ints]  # [partial roll]

    def start(self, stock: Stock | None = None) -> int:
        stock = self.outfit.stock if stock is None else stock
        return int(self.ready[self.stocks[stock], self.outfit.full])

    def node(self, moment: Moment, roll: tuple[int, ...] = (), places: tuple[int, ...] = ()) -> int:
        """Where the dice decide next: a whole roll, or a reroll of those places."""
        if not places:
            return self._rolls[moment]
        partial = partial_rolls(self.outfit.hands, moment.hand).number(np.array([roll]), places)
        return int(self._rerolls[moment][partial[0]])

    def node_of(self, state: State) -> int:
        """For a state in which the dice decide next."""
        return self.node(state._moment, state.roll, state._rerolling)

    def row_at(self, state: State) -> int:
        """The row of a state's turn score."""
        if state.turn_score % self.table.step:
            raise InputError(
                f"that turn score cannot arise: all are multiples of {self.table.step}"
            )
        return state.turn_score // self.table.step

    @functools.cached_property
    def is_hot_dice(self) -> Bools:
        """[node] whether a keep that leads there is hot dice."""
        hot: Bools = self.role == HOT_DICE
        if not hot.any():
            hot[self.ready[:, self.outfit.returned]] = True
        return hot

    @functools.cached_property
    def is_ready(self) -> Bools:
        """[node]"""
        return np.isin(np.arange(len(self.dice)), self.ready)


partial_rolls = functools.lru_cache(maxsize=256)(Partials)
