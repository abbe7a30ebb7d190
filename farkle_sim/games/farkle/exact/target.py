"""Playing one turn with effects for a goal: the chance of bringing home some number of points."""

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.limits import require_room
from farkle_sim.engines.push_your_luck.backward import capped, sweep, sweep_seconds
from farkle_sim.engines.push_your_luck.endings import Endings
from farkle_sim.engines.push_your_luck.mdp import FARKLE, forbid_banks_below
from farkle_sim.engines.push_your_luck.policy import Policy, capped_policy

from ..state.turn_state import State
from ..tables.turn import Turn


def rows_to_decide(turn: Turn, ends: Endings, minimum: int, goals: Ints) -> Ints:
    """[goal] a number of rows whose last can stand for every higher one."""
    step, forced = turn.table.step, turn.outfit.rules.turn.must_roll_hot_dice
    real = (ends.after >= 0) & (ends.times > 0)
    rate = np.where(real, ends.times / ends.over, 0).max(axis=-1)  # [ending, span]
    if not forced:  # then nobody rolls on with the goal in hand
        rate[FARKLE::2] = 0
    scores = np.ceil(np.maximum(goals, 1) / rate[rate > 0].min() * (1 + 1e-12) - 1e-6)
    kit = turn.outfit.kit
    cuts = kit.cuts(*(effect.on for effect in kit.effects)) if forced else [0]
    rows: Ints = -(-np.maximum(scores.astype(np.int64), max(minimum, *cuts)) // step) + 1
    return rows


def goal_payoffs(turn: Turn, ends: Endings, minimum: int, goals: Ints, level: float = 1) -> Floats:
    """[ending, row, goal] 1 where the turn brings more than that, and `level` for just so much."""
    rows = int(rows_to_decide(turn, ends, minimum, goals + (level < 1)).max())
    require_room(
        f"a table of {rows:,} turn scores",
        size=rows * (len(turn.dice) + 3 * len(ends.after)) * len(goals) * 8,
        seconds=sweep_seconds(turn.table, rows),
        fix="aim for fewer points, or use rounder points or fewer dice",
    )
    points = ends.by_row(rows)[0].max(axis=-1)[..., None]
    ending: Floats = np.where(points == goals, float(level), points > goals)
    forbid_banks_below(minimum, ending, turn.table.step)
    return ending


def goal_policy(turn: Turn, ends: Endings, minimum: int, goals: Ints, level: float = 1) -> Policy:
    """With a lane for each of up to `LANES` goals."""
    lanes = np.resize(goals, LANES if len(goals) > 1 else 1)
    ending = goal_payoffs(turn, ends, minimum, lanes, level)
    payoffs = capped(ending if len(goals) > 1 else ending[..., 0])
    return capped_policy(sweep(turn.table, payoffs), ending)


def goal_chances(turn: Turn, ends: Endings, minimum: int, goals: Ints) -> Floats:
    """[goal] the best chance of each, from the turn's start."""
    chances = [
        goal_policy(turn, ends, minimum, some).rolled[0, turn.start(), : len(some)].copy()
        for some in np.split(goals, range(LANES, len(goals), LANES))
    ]
    found: Floats = np.minimum(np.concatenate(chances), 1)
    return found


def chance_of_rolling(turn: Turn, policy: Policy, state: State, lane: int = 0) -> float:
    """From a capped policy whose worths are chances."""
    row = min(turn.row_at(state), policy.top)
    return min(float(policy.rolled[row, turn.node_of(state), lane]), 1.0)
