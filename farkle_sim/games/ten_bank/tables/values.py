"""Tables of what the rest of the game is worth, and the shop visit that links one to the next.

A value here is what is still to come, on top of the total. The total matters only while it limits
what can be bought, so it is a short axis of columns, and the last stands for every higher total.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.kernel import inlined, kernel
from farkle_sim.core.limits import require_room
from farkle_sim.engines.push_your_luck.endings import Endings, end
from farkle_sim.engines.push_your_luck.mdp import BANK, FARKLE

from ..rules import Economy, Ware

LEAVE = -1
UNLIMITED_MONEY = 2**50  # a total that is in the last column of any table


class TotalAxis(NamedTuple):
    """Column `c` is the total `c * grain`. A total between columns rounds down, or else `up`."""

    grain: int
    up: bool = False


class ShopOffers(NamedTuple):
    """What a shopper will consider. One with a list takes the first that fits, not the best."""

    ware: Ints  # [offer]
    price: Ints  # [offer]
    banks: Ints  # [offer] gained
    most_banks: Ints  # [offer] it is passed over with more banks left than this
    holding: Ints  # [offer, holding] afterwards; -1 where it is not wanted or allowed
    by_list: bool
    banks_spent: Ints  # [BANK or FARKLE]


class Continuation(NamedTuple):
    """The game once a turn has ended."""

    value: Floats  # [BANK or FARKLE, banks, holding, column]; after a bank, the shop is open
    buy: Ints  # [banks, holding, column] the offer to take next, or LEAVE
    axis: TotalAxis
    banks_spent: Ints


def offers(economy: Economy, turns_left: int, wanted: Sequence[Ware] | None = None) -> ShopOffers:
    """Every ware, or a shopping list, on which a ware stands once for each copy to hold."""
    listed = economy.wares if wanted is None else wanted

    def next_holdings(place: int, ware: Ware) -> Ints:
        after: Ints = economy.after_buying[economy.wares.index(ware)]
        if wanted is None:
            return after
        copies = np.array([economy.copies(holding, ware) for holding in economy.holdings])
        return np.where(copies > listed[:place].count(ware), -1, after)

    def most_banks(ware: Ware) -> int:
        if ware.key in economy.withheld:
            return 0
        if turns_left == 0 or not ware.only_banks:
            return turns_left and 2**31
        return min(1 if economy.can_wait(ware) or wanted else turns_left, turns_left - 1)

    holdings = [next_holdings(*offer) for offer in enumerate(listed)]
    fields = [(economy.wares.index(w), w.price, w.banks, most_banks(w)) for w in listed]
    ware, price, banks, most = np.array(fields, np.int64).reshape(-1, 4).T.copy()
    holding = np.array(holdings, np.int64).reshape(len(listed), len(economy.holdings))
    spent = np.array([economy.banks_spent(True), economy.banks_spent(False)])
    return ShopOffers(ware, price, banks, most, holding, wanted is not None, spent)


def without(offers: ShopOffers, ware: int) -> ShopOffers:
    return offers._replace(most_banks=offers.most_banks * (offers.ware != ware))


def continuation_from(
    value: Floats, offers: ShopOffers, axis: TotalAxis, tie: float, felt: Ints | None = None
) -> Continuation:
    """From `value[banks, holding, column]` at the start of the next turn.

    `felt` is what each offer takes off the value, if that is not its price.
    """
    columns = offers.price // axis.grain if axis.up else ceil_div(offers.price, axis.grain)
    offers = offers if felt is None else offers._replace(price=felt)
    # With unlimited money, a player buys some basket. That much more than before is enough here
    # too.
    _, _, basket = _visit(value[:, :, -1:].copy(), offers, columns, tie)
    both = np.empty((2, *value.shape[:2], require_columns(value, value.shape[2] + basket)))
    both[FARKLE] = widened(value, both.shape[3])
    both[BANK], buy, _ = _visit(both[FARKLE], offers, columns, tie)
    return Continuation(both, buy, axis, offers.banks_spent)


def require_columns(value: Floats, columns: int, tables: int = 5) -> int:
    """Refuse so many tables like `value`, with those columns, if they would not fit."""
    require_room(
        f"a table of {columns:,} totals",
        size=value[:, :, 0].size * columns * 8 * tables,
        fix="use lower or rounder prices, or leave the perk out of shop.for_sale",
    )
    return columns


def widened(value: Floats, columns: int) -> Floats:
    """The same [banks, holding, column] table, with more columns."""
    return np.pad(value, ((0, 0), (0, 0), (0, columns - value.shape[2])), "edge")


@kernel
def _visit(
    leave: Floats, offers: ShopOffers, columns: Ints, tie: float
) -> tuple[Floats, Ints, int]:
    """value = max(leave, value after one more purchase - its price), from the largest holdings.

    Also returns the next purchase, and the most columns that a player with unlimited money spends.
    """
    all_banks, holdings, width = leave.shape
    value, buy = leave.copy(), np.full(leave.shape, LEAVE, np.int8)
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
                    if_bought = value[more, to, left] - offers.price[offer]
                    if if_bought > most:
                        value[banks, holding, column], buy[banks, holding, column] = (
                            if_bought,
                            offer,
                        )
                        most = np.inf if offers.by_list else if_bought
                        if column == width - 1:
                            basket[banks, holding] = columns[offer] + basket[more, to]
    return value, buy, basket.max()


@inlined
def column_of(axis: TotalAxis, total: int, width: int) -> int:
    if total >= (width - 1) * axis.grain:  # most are, and it saves a division
        return width - 1
    return (total + axis.up * (axis.grain - 1)) // axis.grain


@inlined
def best_end(
    ends: Endings, continuation: Continuation, ending: int, score: int, banks: int, total: int
) -> tuple[float, int, int]:
    """The value of the best option at an ending, its points, and the holding after it."""
    kind = ending % 2
    _, all_banks, _, width = continuation.value.shape
    banks = min(banks - continuation.banks_spent[kind], all_banks - 1)
    best = -np.inf, 0, 0
    for option in range(ends.after.shape[2]):
        points, holding = end(ends, ending, score, option)
        if holding >= 0:
            column = column_of(continuation.axis, total + points, width)
            value = points + continuation.value[kind, banks, holding, column]
            best = (value, points, holding) if value > best[0] else best
    return best


@kernel
def end_values(
    ends: Endings, continuation: Continuation, score_indices: Ints, banks: Ints, totals: Ints
) -> Floats:
    """[ending, score index, lane], where each lane is a number of banks and a total."""
    value = np.empty((len(ends.after), len(score_indices), len(banks)))
    for ending in range(len(ends.after)):
        for i, score_index in enumerate(score_indices):
            for lane in range(len(banks)):
                best = best_end(
                    ends, continuation, ending, score_index * ends.step, banks[lane], totals[lane]
                )
                value[ending, i, lane] = best[0]
    return value
