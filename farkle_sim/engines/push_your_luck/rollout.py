"""Monte Carlo simulation of a policy: the kernel that plays many turns with random rolls."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.alias_tables import AliasTables, draw
from farkle_sim.core.jit.arrays import Array, Bools, Ints, Words, segment_ids
from farkle_sim.core.jit.kernel import inlined, kernel, outlined, shared

from .mdp import MDP, NEVER
from .packed_state import BANKED, FARKLED, PLAYING, after, node_of, score_index_of, status_of
from .policy import BLANK, Policy, aimed, decide, is_random, listed
from .quantal import draw_decision

SIDE_BY_SIDE = 1024

# Under bounded rules every turn ends by itself, and the cap on rolls is only a backstop.
MOST_ROLLS, MOST_ROLLS_UNBOUNDED = 10**7, 1000


class RollCounts(NamedTuple):
    counts: Ints  # [turn] its rolls, and its hot dice
    is_roll: Bools  # [node]
    is_hot: Bools  # [node] a keep that leads here is hot dice
    allowed: Ints = np.zeros(0, np.int64)  # [turn] from this roll on, it banks as soon as it can
    least_index: int = 0  # to bank


class Goals(NamedTuple):
    score_index: Ints  # [turn] it banks as soon as it can bank this score index
    richest: Ints  # [class] the most steps of score that it can add


class RolloutWorkspace(NamedTuple):
    """[`SIDE_BY_SIDE`]"""

    playing: Array
    rolls: Ints
    steps: Ints


NO_LANES, NO_GOALS = np.zeros(0, np.int8), Goals(*np.zeros((2, 0), np.int64))
NO_COUNTS = RollCounts(np.zeros((0, 2), np.int64), *np.zeros((2, 0), np.bool_))


def roll_cap(unbounded: bool) -> int:
    """The rolls after which a turn is unfinished."""
    return MOST_ROLLS_UNBOUNDED if unbounded else MOST_ROLLS


def richest_rolls(mdp: MDP) -> Ints:
    """For `Goals`. A multiplier can add any number, and a tabulated function lists no moves."""
    steps = np.where(mdp.move_times > 1, NEVER // 2, mdp.move_steps)[mdp.choice]
    richest = np.full(len(mdp.chance), 0 if len(steps) else NEVER // 2)
    np.maximum.at(richest, segment_ids(mdp.choice_offsets), steps)
    return richest


@shared
def rollout_workspace() -> RolloutWorkspace:
    numbers = np.empty((2, SIDE_BY_SIDE), np.int64)
    return RolloutWorkspace(np.empty(SIDE_BY_SIDE, uintp), numbers[0], numbers[1])


@kernel
def play_turns(
    mdp: MDP,
    alias_tables: AliasTables,
    policy: Policy,
    most_rolls: int,
    rng: Words,
    turns: Ints,
    lanes: Ints,
    roll_counts: RollCounts,
    goals: Goals,
) -> None:
    play_turns_in(
        rollout_workspace(),
        mdp,
        alias_tables,
        policy,
        most_rolls,
        rng,
        turns,
        lanes,
        roll_counts,
        goals,
    )


@outlined
def play_turns_in(
    workspace: RolloutWorkspace,
    mdp: MDP,
    alias_tables: AliasTables,
    policy: Policy,
    most_rolls: int,
    rng: Words,
    turns: Ints,
    lanes: Ints,
    roll_counts: RollCounts,
    goals: Goals,
) -> None:
    """Play each of the packed `turns` to its end. If `roll_counts` has rows, count rolls
    and hot dice.

    Each turn follows its own one of the policy's `lanes`, or the first if none are given.

    One random number picks the class of a whole roll. A turn on its own is a chain of look-ups
    and a branch that no processor can predict, so turns go side by side, a roll of each at a
    time: the look-ups overlap, and an ended turn drops out of `playing` without a branch.
    """
    playing, rolls, steps = workspace
    for first in range(0, len(turns), SIDE_BY_SIDE):
        count = min(SIDE_BY_SIDE, len(turns) - first)
        for i in range(count):
            playing[i] = first + i
        for _ in range(most_rolls):
            if _roll_each(alias_tables, policy, rng, turns, playing[:count], rolls, steps):
                for i in range(count if is_random(policy) else 0):
                    score_index, node = (
                        score_index_of(turns[playing[i]]),
                        node_of(turns[playing[i]]),
                    )
                    steps[i] = draw_decision(mdp, policy, score_index, node, rolls[i], rng)
                for i in range(0 if is_random(policy) else count):
                    if steps[i] == BLANK:
                        score_index, node = (
                            score_index_of(turns[playing[i]]),
                            node_of(turns[playing[i]]),
                        )
                        lane = lanes[playing[i]] if len(lanes) else 0
                        steps[i] = decide(mdp, policy, score_index, node, rolls[i], lane)
            for i in range(count if len(goals.score_index) else 0):
                score_index, goal = score_index_of(turns[playing[i]]), goals.score_index[playing[i]]
                if score_index + goals.richest[uintp(rolls[i])] >= goal:
                    steps[i] = aimed(mdp, score_index, rolls[i], steps[i], goal)
            if len(roll_counts.counts):
                _count_rolls(playing[:count], steps, turns, roll_counts)
            for i in range(count if len(roll_counts.allowed) else 0):
                if roll_counts.counts[playing[i], 0] >= roll_counts.allowed[playing[i]]:
                    score_index = score_index_of(turns[playing[i]])
                    steps[i] = aimed(mdp, score_index, rolls[i], steps[i], roll_counts.least_index)
            count = _move_on(playing[:count], steps, turns)
            if count == 0:
                break


@outlined
def _roll_each(
    alias_tables: AliasTables,
    policy: Policy,
    rng: Words,
    turns: Ints,
    playing: Array,
    rolls: Ints,
    steps: Ints,
) -> bool:
    """Roll for each turn, and look up its step. Returns whether any is not listed."""
    unlisted = False
    for i in range(len(playing)):
        turn = turns[playing[i]]
        roll = rolls[i] = draw(alias_tables, node_of(turn), rng)
        step = steps[i] = listed(policy, score_index_of(turn), node_of(turn), roll)
        unlisted |= step == BLANK
    return unlisted


@inlined
def _move_on(playing: Array, steps: Ints, turns: Ints) -> int:
    """Take each step, and close up `playing`. Returns how many turns go on."""
    still = 0
    for i in range(len(playing)):
        turn, step = playing[i], steps[i]
        turns[turn] = after(turns[turn], step)
        playing[uintp(still)] = turn
        still += status_of(step) == PLAYING
    return still


@inlined
def _count_rolls(playing: Array, steps: Ints, turns: Ints, roll_counts: RollCounts) -> None:
    for i in range(len(playing)):
        roll_counts.counts[playing[i], 0] += roll_counts.is_roll[node_of(turns[playing[i]])]
        roll_counts.counts[playing[i], 1] += (
            score_index_of(steps[i]) > 0 and roll_counts.is_hot[node_of(steps[i])]
        )


@kernel
def final_score_indices(turns: Ints) -> Ints:
    """The score index that each finished turn banked, 0 for a farkle.

    They are written over `turns`.
    """
    finished = 0
    for turn in turns:
        turns[uintp(finished)] = score_index_of(turn) * (status_of(turn) == BANKED)
        finished += (status_of(turn) == BANKED) | (status_of(turn) == FARKLED)
    return turns[:finished]
