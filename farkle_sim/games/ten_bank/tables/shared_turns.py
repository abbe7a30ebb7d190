"""The turns of the game as tables: one stage for the holdings that can share a sweep."""

import functools
import math

import numpy as np

from farkle_sim.core.jit.alias_tables import Urns, urns
from farkle_sim.core.jit.arrays import Bools, Ints
from farkle_sim.engines.push_your_luck.asymptote import most_gain
from farkle_sim.engines.push_your_luck.endings import Endings
from farkle_sim.engines.push_your_luck.mdp import Table
from farkle_sim.engines.push_your_luck.rollout import roll_cap
from farkle_sim.games.farkle.scoring.effect_set import Stock
from farkle_sim.games.farkle.scoring.roll_classes import plain_offers
from farkle_sim.games.farkle.tables.effect_turn import effect_table, require_fit
from farkle_sim.games.farkle.tables.endings import endings
from farkle_sim.games.farkle.tables.plain_turn import turn_table
from farkle_sim.games.farkle.tables.turn import LOST, Turn

from ..rules import Economy, Holding


class Stage:
    """Holdings that differ only in uses that can be spent mid-turn, such as insurance.

    A turn passes from one of these to another, so a single sweep values them all.
    """

    def __init__(self, economy: Economy, members: list[Holding], eager: bool) -> None:
        self.economy, self.members, self.most = economy, members, members[-1]
        self.outfit = economy.outfit(self.most, eager)
        self.kit, self.dice = self.outfit.kit, len(self.outfit.dice)
        require_fit(self.outfit)

    @functools.cached_property
    def turn(self) -> Turn:
        return effect_table(self.outfit)

    @property
    def table(self) -> Table:
        return self.turn.table

    def nodes(self, stock: Stock, dice: int) -> Ints:
        """Those at which that many of the set's dice are ready to roll."""
        nodes = self.turn.ready[self.turn.stocks[stock], self.outfit.own_hands]
        found: Ints = nodes[(nodes >= 0) & (self.turn.dice[nodes] == dice)]
        return found

    @functools.cached_property
    def urns(self) -> Urns:
        return urns(self.table.chance, self.table.first_class)

    @functools.cached_property
    def most_gain(self) -> float:
        return most_gain(self.table)

    @property
    def most_rolls(self) -> int:
        return roll_cap(self.most_gain == np.inf)

    @property
    def rolls_a_turn(self) -> float:
        """Roughly, for a bold player."""
        richest = float(np.max(self.table.move_rows, initial=1)) * self.table.step
        return min(4 + 2 * self.most_gain / richest, self.most_rolls)

    @functools.cached_property
    def safe(self) -> Bools:
        """[node] whether play goes on from it at any score: mid-roll, or if it cannot farkle."""
        turn, outfit = self.turn, self.outfit
        safe: Bools = ~turn.is_ready & (turn.role != LOST)
        for hand in np.flatnonzero((turn.ready >= 0).any(axis=0)).tolist():
            nodes = turn.ready[:, hand]
            found, _ = plain_offers(outfit.tariff, outfit.hands, hand)
            safe[nodes[nodes >= 0]] = found.choices.all()
        return safe

    @functools.cached_property
    def endings(self) -> Endings:
        economy = self.economy
        return endings(self.turn, lambda *end: economy.number[economy.after_turn(self.most, *end)])


class Stages:
    """An `eager` player spends each use at the first chance."""

    def __init__(self, economy: Economy, eager: bool) -> None:
        self.economy, self.base = economy, dice_table(economy, economy.most_extra)
        families: dict[Holding, list[Holding]] = {}
        for holding in economy.holdings:
            families.setdefault(economy.fullest(holding), []).append(holding)
        self.all = [Stage(economy, members, eager) for members in families.values()]
        self.stage_of = np.zeros(len(economy.holdings), np.int64)  # [holding]
        self.first_hand = np.zeros_like(self.stage_of)
        for n, stage in enumerate(self.all):
            for holding in stage.members:
                self.stage_of[economy.number[holding]] = n
                self.first_hand[economy.number[holding]] = stage.turn.start(holding.stock)

    @functools.cached_property
    def grain(self) -> int:
        """The greatest number that divides every total."""
        prices = [ware.price for ware in self.economy.wares]
        return math.gcd(self.economy.head_start, *prices, *(s.endings.grain for s in self.all))


def dice_table(economy: Economy, extra: int) -> Table:
    """The plain turn with that many extra dice."""
    return turn_table(economy.with_dice(extra))
