"""The kernels of the two-player solver.

A state is both totals, each as a number of grains, and both modes. A player's *level* numbers the
uses a game that they have left, and their *mode* is that level, plus the number of levels while
they have yet to open. `wins[mode, rival's mode, total, rival's total]` is the chance of the player
about to begin a turn.

A turn raises a total, spends a use, or hands the same state to the rival. So states are solved
from the highest totals and the fewest uses on, and each needs only its own mirror image:

    x = f(1 - y), y = g(1 - x)     where f and g are sweeps, and 1 - y is what a farkle is worth
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.arrays import Bools, Floats, Ints
from farkle_sim.core.jit.kernel import inlined, kernel, outlined
from farkle_sim.core.jit.lanes import LANES, aligned
from farkle_sim.engines.push_your_luck.backward import Patch, Payoffs, room_for_moves, sweep_patch
from farkle_sim.engines.push_your_luck.mdp import BANK, FARKLE, Table

TOLERANCE = 1e-9  # on one state's chance
MOST_TRIES = 200
EVERY_LEVEL = -1


class Side(NamedTuple):
    """One player's turn, at one standing."""

    table: Table
    first_hand: Ints  # [level] the table's hands at that level are a run
    start: Ints  # [level] the hand that begins a turn
    gain: Ints  # [ending, row, option] in grains; -1 past the last option
    after: Ints  # [ending, row, option] the level that is left
    level_of: Ints  # [ending]
    stalls: Bools  # [ending] whether it can leave the total as it is
    least_row: Ints  # [closed] to bank
    rows: Ints  # [total] that its sweep needs; the last stands for every higher one
    holds: Floats  # [rival's mode, lead] the chance of a lead lasting the final round; or empty


class Room(NamedTuple):
    """For sweeps against some of the rival's levels at once."""

    ending: Floats  # [sweep, ending, row, lane]
    rolled: Floats  # [sweep, row, hand, lane]
    worth: Floats  # [move, lane]
    no_lines: Floats


class Block(NamedTuple):
    """Up to `LANES` states, as one player sees them."""

    own: Ints  # [lane] total
    rival: Ints
    closed: int
    rival_mode: int


def room(side: Side, sweeps: int = 1, rows: int = 0) -> Room:
    rows, hands = rows or int(side.rows.max()), len(side.table.can_bank)
    ending, rolled = (
        aligned(sweeps, len(side.gain), rows, LANES),
        aligned(sweeps, rows, hands, LANES),
    )
    return Room(ending, rolled, room_for_moves(side.table, LANES), np.zeros((0, LANES)))


@inlined
def option_worth(
    side: Side, rival_wins: Floats, block: Block, lane: int, ending: int, row: int, option: int
) -> float:
    total = block.own[lane] + side.gain[uintp(ending), uintp(row), uintp(option)]
    rival, rival_mode = uintp(block.rival[lane]), uintp(block.rival_mode)
    if total >= len(side.rows):
        lead = min(total - block.rival[lane], side.holds.shape[1] - 1)
        return float(side.holds[rival_mode, lead]) if len(side.holds) else 1.0
    mode = uintp(mode_after(side, block.closed, ending, row, option))
    return 1 - float(rival_wins[rival_mode, mode, rival, uintp(total)])


@inlined
def mode_after(side: Side, closed: int, ending: int, row: int, option: int) -> int:
    """Only a bank opens a player."""
    level: int = side.after[uintp(ending), uintp(row), uintp(option)]
    return level + len(side.start) * closed * (ending & 1 == FARKLE)


@inlined
def _fill(
    side: Side, rival_wins: Floats, block: Block, level: int, anew: bool, rows: int, pay: Floats
) -> None:
    """The payoffs of a level's endings. Unless `anew`, only of those that can stall."""
    for ending in range(len(side.gain)):
        if level not in (EVERY_LEVEL, side.level_of[ending]) or not (anew or side.stalls[ending]):
            continue
        for row in range(rows):
            for lane in range(LANES):
                pay[uintp(ending), uintp(row), uintp(lane)] = -np.inf
            if ending & 1 == BANK and row < side.least_row[block.closed]:
                continue
            for option in range(side.gain.shape[2]):
                for lane in range(LANES if side.gain[ending, row, option] >= 0 else 0):
                    worth = option_worth(side, rival_wins, block, lane, ending, row, option)
                    place = uintp(ending), uintp(row), uintp(lane)
                    pay[place] = max(pay[place], worth)


@outlined
def sweep_block(
    side: Side, rival_wins: Floats, block: Block, level: int, anew: bool, room: Room, sweep: int
) -> int:
    """One level, once the lower ones are in the room, or else `EVERY_LEVEL`. Returns its rows."""
    rows = 0
    for lane in range(LANES):
        rows = max(rows, side.rows[block.own[lane]])
    _fill(side, rival_wins, block, level, anew, rows, room.ending[sweep])
    first, past = side.first_hand[max(level, 0)], side.first_hand[level + (level != EVERY_LEVEL)]
    payoffs = Payoffs(room.ending[sweep], room.no_lines, room.no_lines)
    patch = Patch(rows, 0, rows, first, past)
    sweep_patch(side.table, payoffs, patch, room.rolled[sweep], room.worth)
    return rows


@kernel
def weigh_block(side: Side, rival_wins: Floats, block: Block, room: Room) -> int:
    return sweep_block(side, rival_wins, block, EVERY_LEVEL, True, room, 0)


