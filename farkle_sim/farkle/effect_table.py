"""A turn's table with effects built in, so that the same sweep and simulator can play it.

A hand here is a stock of uses and a number of like dice: `stock * (dice + 1) + dice left`. A hand
of no dice is where a player lands who takes a farkle rather than a rescue. Stock `s` has the
endings `2 * s + BANK` and `2 * s + FARKLE`.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Ints, starts
from .effects import Firing, Kit, Stock, Trigger
from .table import BANK, FARKLE, NEVER, NO_ROLLS, HandTable, Table, assemble


class TurnShape(NamedTuple):
    dice: int
    hot_dice_return: int
    bank_after_rescue: bool


class _Move(NamedTuple):
    hand: int
    points: int
    banks: bool
    times: int = 1
    first_row: int = 0
    until_row: int = NEVER


def effect_step(base: Table, kit: Kit) -> int:
    """The points in a row."""
    return math.gcd(base.step, *(e.add or 0 for e in kit.effects if e.on == "hot_dice"))


def effect_table(base: Table, shape: TurnShape, kit: Kit, stocks: Sequence[Stock]) -> Table:
    """`base` has at least that many like dice. `stocks` go from the fewest uses up."""
    builder = _Builder(base, shape, kit, stocks)
    parts, moves = [], []
    for stock in stocks:
        parts.append(NO_ROLLS)
        for dice in range(1, shape.dice + 1):
            part, hand_moves = builder.hand(stock, dice)
            parts.append(part)
            moves += hand_moves
    stock_of, dice_of = np.divmod(np.arange(len(parts)), shape.dice + 1)
    _, _, banks, times, first_row, until_row = np.array(moves, np.int64).reshape(-1, 6).T.copy()
    return assemble(parts, builder.step, np.ones(len(parts), np.bool_))._replace(
        move_banks=banks > 0,
        move_times=times,
        move_from=first_row,
        move_until=until_row,
        bank_ending=2 * stock_of + np.where(dice_of > 0, BANK, FARKLE),
        farkle_ending=2 * stock_of + FARKLE,
    )


class _Builder:
    def __init__(self, base: Table, shape: TurnShape, kit: Kit, stocks: Sequence[Stock]) -> None:
        self.base, self.shape, self.kit = base, shape, kit
        self.step = effect_step(base, kit)
        self.first_hand = {stock: n * (shape.dice + 1) for n, stock in enumerate(stocks)}

    def hand(self, stock: Stock, dice: int) -> tuple[HandTable, list[_Move]]:
        """Each move of the base table becomes a run of moves, and a farkle gets a run too."""
        base = self.base
        first_move, last_move = base.first_move[dice : dice + 2]
        runs = [self._keep(stock, move) for move in range(first_move, last_move)]
        runs.append(self._rescues(stock, dice))

        classes = slice(base.first_class[dice], base.first_class[dice + 1])
        first = base.first_choice[classes.start : classes.stop + 1]
        offered = base.choice[first[0] : first[-1]] - first_move
        farkles = np.diff(first) == 0
        offered = np.insert(offered, first[:-1][farkles] - first[0], len(runs) - 1)
        first_run = starts(list(map(len, runs)))
        choice = _take_runs(first_run, offered)
        first_choice = starts(np.diff(first_run)[offered])[starts(np.diff(first) + farkles)]

        # Classes with equally many choices go together, so that the sweep's branches repeat.
        order = np.argsort(np.diff(first_choice), kind="stable")
        moves = [move for run in runs for move in run]
        return HandTable(
            base.chance[classes][order],
            np.diff(first_choice)[order],
            choice[_take_runs(first_choice, order)],
            np.array([move.hand for move in moves], np.int64),
            np.array([move.points for move in moves], np.int64),
        ), moves

    def _keep(self, stock: Stock, move: int) -> list[_Move]:
        left, points = self.base.move_hand[move], self.base.move_rows[move] * self.base.step
        if left != len(self.base.can_bank) - 1:
            return [_Move(self.first_hand[stock] + left, points, True)]
        return [
            _Move(
                self.first_hand[firing.stock] + self.shape.hot_dice_return,
                points + firing.add,
                self.base.move_banks[move],
                int(firing.times),
                *rows,
            )
            for firings, rows in self._firings("hot_dice", stock, points)
            for firing in firings
        ]

    def _rescues(self, stock: Stock, dice: int) -> list[_Move]:
        """No moves at all where the farkle simply stands."""
        moves = []
        for firings, rows in self._firings("farkle", stock, 0):
            if not firings[0].rescued:
                moves.append(_Move(self.first_hand[stock], 0, True, 1, *rows))
            moves += [
                _Move(self.first_hand[f.stock] + dice, 0, self.shape.bank_after_rescue, 1, *rows)
                for f in firings
                if f.rescued
            ]
        return moves if any(move.hand != self.first_hand[stock] for move in moves) else []

    def _firings(
        self, trigger: Trigger, stock: Stock, gained: int
    ) -> Iterator[tuple[list[Firing], tuple[int, int]]]:
        """The options in each span of rows, counted before the roll that `gained` these points."""
        cuts = sorted({0, *(e.min_turn_score or 0 for e in self.kit.effects if e.on == trigger)})
        rows = [max(-((gained - cut) // self.step), 0) for cut in cuts] + [NEVER]
        for cut, low, high in zip(cuts, rows, rows[1:], strict=False):
            if low < high:
                yield self.kit.firings(trigger, stock, cut), (low, high)


def _take_runs(first: Ints, which: Ints) -> Ints:
    """The places of all the items of these runs, in order."""
    lengths = np.diff(first)[which]
    places: Ints = np.repeat(first[which] - starts(lengths)[:-1], lengths) + np.arange(
        lengths.sum()
    )
    return places
