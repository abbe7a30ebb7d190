"""Best play of the whole game: sizing the job, solving it, and playing by the result."""

import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints, segment_ids
from farkle_sim.core.jit.cache import stored
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.limits import MAX_SECONDS
from farkle_sim.engines.push_your_luck.asymptote import (
    ENDLESS,
    EndlessError,
    most_gain,
    unbounded_nodes,
)
from farkle_sim.engines.push_your_luck.backward import backward_seconds
from farkle_sim.engines.push_your_luck.mdp import MDP
from farkle_sim.games.farkle.scoring.effect_set import EffectSet
from farkle_sim.games.farkle.scoring.turn_config import TurnConfig

from ..rules import Economy
from ..tables.planner import PlanBatch, Planner
from ..tables.shared_turns import HoldingGroups, dice_mdp
from ..tables.values import TotalAxis
from .backward import Solved, solve_game
from .solo_turn import SoloTurnSolver, can_share, likely_to_share
from .turn import SharedTurnSolver

NO_LIMIT = (
    "with no turn limit a farkle costs nothing, so a patient player banks only ever larger turns"
)
RARE = 8e-5  # over a whole game, the most chance of passing the horizon of a turn
TIE = 4e-6  # values closer than this share of a plain turn's are equal
ROUGH_TIE = 2e-3
ROUNDING_SAVES_SECONDS = 120
WORTH_STORING_SECONDS = 0.5
WORTH_SHARING_SECONDS = 0.2  # a quicker game has too few states to share much


def why_unbounded(economy: Economy) -> str | None:
    """The reason that the game has no best score, where that is quick to see."""
    if unbounded_nodes(dice_mdp(economy, 0))[-1]:
        return ENDLESS
    if economy.turns is not None:
        return None
    if economy.shop.farkle_costs_bank or not reaches_hot_dice(dice_mdp(economy, 0)):
        raise InputError("this game can only be solved under a turn limit; set shop.turn_limit")
    return NO_LIMIT


def reaches_hot_dice(mdp: MDP) -> bool:
    reached = np.zeros(len(mdp.can_bank), np.bool_)
    from_node, full = segment_ids(mdp.move_offsets), len(reached) - 1
    for node in range(full, 0, -1):
        if node == full or reached[node]:
            reached[mdp.move_node[from_node == node]] = True
    return bool(reached[full])


def _step(mdp: MDP, economy: Economy) -> int:
    """Of the turn score, without building the tables."""
    mid_turn = [
        effect for effect in economy.effect_set.effects if effect.on in ("keep", "hot_dice")
    ]
    fractions = any(effect.meaning.times.denominator > 1 for effect in mid_turn)
    return math.gcd(mdp.step, fractions, *(effect.meaning.add for effect in mid_turn))


def _weight(config: TurnConfig) -> float:
    """How many times a plain turn's choices a charge state has, with per-turn uses counted in."""
    bare = TurnConfig(config.rules, EffectSet(), (), config.extra_dice)
    a_game = (
        n + 1
        for e, n in zip(config.effect_set.effects, config.charges, strict=True)
        if e.mid_turn and e.uses_per_game
    )
    return config.size() / bare.size() / math.prod(a_game)


