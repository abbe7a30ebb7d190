"""How best play takes the perks of the ten-bank game."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import TooLargeError
from ...core.streams import stream
from ...farkle.rules import Rules
from ...farkle.shop.economy import Economy
from ...farkle.shop.games import BANKS, TOTAL, play_games
from ...farkle.shop.optimal import solve_seconds
from ...farkle.shop.solver import ShopSolver
from ...farkle.valuation.break_even import break_even
from ..measures import Effort
from .items import NEARLY_ALWAYS, RARELY, Item, with_betters

USUAL_GAMES, MOST_GAMES = 5000, 10**6
LEAST_TURNS = 4

MEANING = (
    "Worth is the mean break-even price: the most that best play would pay for one copy. Taken is "
    "the share of the visits that can afford and hold a copy in which it is worth its price. "
    "In both, a bank that can wait counts only when it is the last chance to buy one. "
    f"A perk is never worth taking if under {RARELY:.0%} of games buy it, and always taken from "
    f"{NEARLY_ALWAYS:.0%}. It is beaten by one that costs no more and is worth as much in "
    f"{1 - RARELY:.0%} of visits."
)


class Shopping(NamedTuple):
    rules: Rules
    games: int
    expected: float
    items: list[Item]
    even_prices: list[float]  # at which each would be taken half the time, if play were unchanged


def fitted(rules: Rules, seconds: float) -> Rules:
    """The game with a turn limit, and cut down until it solves in about that time."""
    if rules.shop.turns is None:
        rules = rules.set({"shop.turn_limit": min(2 * rules.shop.banks, 100)})
    while True:
        shop, turns = rules.shop, rules.shop.turns or 0
        fewer_dice = {"shop.max_extra_dice": min(shop.max_extra_dice - 1, 4)}
        shorter = {"shop.turn_limit": -(-turns // 2), "shop.banks": -(-shop.banks // 2)}
        cuts = [fewer_dice] * (shop.max_extra_dice > 1) + [shorter] * (turns >= 2 * LEAST_TURNS)
        try:
            if solve_seconds(Economy(rules)) <= seconds or not cuts:
                return rules
        except TooLargeError:
            if not cuts:
                raise
        rules = rules.set(cuts[0])


def shopping(rules: Rules, effort: Effort) -> Shopping:
    """For a game that has a turn limit and a best score."""
    best = ShopSolver(rules).optimal(effort.workers)
    wares, games = best.economy.wares, min(effort.games or USUAL_GAMES, MOST_GAMES)
    seen = [np.zeros((0, 2 + len(wares)))]

    def watch(left: int, visits: Ints) -> None:
        if left:
            worths = (break_even(best, left, ware, visits) for ware in range(len(wares)))
            seen.append(np.column_stack([visits[:, [TOTAL, BANKS]], *worths]))

    tally = play_games(best, effort.workers, stream(effort.seed, 0), games, watch=watch)
    totals, banks, *worths = np.concatenate(seen).T
    items, even_prices = [], []
    for ware, worth, buyers in zip(wares, worths, tally.buyers.tolist(), strict=True):
        worth[(banks > 1) & best.economy.can_wait(ware)] = np.nan
        held = worth[~np.isnan(worth)]
        chances = worth[~np.isnan(worth) & (totals >= ware.price)]
        taken = _mean(chances >= ware.price + best.tie)
        never = buyers < RARELY * games
        verdict = taken, never, taken >= NEARLY_ALWAYS and not never
        name = rules.shop.title(ware.key)
        items.append(Item(name, "perk", _mean(held), math.nan, ware.price, *verdict))
        usual = chances if len(chances) > RARELY * len(held) else held
        even_prices.append(float(np.median(usual)) if len(usual) else math.nan)

    def as_good(a: int, b: int) -> bool:
        gaps = worths[a] - worths[b]
        often = _mean(gaps[~np.isnan(gaps)] >= -best.tie)
        return wares[a].price <= wares[b].price and often >= 1 - RARELY

    expected = best.start(rules.shop.turns or 0)
    return Shopping(rules, games, expected, with_betters(items, as_good), even_prices)


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan
