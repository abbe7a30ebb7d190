"""What each perk is worth, in each sense, beside its price."""

import collections
import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.errors import InputError, shown
from farkle_sim.core.limits import whole
from farkle_sim.core.output.result import Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.runtime.batch import choose_seed, choose_workers
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.text import counted, number
from farkle_sim.engines.push_your_luck.asymptote import EndlessError

from ..exact.optimal import OptimalPlanner
from ..simulate.break_even import with_unlimited_money
from ..simulate.perk_choices import MEANING, PerkChoice, perk_choices
from ..solver import Compiled, Planners, ShopSolver, ShopStrategy, expected_of
from .base import ShopResult

STRATEGIES = ("optimal", "casual")
MOST_GAMES = 10**6

Strategies = ShopStrategy | Sequence[ShopStrategy]


@dataclass(frozen=True)
class PerkValue:
    """One perk, for one strategy and turn limit. From `break_even` on, figures are simulated."""

    perk: str
    price: int
    strategy: str
    turn_limit: int
    verdict: str
    score: float  # with the full shop
    loss_without: float  # from taking it out of the full shop
    gain_alone: float  # from stocking it in an empty one
    break_even: float  # its worth; see `perk_choices`
    worth_its_price: float  # the share of the chances to take it in which it is
    taken: float
    bought: float  # copies a game
    buyers: float  # the share of games
    mean_turn: float  # after which it is bought


@dataclass(frozen=True, eq=False, repr=False)
class PerkValues(ShopResult):
    """From `ShopGame.value`.

    Attributes:
        rows: The figures for each perk, strategy and turn limit.
    """

    rows: tuple[PerkValue, ...]
    seed: int
    games: int
    reason: str | None  # why there are no rows
    _exact: bool
    _by_state: dict[str, dict[tuple[int, int], float]]  # perk: (banks, turns left): worth
    _by_turn: dict[str, list[float]]  # perk: copies bought after each turn

    @property
    def _why_unbounded(self) -> str | None:
        return self.reason

    @property
    def _is_exact(self) -> bool:
        return self._exact

    @property
    def _strategies(self) -> list[str]:
        return list(dict.fromkeys(row.strategy for row in self.rows))

    def _of(self, strategy: str, limit: int | None = None) -> list[PerkValue]:
        limit = limit or max((row.turn_limit for row in self.rows), default=0)
        return [row for row in self.rows if (row.strategy, row.turn_limit) == (strategy, limit)]

    @property
    def verdicts(self) -> dict[str, str]:
        """`bargain`, `fair`, `situational` or `trap`, for the first strategy at the full limit."""
        return {row.perk: row.verdict for name in self._strategies[:1] for row in self._of(name)}

    def _data(self) -> dict[str, Any]:
        if self.reason:
            return {"perks": {}, "rows": []}
        lead = self._of(self._strategies[0])
        return {
            "expected": lead[0].score,
            "perks": {row.perk: vars(row) for row in lead},
            "rows": list(map(vars, self.rows)),
            "seed": self.seed,
            "games": self.games,
        }

    def _tables(self) -> dict[str, Any]:
        by_state = [
            {"perk": perk, "banks": banks, "turns_left": left, "worth": worth}
            for perk, cells in self._by_state.items()
            for (banks, left), worth in cells.items()
        ]
        return {"perks": list(map(vars, self.rows)), "worth-by-state": by_state}

    def _plots(self) -> dict[str, Plot]:
        from .plots import purchase_plot, state_map, worth_plot

        if self.reason:
            return {}
        shop = self.rules.shop
        prices = {shop.title(key): shop.prices[key] for key in shop.stocked}
        worths = {s: {row.perk: row.break_even for row in self._of(s)} for s in self._strategies}
        rates = {shop.title(key): rate for key, rate in self._by_turn.items()}
        plots: dict[str, Plot] = {
            "break-even": lambda ax: worth_plot(
                ax, worths, prices, self._title("Break-even prices")
            ),
            "purchases": lambda ax: purchase_plot(
                ax, rates, self._title(f"When {self._strategies[0]} buys")
            ),
        }
        for place, (key, cells) in enumerate(self._by_state.items(), 1):
            title = self._title(f"One {shop.title(key)}, priced {shop.prices[key]:,}")
            file = f"worth-{key if key.isascii() and key.isidentifier() else place}"
            if cells:
                unit = "Worth, with money no object"
                plots[file] = functools.partial(state_map, cells=cells, title=title, unit=unit)
        return plots

    def _grid(self, strategy: str, limit: int) -> Grid:
        rows, turns = self._of(strategy, limit), counted(limit, "turn")
        judged = limit == self.rows[0].turn_limit
        return Grid(
            f"{strategy[:1].upper()}{strategy[1:]} play, {turns}: score {number(rows[0].score, 0)}",
            [
                *(("Perk", "Verdict") if judged else ("Perk",)),
                *("Price", "Loss without", "Break-even"),
                *("Taken", "Bought", "Mean turn", "Gain alone"),
            ],
            [
                [
                    self.rules.shop.title(row.perk),
                    *([row.verdict] if judged else []),
                    f"{row.price:,}",
                    number(row.loss_without, 0),
                    "-" if math.isnan(row.break_even) else number(row.break_even, 0),
                    "-" if math.isnan(row.taken) else f"{row.taken:.0%}",
                    number(row.bought),
                    number(row.mean_turn, 1) if row.bought else "-",
                    number(row.gain_alone, 0),
                ]
                for row in rows
            ],
            labels=2 if judged else 1,
        )

    def _view(self) -> View:
        title = self._title("What each perk is worth")
        if self.reason:
            return View(title, [self._unbounded_fact("Expected")])
        cases = dict.fromkeys((row.strategy, row.turn_limit) for row in self.rows)
        method = "exact" if self._exact else "from totals rounded down"
        notes = [
            MEANING,
            "Loss without: the fall in score if the perk leaves the full shop.",
            "Bought: copies a game. Gain alone: the rise in score if it is the only perk sold.",
        ]
        simulated = f"visits and purchases from {self.games:,} simulated games, seed {self.seed}"
        return View(
            title,
            [("Method", f"scores {method}; {simulated}")],
            [self._grid(*case) for case in cases],
            notes,
        )


