"""What each perk is worth in play, and the verdict on its price.

This is the one definition, which `shop value`, `audit shop` and the report all use. A perk's
*worth* is its break-even price: the most that it pays the player to spend on one copy, as a mean
over the visits to the shop in which a copy can be held. It is *taken* at the share of those visits,
among the ones that can afford it, in which the player buys one.

Players only need another bank when they are down to one. So banks are valued at that moment, and
are taken in the share of games that buy one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Array, Floats, Ints
from farkle_sim.core.jit.streams import stream
from farkle_sim.core.stats.verdicts import LEAST, NEARLY_ALWAYS, RARELY

from ..tables.planner import Planner
from .break_even import break_even
from .games import BANKS, HOLDING, JUST_BOUGHT, TOTAL, ShopTally, play_mix

HARMFUL = 0.01  # of the score

MEANING = (
    "A perk's worth is its break-even price: the most that it pays the player to spend on one "
    "copy, as a mean over the visits to the shop. It is taken at the share of the visits that can "
    "afford it in which they buy one. Players only need another bank when they are down to one, so "
    "banks are valued at that moment, and are taken in the share of games that buy one. A bargain "
    f"is taken {NEARLY_ALWAYS:.0%} of the time or more, a fair perk from {LEAST:.0%}, and a "
    f"situational one less. A trap is bought in under {RARELY:.0%} of games, or the player would "
    f"score {HARMFUL:.0%} more if it were not sold."
)


class PerkChoice(NamedTuple):
    """One perk in simulated play. A figure is NaN if it never had the chance, or was not asked."""

    worth: float
    worth_its_price: float  # the share of the chances to take it in which it is
    taken: float
    buyers: float  # the share of games
    by_turn: Floats  # [turn] copies bought after it, in a game
    by_visit: Floats  # [visit] the break-even price; NaN where it is not valued

    @property
    def never(self) -> bool:
        return self.buyers < RARELY

    @property
    def always(self) -> bool:
        return self.taken >= NEARLY_ALWAYS and not self.never

    def verdict(self, loss_without: float = 0, score: float = 0) -> str:
        if self.never or loss_without < -HARMFUL * score:
            return "trap"
        return "bargain" if self.always else "fair" if self.taken >= LEAST else "situational"


class PerkChoices(NamedTuple):
    perks: list[PerkChoice]  # by ware
    tally: ShopTally


def perk_choices(
    planners: Sequence[tuple[Planner, float]],
    limit: int,
    games: int,
    seed: int,
    workers: int,
    with_worths: bool = True,
) -> PerkChoices:
    """In games with that turn limit. The worths need the player's exact values, which take time."""
    economy, tie = planners[0][0].economy, planners[0][0].tie
    wares = economy.wares
    fits = economy.after_buying >= 0
    seen = [np.zeros((2 + 2 * len(wares), 0))]

    def watch(planner: Planner, left: int, visits: Ints, flags: Ints) -> None:
        if left:
            worths = np.full((len(wares), len(visits)), np.nan)
            for n, ware in enumerate(wares if with_worths else ()):
                worths[n] = break_even(planner, left, n, visits)
                worths[n, ware.only_banks & ((visits[:, BANKS] > 1) | (left == 1))] = np.nan
            bought = [flags & JUST_BOUGHT << n > 0 for n in range(len(wares))]
            seen.append(np.vstack([visits[:, TOTAL], visits[:, HOLDING], *worths, *bought]))

    tally = play_mix(planners, workers, stream(seed, 0), games, limit=limit, watch=watch)
    totals, holdings, *by_ware = np.hstack(seen)
    found = []
    for n, ware in enumerate(wares):
        worth, bought, buyers = by_ware[n], by_ware[len(wares) + n], int(tally.buyers[n]) / games
        valued, affords = ~np.isnan(worth), totals >= ware.price
        worth_it = mean_of(worth[valued & affords] >= ware.price + tie)
        taken = mean_of(bought[affords & fits[n, holdings.astype(int)]])
        shares = (buyers, buyers) if ware.only_banks else (worth_it, taken)
        by_turn = tally.purchases[:, n] / games
        found.append(PerkChoice(mean_of(worth[valued]), *shares, buyers, by_turn, worth))
    return PerkChoices(found, tally)


def mean_of(values: Array) -> float:
    """NaN if there are none."""
    return float(values.mean()) if len(values) else math.nan
