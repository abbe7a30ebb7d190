"""Legal moves and turns.

Moves are found for all pieces at once, as one set of targets for each way of moving. A target has
only one mover in each set, which is the nearest piece behind it.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64, uintp

from farkle_sim.core.jit.arrays import Floats, Ints, Words
from farkle_sim.core.jit.bits import count, lowest, rest
from farkle_sim.core.jit.kernel import inlined, kernel, outlined
from farkle_sim.core.jit.streams import next_word

from .board import (
    AHEAD,
    AHEAD_LEFT,
    AHEAD_RIGHT,
    ALL,
    BISHOP,
    KNIGHT,
    LINES,
    NO_MOVE,
    NO_PIECE,
    QUEEN,
    RANKS,
    ROOK,
    WAYS,
    Board,
    is_won,
    kings,
    move_of,
    moved,
    nearest,
    passed,
    pawn_steps,
    slid,
    stepped,
)

LL, LS, SS = range(3)
MOST_MOVES = 400  # no board has over about 300
MOST_TURNS = MOST_MOVES**2

# After a set for each way, in which pawns become queens, come their three ways to each other piece.
_WAY_OF_SET = np.array([*range(WAYS), *[AHEAD, AHEAD_RIGHT, AHEAD_LEFT] * 3])
_BECOMES = np.array([QUEEN] * WAYS + [KNIGHT] * 3 + [BISHOP] * 3 + [ROOK] * 3)


class MoveWorkspace(NamedTuple):
    """The rules, and room to list moves."""

    chance: Floats  # [roll]
    must_leave_second: bool
    targets: Ints  # [set]
    first: Ints  # [`MOST_MOVES`]
    second: Ints
    spare: Ints

    @classmethod
    def of(cls, chances: list[float], must_leave_second: bool) -> "MoveWorkspace":
        targets = np.zeros(len(_WAY_OF_SET) + 16, np.int64)[8:-8]  # apart from other threads'
        return cls(
            np.array(chances), must_leave_second, targets, *np.zeros((3, MOST_MOVES), np.int64)
        )


@inlined
def turn_of(first: int, second: int) -> int:
    return first | second << 16


@inlined
def played(board: Board, turn: int) -> Board:
    board = moved(board, turn & 0xFFFF)
    return moved(board, turn >> 16) if turn >> 16 else board


@inlined
def first_colours(board: Board, roll: int) -> int:
    return ALL if roll == LS else board.light if roll == LL else ~board.light


@inlined
def second_colour(board: Board, roll: int, first: int) -> int:
    began_on_light = board.light >> (first & 63) & 1
    return board.light ^ -(began_on_light == (roll == LS))


@inlined
def _aim(board: Board, colours: int, targets: Ints) -> int:
    """For the pieces on those colours. Returns how many sets it has filled."""
    movers, empty = board.own & colours, ~(board.own | board.foe)
    king, pawns = movers & kings(board), movers & board.pawns
    for way in range(LINES):
        sliders = movers & (board.straight if (way + 1) & 3 < 2 else board.diagonal)
        targets[way] = (slid(sliders, empty, way) | stepped(king, way)) & ~board.own
    for way in range(LINES, WAYS):
        targets[way] = stepped(movers & board.knights, way) & ~board.own
    steps = pawn_steps(pawns, empty)
    right, left = stepped(pawns, AHEAD_RIGHT) & board.foe, stepped(pawns, AHEAD_LEFT) & board.foe
    targets[AHEAD] |= steps
    targets[AHEAD_RIGHT] |= right
    targets[AHEAD_LEFT] |= left
    if not (steps | right | left) & RANKS[7]:
        return WAYS
    for first in range(WAYS, len(targets), 3):
        targets[first + AHEAD] = steps & RANKS[7]
        targets[first + AHEAD_RIGHT] = right & RANKS[7]
        targets[first + AHEAD_LEFT] = left & RANKS[7]
    return len(targets)


@inlined
def _move_to(board: Board, which: int, target: int) -> int:
    origin = nearest(target, _WAY_OF_SET[uintp(which)] ^ 4, board.own)
    promotes = (board.pawns >> origin & 1) & (target >= 56)
    return move_of(origin, target, _BECOMES[uintp(which)] if promotes else NO_PIECE)


@outlined
def count_moves(board: Board, colours: int, targets: Ints) -> int:
    total = 0
    for which in range(_aim(board, colours, targets)):
        total += count(targets[uintp(which)])
    return total


@outlined
def list_moves(board: Board, colours: int, targets: Ints, moves: Ints) -> int:
    """Captures come first. Returns how many there are in all."""
    sets, found = _aim(board, colours, targets), 0
    for wanted in (board.foe, ~board.foe):
        for which in range(sets):
            left = targets[uintp(which)] & wanted
            while left:
                moves[uintp(found)] = _move_to(board, which, lowest(left))
                found, left = found + 1, rest(left)
    return found


@outlined
def first_moves(board: Board, roll: int, workspace: MoveWorkspace) -> int:
    """Into `workspace.first`. A move that wins is always allowed."""
    found = list_moves(board, first_colours(board, roll), workspace.targets, workspace.first)
    kept, any_goes_on = 0, False
    for i in range(found if workspace.must_leave_second else 0):
        move = workspace.first[i]
        after = moved(board, move)
        wins = is_won(after)
        goes_on = (
            not wins and count_moves(after, second_colour(board, roll, move), workspace.targets) > 0
        )
        if goes_on or wins:
            workspace.first[i], workspace.first[kept] = workspace.first[kept], move
            kept, any_goes_on = kept + 1, any_goes_on or goes_on
    return kept if any_goes_on else found


@inlined
def second_moves(after: Board, roll: int, first: int, workspace: MoveWorkspace) -> int:
    """Into `workspace.second`: just `NO_MOVE` where the turn is over."""
    workspace.second[0] = NO_MOVE
    if is_won(after):
        return 1
    return max(
        list_moves(after, second_colour(after, roll, first), workspace.targets, workspace.second), 1
    )


@outlined
def list_turns(board: Board, roll: int, workspace: MoveWorkspace, turns: Ints) -> int:
    found = 0
    for i in range(first_moves(board, roll, workspace)):
        first = workspace.first[i]
        for j in range(second_moves(moved(board, first), roll, first, workspace)):
            turns[uintp(found)] = turn_of(first, workspace.second[j])
            found += 1
    return found


@inlined
def below(limit: int, rng: Words) -> int:
    """A random number from 0 up to a small limit."""
    return int(np.int64(next_word(rng) >> uint64(24))) * limit >> 40


@outlined
def _random_move(board: Board, colours: int, targets: Ints, rng: Words) -> int:
    sets, total = _aim(board, colours, targets), 0
    for which in range(sets):
        total += count(targets[uintp(which)])
    if not total:
        return NO_MOVE
    place, chosen, before, so_far = below(total, rng), 0, 0, 0
    for which in range(sets):  # with no branch on the random number
        so_far += count(targets[uintp(which)])
        chosen, before = chosen + (so_far <= place), so_far if so_far <= place else before
    left = targets[uintp(chosen)]
    for _ in range(place - before):
        left = rest(left)
    return _move_to(board, chosen, lowest(left))


@inlined
def random_turn(board: Board, roll: int, workspace: MoveWorkspace, rng: Words) -> int:
    """Each move is drawn evenly from the legal ones. `NO_MOVE` if there is none."""
    if workspace.must_leave_second:
        found = first_moves(board, roll, workspace)
        first = int(workspace.first[below(found, rng)]) if found else NO_MOVE
    else:
        first = _random_move(board, first_colours(board, roll), workspace.targets, rng)
    after = moved(board, first)
    if first == NO_MOVE or is_won(after):
        return first
    return turn_of(
        first, _random_move(after, second_colour(board, roll, first), workspace.targets, rng)
    )


@kernel
def all_moves(board: Board, colours: int, workspace: MoveWorkspace) -> Ints:
    return workspace.first[: list_moves(board, colours, workspace.targets, workspace.first)].copy()


@kernel
def all_turns(board: Board, roll: int, workspace: MoveWorkspace) -> tuple[Ints, Ints]:
    """Each turn, and [turn, field] the board that the other player then has."""
    turns = np.empty(MOST_TURNS, np.int64)
    turns = turns[: list_turns(board, roll, workspace, turns)].copy()
    boards = np.empty((len(turns), len(board)), np.int64)
    for i, turn in enumerate(turns):
        write(boards[i], passed(played(board, int(turn))))
    return turns, boards


@inlined
def write(fields: Ints, board: Board) -> None:
    for field in range(len(board)):
        fields[field] = board[field]


@inlined
def read(fields: Ints) -> Board:
    return Board(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5], fields[6])


KING_TAKEN, BARE_KING, NO_LEGAL_MOVE, UNFINISHED = range(4)
ENDINGS = "king captured", "bare king", "no move", "unfinished"
