"""A strong strategy for games too large to solve.

Each holding group gets a few candidate ways to play its turn: best play for a bolder or a more
careful player, and for one who must reach some score. Each way's outcomes are sampled once.
Backward induction then picks a way and a basket for every state, as the exact solver does.
"""

import itertools

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.jit.streams import stream
from farkle_sim.core.runtime.memo import remembered
from farkle_sim.engines.push_your_luck.asymptote import ENDLESS, EndlessError, safe_gain
from farkle_sim.engines.push_your_luck.backward import Payoffs, backward_induction, backward_seconds
from farkle_sim.engines.push_your_luck.mdp import BANK, FARKLE, MDP, NEVER, digest
from farkle_sim.engines.push_your_luck.optimal import solve_for_points
from farkle_sim.engines.push_your_luck.packed_state import (
    PLAYING,
    ending_of,
    finished,
    pack,
    score_index_of,
)
from farkle_sim.engines.push_your_luck.policy import LinearValues, Policy, one_line, unlisted_policy
from farkle_sim.engines.push_your_luck.rollout import NO_COUNTS, NO_GOALS, RollCounts, play_turns
from farkle_sim.games.farkle.exact.plan import greedy_with_effects
from farkle_sim.games.farkle.scoring.hands import Hands
from farkle_sim.games.farkle.strategies.people import has_rescue
from farkle_sim.games.farkle.tables.turn import Role

from ..exact.optimal import why_unbounded
from ..exact.turn import require_bounded
from ..rules import Economy
from ..tables.shared_turns import HoldingGroup, HoldingGroups, dice_mdp
from ..tables.values import TotalAxis
from .fixed_policies import FixedPolicyPlanner, TurnOutcomes

BACKWARD_SECONDS = 1.0  # a holding group that would take longer is played like a plain turn
ROLLS_TO_SAMPLE, FEWEST_TURNS = 200_000, 48

# (what a farkle is worth, the least score worth banking), as shares of the holding group's typical
# gain.
_FIRST_WAYS = [(shift, 0.0) for shift in (0, -0.4, 0.25, 0.5, 0.8, 1.2, 1.8, 2.6)] + [
    (0.0, least_bank) for least_bank in (0.4, 0.6, 0.8, 1, 1.25, 1.5, 2, 2.5)
]
_MORE_WAYS = list(itertools.product((-1.0, 0.4), np.linspace(0.35, 2.6, LANES).tolist()))


