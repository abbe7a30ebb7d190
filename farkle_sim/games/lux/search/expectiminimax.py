"""Expectiminimax. A value is the chance of the player to move, and a depth is in turns.

    value(board) = sum over rolls of chance * max over turns of (1 - value(the board after it))

A won game is 1, and at depth 0 the evaluation stands in. At a chance node each roll is first probed
with its likeliest best turns. Those lower bounds together often refute the turn that led there
(Ballard's Star2). Otherwise each roll is searched in a window that allows for the bounds on the
others (Star1).
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.kernel import inlined, kernel, outlined

from ..tables.board import NO_MOVE, Board, is_won, key_of, moved, passed
from ..tables.moves import (
    LL,
    LS,
    MOST_MOVES,
    SS,
    MoveWorkspace,
    first_moves,
    played,
    second_moves,
    turn_of,
)
from .evaluation import BY_WEIGHTS, evaluate

MOST_DEPTH = 12
PROBED = 2  # first moves, next to the horizon
MOST_LISTED = 2**16  # different boards after one roll
SEEN = 2**12
SAFETY = 1e-12  # by which a window is widened, against rounding
WON = 2.0  # the order of a turn that wins

NODES, LIMIT, SALT, LISTS = range(4)
_ORDER = np.array([LS, LL, SS])


class Searcher(NamedTuple):
    """A searcher's settings and memory."""

    workspace: MoveWorkspace
    weights: Ints
    width: int  # turns of each roll that are searched deeper; the others are only evaluated
    open_roll: float  # see `evaluate`
    counts: Ints  # [NODES, LIMIT, SALT or LISTS] a search that passes the limit is void
    stop: Ints  # [1] set from another thread
    seen: Ints  # [`SEEN`] boards of the current list
    killers: Ints  # [roll] the turn that was best last time, next to the horizon
    turns: Ints  # [depth, roll, place] the best first
    order: Floats  # [depth, roll, place] their values by the evaluation
    listed: Ints  # [depth, roll]
    floors: Floats  # [depth, roll] lower bounds
    keys: Ints  # [slot] of the transposition table
    bounds: Floats  # [slot, 2]

    @classmethod
    def of(
        cls,
        workspace: MoveWorkspace,
        weights: Ints,
        depth: int,
        width: int,
        stop: Ints,
        open_roll: float = BY_WEIGHTS,
    ) -> "Searcher":
        shape, slots = (depth + 1, 3), 2 ** min(4 * depth + 4, 22)
        return cls(
            workspace,
            weights,
            min(width, MOST_LISTED),
            open_roll,
            np.zeros(20, np.int64)[8:12],  # apart from other threads'
            stop,
            np.zeros(SEEN, np.int64),
            np.zeros(3, np.int64),
            np.empty((*shape, MOST_LISTED), np.int64),
            np.empty((*shape, MOST_LISTED)),
            np.zeros(shape, np.int64),
            np.zeros(shape),
            np.zeros(slots, np.int64),
            np.zeros((slots, 2)),
        )


@inlined
def is_void(searcher: Searcher) -> bool:
    return bool(searcher.counts[NODES] > searcher.counts[LIMIT] or searcher.stop[0])


@inlined
def _is_new(searcher: Searcher, board: Board) -> bool:
    """Nearly half of all turns make the same two moves as another. A few slip through."""
    key = key_of(board)
    slot, mark = uintp(key & SEEN - 1), key ^ searcher.counts[LISTS]
    new = searcher.seen[slot] != mark
    searcher.seen[slot] = mark
    return bool(new)


@inlined
def _to_front(moves: Ints, found: int, move: int) -> None:
    for i in range(found):
        if moves[uintp(i)] == move:
            moves[0], moves[uintp(i)] = move, moves[0]


