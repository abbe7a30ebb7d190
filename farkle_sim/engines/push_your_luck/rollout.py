"""The simulator's kernel: many turns, played with random rolls."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.alias_tables import Urns, draw
from farkle_sim.core.jit.arrays import Array, Bools, Ints, Words, owners
from farkle_sim.core.jit.kernel import inlined, kernel, outlined, shared

from .mdp import NEVER, Table
from .packed_state import BANKED, FARKLED, PLAYING, after, hand_of, row_of, status_of
from .policy import BLANK, Policy, aimed, decide, listed

SIDE_BY_SIDE = 1024

# Under bounded rules every turn ends by itself, and the cap on rolls is only a backstop.
MOST_ROLLS, MOST_ROLLS_UNBOUNDED = 10**7, 1000


class Log(NamedTuple):
    counts: Ints  # [turn] its rolls, and its hot dice
    is_roll: Bools  # [hand]
    is_hot: Bools  # [hand] a keep that leads here is hot dice


class Goals(NamedTuple):
    row: Ints  # [turn] it banks as soon as it can bank this one
    richest: Ints  # [class] the most rows that it can add


class Scratch(NamedTuple):
    """[`SIDE_BY_SIDE`]"""

    playing: Array
    rolls: Ints
    steps: Ints


NO_LANES, NO_GOALS = np.zeros(0, np.int8), Goals(*np.zeros((2, 0), np.int64))
NO_LOG = Log(np.zeros((0, 2), np.int64), *np.zeros((2, 0), np.bool_))


def roll_cap(unbounded: bool) -> int:
    """The rolls after which a turn is unfinished."""
    return MOST_ROLLS_UNBOUNDED if unbounded else MOST_ROLLS


def richest_rolls(table: Table) -> Ints:
    """For `Goals`. A multiplier can add any number, and a tabulated function lists no moves."""
    rows = np.where(table.move_times > 1, NEVER // 2, table.move_rows)[table.choice]
    richest = np.full(len(table.chance), 0 if len(rows) else NEVER // 2)
    np.maximum.at(richest, owners(table.first_choice), rows)
    return richest


@shared
def scratch() -> Scratch:
    numbers = np.empty((2, SIDE_BY_SIDE), np.int64)
    return Scratch(np.empty(SIDE_BY_SIDE, uintp), numbers[0], numbers[1])


@kernel
def play_turns(
    table: Table,
    urns: Urns,
    policy: Policy,
    most_rolls: int,
    rng: Words,
    turns: Ints,
    lanes: Ints,
    log: Log,
    goals: Goals,
) -> None:
    play_turns_in(scratch(), table, urns, policy, most_rolls, rng, turns, lanes, log, goals)


@outlined
def play_turns_in(
    room: Scratch,
    table: Table,
    urns: Urns,
    policy: Policy,
    most_rolls: int,
    rng: Words,
    turns: Ints,
    lanes: Ints,
    log: Log,
    goals: Goals,
) -> None:
    """Play each of the packed `turns` to its end. If `log` has rows, count rolls and hot dice.

    Each turn follows its own one of the policy's `lanes`, or the first if none are given.

    One random number picks the class of a whole roll. A turn on its own is a chain of look-ups
    and a branch that no processor can predict, so turns go side by side, a roll of each at a
    time: the look-ups overlap, and an ended turn drops out of `playing` without a branch.
    """
    playing, rolls, steps = room
    for first in range(0, len(turns), SIDE_BY_SIDE):
        count = min(SIDE_BY_SIDE, len(turns) - first)
        for i in range(count):
            playing[i] = first + i
        for _ in range(most_rolls):
            if _roll_each(urns, policy, rng, turns, playing[:count], rolls, steps):
                for i in range(count):
                    if steps[i] == BLANK:
                        row, hand = row_of(turns[playing[i]]), hand_of(turns[playing[i]])
                        lane = lanes[playing[i]] if len(lanes) else 0
                        steps[i] = decide(table, policy, row, hand, rolls[i], lane)
            for i in range(count if len(goals.row) else 0):
                row, goal = row_of(turns[playing[i]]), goals.row[playing[i]]
                if row + goals.richest[uintp(rolls[i])] >= goal:
                    steps[i] = aimed(table, row, rolls[i], steps[i], goal)
            if len(log.counts):
                _log(playing[:count], steps, turns, log)
            count = _move_on(playing[:count], steps, turns)
            if count == 0:
                break


@outlined
def _roll_each(
    urns: Urns, policy: Policy, rng: Words, turns: Ints, playing: Array, rolls: Ints, steps: Ints
) -> bool:
    """Roll for each turn, and look up its step. Returns whether any is not listed."""
    unlisted = False
    for i in range(len(playing)):
        turn = turns[playing[i]]
        roll = rolls[i] = draw(urns, hand_of(turn), rng)
        step = steps[i] = listed(policy, row_of(turn), hand_of(turn), roll)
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
def _log(playing: Array, steps: Ints, turns: Ints, log: Log) -> None:
    for i in range(len(playing)):
        log.counts[playing[i], 0] += log.is_roll[hand_of(turns[playing[i]])]
        log.counts[playing[i], 1] += row_of(steps[i]) > 0 and log.is_hot[hand_of(steps[i])]


@kernel
def banked_rows(turns: Ints) -> Ints:
    """The rows that each finished turn banked, 0 for a farkle. They are written over `turns`."""
    finished = 0
    for turn in turns:
        turns[uintp(finished)] = row_of(turn) * (status_of(turn) == BANKED)
        finished += (status_of(turn) == BANKED) | (status_of(turn) == FARKLED)
    return turns[:finished]
