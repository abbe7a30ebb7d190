"""How best play takes the perks of the ten-bank game."""

import math
from typing import NamedTuple

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.streams import stream
from farkle_sim.games.farkle.rules.effects import outdoes
from farkle_sim.games.farkle.rules.schema import Rules
from farkle_sim.games.ten_bank.exact.optimal import OptimalPlanner, solve_seconds
from farkle_sim.games.ten_bank.rules import Economy
from farkle_sim.games.ten_bank.simulate.break_even import break_even
from farkle_sim.games.ten_bank.simulate.games import BANKS, TOTAL, play_games

from ..measures.base import Effort
from .items import NEARLY_ALWAYS, RARELY, Item, with_betters

USUAL_GAMES, MOST_GAMES = 5000, 10**6
LEAST_TURNS = 4

MEANING = (
    "Worth is the mean break-even price: the most that best play would pay for one copy. Taken is "
    "the share of the visits that can afford and hold a copy in which it is worth its price. "
    "A bank can be put off, so it is valued when it is the last, and taken is the share of "
    "games that buy one. "
    f"A perk is never worth taking if under {RARELY:.0%} of games buy it, and always taken from "
    f"{NEARLY_ALWAYS:.0%}. It is beaten by one that costs no more, and has the same effects "
    f"as strong or is worth as much in {1 - RARELY:.0%} of visits."
)


class Shopping(NamedTuple):
    rules: Rules
    games: int
    expected: float
    items: list[Item]


def fitted(rules: Rules, seconds: float) -> Rules:
    """The game with a turn limit, and cut down until it solves in about that time."""
    if rules.shop.turns is None:
        rules = rules.set({"shop.turn_limit": min(2 * rules.shop.banks, 100)})
    while True:
        shop, turns = rules.shop, rules.shop.turns or 0
        fewer_dice = {"shop.max_extra_dice": min(shop.max_extra_dice - 1, 4)}
        shorter = {"shop.turn_limit": ceil_div(turns, 2), "shop.banks": ceil_div(shop.banks, 2)}
        cuts = ([fewer_dice] if shop.max_extra_dice > 1 else []) + (
            [shorter] if turns >= 2 * LEAST_TURNS else []
        )
        try:
            if solve_seconds(Economy(rules)) <= seconds or not cuts:
                return rules
        except TooLargeError:
            if not cuts:
                raise
        rules = rules.set(cuts[0])


def shopping(rules: Rules, effort: Effort, rough: int = 0) -> Shopping:
    """For a game that has a turn limit and a best score."""
    best = OptimalPlanner(Economy(rules), effort.workers, rough)
    wares, games = best.economy.wares, min(effort.games or USUAL_GAMES, MOST_GAMES)
    seen = [np.zeros((0, 3 + len(wares)))]

    def watch(left: int, visits: Ints) -> None:
        if left:
            worths = (break_even(best, left, ware, visits) for ware in range(len(wares)))
            seen.append(
                np.column_stack([visits[:, [TOTAL, BANKS]], np.full(len(visits), left), *worths])
            )

    tally = play_games(best, effort.workers, stream(effort.seed, 0), games, watch=watch)
    totals, banks, turns, *worths = np.concatenate(seen).T
    items = []
    for ware, worth, buyers in zip(wares, worths, tally.buyers.tolist(), strict=True):
        if ware.only_banks:
            worth[(banks > 1) | (turns == 1)] = np.nan
        held = ~np.isnan(worth)
        taken = _mean(worth[held & (totals >= ware.price)] >= ware.price + best.tie)
        taken, never = buyers / games if ware.only_banks else taken, buyers < RARELY * games
        verdict = taken, never, taken >= NEARLY_ALWAYS and not never
        name = rules.shop.title(ware.key)
        items.append(Item(name, "perk", _mean(worth[held]), math.nan, ware.price, *verdict))

    def as_good(a: int, b: int) -> bool:
        gaps = worths[a] - worths[b]
        often = _mean(gaps[~np.isnan(gaps)] >= -best.tie)
        plainly = outdoes(*(rules.shop.perks[wares[n].key].effects for n in (a, b)))
        return wares[a].price <= wares[b].price and (plainly or often >= 1 - RARELY)

    expected = best.start(rules.shop.turns or 0)
    return Shopping(rules, games, expected, with_betters(items, as_good))


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan
