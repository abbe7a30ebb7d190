"""How best play takes the perks of the ten-bank game."""

import math
from typing import NamedTuple

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.stats.verdicts import RARELY
from farkle_sim.games.farkle.rules.effects import outdoes
from farkle_sim.games.farkle.rules.schema import Rules
from farkle_sim.games.ten_bank.exact.optimal import OptimalPlanner, solve_seconds
from farkle_sim.games.ten_bank.rules import Economy
from farkle_sim.games.ten_bank.simulate.perk_choices import mean_of, perk_choices

from ..measures.base import Effort
from .items import Item, with_betters

USUAL_GAMES, MOST_GAMES = 20_000, 10**6  # as in `shop value`, so that a seed gives both alike
LEAST_TURNS = 4

BEATEN = (
    "A perk is beaten by one that costs no more, and does all the same things as well or is worth "
    f"as much in {1 - RARELY:.0%} of visits."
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
    choices = perk_choices(best, rules.shop.turns or 0, games, effort.seed, effort.workers)
    items = [
        Item(
            rules.shop.title(ware.key),
            "perk",
            each.worth,
            math.nan,
            ware.price,
            each.taken,
            each.never,
            each.always,
            grade=each.verdict if best.economy.bought(best.economy.empty, ware) else "over the cap",
        )
        for ware, each in zip(wares, choices, strict=True)
    ]

    def as_good(a: int, b: int) -> bool:
        gaps = choices[a].by_visit - choices[b].by_visit
        often = mean_of(gaps[~np.isnan(gaps)] >= -best.tie)
        plainly = outdoes(*(rules.shop.perks[wares[n].key].effects for n in (a, b)))
        return wares[a].price <= wares[b].price and (plainly or often >= 1 - RARELY)

    expected = best.start(rules.shop.turns or 0)
    return Shopping(rules, games, expected, with_betters(items, as_good))
