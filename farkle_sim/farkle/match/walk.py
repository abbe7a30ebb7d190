"""The kernel that plays two-player matches forward, state by state.

Totals only rise, so each state is visited once, with all the matches that ever reach it. They are
alike from there on, and so are only counted. One sweep then serves them all, and their turns are
played side by side. With no dice to roll, the same walk moves chance instead, and is exact.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, Words
from ...core.kernel import inlined, kernel, shared
from ...core.lanes import LANES
from ...core.streams import Urns
from ..play import SIDE_BY_SIDE, Log, play_turns
from ..policy import BLANK, Policy, aimed, decide
from ..steps import BANKED, FARKLED, PLAYING, hand_of, pack, row_of, status_of
from .race import EVERY_LEVEL, Block, Room, Side, mode_after, option_worth, sweep_block

NEGLIGIBLE = 1e-17  # a chance that is not followed
MOST_STALLS = 10**5  # turns in a row that change nothing
MOST_ROLLS = 10**5  # in a turn
ROLLS_A_DECISION = 16  # a list of decisions pays once each is wanted about this rarely

WINS, TURNS = range(2)


class Mover(NamedTuple):
    """One player. An `optimal` one's policy is a view of the room, with a list to fill."""

    side: Side
    urns: Urns
    policy: Policy
    optimal: bool
    room: Room
    rival_wins: Floats
    goal: Ints  # [total] the row that reaches the target; unused by an optimal player
    closed: int
    totals: Ints  # [state]
    waiting: Floats  # [mode, rival's mode, total, rival's total] with this player to move
    leading: Floats  # [rival's mode, lead] past the target, with the rival's last turn to come
    tally: Floats  # [WINS or TURNS]
    ended: Floats  # [row, ending] room for one state's turns; all 0 between them
    visits: Floats  # [row, hand] the same, to follow them exactly


@kernel
def walk_states(one: Mover, two: Mover, rng: Words, no_log: Log) -> None:
    """States whose totals have the same sum. With an empty `rng`, chance is moved."""
    levels_one, levels_two = len(one.side.start), len(two.side.start)
    for first in range(0, len(one.totals), LANES):
        some = np.minimum(np.arange(first, first + LANES), len(one.totals) - 1)
        own, rival = one.totals[some], two.totals[some]
        for level_one in range(levels_one - 1, -1, -1):
            for level_two in range(levels_two - 1, -1, -1):
                blocks = (
                    Block(own, rival, one.closed, level_two + two.closed * levels_two),
                    Block(rival, own, two.closed, level_one + one.closed * levels_one),
                )
                _walk_block((one, two), blocks, (level_one, level_two), rng, no_log)


@kernel
def _walk_block(
    movers: tuple[Mover, Mover],
    blocks: tuple[Block, Block],
    levels: tuple[int, int],
    rng: Words,
    no_log: Log,
) -> None:
    rows, reached, listed = np.zeros((3, 2), np.int64)
    for lane in range(LANES):
        reached[:], listed[:] = 0, -1
        for turn in range(MOST_STALLS):
            p = turn & 1
            mover, block, rival = movers[p], blocks[p], movers[1 - p]
            place = blocks[1 - p].rival_mode, block.rival_mode, block.own[lane], block.rival[lane]
            count, mover.waiting[place] = mover.waiting[place], 0
            if count <= NEGLIGIBLE:
                if turn:
                    break
                continue
            if mover.optimal and not rows[p]:
                side, wins = mover.side, mover.rival_wins
                rows[p] = sweep_block(side, wins, block, EVERY_LEVEL, True, mover.room, 0)
            if listed[p] < 0:
                listed[p] = _blank_list(mover, count if len(rng) else 0)
            policy = _policy(mover, rows[p], listed[p])
            start, total = mover.side.start[levels[p]], block.own[lane]
            if len(rng):
                mover.ended[: reached[p]] = 0
                reached[p] = _play(mover, policy, lane, start, total, int(count), rng, no_log)
            elif not reached[p]:
                reached[p] = _follow(mover, policy, lane, start, total, NEGLIGIBLE / count)
            mover.tally[TURNS] += count
            _hand_on(mover, rival, block, lane, reached[p], 1 if len(rng) else count)
        for p in range(2):
            movers[p].ended[: reached[p]] = 0


@inlined
def _blank_list(mover: Mover, count: float) -> int:
    """Make ready as many rows of an optimal player's list as that many turns are worth."""
    policy, classes = mover.policy, len(mover.side.table.chance)
    if not mover.optimal:
        return len(policy.listing)
    rows = min(int(count * ROLLS_A_DECISION) // classes, len(policy.listing))
    for place in range(rows * classes):
        policy.decisions[place] = BLANK
    return rows


@shared
def _policy(mover: Mover, rows: int, listed: int) -> Policy:
    whole = mover.policy
    top = rows - 1 if mover.optimal else whole.top
    listing = whole.listing[:listed]
    return Policy(
        listing, whole.decisions, whole.bank_row, whole.rolled, whole.lines, whole.ending, top
    )


@kernel
def _play(
    mover: Mover,
    policy: Policy,
    lane: int,
    start: int,
    total: int,
    count: int,
    rng: Words,
    log: Log,
) -> int:
    """Count how that many turns end. Returns the rows of `ended` that were reached."""
    table, top, reached = mover.side.table, mover.side.rows[total] - 1, 0
    room = min(count, SIDE_BY_SIDE)
    turns, lanes = np.empty(room, np.int64), np.full(room * mover.optimal, lane, np.int8)
    goals = np.full(room * (not mover.optimal), mover.goal[total])
    for first in range(0, count, room):
        some = turns[: min(count - first, room)]
        some[:] = pack(0, start, PLAYING)
        play_turns(table, mover.urns, policy, MOST_ROLLS, rng, some, lanes, log, goals)
        for turn in some:
            row = min(row_of(turn), top)
            reached = max(reached, row + 1)
            _end(mover, row, turn, 1.0)
    return reached


@inlined
def _end(mover: Mover, row: int, step: int, amount: float) -> None:
    """A turn that did not end by itself is dropped, and its match is unfinished."""
    table, hand, status = mover.side.table, np.uintp(hand_of(step)), status_of(step)
    bank, farkle = table.bank_ending[hand], table.farkle_ending[hand]
    ending = np.uintp(farkle + (bank - farkle) * (status == BANKED))
    mover.ended[np.uintp(row), ending] += amount * ((status == BANKED) | (status == FARKLED))


@inlined
def _follow(mover: Mover, policy: Policy, lane: int, start: int, total: int, least: float) -> int:
    """The chance of each end of a turn, leaving out what is rarer than `least`."""
    table, top, visits = mover.side.table, mover.side.rows[total] - 1, mover.visits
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
                    _end(mover, to, step, chance * table.chance[roll])
        row += not again
    return reached


@inlined
def _hand_on(mover: Mover, rival: Mover, block: Block, lane: int, rows: int, times: float) -> None:
    side, own, other = mover.side, block.own[lane], block.rival[lane]
    for row in range(rows):
        for ending in range(len(side.gain)):
            amount = mover.ended[row, ending] * times
            if amount == 0:
                continue
            option = _option(mover, block, lane, ending, row)
            total = own + side.gain[ending, row, option]
            if total < len(side.rows):
                mode = mode_after(side, block.closed, ending, row, option)
                rival.waiting[block.rival_mode, mode, other, total] += amount
            elif len(side.holds):
                mover.leading[block.rival_mode, min(total - other, side.holds.shape[1] - 1)] += (
                    amount
                )
            else:
                mover.tally[WINS] += amount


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
