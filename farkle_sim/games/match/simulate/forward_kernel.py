"""The kernel that plays two-player matches forward, state by state.

Totals only rise, so each state is visited once, with all the matches that ever reach it. They are
alike from there on, and so are only counted. One sweep then serves them all, and their turns are
played side by side. With no dice to roll, the same walk moves chance instead, and is exact.
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.alias_tables import Urns
from farkle_sim.core.jit.arrays import Floats, Ints, Words
from farkle_sim.core.jit.kernel import inlined, kernel, outlined
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.engines.push_your_luck.packed_state import (
    BANKED,
    FARKLED,
    PLAYING,
    ending_at,
    hand_of,
    pack,
    row_of,
    status_of,
)
from farkle_sim.engines.push_your_luck.policy import BLANK, Policy, aimed, decide
from farkle_sim.engines.push_your_luck.rollout import Goals, Log, Scratch, play_turns_in

from ..exact.fixed_point import (
    EVERY_LEVEL,
    Block,
    Room,
    Side,
    mode_after,
    option_worth,
    sweep_block,
)

NEGLIGIBLE = 1e-14  # a chance that is not followed
MOST_STALLS = 10**5  # turns in a row that change nothing
MOST_ROLLS = 10**5  # in a turn
ROLLS_A_DECISION = 16  # a list of decisions pays once each is wanted about this rarely

WINS, TURNS = range(2)
SWEPT, LISTED = range(2)


class Crowd(NamedTuple):
    """The matches that are under way. Seats that play alike share one, along its first axis."""

    waiting: Floats  # [seat, mode, rival's mode, total, rival's total] with that seat to move
    leading: Floats  # [seat, rival's mode, lead] past the target, before the rival's last turn
    tally: Floats  # [seat, WINS or TURNS]


class Desk(NamedTuple):
    """Room for one state's turns.

    A fixed strategy that is followed exactly has a slot for each level and total, and keeps what
    it finds there. Any other has one slot, and clears it.
    """

    scratch: Scratch
    turns: Ints
    lanes: Ints  # empty for a fixed strategy
    goals: Goals  # empty for an optimal one
    log: Log
    ended: Floats  # [slot, row, ending]
    reached: Ints  # [slot] rows of `ended`
    visits: Floats  # [row, hand] all 0 between states; to follow turns exactly
    marks: Ints  # [SWEPT or LISTED] rows


class Mover(NamedTuple):
    """One player. An `optimal` one's policy is a view of the room, with a list to fill."""

    side: Side
    urns: Urns
    policy: Policy
    optimal: bool
    room: Room
    rival_wins: Floats
    goal: Ints  # [total] the row that reaches the target
    closed: int
    totals: Ints  # [state]
    seats: Ints  # [casting] of the crowd, for which this player stands
    crowd: Crowd
    desk: Desk


@kernel
def walk_states(one: Mover, two: Mover, rng: Words) -> None:
    """States whose totals have the same sum. With an empty `rng`, chance is moved."""
    levels_one, levels_two = len(one.side.start), len(two.side.start)
    for first in range(0, len(one.totals), LANES):
        some = np.minimum(np.arange(first, first + LANES), len(one.totals) - 1)
        own, rival = one.totals[some], two.totals[some]
        for level_one in range(levels_one - 1, -1, -1):
            for level_two in range(levels_two - 1, -1, -1):
                block_one = Block(own, rival, one.closed, level_two + two.closed * levels_two)
                block_two = Block(rival, own, two.closed, level_one + one.closed * levels_one)
                _walk_block(one, two, block_one, block_two, rng)


@outlined
def _walk_block(one: Mover, two: Mover, block_one: Block, block_two: Block, rng: Words) -> None:
    one.desk.marks[SWEPT] = two.desk.marks[SWEPT] = 0
    for lane in range(LANES):
        one.desk.marks[LISTED] = two.desk.marks[LISTED] = -1
        for casting in range(len(one.seats)):
            for _ in range(MOST_STALLS):
                _move(one, two, block_one, block_two.rival_mode, lane, casting, rng)
                if not _move(two, one, block_two, block_one.rival_mode, lane, casting, rng):
                    break
        _clear(one.desk)
        _clear(two.desk)


@inlined
def _clear(desk: Desk) -> None:
    if len(desk.reached) == 1:
        for row in range(desk.reached[0]):
            for ending in range(desk.ended.shape[2]):
                desk.ended[0, row, ending] = 0
        desk.reached[0] = 0


@outlined
def _move(
    mover: Mover, rival: Mover, block: Block, mode: int, lane: int, casting: int, rng: Words
) -> bool:
    """Give a turn to every match that waits for it here. Returns whether there was any."""
    waiting, marks, total = mover.crowd.waiting, mover.desk.marks, block.own[lane]
    place = mover.seats[casting], mode, block.rival_mode, total, block.rival[lane]
    count, waiting[place] = waiting[place], 0
    if count <= NEGLIGIBLE:
        return False
    side, whole = mover.side, mover.policy
    if mover.optimal and not marks[SWEPT]:
        marks[SWEPT] = sweep_block(side, mover.rival_wins, block, EVERY_LEVEL, True, mover.room, 0)
    if marks[LISTED] < 0:
        marks[LISTED] = _blank_list(mover, count * len(mover.seats) if len(rng) else 0)
    listing, top = whole.listing[: marks[LISTED]], marks[SWEPT] - 1 if mover.optimal else whole.top
    policy = Policy(
        listing, whole.decisions, whole.bank_row, whole.rolled, whole.lines, whole.ending, top
    )
    level, reached = mode % len(side.start), mover.desk.reached
    start, slot = side.start[level], (level * len(side.rows) + total) * (len(reached) > 1)
    if len(rng):
        _clear(mover.desk)
        reached[0] = _play(mover, policy, lane, start, total, int(count), rng)
    elif not reached[slot]:
        least = NEGLIGIBLE / (count if mover.optimal else 1)
        reached[slot] = _follow(mover, policy, lane, start, total, slot, least)
    mover.crowd.tally[place[0], TURNS] += count
    _hand_on(mover, rival, block, lane, casting, slot, 1 if len(rng) else count)
    return True


