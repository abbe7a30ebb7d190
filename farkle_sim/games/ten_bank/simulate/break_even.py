"""The most that a player would pay for one copy of a perk, in a given visit to the shop."""

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.engines.push_your_luck.mdp import BANK

from ..tables.planner import Planner
from ..tables.values import continuation_from, without
from .games import BANKS, HOLDING, TOTAL


def _other_shopping(planner: Planner, left: int, ware: int) -> Floats:
    """[banks, holding, column] the value of a visit in which this ware is not on sale."""
    offers = without(planner.offers(left), ware)
    return continuation_from(planner.value(left), offers, planner.axis, planner.tie).value[BANK]  # type: ignore[no-any-return]


def break_even(planner: Planner, left: int, ware: int, visits: Ints) -> Floats:
    """For each visit: the price at which a copy is as good as none, or NaN if it cannot be held.

    The player shops for the other perks as usual, and cannot pay more than the total.
    """
    economy, grain = planner.economy, planner.axis.grain
    value, perk = _other_shopping(planner, left, ware), economy.wares[ware]
    totals = np.arange(value.shape[2]) * grain
    prices = np.full(len(visits), np.nan)
    states, place = np.unique(
        visits[:, BANKS] * value.shape[1] + visits[:, HOLDING], return_inverse=True
    )
    for state, (banks, holding) in enumerate(zip(*np.divmod(states, value.shape[1]), strict=True)):
        more = economy.bought(economy.holdings[holding], perk)
        if more is None:
            continue
        have = visits[place == state, TOTAL]
        none = value[min(banks, len(value) - 1), holding]
        one = value[min(banks + perk.banks, len(value) - 1), economy.number[more]]
        target = have + none[np.minimum(have // grain, len(none) - 1)]
        # The least total that, with the copy, does as well. Within a column, money is one for one.
        best_in_column = np.append((totals + grain + one)[:-1], np.inf)
        column = np.searchsorted(np.maximum.accumulate(best_in_column), target, side="right")
        least = np.maximum(target - one[column], totals[column])
        prices[place == state] = np.maximum(have - least, 0)
    return prices


def with_unlimited_money(planner: Planner, left: int, ware: int) -> list[float]:
    """For 1, 2, ... banks left: what a first copy adds, to a player who can afford anything."""
    economy = planner.economy
    value, perk = _other_shopping(planner, left, ware)[:, :, -1], economy.wares[ware]
    none = economy.number[economy.empty]
    more = economy.number[economy.bought(economy.empty, perk) or economy.empty]
    return [
        float(value[min(banks + perk.banks, len(value) - 1), more] - value[banks, none])
        for banks in range(1, min(left, economy.banks) + 1)
    ]