def solve_seconds(economy: Economy) -> float:
    """A rough cost of solving. It stops counting once past the limit, so a refusal is quick."""
    if economy.can_run_away:
        raise TooLargeError(
            "best play can only be solved under a cap on dice; set shop.max_extra_dice, or "
            "simulate a strategy such as regular"
        )
    turns = economy.turns or 0
    states = sum(min(left, economy.most_banks) for left in range(1, turns + 1))
    charge_states = len(economy.holdings) // (economy.most_extra + 1)
    seconds = 0.0
    for extra in range(economy.most_extra + 1):
        mdp = dice_mdp(economy, extra)
        if unbounded_nodes(mdp)[-1]:
            raise EndlessError(f"with {extra} extra dice, {ENDLESS}")
        fullest = economy.config(economy.holdings[-1]._replace(extra_dice=extra))
        gain, step = most_gain(mdp), _step(mdp, economy)
        # Totals matter up to about the price of all that could be worth buying.
        spend = sum(
            ware.price * (economy.most_extra // ware.dice if ware.dice else ware.limit)
            for ware in economy.wares
            if ware.price < 50 * gain
        )
        spend += sum(
            w.price * turns // 3 for w in economy.wares if w.banks and not economy.can_wait(w)
        )
        columns = 1 + (3.2 if economy.shop.dice_expire else 0.6) * spend / mdp.step
        n_scores = 100 + 13 * gain / step
        a_pass = charge_states * backward_seconds(mdp, n_scores) * _weight(fullest)
        own_share = 1.0  # of a turn's scores, which each state solves for itself
        if likely_to_share(economy):
            own_share = min(columns / 2 / n_scores + 0.02, 1)
        seconds += a_pass * (1.3 * turns + own_share * states * columns / LANES)
        if seconds > MAX_SECONDS:
            fix = f"lower shop.max_extra_dice to {extra - 1}, or " if extra else ""
            raise TooLargeError(
                f"this game is too large to solve exactly: it needs at least {seconds / 60:,.0f} "
                f"minutes (limit {MAX_SECONDS // 60}); {fix}lower shop.turn_limit or shop.banks, "
                "or use rounder points. The strategy 'strong' can be simulated at any cap"
            )
    return seconds


class OptimalPlanner(Planner):
    """Where totals are too finely spaced, it plays as if they were rounded down.

    A `rough` one rounds them to so many steps of a plain turn's score, and overlooks slight gains.
    """

    def __init__(self, economy: Economy, workers: int, rough: int = 0) -> None:
        if reason := why_unbounded(economy):
            raise EndlessError(reason)
        self._seconds = solve_seconds(economy)
        holding_groups, plain = HoldingGroups(economy, eager=False), dice_mdp(economy, 0)
        self.solvers = [
            SharedTurnSolver(group, RARE / max(economy.turns or 0, 20))
            for group in holding_groups.all
        ]
        finer = plain.step / holding_groups.grain
        self.exact = not rough and (finer <= 2 or self._seconds * finer <= ROUNDING_SAVES_SECONDS)
        grain = holding_groups.grain if self.exact else plain.step * max(rough, 1)
        tie = (ROUGH_TIE if rough else TIE) * max(most_gain(plain), 1)
        super().__init__(holding_groups, TotalAxis(grain), tie, None)
        self._seconds *= plain.step / grain
        shares = self._seconds > WORTH_SHARING_SECONDS
        self._solos = [
            SoloTurnSolver(solver, tie) if shares and can_share(solver.group) else None
            for solver in self.solvers
        ]
        self._turns, self._workers = economy.turns or 0, workers
        self.solved = self._solve(self.axis)

    def _solve(self, axis: TotalAxis) -> Solved:
        def solve() -> Solved:
            turns = self.holding_groups, self.solvers, self._solos, self._turns
            return solve_game(*turns, axis, self.tie, self._workers)

        if self._seconds < WORTH_STORING_SECONDS:
            return solve()
        key = f"{self.economy.rules.set({'name': 'any'}).to_dict()} {axis} {self.tie}"
        return Solved.of(stored(__name__, key, lambda: solve().arrays()))

    @functools.cached_property
    def _upper_bound(self) -> Solved:
        return self.solved if self.exact else self._solve(self.axis._replace(up=True))

    def bounds(self, left: int) -> tuple[float, float]:
        """On the expected final total under that turn limit. They are equal where it is exact."""
        rounded_up = ceil_div(self.economy.head_start, self.axis.grain) * self.axis.grain
        return self.start(left), self._start(self._upper_bound.value[left], rounded_up)

    def value(self, left: int) -> Floats:
        return self.solved.value[left]

    def plans(self, left: int) -> Ints:
        """A richer player follows the plan of the last total solved, which is within a tie."""
        width, group = self.solved.width[left], self.holding_groups.group_of[None, :, None]
        banks = np.minimum(np.arange(width.shape[1]), left)[:, None, None]
        column = np.minimum(np.arange(width.max()), width[group, banks] - 1)
        return np.ravel_multi_index((group, banks, column), (*width.shape, width.max()))

    def batches(self, left: int, plans: Ints, totals: Ints | None = None) -> Iterator[PlanBatch]:
        """A plan also serves the totals that best play need not tell from its own.

        To value any other play, give the real `totals`.
        """
        width, later = self.solved.width[left], self.continuation(left - 1)
        group_indices, banks, columns = np.unravel_index(plans, (*width.shape, width.max()))
        totals = columns * self.axis.grain if totals is None else totals
        for group, places in itertools.groupby(range(len(plans)), group_indices.__getitem__):
            solver, run = self.solvers[group], list(places)
            either = self._solos[group] or solver
            for start in range(0, len(run), LANES):
                some = run[start : start + LANES]
                policy = functools.partial(either.policy, later, banks[some], totals[some])
                yield PlanBatch(solver.group, np.arange(len(some)), policy)
