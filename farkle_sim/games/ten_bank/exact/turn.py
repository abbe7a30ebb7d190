"""Best play within one turn of the game, given what the rest of the game is worth."""

import functools
import math

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.limits import require_room
from farkle_sim.engines.push_your_luck.asymptote import (
    ENDLESS,
    EndlessError,
    safe_gain,
    unbounded_nodes,
)
from farkle_sim.engines.push_your_luck.backward import Payoffs, backward_induction, backward_seconds
from farkle_sim.engines.push_your_luck.mdp import BANK, NEVER, forbid_banks_below
from farkle_sim.engines.push_your_luck.policy import Policy, one_line, unlisted_policy
from farkle_sim.games.farkle.exact.truncated import TruncatedSolution, solve_truncated

from ..tables.shared_turns import HoldingGroup
from ..tables.values import UNLIMITED_MONEY, Continuation, end_values


def require_bounded(group: HoldingGroup) -> TruncatedSolution | None:
    """Returns the turn solved for points, if only that can tell."""
    held = zip(group.effect_set.effects, group.most.charges, strict=True)
    if any(n and effect.compounds for effect, n in held):
        return solve_truncated(group.turn, group.mdp)
    if unbounded_nodes(group.mdp)[group.turn.start()]:
        extra = group.most.extra_dice
        raise EndlessError(f"with {extra} extra dice, {ENDLESS}" if extra else ENDLESS)
    return None


class SharedTurnSolver:
    """Solves the turn of a holding group, for any number of banks and any total.

    It goes up to a horizon: a score that no strategy passes with more than the chance `rare`. Past
    that, the player rolls what cannot farkle and banks the rest.
    """

    def __init__(self, group: HoldingGroup, rare: float) -> None:
        self.group, self._rare = group, rare
        self._compounding = require_bounded(group)

    @property
    def horizon(self) -> tuple[int, float]:
        """That number of score indices, and the best chance of passing them."""
        return len(self.reach) - 1, float(self.reach[-1])

    @functools.cached_property
    def reach(self) -> Floats:
        """[score index] the best chance of gaining that much from any node, up to the horizon."""
        mdp = self.group.mdp
        n_nodes = len(mdp.can_bank)
        n_scores = 32
        while True:
            self._check(n_scores)
            passed = Payoffs(
                np.zeros((len(self.group.endings.slopes), n_scores)),
                np.zeros(n_nodes),
                np.ones(n_nodes),
            )
            chances = backward_induction(mdp, passed).max(axis=1)
            if chances[0] <= self._rare:
                return np.append(chances, 1)[::-1]
            # The chance falls off about geometrically.
            n_scores = math.ceil(
                n_scores * min(math.log(self._rare) / math.log(min(chances[0], 0.9)), 4) + 2
            )

    def _check(self, n_scores: int) -> None:
        require_room(
            f"a turn of {self.group.dice} dice over {n_scores:,} turn scores",
            size=4
            * n_scores
            * (len(self.group.mdp.can_bank) + len(self.group.endings.slopes))
            * LANES
            * 8,
            seconds=backward_seconds(self.group.mdp, n_scores),
            fix="use rounder points, fewer dice or a lower turn score",
        )

    @functools.cached_property
    def _gain(self) -> Floats:
        return safe_gain(self.group.mdp, self.group.safe)

    def policy(
        self, continuation: Continuation, banks: Ints, totals: Ints, further: int = 0
    ) -> Policy:
        """Solve up to `LANES` states at once, over `further` score indices than the horizon."""
        group, mdp, n_scores = self.group, self.group.mdp, self.horizon[0] + further
        self._check(n_scores)
        lanes = np.resize(banks, LANES), np.resize(totals, LANES)
        ending = end_values(group.endings, continuation, np.arange(n_scores), *lanes)
        payoffs, minimum = self.payoffs(ending), group.economy.rules.turn.minimum
        forbid_banks_below(minimum, ending, mdp.step)
        if minimum > n_scores * mdp.step:  # it is out of reach, so the last score is no guide
            payoffs = Payoffs(ending, 0 * payoffs.slope, ending[mdp.farkle_ending, -1])
        return self.policy_of(payoffs, backward_induction(mdp, payoffs))

    def policy_of(self, payoffs: Payoffs, roll_value: Floats) -> Policy:
        least = ceil_div(self.group.economy.rules.turn.minimum, self.group.mdp.step)
        lines = one_line(payoffs.slope, payoffs.offset)
        bank_index = np.where(self.group.safe, NEVER, least)
        return unlisted_policy(bank_index, roll_value, lines, payoffs.ending)

    def payoffs(self, ending: Floats) -> Payoffs:
        """These [ending, score index, lane] values, with the lines that go on past the horizon."""
        mdp = self.group.mdp
        slope = np.repeat(self.group.endings.slopes[mdp.bank_ending, None], LANES, axis=1)
        last, last_score = ending[mdp.bank_ending, -1], (ending.shape[1] - 1) * mdp.step
        return Payoffs(ending, slope * mdp.step, last + slope * (self._gain[:, None] - last_score))

    def error(self, continuation: Continuation) -> float:
        """The most that the horizon can move any state's value.

        Just past it, the truth and the line that stands in for it both lie between stopping at once
        with no money, and ending in the best way, with unlimited money, after all possible gain.
        """
        group, mdp, (n_scores, chance) = self.group, self.group.mdp, self.horizon
        longest = int(np.max(mdp.move_steps, initial=0))
        landing = (n_scores + longest) * math.ceil(
            np.max(mdp.move_times / mdp.move_over, initial=1)
        )
        held = zip(group.effect_set.effects, group.most.charges, strict=True)
        times = math.ceil(math.prod(e.meaning.times**n for e, n in held if e.on == "hot_dice"))
        furthest = (landing + math.ceil(group.most_gain / mdp.step)) * times
        if best := self._compounding:  # it counts a bank's effects too, which only adds
            most_points = max(
                best.node_bounds(node, landing)[1] for node in range(len(mdp.can_bank))
            )
            furthest = math.ceil(
                most_points / mdp.step / min(group.endings.slopes[BANK::2].min(), 1)
            )
        banks = np.arange(1, continuation.value.shape[1])
        least = end_values(group.endings, continuation, np.array([n_scores - 1]), banks, 0 * banks)[
            :, 0
        ]
        most = end_values(
            group.endings, continuation, np.array([furthest]), banks, 0 * banks + UNLIMITED_MONEY
        )
        rules = group.economy.rules.turn
        may_stop = not rules.must_roll_hot_dice and rules.minimum <= (n_scores - 1) * mdp.step
        lower = (least[BANK::2] if may_stop else least).min(axis=0)
        return chance * float((most[:, 0].max(axis=0) - lower).max())
