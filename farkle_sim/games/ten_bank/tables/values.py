"""Tables of what the rest of the game is worth, and the shop visit that links one to the next.

A worth here is what is still to come, on top of the total. The total matters only while it limits
what can be bought, so it is a short axis of columns, and the last stands for every higher total.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.kernel import inlined, kernel
from farkle_sim.core.limits import require_room
from farkle_sim.engines.push_your_luck.endings import Endings, end
from farkle_sim.engines.push_your_luck.mdp import BANK, FARKLE

from ..rules import Economy, Holding, Ware

LEAVE = -1
PLENTY = 2**50  # a total that is in the last column of any table


class Axis(NamedTuple):
    """Column `c` is the total `c * grain`. A total between columns rounds down, or else `up`."""

    grain: int
    up: bool = False


class Offers(NamedTuple):
    """What a shopper will consider. One with a list takes the first that fits, not the best."""

    ware: Ints  # [offer]
    price: Ints  # [offer]
    banks: Ints  # [offer] gained
    most_banks: Ints  # [offer] it is passed over with more banks left than this
    holding: Ints  # [offer, holding] afterwards; -1 where it is not wanted or allowed
    by_list: bool
    banks_spent: Ints  # [BANK or FARKLE]


class Ahead(NamedTuple):
    """The game once a turn has ended."""

    worth: Floats  # [BANK or FARKLE, banks, holding, column]; after a bank, the shop is open
    buy: Ints  # [banks, holding, column] the offer to take next, or LEAVE
    axis: Axis
    banks_spent: Ints


def offers(economy: Economy, turns_left: int, wanted: Sequence[Ware] | None = None) -> Offers:
    """Every ware, or a shopping list, on which a ware stands once for each copy to hold."""
    listed = economy.wares if wanted is None else wanted

    def next_holding(place: int, ware: Ware, holding: Holding) -> int:
        enough = wanted is not None and economy.copies(holding, ware) > listed[:place].count(ware)
        more = None if enough else economy.bought(holding, ware)
        return -1 if more is None else economy.number[more]

    def most_banks(ware: Ware) -> int:
        if turns_left == 0 or not ware.only_banks:
            return turns_left and 2**31
        return min(1 if economy.can_wait(ware) or wanted else turns_left, turns_left - 1)

    holdings = [[next_holding(*offer, h) for h in economy.holdings] for offer in enumerate(listed)]
    fields = [(economy.wares.index(w), w.price, w.banks, most_banks(w)) for w in listed]
    ware, price, banks, most = np.array(fields, np.int64).reshape(-1, 4).T.copy()
    holding = np.array(holdings, np.int64).reshape(len(listed), len(economy.holdings))
    spent = np.array([economy.banks_spent(True), economy.banks_spent(False)])
    return Offers(ware, price, banks, most, holding, wanted is not None, spent)


def without(offers: Offers, ware: int) -> Offers:
    return offers._replace(most_banks=offers.most_banks * (offers.ware != ware))


def ahead(worth: Floats, offers: Offers, axis: Axis, tie: float) -> Ahead:
    """From `worth[banks, holding, column]` at the start of the next turn."""
    columns = offers.price // axis.grain if axis.up else -(-offers.price // axis.grain)
    # With plenty, a player buys some basket. That much more than before is plenty here too.
    _, _, basket = _visit(worth[:, :, -1:].copy(), offers, columns, tie)
    require_room(
        f"a table of {worth.shape[2] + basket:,} totals",
        size=worth[:, :, 0].size * (worth.shape[2] + basket) * 40,
        fix="use lower or rounder prices, or leave the perk out of shop.for_sale",
    )
    both = np.empty((2, *worth.shape[:2], worth.shape[2] + basket))
    both[FARKLE] = np.pad(worth, ((0, 0), (0, 0), (0, basket)), "edge")
    both[BANK], buy, _ = _visit(both[FARKLE], offers, columns, tie)
    return Ahead(both, buy, axis, offers.banks_spent)


@kernel
def _visit(leave: Floats, offers: Offers, columns: Ints, tie: float) -> tuple[Floats, Ints, int]:
    """worth = max(leave, worth after one more purchase - its price), from the fullest hands down.

    Also returns the next purchase, and the most columns that a player with plenty spends.
    """
    all_banks, holdings, width = leave.shape
    worth, buy = leave.copy(), np.full(leave.shape, LEAVE, np.int8)
    basket = np.zeros((all_banks, holdings), np.int64)
    for banks in range(all_banks - 1, 0, -1):
        for holding in range(holdings - 1, -1, -1):
            for column in range(width):
                most = -np.inf if offers.by_list else leave[banks, holding, column] + tie
                for offer in range(len(columns)):
                    to, more = offers.holding[offer, holding], banks + offers.banks[offer]
                    more = min(more, all_banks - 1)
                    left = column if column == width - 1 else column - columns[offer]
                    gains = to > holding or (to == holding and more > banks)
                    if not gains or left < 0 or banks > offers.most_banks[offer]:
                        continue
                    value = worth[more, to, left] - offers.price[offer]
                    if value > most:
                        worth[banks, holding, column], buy[banks, holding, column] = value, offer
                        most = np.inf if offers.by_list else value
                        if column == width - 1:
                            basket[banks, holding] = columns[offer] + basket[more, to]
    return worth, buy, basket.max()


@inlined
def column_of(axis: Axis, total: int, width: int) -> int:
    if total >= (width - 1) * axis.grain:  # most are, and it saves a division
        return width - 1
    return (total + axis.up * (axis.grain - 1)) // axis.grain


@inlined
def best_end(
    ends: Endings, ahead: Ahead, ending: int, score: int, banks: int, total: int
) -> tuple[float, int, int]:
    """The worth of the best option at an ending, its points, and the holding after it."""
    kind = ending % 2
    _, all_banks, _, width = ahead.worth.shape
    banks = min(banks - ahead.banks_spent[kind], all_banks - 1)
    best = -np.inf, 0, 0
    for option in range(ends.after.shape[2]):
        points, holding = end(ends, ending, score, option)
        if holding >= 0:
            column = column_of(ahead.axis, total + points, width)
            worth = points + ahead.worth[kind, banks, holding, column]
            best = (worth, points, holding) if worth > best[0] else best
    return best


@kernel
def end_worths(ends: Endings, ahead: Ahead, rows: Ints, banks: Ints, totals: Ints) -> Floats:
    """[ending, row, lane], where each lane is a number of banks and a total."""
    worth = np.empty((len(ends.after), len(rows), len(banks)))
    for ending in range(len(ends.after)):
        for i, row in enumerate(rows):
            for lane in range(len(banks)):
                best = best_end(ends, ahead, ending, row * ends.step, banks[lane], totals[lane])
                worth[ending, i, lane] = best[0]
    return worth