def value_perks(
    solver: ShopSolver, strategies: Strategies, games: float, seed: int | None, workers: int | None
) -> PerkValues:
    count = whole("games", games, 1, MOST_GAMES)
    seed, workers, stocked = choose_seed(seed), choose_workers(workers), solver.rules.shop.stocked
    if not stocked:
        raise InputError("nothing is for sale, so there is no perk to value")
    result = functools.partial(PerkValues, solver.rules, seed=seed, games=count)
    chosen = valuable(solver, strategies or STRATEGIES)
    try:
        lead, *others = (solver.planners(each, workers) for each in chosen.values())
    except EndlessError as endless:
        return result((), reason=str(endless), _exact=True, _by_state={}, _by_turn={})
    turns = solver.economy.turns
    if not turns or solver.economy.can_run_away:
        raise InputError("perks are valued under shop.turn_limit and shop.max_extra_dice; set both")
    limits = sorted({turns, ceil_div(turns, 2)}, reverse=True)
    rows: list[PerkValue] = []
    by_turn: dict[str, list[float]] = {}
    with progress("Valuing perks", len(chosen) * len(limits)) as advance:
        for name, strategy in chosen.items():
            scores = functools.cache(functools.partial(_scores, solver, strategy, limits, workers))
            for limit in limits:
                figures = perk_choices(solver.planners(strategy), limit, count, seed, workers).perks
                rows += _rows(solver, (name, limit), scores, figures)
                by_turn = by_turn or {
                    key: f.by_turn.tolist() for key, f in zip(stocked, figures, strict=True)
                }
                advance(1)
    by_state = {key: _by_state(lead, turns, ware) for ware, key in enumerate(stocked)}
    exact = all(p.exact for p, _ in itertools.chain(lead, *others) if isinstance(p, OptimalPlanner))
    return result(tuple(rows), reason=None, _exact=exact, _by_state=by_state, _by_turn=by_turn)


def valuable(solver: ShopSolver, strategies: Strategies) -> dict[str, Compiled]:
    """By name, strategies that have an exact worth."""
    found: dict[str, Compiled] = {}
    is_one = isinstance(strategies, str) or not isinstance(strategies, Sequence)
    for given in cast(Sequence[ShopStrategy], [strategies] if is_one else strategies):
        strategy = solver.resolve(given)
        if callable(strategy) or strategy == "strong":
            raise InputError(f"{name_of(strategy)} has no exact worth, so it cannot value a perk")
        if found.setdefault(str(strategy), strategy) != strategy:
            raise InputError(f"two players are named {shown(str(strategy))}")
    return found


def _scores(
    solver: ShopSolver,
    strategy: Compiled,
    limits: list[int],
    workers: int,
    for_sale: tuple[str, ...],
) -> dict[int, float]:
    """By turn limit."""
    planners = solver.selling_only(for_sale, strategy).planners(strategy, workers)
    return {limit: expected_of(planners, limit) for limit in limits}


def _by_state(planners: Planners, turns: int, ware: int) -> dict[tuple[int, int], float]:
    cells: dict[tuple[int, int], float] = collections.defaultdict(float)
    for (planner, share), left in itertools.product(planners, range(1, turns)):
        for banks, worth in enumerate(with_unlimited_money(planner, left, ware), 1):
            cells[banks, left] += worth * share
    return dict(cells)


def _rows(
    solver: ShopSolver,
    case: tuple[str, int],
    scores: Callable[[tuple[str, ...]], dict[int, float]],
    figures: list[PerkChoice],
) -> list[PerkValue]:
    shop, rows, (name, limit) = solver.rules.shop, [], case
    score = scores(shop.stocked)[limit]
    for key, found in zip(shop.stocked, figures, strict=True):
        others = tuple(other for other in shop.stocked if other != key)
        loss, gain = score - scores(others)[limit], scores((key,))[limit] - scores(())[limit]
        if name == "optimal":  # more choice never hurts; less than nothing is cut-off error
            loss, gain = max(loss, 0), max(gain, 0)
        verdict = found.verdict(loss, score)
        if not solver.economy.can_hold(solver.economy.ware(key)):
            verdict = "over the cap"
        bought, turns = float(found.by_turn.sum()), np.arange(1, len(found.by_turn) + 1)
        when = float(found.by_turn @ turns) / bought if bought else math.nan
        played = found.worth, found.worth_its_price, found.taken, bought, found.buyers, when
        rows.append(PerkValue(key, shop.prices[key], *case, verdict, score, loss, gain, *played))
    return rows
