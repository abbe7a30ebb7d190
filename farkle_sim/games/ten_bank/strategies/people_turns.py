"""A person's turn with each set of perks. None of this depends on prices, so it is kept."""

import functools

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Ints
from farkle_sim.core.people.model import PlayerModel
from farkle_sim.core.runtime.heap import trim_heap
from farkle_sim.engines.push_your_luck.asymptote import ENDLESS, EndlessError, safe_gain
from farkle_sim.engines.push_your_luck.backward import backward_seconds
from farkle_sim.engines.push_your_luck.forward import outcome
from farkle_sim.engines.push_your_luck.mdp import farkle_chance, forbid_banks_below
from farkle_sim.engines.push_your_luck.policy import Policy, one_line
from farkle_sim.engines.push_your_luck.quantal import ready_to_play, turn_values, values_at
from farkle_sim.engines.push_your_luck.rollout import (
    RollCounts,
)
from farkle_sim.games.farkle.exact.plan import TurnPlan, ValuedTurn
from farkle_sim.games.farkle.exact.truncated import solve_truncated
from farkle_sim.games.farkle.strategies.people import has_rescue, model_plan
from farkle_sim.games.farkle.tables.endings import endings
from farkle_sim.games.farkle.tables.turn import CompiledTurn, Role

from .fixed_policies import TurnOutcomes

# By estimate, and so the same on every machine.
SOLVED_SECONDS = 0.03  # of one backward induction; a larger turn gets rough values
FORESEEN_SECONDS = 0.008  # the same; in the shop a larger turn is judged by its mean alone
PATIENT_SECONDS = 0.002  # the same; a larger turn is worth far more than the bank that it spends
PATIENCE = 0.0, 0.55, 0.8  # of each way to play a turn
EXACT_SECONDS = 20
NEGLIGIBLE = 1e-10

# Of `most_gain`, best play banks 0.48 with six dice and 0.57 with twenty, or 0.76 if insured.
BANKED_SHARE, INSURED_SHARE = 0.55, 0.75
USUAL_FARKLE = 0.2  # of turns


def _backward_seconds(turn: CompiledTurn) -> float:
    if turn.most_gain == np.inf:
        raise EndlessError(f"with {len(turn.config.dice)} dice, {ENDLESS}")
    return backward_seconds(turn.mdp, 6 * turn.most_gain / turn.mdp.step)


def is_rough(turn: CompiledTurn) -> bool:
    return _backward_seconds(turn) > SOLVED_SECONDS


@functools.lru_cache(maxsize=64)
def valued_turn(turn: CompiledTurn) -> ValuedTurn:
    """A person plays each turn for its own points."""
    if is_rough(turn):
        return _roughly_valued(turn)
    return ValuedTurn(turn, solve_truncated(turn, turn.mdp).values())


def _roughly_valued(turn: CompiledTurn) -> ValuedTurn:
    """Rolling keeps the points in hand unless it farkles, and adds a share of the most gain."""
    mdp, ends = turn.mdp, endings(turn)
    times = ends.slopes[mdp.bank_ending] * (turn.role != Role.LOST)
    share = np.where(has_rescue(turn), INSURED_SHARE, BANKED_SHARE)
    gain = share * times * safe_gain(mdp, np.ones(len(times), np.bool_))
    lines = one_line(times * mdp.step * (1 - farkle_chance(mdp)), gain)
    minimum = turn.config.rules.turn.minimum
    n_scores = ceil_div(max(minimum, int(ends.cut[-1])), mdp.step) + 1
    ending = ends.by_score(n_scores)[0].max(axis=-1).astype(np.float64)
    forbid_banks_below(minimum, ending, mdp.step)
    values = turn_values(np.zeros((0, len(times))), lines, ending, ends.slopes * mdp.step)
    return ValuedTurn(turn, values)


def turn_habits(model: PlayerModel) -> PlayerModel:
    """Less the numbers that a turn does not read, so that more is shared."""
    return model.model_copy(update={"name": "any", "foresight": 1, "hoarding": 0.0, "sitting": 1})


def ways_to_play(turn: CompiledTurn) -> int:
    return len(PATIENCE) if _backward_seconds(turn) <= PATIENT_SECONDS else 1


def plan_for(turn: CompiledTurn, habits: PlayerModel, way: int) -> TurnPlan:
    return model_plan(valued_turn(turn), habits, habits.patience * PATIENCE[way])


@functools.lru_cache(maxsize=32)
def policy_for(turn: CompiledTurn, habits: PlayerModel, way: int) -> Policy:
    return ready_to_play(turn.mdp, plan_for(turn, habits, way).policy)


@functools.lru_cache(maxsize=1024)
def exact_outcomes(turn: CompiledTurn, habits: PlayerModel, way: int, node: int) -> TurnOutcomes:
    plan = plan_for(turn, habits, way)
    found = outcome(plan.mdp, plan.policy, plan.ends, node, EXACT_SECONDS, NEGLIGIBLE)
    return TurnOutcomes.of(found)


def forget_turns() -> None:
    """Free what is kept, which for a game with no cap is over 100 MiB."""
    for kept in (valued_turn, policy_for, exact_outcomes):
        kept.cache_clear()
    trim_heap()


def foreseen_outcomes(turn: CompiledTurn, habits: PlayerModel, way: int, node: int) -> TurnOutcomes:
    """A person expects a large turn to bring what best play's does, and to spend every use."""
    if _backward_seconds(turn) <= FORESEEN_SECONDS:
        return exact_outcomes(turn, habits, way, node)
    mdp, values, spent = turn.mdp, valued_turn(turn).values, turn.ready[0, turn.config.full]
    ends = np.array([mdp.bank_ending[spent], mdp.farkle_ending[spent]])
    mean = values_at(mdp, values, *np.array([[0], [node], [0]]))[0, 0]
    banked = round(mean / (1 - USUAL_FARKLE) / max(values.habits.bank_slope[ends[0]], 1))
    return TurnOutcomes(np.array([1 - USUAL_FARKLE, USUAL_FARKLE]), ends, np.array([banked, 0]))


def roll_counts(turn: CompiledTurn, turns: int, allowed: Ints | int | None) -> RollCounts:
    """For turns in which a tired player banks as soon as they can, after the rolls `allowed`."""
    is_roll, least = turn.role == Role.ROLL, ceil_div(turn.config.rules.turn.minimum, turn.mdp.step)
    limits = np.zeros(0, np.int64) if allowed is None else np.zeros(turns, np.int64) + allowed
    return RollCounts(np.zeros((turns, 2), np.int64), is_roll, is_roll, limits, max(least, 1))
