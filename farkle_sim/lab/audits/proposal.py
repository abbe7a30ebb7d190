"""Searching for prices under which every perk is a fair choice, and the shop pays for everyone."""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.people.model import PlayerMix
from farkle_sim.core.runtime.batch import as_they_finish
from farkle_sim.core.stats.verdicts import LEAST, NEARLY_ALWAYS
from farkle_sim.games.farkle.rules.schema import Rules
from farkle_sim.games.ten_bank.exact.optimal import solve_seconds
from farkle_sim.games.ten_bank.rules import SWITCHES, Economy
from farkle_sim.games.ten_bank.simulate.perk_choices import perk_choices
from farkle_sim.games.ten_bank.solver import Compiled, ShopSolver, expected_of
from farkle_sim.games.ten_bank.tables.shared_turns import dice_mdp

from ..measures.base import Effort
from ..points.evolution import Point, minimised
from ..points.spans import Span
from .items import Item, Proposal
from .perks import HABIT, score_of, shopping

POINTS_A_PERK, FEWEST_POINTS, GAMES = 12, 32, 1500  # of a search, and at each of its points
CHEAPEST, DEAREST = 20, 10  # times its price
SPREAD = 0.04  # of that range, at first
SPARE = 0.02  # inside the band of a fair perk, for the noise of the search
SPARE_SCORE = 0.03  # the same, above the score with no shop
HARM = 10  # weighs a score that is below that
EXACT_SECONDS, ROUGH = 2, 4  # best play of a slower game has totals rounded to so many steps
MOST_CHECKED = 8

MEANING = (
    "A proposal aims to make every perk fair to ordinary players: all except expert. It is "
    "made only if, by exact figures, no player would score more by ignoring the shop: not even "
    f"{HABIT}, who buys one of everything."
)

Changes = dict[str, Any]


def ordinary(people: Collection[str]) -> list[str]:
    return [name for name in people if name != "expert"] or list(people)


def is_fair(item: Item, people: Collection[str]) -> bool:
    """No price is wrong for a perk that cannot be held."""
    return all(item.by_skill[name].grade in ("fair", "over the cap") for name in ordinary(people))


def _can_be_held(economy: Economy) -> list[bool]:
    return list(map(economy.can_hold, economy.wares))


class _Trial(NamedTuple):
    """Plays the ordinary players under some prices. It travels to other processes as it is."""

    rules: Rules
    players: list[Compiled]  # `HABIT` is the last
    without_shop: list[float]
    seed: int

    @classmethod
    def of(cls, rules: Rules, players: list[Compiled], seed: int) -> "_Trial":
        bare, turns = ShopSolver(rules, rules.shop.stocked), rules.shop.turns or 0
        return cls(rules, players, [expected_of(bare.planners(p), turns) for p in players], seed)

    def loss(self, changes: Changes) -> float:
        solver, loss = ShopSolver(self.rules.set(changes)), 0.0
        for player, floor in zip(self.players, self.without_shop, strict=True):
            how = self.rules.shop.turns or 0, GAMES, self.seed, 1, False
            perks, tally = perk_choices(solver.planners(player), *how)
            loss += HARM * max(1 + SPARE_SCORE - tally.totals.mean / max(floor, 1), 0)
            if player != HABIT:
                taken = np.nan_to_num(np.array([perk.taken for perk in perks], float))
                fair = np.clip(taken, LEAST + SPARE, NEARLY_ALWAYS - SPARE)
                loss += float(np.abs(taken - fair)[_can_be_held(solver.economy)].sum())
        return loss


def _loss_at(trial: _Trial, changes: list[Changes], place: int) -> float:
    return trial.loss(changes[place])