@inlined
def _blank_list(mover: Mover, count: float) -> int:
    """Make ready as many rows of an optimal player's list as that many turns are worth."""
    policy, classes = mover.policy, len(mover.side.table.chance)
    if not mover.optimal:
        return len(policy.listing)
    rows = min(int(count * ROLLS_A_DECISION) // classes, len(policy.listing))
    for place in range(rows * classes):
        policy.decisions[uintp(place)] = BLANK
    return rows


@inlined
def _play(
    mover: Mover, policy: Policy, lane: int, start: int, total: int, count: int, rng: Words
) -> int:
    """Count how that many turns end. Returns the rows of `ended` that were reached."""
    table, desk, top, reached = mover.side.table, mover.desk, mover.side.rows[total] - 1, 0
    lanes, goals = desk.lanes, desk.goals
    for i in range(min(count, len(lanes))):
        lanes[i] = lane
    for i in range(min(count, len(goals.row))):
        goals.row[i] = mover.goal[total]
    for first in range(0, count, len(desk.turns)):
        turns = desk.turns[: min(count - first, len(desk.turns))]
        for i in range(len(turns)):
            turns[i] = pack(0, start, PLAYING)
        play_turns_in(
            desk.scratch, table, mover.urns, policy, MOST_ROLLS, rng, turns, lanes, desk.log, goals
        )
        for i in range(len(turns)):
            row = min(row_of(turns[i]), top)
            reached = max(reached, row + 1)
            _end(mover, 0, row, turns[i], 1.0)
    return reached


@inlined
def _end(mover: Mover, slot: int, row: int, step: int, amount: float) -> None:
    """A turn that did not end by itself is dropped, and its match is unfinished."""
    ending, status = uintp(ending_at(mover.side.table, step)), status_of(step)
    mover.desk.ended[slot, uintp(row), ending] += amount * (
        (status == BANKED) | (status == FARKLED)
    )


@inlined
def _follow(
    mover: Mover, policy: Policy, lane: int, start: int, total: int, slot: int, least: float
) -> int:
    """The chance of each end of a turn, leaving out what is rarer than `least`."""
    table, top, visits = mover.side.table, mover.side.rows[total] - 1, mover.desk.visits
    visits[0, start], row, reached = 1.0, 0, 1
    while row < reached:
        again = False
        for hand in range(len(table.can_bank) - 1, -1, -1):
            chance, visits[row, hand] = visits[row, hand], 0
            for roll in range(
                table.first_class[hand], table.first_class[hand + 1] * (chance > least)
            ):
                step = decide(table, policy, row, hand, roll, lane * mover.optimal)
                if not mover.optimal:
                    step = aimed(table, row, roll, step, mover.goal[total])
                to = min(row + row_of(step), top)
                reached = max(reached, to + 1)
                if status_of(step) == PLAYING:
                    visits[to, hand_of(step)] += chance * table.chance[roll]
                    again |= to == row and hand_of(step) >= hand
                else:
                    _end(mover, slot, to, step, chance * table.chance[roll])
        row += not again
    return reached


@inlined
def _hand_on(
    mover: Mover, rival: Mover, block: Block, lane: int, casting: int, slot: int, times: float
) -> None:
    side, own, other = mover.side, block.own[lane], block.rival[lane]
    seat, waiting = (
        mover.seats[casting],
        rival.crowd.waiting[rival.seats[casting], block.rival_mode],
    )
    for row in range(mover.desk.reached[slot]):
        for ending in range(len(side.gain)):
            amount = mover.desk.ended[slot, row, ending] * times
            if amount == 0:
                continue
            option = _option(mover, block, lane, ending, row)
            total = own + side.gain[ending, row, option]
            if total < len(side.rows):
                waiting[mode_after(side, block.closed, ending, row, option), other, total] += amount
            elif len(side.holds):
                lead = min(total - other, side.holds.shape[1] - 1)
                mover.crowd.leading[seat, block.rival_mode, lead] += amount
            else:
                mover.crowd.tally[seat, WINS] += amount


@inlined
def _option(mover: Mover, block: Block, lane: int, ending: int, row: int) -> int:
    """The best one, which to a fixed strategy is the most points."""
    side, best, most = mover.side, 0, -np.inf
    options = side.gain.shape[2]
    for option in range(options if options > 1 else 0):
        worth = float(side.gain[ending, row, option])
        if worth >= 0 and mover.optimal:
            worth = option_worth(side, mover.rival_wins, block, lane, ending, row, option)
        best, most = (option, worth) if worth > most else (best, most)
    return best
