"""The turns of the game as tables: one stage for the holdings that can share a sweep."""

import dataclasses
import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.errors import TooLargeError
from ...core.streams import Urns, urns
from ..effect_table import TurnShape, effect_step, effect_table
from ..effects import Firing, Kit, Stock
from ..play import roll_cap
from ..steps import MAX_HANDS
from ..table import BANK, FARKLE, Table, farkle_chance, turn_table
from ..tail import most_gain
from .economy import Economy, Holding


class Endings(NamedTuple):
    """What each ending of a stage's turn can do: `(turn score + add) * times // over` points."""

    step: int
    cut: Ints  # [span] the turn score from which it holds
    holding: Ints  # [ending, span, option] the next holding; -1 past the last option
    add: Ints  # [ending, span, option]
    times: Ints
    over: Ints
    banks_spent: Ints  # [BANK or FARKLE]


class Stage:
    """Holdings that differ only in uses that can be spent mid-turn, such as insurance.

    A turn passes from one of these to another, so a single sweep values them all.
    """

    def __init__(self, stages: "Stages", members: list[Holding]) -> None:
        self.economy, self.kit, self._base = stages.economy, stages.kit, stages.base
        self.members, self.most = members, members[-1]
        own, shop = self.economy.rules.dice_count, self.economy.shop
        self.dice = own + self.most.extra_dice
        returned = own if shop.hot_dice_returns_six else self.dice
        self.shape = TurnShape(self.dice, returned, not shop.insured_must_roll)
        counts = [
            range(n + 1) if effect.mid_turn else [n]
            for n, effect in zip(self.most.stock, self.kit.effects, strict=True)
        ]
        self.stocks: list[Stock] = list(itertools.product(*counts))
        if len(self.stocks) * (self.dice + 1) > MAX_HANDS:
            raise TooLargeError("these perks have too many uses in one turn; lower them")

    def hand(self, stock: Stock, dice: int) -> int:
        return self.stocks.index(stock) * (self.dice + 1) + dice

    @functools.cached_property
    def table(self) -> Table:
        return effect_table(self._base, self.shape, self.kit, self.stocks)

    @functools.cached_property
    def urns(self) -> Urns:
        return urns(self.table.chance, self.table.first_class)

    @functools.cached_property
    def most_gain(self) -> float:
        return most_gain(self.table)

    @functools.cached_property
    def most_rolls(self) -> int:
        return roll_cap(self.table, self.most_gain == np.inf, spare=2**10)

    @property
    def rolls_a_turn(self) -> float:
        """Roughly, for a bold player."""
        richest = float(np.max(self.table.move_rows, initial=1)) * self.table.step
        return min(4 + 2 * self.most_gain / richest, self.most_rolls)

    @property
    def dice_left(self) -> Ints:
        """[hand]"""
        return np.tile(np.arange(self.dice + 1), len(self.stocks))

    @property
    def safe(self) -> Bools:
        """[hand] whether that many dice cannot farkle."""
        safe: Bools = (farkle_chance(self._base) == 0)[self.dice_left] & (self.dice_left > 0)
        return safe

    @functools.cached_property
    def endings(self) -> Endings:
        cuts, economy = self.kit.cuts, self.economy
        options = {
            (2 * n + kind, span): [
                (
                    economy.number[economy.after_turn(self.most, firing.stock, kind == BANK)],
                    *(firing.add, firing.times.numerator, firing.times.denominator),
                )
                for firing in self._final(kind, stock, cut)
            ]
            for n, stock in enumerate(self.stocks)
            for kind in (BANK, FARKLE)
            for span, cut in enumerate(cuts)
        }
        if max(max(option) for some in options.values() for option in some) > 2**40:
            raise TooLargeError("these perks multiply together past 64 bits; use fewer or rounder")
        fields = np.full((2 * len(self.stocks), len(cuts), max(map(len, options.values())), 4), -1)
        for place, some in options.items():
            fields[place][: len(some)] = some
        holding, add, times, over = np.moveaxis(fields, -1, 0).copy()
        spent = np.array([economy.banks_spent(True), economy.banks_spent(False)])
        step = effect_step(self._base, self.kit)
        return Endings(step, np.array(cuts), holding, add, times, over, spent)

    def _final(self, kind: int, stock: Stock, turn_score: int) -> list[Firing]:
        if kind == BANK:
            return self.kit.firings("bank", stock, turn_score)
        # Rescues belong to the table. This is the farkle that stands, so leave them unspent.
        bare = tuple(0 if e.rescue else n for e, n in zip(self.kit.effects, stock, strict=True))
        return [
            firing._replace(stock=tuple(np.add(firing.stock, np.subtract(stock, bare)).tolist()))
            for firing in self.kit.firings("farkle", bare, turn_score)
        ]

    @property
    def slopes(self) -> Floats:
        """[ending] the most that a point in hand can add to the total, at a high score."""
        ends = self.endings
        slopes: Floats = (ends.times / ends.over * (ends.holding >= 0))[:, -1].max(axis=-1)
        return slopes


class Stages:
    """An `eager` player spends each use at the first chance."""

    def __init__(self, economy: Economy, eager: bool) -> None:
        self.economy = economy
        self.kit: Kit = dataclasses.replace(economy.kit, eager=eager)
        self.base = dice_table(economy, economy.most_extra)
        self.step = effect_step(self.base, self.kit)
        fixed = [not (e.mid_turn and e.uses_per_game) for e in self.kit.effects]
        families: dict[object, list[Holding]] = {}
        for holding in economy.holdings:
            key = holding.extra_dice, *itertools.compress(holding.stock, fixed)
            families.setdefault(key, []).append(holding)
        self.all = [Stage(self, members) for members in families.values()]
        self.stage_of = np.zeros(len(economy.holdings), np.int64)  # [holding]
        self.first_hand = np.zeros_like(self.stage_of)
        for n, stage in enumerate(self.all):
            for holding in stage.members:
                self.stage_of[economy.number[holding]] = n
                self.first_hand[economy.number[holding]] = stage.hand(holding.stock, stage.dice)

    @functools.cached_property
    def grain(self) -> int:
        """The greatest number that divides every total."""
        amounts = [ware.price for ware in self.economy.wares]
        for ends in (stage.endings for stage in self.all):
            real = ends.holding >= 0
            for add, times, over in zip(*(f[real].tolist() for f in ends[3:6]), strict=True):
                # Rounding down repeats after `over` rows.
                amounts += [
                    (row * self.step + add) * times // over for row in range(min(over, 1000) + 1)
                ]
                amounts += [1] * (over > 1000)
        return math.gcd(*amounts) or 1


def dice_table(economy: Economy, extra: int) -> Table:
    """The plain turn with that many extra dice."""
    return turn_table(economy.rules.turn_rules().with_dice(economy.rules.dice_count + extra))
