"""Best play of the whole game: sizing the job, solving it, and playing by the result."""

import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np

from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints, owners
from farkle_sim.core.jit.cache import stored
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.limits import MAX_SECONDS
from farkle_sim.engines.push_your_luck.asymptote import (
    ENDLESS,
    EndlessError,
    most_gain,
    unbounded_hands,
)
from farkle_sim.engines.push_your_luck.backward import sweep_seconds
from farkle_sim.engines.push_your_luck.mdp import Table
from farkle_sim.games.farkle.scoring.effect_set import Kit
from farkle_sim.games.farkle.scoring.turn_config import Outfit

from ..rules import Economy
from ..tables.planner import Batch, Planner
from ..tables.shared_turns import Stages, dice_table
from ..tables.values import Axis
from .backward import Solved, induct
from .turn import SharedTurnSolver

NO_LIMIT = (
    "with no turn limit a farkle costs nothing, so a patient player banks only ever larger turns"
)
RARE = 1e-4  # over a whole game, the most chance of passing the horizon of a turn
TIE = 4e-6  # worths closer than this share of a plain turn's are equal
ROUGH_TIE = 2e-3
ROUNDING_SAVES_SECONDS = 120
WORTH_STORING_SECONDS = 0.5


def why_unbounded(economy: Economy) -> str | None:
    """The reason that the game has no best score, where that is quick to see."""
    if unbounded_hands(dice_table(economy, 0))[-1]:
        return ENDLESS
    if economy.turns is not None:
        return None
    if economy.shop.farkle_costs_bank or not reaches_hot_dice(dice_table(economy, 0)):
        raise InputError("this game can only be solved under a turn limit; set shop.turn_limit")
    return NO_LIMIT


def reaches_hot_dice(table: Table) -> bool:
    reached = np.zeros(len(table.can_bank), np.bool_)
    mover, full = owners(table.first_move), len(reached) - 1
    for hand in range(full, 0, -1):
        if hand == full or reached[hand]:
            reached[table.move_hand[mover == hand]] = True
    return bool(reached[full])


def _step(table: Table, economy: Economy) -> int:
    """Of the turn score, without building the tables."""
    mid_turn = [effect for effect in economy.kit.effects if effect.on in ("keep", "hot_dice")]
    fractions = any(effect.meaning.times.denominator > 1 for effect in mid_turn)
    return math.gcd(table.step, fractions, *(effect.meaning.add for effect in mid_turn))


def _weight(outfit: Outfit) -> float:
    """How many times a plain turn's choices a stock has, with uses a turn counted in."""
    bare = Outfit(outfit.rules, Kit(), (), outfit.extra_dice)
    a_game = (
        n + 1
        for e, n in zip(outfit.kit.effects, outfit.stock, strict=True)
        if e.mid_turn and e.uses_per_game
    )
    return outfit.size() / bare.size() / math.prod(a_game)


def solve_seconds(economy: Economy) -> float:
    """A rough cost of solving. It stops counting once past the limit, so a refusal is quick."""
    turns = economy.turns or 0
    states = sum(min(left, economy.most_banks) for left in range(1, turns + 1))
    stocks = len(economy.holdings) // (economy.most_extra + 1)
    seconds = 0.0
    for extra in range(economy.most_extra + 1):
        table = dice_table(economy, extra)
        if unbounded_hands(table)[-1]:
            raise EndlessError(f"with {extra} extra dice, {ENDLESS}")
        fullest = economy.outfit(economy.holdings[-1]._replace(extra_dice=extra))
        gain, step = most_gain(table), _step(table, economy)
        # Totals matter up to about the price of all that could be worth buying.
        spend = sum(
            ware.price * (economy.most_extra // ware.dice if ware.dice else ware.limit)
            for ware in economy.wares
            if ware.price < 50 * gain
        )
        columns = 1 + (2.5 if economy.shop.dice_expire else 0.6) * spend / table.step
        a_sweep = 1.3 * stocks * sweep_seconds(table, 100 + 13 * gain / step) * _weight(fullest)
        seconds += a_sweep * (turns + states * columns / LANES)
        if seconds > MAX_SECONDS:
            fix = f"lower shop.max_extra_dice to {extra - 1}, or " if extra else ""
            raise TooLargeError(
                f"this game is too large to solve exactly: it needs at least {seconds / 60:,.0f} "
                f"minutes (limit {MAX_SECONDS // 60}); {fix}lower shop.turn_limit or shop.banks, "
                "or use rounder points. The strategy 'strong' can be simulated at any cap"
            )
    return seconds


class Optimal(Planner):
    """Where totals are too finely spaced, it plays as if they were rounded down.

    A `rough` one rounds them to so many steps of a plain turn's score, and overlooks slight gains.
    """

    def __init__(self, economy: Economy, workers: int, rough: int = 0) -> None:
        if reason := why_unbounded(economy):
            raise EndlessError(reason)
        self._seconds = solve_seconds(economy)
        stages, plain = Stages(economy, eager=False), dice_table(economy, 0)
        self.solvers = [
            SharedTurnSolver(stage, RARE / max(economy.turns or 0, 20)) for stage in stages.all
        ]
        finer = plain.step / stages.grain
        self.exact = not rough and (finer <= 2 or self._seconds * finer <= ROUNDING_SAVES_SECONDS)
        grain = stages.grain if self.exact else plain.step * max(rough, 1)
        tie = (ROUGH_TIE if rough else TIE) * max(most_gain(plain), 1)
        super().__init__(stages, Axis(grain), tie, None)
        self._seconds *= plain.step / grain
        self._turns, self._workers = economy.turns or 0, workers
        self.solved = self._solve(self.axis)

    def _solve(self, axis: Axis) -> Solved:
        def solve() -> Solved:
            return induct(self.stages, self.solvers, self._turns, axis, self.tie, self._workers)

        if self._seconds < WORTH_STORING_SECONDS:
            return solve()
        key = f"{self.economy.rules.set({'name': 'any'}).to_dict()} {axis} {self.tie}"
        return Solved.of(stored(__name__, key, lambda: solve().arrays()))

    @functools.cached_property
    def _ceiling(self) -> Solved:
        return self.solved if self.exact else self._solve(self.axis._replace(up=True))

    def bounds(self, left: int) -> tuple[float, float]:
        """On the expected final total under that turn limit. They are equal where it is exact."""
        rounded_up = -(-self.economy.head_start // self.axis.grain) * self.axis.grain
        return self.start(left), self._start(self._ceiling.worth[left], rounded_up)

    def worth(self, left: int) -> Floats:
        return self.solved.worth[left]

    def plans(self, left: int) -> Ints:
        """A richer player follows the plan of the last total solved, which is within a tie."""
        width, stage = self.solved.width[left], self.stages.stage_of[None, :, None]
        banks = np.minimum(np.arange(width.shape[1]), left)[:, None, None]
        column = np.minimum(np.arange(width.max()), width[stage, banks] - 1)
        return np.ravel_multi_index((stage, banks, column), (*width.shape, width.max()))

    def batches(self, left: int, plans: Ints) -> Iterator[Batch]:
        width, later = self.solved.width[left], self.ahead(left - 1)
        stages, banks, columns = np.unravel_index(plans, (*width.shape, width.max()))
        for stage, places in itertools.groupby(range(len(plans)), stages.__getitem__):
            solver, run = self.solvers[stage], list(places)
            for start in range(0, len(run), LANES):
                some = run[start : start + LANES]
                totals = columns[some] * self.axis.grain
                policy = functools.partial(solver.policy, later, banks[some], totals)
                yield Batch(solver.stage, np.arange(len(some)), policy)