@outlined
def _best_leaf(
    searcher: Searcher, board: Board, roll: int, firsts: int, best: float, beta: float
) -> float:
    """Of the turns with the first few first moves, or `best` if none is better."""
    workspace, killer = searcher.workspace, searcher.killers[roll]
    searcher.counts[LISTS] += 1
    found = first_moves(board, roll, workspace)
    _to_front(workspace.first, found, killer & 0xFFFF)
    for i in range(min(found, firsts)):
        first = workspace.first[uintp(i)]
        halfway = moved(board, first)
        seconds = second_moves(halfway, roll, first, workspace)
        _to_front(workspace.second, seconds, killer >> 16)
        for j in range(seconds):
            second = workspace.second[uintp(j)]
            after = moved(halfway, second) if second != NO_MOVE else halfway
            if is_won(after):
                return 1.0
            if _is_new(searcher, after):
                searcher.counts[NODES] += 1
                value = 1 - evaluate(
                    passed(after), workspace, searcher.weights, searcher.open_roll, 1 - best
                )
                if value > best:
                    best, searcher.killers[roll] = value, turn_of(first, second)
                    if best >= beta:
                        return best
    return best


@outlined
def rank_turns(searcher: Searcher, board: Board, roll: int, depth: int, width: int) -> int:
    """List the best few by the evaluation, each with another board. Returns how many."""
    workspace, turns, order = (
        searcher.workspace,
        searcher.turns[depth, roll],
        searcher.order[depth, roll],
    )
    searcher.counts[LISTS] += 1
    listed = 0
    for i in range(first_moves(board, roll, workspace)):
        first = workspace.first[uintp(i)]
        halfway = moved(board, first)
        for j in range(second_moves(halfway, roll, first, workspace)):
            turn = turn_of(first, workspace.second[uintp(j)])
            after = played(board, turn)
            if not _is_new(searcher, after):
                continue
            searcher.counts[NODES] += 1
            least = order[listed - 1] if listed == width else -1.0
            value = (
                WON
                if is_won(after)
                else 1 - evaluate(passed(after), workspace, searcher.weights, BY_WEIGHTS, 1 - least)
            )
            if value > least:
                listed = _insert(board, turns, order, listed, width, turn, value)
    searcher.listed[depth, roll] = listed
    return listed


@inlined
def _insert(
    board: Board, turns: Ints, order: Floats, listed: int, width: int, turn: int, value: float
) -> int:
    place = listed
    while place and order[place - 1] < value:
        place -= 1
    tied = place - 1
    while tied >= 0 and order[tied] == value and place - tied < MOST_MOVES:
        if played(board, turns[tied]) == played(board, turn):
            return listed
        tied -= 1
    for later in range(min(listed, width - 1), place, -1):
        turns[later], order[later] = turns[later - 1], order[later - 1]
    turns[place], order[place] = turn, value
    return min(listed + 1, width)


