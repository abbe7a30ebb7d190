"""A strategy compiled into arrays, and how a kernel reads a decision from them."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.kernel import inlined, kernel, shared

from .mdp import MDP, NEVER, landing
from .packed_state import (
    BANKED,
    FARKLED,
    MAX_SCORE_INDEX,
    PLAYING,
    UNDECIDED,
    node_of,
    pack,
    score_index_of,
    status_of,
)

TIE = 1e-13  # values this close, as a share, are equal

UNLISTED = -NEVER
BLANK = 0  # a place in the list that is filled in when play first gets there
MOST_LISTED = 2**20


class LinearValues(NamedTuple):
    """The value of a node, as `slope * score_index + offset`."""

    first_index: Ints  # [line] where each begins to hold
    slope: Floats  # [line, node, lane]
    offset: Floats  # [line, node, lane]


class Habits(NamedTuple):
    """How a person departs from best play. `quantal` has the model, and reads these."""

    noise: float  # in points
    keep_noise: float
    keep_all: float
    caution: Floats  # [node] what each score index in hand takes off the value of rolling
    bank_slope: Floats  # [ending] what each score index past the policy's `ending` adds to it
    chances: Floats  # [score index, slot] of each decision, where those are listed
    decisions: Ints  # [score index, slot]
    first_listed: int = 0  # score index


NO_HABITS = Habits(
    0.0, 0.0, 0.0, np.zeros(0), np.zeros(0), np.zeros((0, 0)), np.zeros((0, 0), np.int64)
)


class Policy(NamedTuple):
    """A decision for each class of roll in each state.

    A listed decision takes one look-up. Any other is worked out from the values: the best move
    wins.

    A policy from backward induction on several problems has a lane for each, and their `ending`
    payoffs, which say when to bank. With no `ending`, a bank is worth its points, and `bank_index`
    says when. With a `top`, that score index stands for every higher one.

    A policy whose `habits` have noise is random, and `decide` does not apply to it.
    """

    listing: Ints  # [score index, node] add the class of a roll to find its decision; or UNLISTED
    decisions: Ints  # packed: steps of score gained, the node left, and how the turn then stands
    bank_index: Ints  # [node] bank from this score index up
    roll_value: Floats  # [score index, node, lane] the value of rolling
    lines: LinearValues  # the same past those score indices; with no lines, only the list decides
    ending: Floats  # [ending, score index, lane]
    top: int = NEVER
    habits: Habits = NO_HABITS


@shared
def is_random(policy: Policy) -> bool:
    return policy.habits.noise > 0


@shared
def slots_of(mdp: MDP, roll: int) -> tuple[int, int]:
    """A class has a slot for rolling on after each choice, and a last one for ending the turn."""
    return mdp.choice_offsets[roll] + roll, mdp.choice_offsets[roll + 1] + roll + 1


def one_line(slope: Floats, offset: Floats) -> LinearValues:
    """From [node] or [node, lane] arrays."""
    shape = (1, len(slope), -1)
    return LinearValues(np.zeros(1, np.int64), slope.reshape(shape), offset.reshape(shape))


def unlisted_policy(
    bank_index: Ints, roll_value: Floats, lines: LinearValues, ending: Floats
) -> Policy:
    nothing = np.zeros((0, len(bank_index)), np.int64), np.zeros(0, np.int64)
    return Policy(*nothing, bank_index, roll_value, lines, ending)


def capped_policy(roll_value: Floats, ending: Floats) -> Policy:
    """From a capped backward pass, with lanes or without."""
    n_scores, n_nodes = roll_value.shape[:2]
    flat = np.zeros((n_nodes, 1))
    lanes = roll_value.reshape(n_scores, n_nodes, -1), ending.reshape(len(ending), n_scores, -1)
    policy = unlisted_policy(np.zeros(n_nodes, np.int64), lanes[0], one_line(flat, flat), lanes[1])
    return policy._replace(top=n_scores - 1)


def one_lane(mdp: MDP, policy: Policy, lane: int) -> Policy:
    """A lane on its own, with a blank list for the score indices that most turns stay within."""
    n_nodes, classes = len(policy.bank_index), len(mdp.chance)
    n_scores = min(max(20_000 // mdp.step, 400), MOST_LISTED // classes)
    first_index, *lines = policy.lines
    slope, offset, roll_value, ending = (
        np.ascontiguousarray(part[..., lane : lane + 1])
        for part in (*lines, policy.roll_value, policy.ending)
    )
    listing = np.repeat(np.arange(n_scores) * classes, n_nodes).reshape(n_scores, n_nodes)
    blanks = np.zeros(n_scores * classes, np.int64)
    lane_lines = LinearValues(first_index, slope, offset)
    return Policy(listing, blanks, policy.bank_index, roll_value, lane_lines, ending, policy.top)


def value_policy(mdp: MDP, bank_index: Ints, roll_value: Floats, lines: LinearValues) -> Policy:
    """A policy of one lane, that banks by `bank_index`."""
    roll_value = roll_value.reshape(-1, len(bank_index), 1)
    return one_lane(mdp, unlisted_policy(bank_index, roll_value, lines, np.zeros((0, 0, 1))), 0)


def greedy_policy(mdp: MDP, bank_index: Ints, promise: Floats | float = 0) -> Policy:
    """Take the most points, counting those that each node may `promise`.

    Bank from these score indices.
    """
    flat = np.zeros(len(bank_index))
    lines = one_line(flat + mdp.step, flat + promise)
    return value_policy(mdp, bank_index, np.zeros(0), lines)


def listed_policy(listing: Ints, decisions: Ints) -> Policy:
    """A policy that is undecided wherever it is not listed."""
    n_nodes = listing.shape[1]
    nothing = np.zeros((0, n_nodes, 1))
    no_lines = LinearValues(np.zeros(0, np.int64), nothing, nothing)
    return Policy(listing, decisions, np.full(n_nodes, NEVER), nothing, no_lines, nothing)


def steady_index(mdp: MDP, policy: Policy) -> int:
    """A score index from which the policy decides every roll the same way for ever."""
    if len(policy.lines.first_index) == 0 or policy.ending.size or (mdp.move_times > 1).any():
        return NEVER
    never_banks = (policy.bank_index == NEVER) & (np.diff(mdp.class_offsets) > 0)
    slopes = np.unique(np.append(policy.lines.slope[-1, never_banks], mdp.step))
    offsets = np.append(policy.lines.offset[-1, never_banks], 0)
    spread = np.ptp(offsets) + float(np.max(mdp.move_steps, initial=0)) * mdp.step
    lines_cross = spread / np.diff(slopes).min(initial=np.inf)
    turning = np.concatenate((policy.bank_index, mdp.move_from, mdp.move_until))
    last_threshold = turning[turning < NEVER].max(initial=0)
    last_line = max(policy.lines.first_index[-1], len(policy.roll_value))
    return int(min(max(last_line, last_threshold, lines_cross + 1), NEVER))


@inlined
def listed(policy: Policy, score_index: int, node: int, roll: int) -> int:
    """The decision for a class of roll if it is listed, and otherwise `BLANK`."""
    if score_index >= len(policy.listing):
        return BLANK
    place = policy.listing[uintp(score_index), uintp(node)]
    decision: int = BLANK if place == UNLISTED else policy.decisions[uintp(place + roll)]
    return decision


@inlined
def decide(mdp: MDP, policy: Policy, score_index: int, node: int, roll: int, lane: int = 0) -> int:
    """The decision for a class of roll. Threads that fill in one blank write the same thing."""
    decision = listed(policy, score_index, node, roll)
    if decision == BLANK:
        decision = _best_move(mdp, policy, score_index, node, roll, lane)
        if score_index < len(policy.listing) and policy.listing[score_index, node] != UNLISTED:
            policy.decisions[policy.listing[score_index, node] + roll] = decision
    return decision


@inlined
def aimed(mdp: MDP, score_index: int, roll: int, decision: int, goal: int) -> int:
    """The decision for a class of roll, unless there is a way to bank the score index `goal` or
    more.
    """
    to, next_node = score_index + score_index_of(decision), node_of(decision)
    if to >= goal and (
        status_of(decision) == BANKED or (to > score_index and mdp.can_bank[next_node])
    ):
        return pack(to - score_index, next_node, BANKED)
    for choice in range(uintp(mdp.choice_offsets[roll]), uintp(mdp.choice_offsets[roll + 1])):
        move = uintp(mdp.choice[choice])
        to = landing(mdp, score_index, move)
        if to >= goal and mdp.move_banks[move]:
            return pack(to - score_index, int(mdp.move_node[move]), BANKED)
    return decision


@inlined
def _best_move(mdp: MDP, policy: Policy, score_index: int, node: int, roll: int, lane: int) -> int:
    """Among equal moves: one that banks, then the first, which keeps the fewest dice."""
    if len(policy.lines.first_index) == 0:
        return pack(0, node, UNDECIDED)
    line = line_at(policy.lines, score_index, 0)
    decision, most = pack(0, node, FARKLED), -np.inf
    for choice in range(uintp(mdp.choice_offsets[roll]), uintp(mdp.choice_offsets[roll + 1])):
        move = uintp(mdp.choice[choice])
        to, next_node = landing(mdp, score_index, move), mdp.move_node[move]
        if to > MAX_SCORE_INDEX // 2:
            return pack(0, node, UNDECIDED)
        if to >= 0:
            value, banks = value_at(mdp, policy, line, to, next_node, lane, mdp.move_banks[move])
            # To win, a move must clear the best by `edge`; to bank is worth two edges more.
            edge = TIE * abs(value)
            value += 2 * edge * banks
            wins = value - edge > most
            decision = (
                pack(to - score_index, next_node, BANKED if banks else PLAYING)
                if wins
                else decision
            )
            most = value if wins else most
    return decision


@inlined
def value_at(
    mdp: MDP, policy: Policy, line: int, score_index: int, node: int, lane: int, may_bank: bool
) -> tuple[float, bool]:
    """What it is worth to land here, and whether to bank.

    `line` is one at or below the score index.
    """
    score_index = min(score_index, policy.top)
    at, next_node, k = uintp(score_index), uintp(node), uintp(lane)
    if score_index < policy.ending.shape[1]:
        roll_value = policy.roll_value[at, next_node, k]
        banked = policy.ending[uintp(mdp.bank_ending[next_node]), at, k]
        banks = may_bank & (banked + TIE * abs(banked) >= roll_value)
        return banked if banks else roll_value, banks
    banks = may_bank & (score_index >= policy.bank_index[next_node])
    if banks and policy.ending.size == 0:
        return float(score_index * mdp.step), True
    if score_index < len(policy.roll_value):
        return policy.roll_value[at, next_node, k], banks
    line = line_at(policy.lines, score_index, line)
    return policy.lines.slope[line, next_node, k] * score_index + policy.lines.offset[
        line, next_node, k
    ], banks


@inlined
def line_at(lines: LinearValues, score_index: int, line: int) -> int:
    """Search from `line` up. It is usually that one still."""
    past = len(lines.first_index)
    while line + 1 < past and lines.first_index[line + 1] <= score_index:
        middle = (line + past) // 2
        line, past = (
            (middle, past) if lines.first_index[middle] <= score_index else (line + 1, middle)
        )
    return line


@kernel
def list_decisions(mdp: MDP, policy: Policy, low: int, high: int) -> Ints:
    """[score index from `low` up to `high`, class]"""
    decisions = np.empty((high - low, len(mdp.chance)), np.int64)
    for score_index in range(low, high):
        for node in range(len(mdp.can_bank)):
            for roll in range(mdp.class_offsets[node], mdp.class_offsets[node + 1]):
                decisions[score_index - low, roll] = decide(mdp, policy, score_index, node, roll)
    return decisions
