"""A strategy compiled into arrays, and how a kernel reads a decision from them."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.kernel import inlined, kernel

from .mdp import NEVER, Table, landing
from .packed_state import (
    BANKED,
    FARKLED,
    MAX_ROW,
    PLAYING,
    UNDECIDED,
    hand_of,
    pack,
    row_of,
    status_of,
)

TIE = 1e-13  # worths this close, as a share, are equal

UNLISTED = -NEVER
BLANK = 0  # a place in the list that is filled in when play first gets there
MOST_LISTED = 2**20


class Lines(NamedTuple):
    """The worth of a hand, as `slope * row + offset`."""

    first_row: Ints  # [line] where each begins to hold
    slope: Floats  # [line, hand, lane]
    offset: Floats  # [line, hand, lane]


class Policy(NamedTuple):
    """A listed decision takes one look-up. Any other is weighed: the move of most worth wins.

    A policy from a sweep of several problems has a lane for each, and their `ending` payoffs,
    which say when to bank. With no `ending`, a bank is worth its points, and `bank_row` says when.
    With a `top`, that row stands for every higher one.
    """

    listing: Ints  # [row, hand] add the class of a roll to find its decision; or UNLISTED
    decisions: Ints  # packed: rows gained, the hand left, and how the turn then stands
    bank_row: Ints  # [hand] bank from this row up
    rolled: Floats  # [row, hand, lane] the worth of rolling
    lines: Lines  # the same past those rows; with no lines, nothing is weighed
    ending: Floats  # [ending, row, lane]
    top: int = NEVER


def one_line(slope: Floats, offset: Floats) -> Lines:
    """From [hand] or [hand, lane] arrays."""
    shape = (1, len(slope), -1)
    return Lines(np.zeros(1, np.int64), slope.reshape(shape), offset.reshape(shape))


def unlisted_policy(bank_row: Ints, rolled: Floats, lines: Lines, ending: Floats) -> Policy:
    nothing = np.zeros((0, len(bank_row)), np.int64), np.zeros(0, np.int64)
    return Policy(*nothing, bank_row, rolled, lines, ending)


def capped_policy(rolled: Floats, ending: Floats) -> Policy:
    """From a capped sweep, with lanes or without."""
    rows, hands = rolled.shape[:2]
    flat = np.zeros((hands, 1))
    lanes = rolled.reshape(rows, hands, -1), ending.reshape(len(ending), rows, -1)
    policy = unlisted_policy(np.zeros(hands, np.int64), lanes[0], one_line(flat, flat), lanes[1])
    return policy._replace(top=rows - 1)


def one_lane(table: Table, policy: Policy, lane: int) -> Policy:
    """A lane on its own, with a blank list for the rows that most turns stay within."""
    hands, classes = len(policy.bank_row), len(table.chance)
    rows = min(max(20_000 // table.step, 400), MOST_LISTED // classes)
    first_row, *lines = policy.lines
    slope, offset, rolled, ending = (
        np.ascontiguousarray(part[..., lane : lane + 1])
        for part in (*lines, policy.rolled, policy.ending)
    )
    listing = np.repeat(np.arange(rows) * classes, hands).reshape(rows, hands)
    blanks = np.zeros(rows * classes, np.int64)
    lane_lines = Lines(first_row, slope, offset)
    return Policy(listing, blanks, policy.bank_row, rolled, lane_lines, ending, policy.top)


def weighing_policy(table: Table, bank_row: Ints, rolled: Floats, lines: Lines) -> Policy:
    """A policy of one lane, that banks by `bank_row`."""
    rolled = rolled.reshape(-1, len(bank_row), 1)
    return one_lane(table, unlisted_policy(bank_row, rolled, lines, np.zeros((0, 0, 1))), 0)


def greedy_policy(table: Table, bank_row: Ints, promise: Floats | float = 0) -> Policy:
    """Take the most points, counting those that each hand may `promise`. Bank from these rows."""
    flat = np.zeros(len(bank_row))
    lines = one_line(flat + table.step, flat + promise)
    return weighing_policy(table, bank_row, np.zeros(0), lines)


def listed_policy(listing: Ints, decisions: Ints) -> Policy:
    """A policy that is undecided wherever it is not listed."""
    hands = listing.shape[1]
    nothing = np.zeros((0, hands, 1))
    no_lines = Lines(np.zeros(0, np.int64), nothing, nothing)
    return Policy(listing, decisions, np.full(hands, NEVER), nothing, no_lines, nothing)


def steady_row(table: Table, policy: Policy) -> int:
    """A row from which the policy decides every roll the same way for ever."""
    if len(policy.lines.first_row) == 0 or policy.ending.size or (table.move_times > 1).any():
        return NEVER
    rolled = (policy.bank_row == NEVER) & (np.diff(table.first_class) > 0)
    slopes = np.unique(np.append(policy.lines.slope[-1, rolled], table.step))
    offsets = np.append(policy.lines.offset[-1, rolled], 0)
    spread = np.ptp(offsets) + float(np.max(table.move_rows, initial=0)) * table.step
    lines_cross = spread / np.diff(slopes).min(initial=np.inf)
    turning = np.concatenate((policy.bank_row, table.move_from, table.move_until))
    last_threshold = turning[turning < NEVER].max(initial=0)
    last_line = max(policy.lines.first_row[-1], len(policy.rolled))
    return int(min(max(last_line, last_threshold, lines_cross + 1), NEVER))


@inlined
def listed(policy: Policy, row: int, hand: int, roll: int) -> int:
    """The decision for a class of roll if it is listed, and otherwise `BLANK`."""
    if row >= len(policy.listing):
        return BLANK
    place = policy.listing[uintp(row), uintp(hand)]
    decision: int = BLANK if place == UNLISTED else policy.decisions[uintp(place + roll)]
    return decision


@inlined
def decide(table: Table, policy: Policy, row: int, hand: int, roll: int, lane: int = 0) -> int:
    """The decision for a class of roll. Threads that fill in one blank write the same thing."""
    decision = listed(policy, row, hand, roll)
    if decision == BLANK:
        decision = _weigh(table, policy, row, hand, roll, lane)
        if row < len(policy.listing) and policy.listing[row, hand] != UNLISTED:
            policy.decisions[policy.listing[row, hand] + roll] = decision
    return decision


@inlined
def aimed(table: Table, row: int, roll: int, decision: int, goal: int) -> int:
    """The decision for a class of roll, unless there is a way to bank the row `goal` or more."""
    to, left = row + row_of(decision), hand_of(decision)
    if to >= goal and (status_of(decision) == BANKED or (to > row and table.can_bank[left])):
        return pack(to - row, left, BANKED)
    for choice in range(uintp(table.first_choice[roll]), uintp(table.first_choice[roll + 1])):
        move = uintp(table.choice[choice])
        to = landing(table, row, move)
        if to >= goal and table.move_banks[move]:
            return pack(to - row, int(table.move_hand[move]), BANKED)
    return decision


@inlined
def _weigh(table: Table, policy: Policy, row: int, hand: int, roll: int, lane: int) -> int:
    """Among equal moves: one that banks, then the first, which keeps the fewest dice."""
    if len(policy.lines.first_row) == 0:
        return pack(0, hand, UNDECIDED)
    line = _line_at(policy.lines, row, 0)
    decision, most = pack(0, hand, FARKLED), -np.inf
    for choice in range(uintp(table.first_choice[roll]), uintp(table.first_choice[roll + 1])):
        move = uintp(table.choice[choice])
        to, left = landing(table, row, move), table.move_hand[move]
        if to > MAX_ROW // 2:
            return pack(0, hand, UNDECIDED)
        if to >= 0:
            worth, banks = worth_at(table, policy, line, to, left, lane, table.move_banks[move])
            # To win, a move must clear the best by `edge`; to bank is worth two edges more.
            edge = TIE * abs(worth)
            worth += 2 * edge * banks
            wins = worth - edge > most
            decision = pack(to - row, left, BANKED if banks else PLAYING) if wins else decision
            most = worth if wins else most
    return decision


@inlined
def worth_at(
    table: Table, policy: Policy, line: int, row: int, hand: int, lane: int, may_bank: bool
) -> tuple[float, bool]:
    """What it is worth to land here, and whether to bank. `line` is one at or below the row."""
    row = min(row, policy.top)
    at, left, k = uintp(row), uintp(hand), uintp(lane)
    if row < policy.ending.shape[1]:
        rolled = policy.rolled[at, left, k]
        banked = policy.ending[uintp(table.bank_ending[left]), at, k]
        banks = may_bank & (banked + TIE * abs(banked) >= rolled)
        return banked if banks else rolled, banks
    banks = may_bank & (row >= policy.bank_row[left])
    if banks and policy.ending.size == 0:
        return float(row * table.step), True
    if row < len(policy.rolled):
        return policy.rolled[at, left, k], banks
    line = _line_at(policy.lines, row, line)
    return policy.lines.slope[line, left, k] * row + policy.lines.offset[line, left, k], banks


@inlined
def _line_at(lines: Lines, row: int, line: int) -> int:
    """Search from `line` up. It is usually that one still."""
    past = len(lines.first_row)
    while line + 1 < past and lines.first_row[line + 1] <= row:
        middle = (line + past) // 2
        line, past = (middle, past) if lines.first_row[middle] <= row else (line + 1, middle)
    return line


@kernel
def list_decisions(table: Table, policy: Policy, low: int, high: int) -> Ints:
    """[row from `low` up to `high`, class]"""
    decisions = np.empty((high - low, len(table.chance)), np.int64)
    for row in range(low, high):
        for hand in range(len(table.can_bank)):
            for roll in range(table.first_class[hand], table.first_class[hand + 1]):
                decisions[row - low, roll] = decide(table, policy, row, hand, roll)
    return decisions
