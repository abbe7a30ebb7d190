"""The board as sets of squares, always seen from the side of the player to move."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.bits import highest, lowest, mirrored, rotated, times
from farkle_sim.core.jit.kernel import inlined

# As (files, ranks). Of the eight lines, the first four lead to higher squares, and `way ^ 4` back.
_UP = (0, 1), (1, 1), (-1, 1), (1, 0)
_JUMPS = (1, 2), (-1, 2), (2, 1), (-2, 1)
_WAYS = [(sign * f, sign * r) for some in (_UP, _JUMPS) for sign in (1, -1) for f, r in some]
AHEAD, AHEAD_RIGHT, AHEAD_LEFT, RIGHT, BACK, BACK_LEFT, BACK_RIGHT, LEFT = range(8)
LINES, WAYS = 8, 16

NO_PIECE, KNIGHT, BISHOP, ROOK, QUEEN = range(5)  # that a pawn becomes
NO_MOVE = 0


def squares(some: Iterable[int]) -> int:
    return sum(1 << square if square < 63 else -(2**63) for square in some)


def _ray(square: int, way: int, length: int) -> list[int]:
    (rank, file), (files, ranks) = divmod(square, 8), _WAYS[way]
    places = ((file + n * files, rank + n * ranks) for n in range(1, length + 1))
    return [8 * r + f for f, r in places if 0 <= f < 8 and 0 <= r < 8]


ALL = -1
LIGHT = squares(square for square in range(64) if sum(divmod(square, 8)) % 2)
RANKS = np.array([squares(range(8 * rank, 8 * rank + 8)) for rank in range(8)])
OFFSET = np.array([(files + 8 * ranks) % 64 for files, ranks in _WAYS])
LANDS = np.array([squares(to for s in range(64) for to in _ray(s, w, 1)) for w in range(WAYS)])
RAYS = np.array(
    [[squares(_ray(s, way, 7 if way < LINES else 1)) for s in range(64)] for way in range(WAYS)]
)
JUMPS = np.bitwise_or.reduce(RAYS[LINES:])
STEPS = np.array([squares(to for w in range(LINES) for to in _ray(s, w, 1)) for s in range(64)])


class Board(NamedTuple):
    """`own` pawns move up. A queen is both `diagonal` and `straight`, and a king is no kind."""

    own: int
    foe: int
    pawns: int
    knights: int
    diagonal: int
    straight: int
    light: int  # the Light squares, which differ for Black since the board is then mirrored


@inlined
def kings(board: Board) -> int:
    return (board.own | board.foe) & ~(
        board.pawns | board.knights | board.diagonal | board.straight
    )


@inlined
def passed(board: Board) -> Board:
    """With the other player to move."""
    own, foe, pawns, knights, diagonal, straight, light = board
    return Board(
        mirrored(foe),
        mirrored(own),
        mirrored(pawns),
        mirrored(knights),
        mirrored(diagonal),
        mirrored(straight),
        ~light,
    )


@inlined
def is_won(board: Board) -> bool:
    """Whether the foe's king is gone, or alone."""
    king = board.foe & kings(board)
    return (king == 0) | (king == board.foe)


@inlined
def move_of(origin: int, target: int, becomes: int) -> int:
    return origin | target << 6 | becomes << 12


@inlined
def moved(board: Board, move: int) -> Board:
    origin, target, becomes = move & 63, move >> 6 & 63, move >> 12
    own, foe, pawns, knights, diagonal, straight, light = board
    new = (becomes != NO_PIECE) << target
    return Board(
        _carried(own, origin, target),
        foe & ~(1 << target),
        _carried(pawns, origin, target) & ~new,
        _carried(knights, origin, target) | new * (becomes == KNIGHT),
        _carried(diagonal, origin, target) | new * ((becomes == BISHOP) | (becomes == QUEEN)),
        _carried(straight, origin, target) | new * (becomes >= ROOK),
        light,
    )


@inlined
def _carried(pieces: int, origin: int, target: int) -> int:
    return pieces & ~(1 << origin | 1 << target) | (pieces >> origin & 1) << target


@inlined
def key_of(board: Board) -> int:
    """A 64-bit hash."""
    key = 0
    for part in board:
        key = times(key ^ part, -0x61C8864680B583EB)
        key ^= key >> 32 & 0xFFFFFFFF
    return key


@inlined
def stepped(pieces: int, way: int) -> int:
    return rotated(pieces, OFFSET[way]) & int(LANDS[way])


@inlined
def slid(pieces: int, empty: int, way: int) -> int:
    """The squares that they attack along a line, all at once by Kogge and Stone's doubling."""
    empty &= LANDS[way]
    for doubling in range(3):
        pieces |= empty & rotated(pieces, OFFSET[way] << doubling)
        empty &= rotated(empty, OFFSET[way] << doubling)
    return stepped(pieces, way)


@inlined
def nearest(square: int, way: int, pieces: int) -> int:
    """The first of these on the ray. With none, a square whose own ray that way is empty."""
    ahead = RAYS[uintp(way), uintp(square)] & pieces
    return highest(ahead | 1) if way & 4 else lowest(ahead | -(2**63))


@inlined
def seen(square: int, way: int, occupied: int) -> int:
    """The squares that one piece attacks along a line, in both directions."""
    there, back = nearest(square, way, occupied), nearest(square, way ^ 4, occupied)
    rays, back_rays = RAYS[way], RAYS[way ^ 4]
    return int(
        rays[uintp(square)] ^ rays[uintp(there)] | back_rays[uintp(square)] ^ back_rays[uintp(back)]
    )


@inlined
def diagonals(square: int, occupied: int) -> int:
    return seen(square, AHEAD_RIGHT, occupied) | seen(square, AHEAD_LEFT, occupied)


@inlined
def straights(square: int, occupied: int) -> int:
    return seen(square, AHEAD, occupied) | seen(square, RIGHT, occupied)


@inlined
def pawn_attacks(pawns: int) -> int:
    return stepped(pawns, AHEAD_RIGHT) | stepped(pawns, AHEAD_LEFT)


@inlined
def pawn_steps(pawns: int, empty: int) -> int:
    once = stepped(pawns, AHEAD) & empty
    return once | stepped(once & RANKS[2], AHEAD) & empty