@kernel
def weigh_options(side: Side, rival_wins: Floats, block: Block) -> Floats:
    """[ending, row, option, lane]"""
    worth = np.full((*side.gain.shape, LANES), -np.inf)
    for ending, row, option, lane in np.ndindex(worth.shape):
        if side.gain[ending, row, option] >= 0:
            found = option_worth(side, rival_wins, block, lane, ending, row, option)
            worth[ending, row, option, lane] = found
    return worth


class Racer(NamedTuple):
    side: Side
    wins: Floats
    room: Room
    closed: int
    totals: Ints  # [state]


class _Search(NamedTuple):
    """[lane] for the root of f(1 - g(1 - x)) - x, which falls as x rises."""

    x: Floats
    low: Floats
    high: Floats
    last_x: Floats
    last_y: Floats
    last_gap: Floats
    fall: Floats  # of the gap, for each unit of x
    turn: Floats  # how y moves, for each unit of x


@kernel
def solve_states(one: Racer, two: Racer, falls: Floats) -> None:
    """States whose totals have the same sum. `falls[total]` carries a guess on to the next sum."""
    levels_one, levels_two = len(one.side.start), len(two.side.start)
    lanes = np.empty((8, LANES))
    search = _Search(lanes[0], lanes[1], lanes[2], lanes[3], lanes[4], lanes[5], lanes[6], lanes[7])
    for first in range(0, len(one.totals), LANES):
        some = np.minimum(np.arange(first, first + LANES), len(one.totals) - 1)
        own, rival = one.totals[some], two.totals[some]
        for level_one in range(levels_one):
            for level_two in range(levels_two):
                block_one = Block(own, rival, one.closed, level_two + two.closed * levels_two)
                block_two = Block(rival, own, two.closed, level_one + one.closed * levels_one)
                _settle(one, two, block_one, block_two, level_one, level_two, search, falls)


@inlined
def _settle(
    one: Racer,
    two: Racer,
    block_one: Block,
    block_two: Block,
    level_one: int,
    level_two: int,
    search: _Search,
    falls: Floats,
) -> None:
    own, rival = block_one.own, block_one.rival
    wins_one = one.wins[block_two.rival_mode, block_one.rival_mode]
    wins_two = two.wins[block_one.rival_mode, block_two.rival_mode]
    for lane in range(LANES):
        search.x[lane] = _guess(wins_one, own[lane], rival[lane])
        search.low[lane], search.high[lane], search.fall[lane] = 0.0, 1.0, falls[own[lane]]
    for attempt in range(MOST_TRIES):
        for lane in range(LANES):
            wins_one[own[lane], rival[lane]] = search.x[lane]
        sweep_block(two.side, one.wins, block_two, level_two, attempt == 0, two.room, 0)
        for lane in range(LANES):
            wins_two[rival[lane], own[lane]] = two.room.rolled[
                0, 0, two.side.start[level_two], lane
            ]
        sweep_block(one.side, two.wins, block_one, level_one, attempt == 0, one.room, level_two)
        settled = True
        for lane in range(LANES):
            found = one.room.rolled[level_two, 0, one.side.start[level_one], lane]
            y = two.room.rolled[0, 0, two.side.start[level_two], lane]
            settled &= _closer(search, lane, found, y, attempt > 0)
        if settled:
            break
    for lane in range(LANES):  # the last step is too small to need sweeping
        step = search.x[lane] - search.last_x[lane]
        wins_two[rival[lane], own[lane]] = search.last_y[lane] + step * search.turn[lane]
        wins_one[own[lane], rival[lane]], falls[own[lane]] = search.x[lane], search.fall[lane]


@inlined
def _guess(wins: Floats, own: int, rival: int) -> float:
    """As if a step in one's own total bent the chance as it does a little further on."""
    more, guess = min(own + 1, wins.shape[0] - 1), 0.0
    for step, weight in enumerate((1, -2, 1)):
        further = min(rival + step, wins.shape[1] - 1)
        guess += weight * (wins[more, further] - wins[own, further] * (step > 0))
    return min(max(guess, 0.0), 1.0)


@inlined
def _closer(search: _Search, lane: int, found: float, y: float, has_last: bool) -> bool:
    """A step of the secant method, kept within bounds. Returns whether it was within tolerance."""
    x = search.x[lane]
    gap, moved = found - x, x - search.last_x[lane]
    if not has_last:
        search.turn[lane] = 0
    elif abs(moved) > TOLERANCE / 1000:
        search.fall[lane] = min(max((search.last_gap[lane] - gap) / moved, 1e-9), 1.0)
        search.turn[lane] = min(max((y - search.last_y[lane]) / moved, -1.0), 0.0)
    # The root lies on the side of `found`, and at least as far out.
    if gap >= 0:
        search.low[lane] = max(search.low[lane], min(found, search.high[lane]))
    if gap <= 0:
        search.high[lane] = min(search.high[lane], max(found, search.low[lane]))
    low, high, further = search.low[lane], search.high[lane], x + gap / search.fall[lane]
    search.last_x[lane], search.last_y[lane], search.last_gap[lane] = x, y, gap
    overshoots = further > high if gap > 0 else further < low
    search.x[lane] = (low + high) / 2 if overshoots else further
    return bool(abs(search.x[lane] - x) <= TOLERANCE and abs(further - x) <= TOLERANCE)