class Proposer:
    """`searched` are the given rules, or those of a smaller game in which the search is made."""

    def __init__(
        self,
        given: Rules,
        searched: Rules,
        people: Mapping[str, PlayerMix],
        effort: Effort,
        advance: Callable[[float], object],
    ) -> None:
        self._given, self._searched, self._people = given, searched, people
        self._effort, self._advance = effort, advance
        self._players: list[Compiled] = [*(people[name] for name in ordinary(people)), HABIT]

    @staticmethod
    def points(rules: Rules) -> int:
        return max(POINTS_A_PERK * len(rules.shop.stocked), FEWEST_POINTS)

    def _trial(self, rule: Changes) -> _Trial:
        return _Trial.of(self._searched.set(rule), self._players, self._effort.seed)

    def by_prices(self, rule: Changes) -> Proposal | None:
        """None if no safe prices that were tried do better than today's."""
        trial, shop, tried = self._trial(rule), self._searched.shop, dict[Point, float]()
        economy = ShopSolver(trial.rules).economy
        perks, step = (
            list(itertools.compress(shop.stocked, _can_be_held(economy))),
            dice_mdp(economy, 0).step,
        )
        if not perks:
            return None
        prices = [max(shop.prices[key], step) for key in perks]
        spans = [
            Span(
                Fraction(step * math.ceil(price / CHEAPEST / step)),
                Fraction(step * math.ceil(price * DEAREST / step)),
                Fraction(step),
            )
            for price in prices
        ]

        def changes_at(point: Point) -> Changes:
            keys = (f"shop.prices.{key}" for key in perks)
            return dict(zip(keys, map(Span.at, spans, point), strict=True))

        def losses(points: list[Point]) -> list[float]:
            job = functools.partial(_loss_at, trial, list(map(changes_at, points)))
            for place, loss in as_they_finish(job, range(len(points)), self._effort.workers):
                tried[points[place]] = loss
                self._advance(1)
            return [tried[point] for point in points]

        minimised(spans, losses, prices, self.points(self._searched), self._effort.seed, SPREAD)
        today = math.inf if rule else trial.loss({})
        for point in sorted(tried, key=lambda point: (tried[point], point))[:MOST_CHECKED]:
            changes = rule | changes_at(point)
            if tried[point] < today and self._is_safe(changes):
                return self._proposal(changes)
        return None

    def by_a_rule(self) -> Proposal | None:
        """With the one change of rule that does most at today's prices."""
        losses = []
        for rule in self._rules_to_try():
            with contextlib.suppress(InputError):
                losses.append((self._trial(rule).loss({}), rule))
        return self.by_prices(min(losses, key=lambda pair: pair[0])[1]) if losses else None

    def _rules_to_try(self) -> Iterator[Changes]:
        shop = self._searched.shop
        economy = ShopSolver(self._searched).economy
        rescues = any(effect.meaning.rescue for effect in economy.effect_set.effects)
        acts = {"farkle_costs_bank": True, "insured_must_roll": rescues}
        for switch in SWITCHES:
            if acts.get(switch, economy.most_extra) and not getattr(shop, switch):
                yield {f"shop.{switch}": True}
        if economy.most_extra > 1:
            yield {"shop.max_extra_dice": economy.most_extra - 1}

    def _is_safe(self, changes: Changes) -> bool:
        rules = self._searched.set(changes)
        players: list[Compiled] = [HABIT, *self._people.values()]
        scores = (score_of(ShopSolver(rules), player) for player in players)
        return all(score.expected >= score.without_shop for score in scores)

    def _proposal(self, changes: Changes) -> Proposal:
        """Its rules keep any cut that the search made, since only those were checked."""
        rules = self._searched.set(changes)
        economy = ShopSolver(rules).economy
        step = dice_mdp(economy, 0).step
        fine = min(ware.price for ware in economy.wares) < 2 * ROUGH * step
        rough = 0 if fine or solve_seconds(economy) < EXACT_SECONDS else ROUGH
        effort = self._effort._replace(games=self._effort.games or 4 * GAMES)
        found = shopping(rules, self._people, effort, rough, with_worths=False)
        unfair = [item.name for item in found.items if not is_fair(item, self._people)]
        named = rules.set({"name": f"{self._given.name[:180]}, repriced"})
        return Proposal(
            changes, unfair, found.expected, rough * step, found.items, named, found.players
        )
