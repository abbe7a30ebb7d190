"""What each perk is worth in play, and the verdict on its price.

This is the one definition, which `shop value`, `audit shop` and the report all use. A perk's
*worth* is its break-even price: the most that the player would pay for one copy, as a mean over the
visits to the shop in which a copy can be held. It is *taken* at the share of those visits, among
the ones that can afford it, in which it is worth its price.

Players only need another bank when they are down to one. So banks are valued at that moment, and
are taken in the share of games that buy one.
"""

import math
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Array, Floats, Ints
from farkle_sim.core.jit.streams import stream
from farkle_sim.core.stats.verdicts import LEAST, NEARLY_ALWAYS, RARELY

from ..tables.planner import Planner
from .break_even import break_even
from .games import BANKS, TOTAL, play_games

MEANING = (
    "A perk's worth is its break-even price: the most that the player would pay for one copy, as "
    "a mean over the visits to the shop. It is taken at the share of the visits that can afford it "
    "in which it is worth its price. Players only need another bank when they are down to one, so "
    "banks are valued at that moment, and are taken in the share of games that buy one. A bargain "
    f"is taken {NEARLY_ALWAYS:.0%} of the time or more, a fair perk from {LEAST:.0%}, and a "
    f"situational one less. A trap is bought in under {RARELY:.0%} of games, or lowers the score."
)


class PerkChoice(NamedTuple):
    """One perk in simulated play. A figure is NaN if it never had the chance."""

    worth: float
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

    @property
    def verdict(self) -> str:
        if self.never:
            return "trap"
        return "bargain" if self.always else "fair" if self.taken >= LEAST else "situational"


def perk_choices(
    planner: Planner, limit: int, games: int, seed: int, workers: int
) -> list[PerkChoice]:
    """For each ware, in games with that turn limit."""
    wares = planner.economy.wares
    seen = [np.zeros((0, 1 + len(wares)))]

    def watch(left: int, visits: Ints) -> None:
        if left:
            worths = [break_even(planner, left, ware, visits) for ware in range(len(wares))]
            for ware, worth in zip(wares, worths, strict=True):
                if ware.only_banks:
                    worth[(visits[:, BANKS] > 1) | (left == 1)] = np.nan
            seen.append(np.column_stack([visits[:, TOTAL], *worths]))

    tally = play_games(planner, workers, stream(seed, 0), games, limit=limit, watch=watch)
    totals, *worths = np.concatenate(seen).T
    found = []
    for ware, worth, buyers, bought in zip(
        wares, worths, tally.buyers.tolist(), tally.purchases.T, strict=True
    ):
        valued = ~np.isnan(worth)
        worth_it = worth[valued & (totals >= ware.price)] >= ware.price + planner.tie
        taken = buyers / games if ware.only_banks else mean_of(worth_it)
        found.append(
            PerkChoice(mean_of(worth[valued]), taken, buyers / games, bought / games, worth)
        )
    return found


def mean_of(values: Array) -> float:
    """NaN if there are none."""
    return float(values.mean()) if len(values) else math.nan