class StrongPlanner(FixedPolicyPlanner):
    def __init__(self, economy: Economy) -> None:
        if reason := why_unbounded(economy):
            raise EndlessError(reason)
        holding_groups = HoldingGroups(economy, eager=True)
        grain = max(holding_groups.grain, holding_groups.base.step)
        super().__init__(holding_groups, TotalAxis(grain), 1e-3 * grain, None)
        self._candidates = remembered(self._policies)

    def ways(self, group: HoldingGroup) -> int:
        return sum(policy.lines.slope.shape[2] for policy in self._candidates(group).policies)

    def policy(self, group: HoldingGroup, way: int) -> tuple[Policy, int]:
        return self._candidates(group).policies[way // LANES], way % LANES

    def ends(self, group: HoldingGroup, way: int, node: int) -> TurnOutcomes:
        sampled = self._candidates(group).sampled
        if (way, node) not in sampled:
            sampled[way, node] = _sample(group, *self.policy(group, way), node)
        return sampled[way, node]

    def _policies(self, group: HoldingGroup) -> "_Candidates":
        """Holding groups that differ only in how they end share an MDP, and so their candidates."""
        key = digest(group.mdp), self.economy.rules.turn.minimum
        if key not in _CANDIDATES:
            if len(_CANDIDATES) >= 32:
                _CANDIDATES.clear()
            _CANDIDATES[key] = _Candidates(
                _candidate_policies(group, dice_mdp(self.economy, group.most.extra_dice))
            )
        return _CANDIDATES[key]


class _Candidates:
    def __init__(self, policies: list[Policy]) -> None:
        self.policies = policies
        self.sampled: dict[tuple[int, int], TurnOutcomes] = {}


_CANDIDATES: dict[tuple[str, int], _Candidates] = {}


def _candidate_policies(group: HoldingGroup, plain: MDP) -> list[Policy]:
    mdp, minimum = group.mdp, group.economy.rules.turn.minimum
    require_bounded(group)
    gain = max(group.most_gain, mdp.step)
    if gain == np.inf:
        raise EndlessError(f"with {group.most.extra_dice} extra dice, {ENDLESS}")
    n_scores = int((minimum + 6 * gain) / mdp.step) + 1
    seconds = backward_seconds(mdp, n_scores)
    if seconds > BACKWARD_SECONDS:
        return [_like_a_plain_turn(group, plain, minimum)]
    ways = np.array(_FIRST_WAYS + (_MORE_WAYS if seconds < BACKWARD_SECONDS / 30 else [])) * gain
    return [_solved(group, n_scores, minimum, *some.T) for some in ways.reshape(-1, LANES, 2)]


def _solved(
    group: HoldingGroup, n_scores: int, minimum: int, farkle: Floats, least_bank: Floats
) -> Policy:
    mdp = group.mdp
    scores = np.arange(n_scores)[:, None] * float(mdp.step)
    ending = np.empty((len(group.endings.slopes), n_scores, LANES))
    ending[BANK::2] = np.where(scores >= np.maximum(least_bank, minimum), scores, -np.inf)
    ending[FARKLE::2] = farkle
    rolls = group.turn.role[:, None] != Role.LOST
    slope = np.repeat(rolls * float(mdp.step), LANES, axis=1)
    offset = np.where(rolls, safe_gain(mdp, group.safe)[:, None], farkle)
    roll_value = backward_induction(mdp, Payoffs(ending, slope, offset))
    return unlisted_policy(
        np.where(group.safe, NEVER, 0), roll_value, one_line(slope, offset), ending
    )


def _like_a_plain_turn(group: HoldingGroup, plain: MDP, minimum: int) -> Policy:
    """Best play for points, except that a player with a rescue in hand rolls on."""
    best, turn = solve_for_points(plain, minimum, hurry=True), group.turn
    hands, dice = group.config.hands, np.minimum(turn.dice, group.dice)
    finer = plain.step / group.mdp.step
    by_dice = best.bank_index[
        [Hands.of(group.config.dice).holding(group.config.dice[:n]) for n in range(group.dice + 1)]
    ]
    never = has_rescue(turn) | (by_dice[dice] == NEVER)
    bank_index = np.where(never, NEVER, np.ceil(by_dice[dice] % NEVER * finer).astype(np.int64))
    if (
        len(hands.kinds) > 1
        or not finer.is_integer()
        or np.isin(turn.role, (Role.BEFORE_ROLL, Role.WITHIN_ROLL)).any()
    ):
        return greedy_with_effects(turn, bank_index)
    finer = int(finer)
    first_index, slope, offset = best.lines
    lines = LinearValues(
        first_index * finer, *(part.take(dice, axis=1) for part in (slope / finer, offset))
    )
    roll_value = np.repeat(best.roll_value.take(dice, axis=1), finer, axis=0)[:, :, None].copy()
    return unlisted_policy(bank_index, roll_value, lines, np.zeros((0, 0, 1)))


def _sample(group: HoldingGroup, policy: Policy, lane: int, node: int) -> TurnOutcomes:
    """Always from one seed, so that the strategy is the same on every run."""
    mdp = group.mdp

    def play(count: int, roll_counts: RollCounts) -> Ints:
        turns, lanes = np.full(count, pack(0, node, PLAYING)), np.full(count, lane, np.int8)
        play_turns(
            mdp,
            group.turn.alias_tables,
            policy,
            group.most_rolls,
            stream(0, 0),
            turns,
            lanes,
            roll_counts,
            NO_GOALS,
        )
        return turns

    every = np.ones(len(mdp.can_bank), np.bool_)
    roll_counts = RollCounts(np.zeros((FEWEST_TURNS, 2), np.int64), every, every)
    turns = play(FEWEST_TURNS, roll_counts)
    if (count := int(ROLLS_TO_SAMPLE / roll_counts.counts[:, 0].mean())) > FEWEST_TURNS:
        turns = play(count, NO_COUNTS)
    if len(finished(turns)) < len(turns):
        raise InputError(f"a turn of {group.dice} dice runs past {group.most_rolls:,} rolls")
    ends = np.array([score_index_of(turns), ending_of(mdp, turns)])
    (score_indices, endings), counts = np.unique(ends, axis=1, return_counts=True)
    return TurnOutcomes(counts / len(turns), endings.copy(), score_indices.copy())
