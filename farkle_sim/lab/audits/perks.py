"""How best play, and each kind of person, takes the perks of the ten-bank game."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.people.model import PlayerMix
from farkle_sim.core.runtime.heap import trim_heap
from farkle_sim.core.stats.verdicts import RARELY
from farkle_sim.games.farkle.rules.effects import outdoes
from farkle_sim.games.farkle.rules.schema import Rules
from farkle_sim.games.ten_bank.exact.optimal import OptimalPlanner, solve_seconds
from farkle_sim.games.ten_bank.rules import Economy, most_extra_dice
from farkle_sim.games.ten_bank.simulate.perk_choices import PerkChoice, mean_of, perk_choices
from farkle_sim.games.ten_bank.solver import Compiled, ShopSolver, expected_of
from farkle_sim.games.ten_bank.tables.planner import Planner

from ..measures.base import Effort
from .items import Item, Score, with_betters, with_skills

USUAL_GAMES, MOST_GAMES = 20_000, 10**6  # as in `shop value`, so that a seed gives both alike
LEAST_TURNS, USUAL_CAP = 4, 2
HABIT = "casual"  # who buys one of everything at any price

BEATEN = (
    "A perk is beaten by one that costs no more, and does all the same things as well or is worth "
    f"as much in {1 - RARELY:.0%} of visits."
)


class Shopping(NamedTuple):
    rules: Rules
    games: int
    expected: float
    items: list[Item]
    players: list[Score]


def fitted(rules: Rules, seconds: float) -> Rules:
    """The game with a turn limit, and cut down until it solves in about that time."""
    if rules.shop.turns is None:
        rules = rules.set({"shop.turn_limit": min(2 * rules.shop.banks, 100)})
    if rules.shop.cap is None:
        rules = rules.set({"shop.max_extra_dice": min(most_extra_dice(rules), USUAL_CAP)})
    while True:
        shop, turns = rules.shop, rules.shop.turns or 0
        fewer_dice = {"shop.max_extra_dice": min((shop.cap or 0) - 1, 4)}
        shorter = {"shop.turn_limit": ceil_div(turns, 2), "shop.banks": ceil_div(shop.banks, 2)}
        cuts = ([fewer_dice] if (shop.cap or 0) > 1 else []) + (
            [shorter] if turns >= 2 * LEAST_TURNS else []
        )
        try:
            if solve_seconds(Economy(rules)) <= seconds or not cuts:
                return rules
        except TooLargeError:
            if not cuts:
                raise
        rules = rules.set(cuts[0])


def shopping(
    rules: Rules,
    people: Mapping[str, PlayerMix],
    effort: Effort,
    rough: int = 0,
    with_worths: bool = True,
) -> Shopping:
    """For a game that has a turn limit and a best score."""
    turns, games = rules.shop.turns or 0, min(effort.games or USUAL_GAMES, MOST_GAMES)
    how = turns, games, effort.seed, effort.workers

    # Each player's tables are large, and end with the call that makes them.
    def for_best_play() -> tuple[float, list[Item]]:
        best = OptimalPlanner(Economy(rules), effort.workers, rough)
        choices = perk_choices([(best, 1)], *how).perks
        return best.start(turns), _judged(best, choices, [0] * len(choices), 0)

    def for_people(player: PlayerMix) -> tuple[Score, list[Item]]:
        trim_heap()
        solver = ShopSolver(rules)
        score, planners = score_of(solver, player), solver.planners(player)
        without = (ShopSolver(rules, [key]).planners(player) for key in rules.shop.stocked)
        losses = [score.expected - expected_of(each, turns) for each in without]
        choices = perk_choices(planners, *how, with_worths).perks
        return score, _judged(planners[0][0], choices, losses, score.expected)

    expected, items = for_best_play()
    found = {name: for_people(player) for name, player in people.items()}
    scores = [*(score for score, _ in found.values()), score_of(ShopSolver(rules), HABIT)]
    by_player = {name: own for name, (_, own) in found.items()}
    return Shopping(rules, games, expected, with_skills(items, by_player), scores)


def score_of(solver: ShopSolver, player: Compiled) -> Score:
    shops = solver, ShopSolver(solver.rules, solver.rules.shop.stocked)
    turns = solver.rules.shop.turns or 0
    return Score(str(player), *(expected_of(shop.planners(player), turns) for shop in shops))


def _judged(
    planner: Planner, choices: list[PerkChoice], losses: Sequence[float], score: float
) -> list[Item]:
    economy, shop, wares = planner.economy, planner.economy.shop, planner.economy.wares
    items = [
        Item(
            shop.title(ware.key),
            "perk",
            each.worth,
            math.nan,
            ware.price,
            each.taken,
            each.never,
            each.always,
            grade=each.verdict(loss, score) if economy.can_hold(ware) else "over the cap",
        )
        for ware, each, loss in zip(wares, choices, losses, strict=True)
    ]

    def as_good(a: int, b: int) -> bool:
        gaps = choices[a].by_visit - choices[b].by_visit
        often = mean_of(gaps[~np.isnan(gaps)] >= -planner.tie)
        plainly = outdoes(*(shop.perks[wares[n].key].effects for n in (a, b)))
        return wares[a].price <= wares[b].price and (plainly or often >= 1 - RARELY)

    return with_betters(items, as_good)