@outlined
def value_of(searcher: Searcher, board: Board, depth: int, alpha: float, beta: float) -> float:
    """Before the roll. Outside the window, it is only a bound on that side."""
    workspace = searcher.workspace
    if depth == 0 or is_void(searcher):
        searcher.counts[NODES] += 1
        return evaluate(board, workspace, searcher.weights, searcher.open_roll, beta)
    key = key_of(board) ^ (searcher.counts[SALT] * (MOST_DEPTH + 1) + depth)
    slot = uintp(key & len(searcher.keys) - 1)
    low, high = (
        (searcher.bounds[slot, 0], searcher.bounds[slot, 1])
        if searcher.keys[slot] == key
        else (0.0, 1.0)
    )
    if low >= beta or high <= alpha or low == high:
        return float(high if high <= alpha else low)

    floors, chance = searcher.floors[depth], workspace.chance
    floors[LL] = floors[LS] = floors[SS] = 0
    lower, upper, best, too_low = 0.0, 1.0, 0.0, -1.0
    for step in range(6):
        probing, roll = step < 3, _ORDER[step % 3]
        if chance[roll] == 0:
            continue
        others = lower - chance[roll] * floors[roll]
        high_enough = min((beta - others) / chance[roll] + SAFETY, 1.0)
        too_low = -1.0 if probing else 1 - (upper - alpha) / chance[roll] - SAFETY
        best = max(floors[roll], too_low)
        if best >= high_enough:
            pass
        elif depth == 1:
            best = _best_leaf(
                searcher, board, roll, PROBED if probing else MOST_MOVES, best, high_enough
            )
        else:
            if probing:
                rank_turns(searcher, board, roll, depth, searcher.width)
            listed = searcher.listed[depth, roll]
            for place in range(0 if probing else 1, min(listed, 1) if probing else listed):
                after = played(board, searcher.turns[depth, roll, place])
                if is_won(after):
                    best = 1.0
                else:
                    best = max(
                        best,
                        1 - value_of(searcher, passed(after), depth - 1, 1 - high_enough, 1 - best),
                    )
                if best >= high_enough:
                    break
        if not probing:
            upper -= chance[roll] * (1 - best)
        if best > too_low:
            floors[roll], lower = best, others + chance[roll] * best
        if lower >= beta or best <= too_low:
            break

    found = upper if best <= too_low else lower
    low, high = (low, found) if best <= too_low else (found, high if found >= beta else found)
    searcher.keys[slot], searcher.bounds[slot, 0], searcher.bounds[slot, 1] = key, low, high
    return found


@inlined
def begin(searcher: Searcher, nodes: int) -> None:
    """Forget the last search, so that a result depends only on the board and the settings."""
    searcher.counts[NODES], searcher.counts[LIMIT] = 0, nodes
    searcher.counts[SALT] += 1
    searcher.killers[LL] = searcher.killers[LS] = searcher.killers[SS] = NO_MOVE


@outlined
def best_turn(
    searcher: Searcher, board: Board, roll: int, depth: int, width: int, nodes: int
) -> int:
    """Ever deeper, up to `depth` or until `nodes` are spent. `NO_MOVE` if there is no turn.

    Of the `width` turns that are searched at first, the best `searcher.width` go deeper still.
    """
    begin(searcher, nodes)
    listed = rank_turns(searcher, board, roll, 0, width if depth > 1 else 1)
    turns, order = searcher.turns[0, roll], searcher.order[0, roll]
    for deeper in range(1, depth if listed > 1 and order[0] != WON else 0):
        wanted, kept = 1 if deeper == depth - 1 else searcher.width, 0
        for place in range(listed):
            turn, alpha = turns[place], order[kept - 1] if kept == wanted else -1.0
            value = 1 - value_of(searcher, passed(played(board, turn)), deeper, -1.0, 1 - alpha)
            if is_void(searcher):
                return int(turns[0])
            if value > alpha + SAFETY:
                kept = _insert(board, turns, order, kept, wanted, turn, value)
        listed = kept
    return int(turns[0]) if listed else NO_MOVE


@kernel
def search_board(searcher: Searcher, board: Board, depth: int, nodes: int) -> float:
    """NaN if the nodes run out."""
    begin(searcher, nodes)
    value = value_of(searcher, board, depth, -1.0, 2.0)
    return np.nan if is_void(searcher) else value


@kernel
def search_turns(
    searcher: Searcher, board: Board, roll: int, depth: int, most: int, nodes: int
) -> tuple[Ints, Floats]:
    """The `most` turns that the evaluation ranks highest, each with its value."""
    begin(searcher, nodes)
    turns = searcher.turns[0, roll, : rank_turns(searcher, board, roll, 0, most)].copy()
    values = np.ones(len(turns))
    for place, turn in enumerate(turns):
        if not is_won(played(board, turn)):
            values[place] -= value_of(searcher, passed(played(board, turn)), depth - 1, -1.0, 2.0)
    return turns, values * (np.nan if depth > 1 and is_void(searcher) else 1)
