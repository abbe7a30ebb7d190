"""A strategy compiled into arrays, and how a kernel reads a decision from them."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from ..core.arrays import Floats, Ints
from ..core.kernel import inlined, kernel
from .steps import BANKED, FARKLED, PLAYING, UNDECIDED, pack
from .table import Table

NEVER = 2**62  # a row that no turn reaches
TIE = 1e-13  # worths this close, as a share, are equal

UNLISTED = -NEVER
MOST_LISTED = 2**20


class Lines(NamedTuple):
    """The worth of rolling a hand, as `slope * row + offset`."""

    first_row: Ints  # [line] where each begins to hold
    slope: Floats  # [line, hand]
    offset: Floats  # [line, hand]


class Policy(NamedTuple):
    """A listed decision takes one look-up. Any other is weighed: the move of most worth wins."""

    listing: Ints  # [row, hand] add the class of a roll to find its decision; or UNLISTED
    decisions: Ints  # packed: rows gained, the hand left, and how the turn then stands
    bank_row: Ints  # [hand] bank from this row up
    rolled: Floats  # [row, hand] the worth of rolling
    lines: Lines  # the same past those rows; with no lines, nothing is weighed


def weighing_policy(table: Table, bank_row: Ints, rolled: Floats, lines: Lines) -> Policy:
    """A policy that weighs its moves, with the rows that most turns stay within listed."""
    hands, classes = len(bank_row), len(table.chance)
    policy = Policy(np.zeros((0, hands), np.int64), np.zeros(0, np.int64), bank_row, rolled, lines)
    rows = min(max(20_000 // table.step, 400), MOST_LISTED // classes)
    listing = np.repeat(np.arange(rows) * classes, hands).reshape(rows, hands)
    return policy._replace(
        listing=listing, decisions=list_decisions(table, policy, 0, rows).ravel()
    )


def listed_policy(listing: Ints, decisions: Ints) -> Policy:
    """A policy that is undecided wherever it is not listed."""
    hands = listing.shape[1]
    nothing = np.zeros((0, hands))
    no_lines = Lines(np.zeros(0, np.int64), nothing, nothing)
    return Policy(listing, decisions, np.full(hands, NEVER), nothing, no_lines)


def steady_row(table: Table, policy: Policy) -> int:
    """A row from which the policy decides every roll the same way for ever."""
    if len(policy.lines.first_row) == 0:
        return NEVER
    rolled = (policy.bank_row == NEVER) & (np.diff(table.first_class) > 0)
    slopes = np.unique(np.append(policy.lines.slope[-1, rolled], table.step))
    offsets = np.append(policy.lines.offset[-1, rolled], 0)
    spread = np.ptp(offsets) + float(np.max(table.move_rows, initial=0)) * table.step
    lines_cross = spread / np.diff(slopes).min(initial=np.inf)
    last_threshold = policy.bank_row[policy.bank_row < NEVER].max(initial=0)
    return int(min(max(policy.lines.first_row[-1], last_threshold, lines_cross + 1), NEVER))


@inlined
def decide(table: Table, policy: Policy, row: int, hand: int, roll: int) -> int:
    """The decision for a class of roll."""
    if row < len(policy.listing):
        place = policy.listing[uintp(row), uintp(hand)]
        if place != UNLISTED:
            decision: int = policy.decisions[uintp(place + roll)]
            return decision
    return _weigh(table, policy, row, hand, roll)


@inlined
def _weigh(table: Table, policy: Policy, row: int, hand: int, roll: int) -> int:
    """Among equal moves: one that banks, then the first, which keeps the fewest dice."""
    if len(policy.lines.first_row) == 0:
        return pack(0, hand, UNDECIDED)
    line_here = _line_at(policy.lines, row, 0)
    gained, left, status, most = 0, hand, FARKLED, 0.0
    for choice in range(table.first_choice[roll], table.first_choice[roll + 1]):
        move = uintp(table.choice[uintp(choice)])
        to, next_hand = row + table.move_rows[move], uintp(table.move_hand[move])
        banks = to >= policy.bank_row[next_hand]
        if banks:
            worth = float(to * table.step)
        elif to < len(policy.rolled):
            worth = policy.rolled[uintp(to), next_hand]
        else:
            line = _line_at(policy.lines, to, line_here)
            worth = policy.lines.slope[line, next_hand] * to + policy.lines.offset[line, next_hand]
        edge = TIE * abs(most)
        breaks_tie = banks and status == PLAYING and worth >= most - edge
        if status == FARKLED or worth > most + edge or breaks_tie:
            gained, left, most = to - row, table.move_hand[move], worth
            status = BANKED if banks else PLAYING
    return pack(gained, left, status)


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
