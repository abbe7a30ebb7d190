"""How a model of a person plays a turn: its numbers, laid over the values of best play."""

import itertools
import random

import numpy as np

from farkle_sim.core.jit.arrays import Bools
from farkle_sim.core.people.model import PlayerModel
from farkle_sim.engines.push_your_luck.mdp import farkle_chance
from farkle_sim.engines.push_your_luck.quantal import values_at, with_habits

from ..exact.plan import TurnPlan, ValuedTurn
from ..state.legal_moves import Action
from ..state.turn_state import State, TurnAction, lines
from ..tables.turn import CompiledTurn


def model_plan(valued: ValuedTurn, model: PlayerModel, patience: float = 0) -> TurnPlan:
    """`patience` is the share of a farkle's real risk that the player shrugs off."""
    (turn, values), unit = valued, valued.turn.roll_points
    caution = np.array(model._caution_by_dice())[turn.dice]
    caution = (caution - patience * farkle_chance(turn.mdp) if patience else caution) * at_risk(
        turn
    )
    keep_noise = model.noise if model.keep_noise is None else model.keep_noise
    habits = model.noise * unit, keep_noise * unit, model.keep_all, caution
    return TurnPlan(turn.mdp, with_habits(turn.mdp, values, *habits), turn)


def has_rescue(turn: CompiledTurn) -> Bools:
    """[node] whether the next farkle would be saved at any turn score."""
    rescues = [e.meaning.rescue and not e.min_turn_score for e in turn.config.effect_set.effects]
    held = np.array([any(itertools.compress(charges, rescues)) for charges in turn.charge_states])
    found: Bools = held[turn.charges_of]
    return found


def at_risk(turn: CompiledTurn) -> Bools:
    """[node] whether a person fears a farkle there."""
    return turn.is_ready & ~has_rescue(turn)


def drawn_action(plan: TurnPlan, state: State, luck: random.Random) -> TurnAction:
    """What the kernels might do here, for a player who spends each use at the first chance."""
    habits, turn = plan.policy.habits, plan.turn
    rolls: dict[object, tuple[int, int, TurnAction]] = {}
    banks: list[tuple[int, TurnAction]] = []
    for steps, after in sorted(lines(state), key=lambda line: line[1].turn_score):
        first = steps[0][1]
        if after.banked:
            banks.append((after.score, first))
        elif not after.done:  # of the keeps that leave the same dice, only the richest
            node = turn.node_of(after)
            rolls[node if isinstance(first, Action) else first] = (
                turn.score_index_at(after),
                node,
                first,
            )
    if not rolls:
        return state.actions[0]
    scores, nodes, actions = zip(*rolls.values(), strict=True)
    values = values_at(
        plan.mdp, plan.policy, np.array(scores), np.array(nodes), 0 * np.array(nodes)
    )[0]
    weights = np.exp((values - values.max()) / habits.keep_noise).tolist()
    (pick,) = luck.choices(range(len(values)), weights)
    if luck.random() < habits.keep_all:
        pick = int(np.lexsort((values, scores))[-1])
    points, bank = max(banks, key=lambda pair: pair[0], default=(-np.inf, actions[pick]))
    urge = (points - values[pick] + habits.caution[nodes[pick]] * scores[pick]) / habits.noise
    chosen: TurnAction = bank if 2 * luck.random() - 1 < np.tanh(urge / 2) else actions[pick]
    return chosen
