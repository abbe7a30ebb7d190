"""What the player to move can reach in one turn, found without listing moves."""

from typing import NamedTuple

from numpy import uintp

from farkle_sim.core.jit.bits import count, lowest, rest
from farkle_sim.core.jit.kernel import inlined, outlined

from .board import (
    BACK_LEFT,
    BACK_RIGHT,
    JUMPS,
    LINES,
    RANKS,
    STEPS,
    WAYS,
    Board,
    diagonals,
    is_won,
    kings,
    moved,
    pawn_attacks,
    pawn_steps,
    slid,
    stepped,
    straights,
)
from .moves import LL, LS, SS, MoveWorkspace, list_moves


class Mobility(NamedTuple):
    """Where the pieces on one colour can go, by the way that they would move on from there."""

    pawns: int
    knights: int
    diagonal: int
    straight: int
    king: int
    attacks: int  # with the squares of own pieces that they defend


@inlined
def reach_of(board: Board, colour: int) -> Mobility:
    movers, occupied, free = board.own & colour, board.own | board.foe, ~board.own
    knights = diagonal = straight = 0
    left = movers & board.knights
    while left:
        knights, left = knights | JUMPS[uintp(lowest(left))], rest(left)
    left = movers & board.diagonal
    while left:
        square, left = lowest(left), rest(left)
        found = diagonals(square, occupied)
        diagonal, straight = diagonal | found, straight | found * (board.straight >> square & 1)
    left = movers & board.straight
    while left:
        square, left = lowest(left), rest(left)
        found = straights(square, occupied)
        straight, diagonal = straight | found, diagonal | found * (board.diagonal >> square & 1)
    king = STEPS[uintp(lowest(board.own & kings(board)))] * (movers & kings(board) != 0)
    takes = pawn_attacks(movers & board.pawns)
    pawns = takes & board.foe | pawn_steps(movers & board.pawns, ~occupied)
    attacks = takes | knights | diagonal | straight | king
    return Mobility(pawns, knights & free, diagonal & free, straight & free, king & free, attacks)


@inlined
def anywhere(reach: Mobility) -> int:
    return reach.pawns | reach.knights | reach.diagonal | reach.straight | reach.king


@inlined
def between_moves(board: Board, light: Mobility, shadow: Mobility, roll: int) -> Mobility:
    """Where a first move can land and still have a die to move on with."""
    from_light = board.light * (roll == LL) | ~board.light * (roll == LS)
    from_shadow = ~board.light * (roll == SS) | board.light * (roll == LS)
    return Mobility(
        light.pawns & from_light | shadow.pawns & from_shadow,
        light.knights & from_light | shadow.knights & from_shadow,
        light.diagonal & from_light | shadow.diagonal & from_shadow,
        light.straight & from_light | shadow.straight & from_shadow,
        light.king & from_light | shadow.king & from_shadow,
        light.attacks * (roll != SS) | shadow.attacks * (roll != LL),
    )


@inlined
def second_attacks(board: Board, landed: Mobility) -> int:
    """Of pieces that move twice, other than the king and pawns that are promoted."""
    attacks, empty = pawn_attacks(landed.pawns), ~(board.own | board.foe)
    for way in range(LINES):
        attacks |= slid(landed.straight if (way + 1) & 3 < 2 else landed.diagonal, empty, way)
    for way in range(LINES, WAYS):
        attacks |= stepped(landed.knights, way)
    return attacks


@inlined
def lines_to(board: Board, square: int) -> Mobility:
    """The squares from which each kind of own piece would attack that one."""
    occupied = board.own | board.foe
    pawns = stepped(1 << square, BACK_LEFT) | stepped(1 << square, BACK_RIGHT)
    diagonal, straight = diagonals(square, occupied), straights(square, occupied)
    return Mobility(
        pawns, JUMPS[uintp(square)], diagonal, straight, STEPS[uintp(square)], 1 << square
    )


@inlined
def plain_threats(board: Board, light: Mobility, shadow: Mobility, king: Mobility) -> int:
    """A bit for each roll with which one piece can take the king, whose `lines_to` are given."""
    rolls = 0
    for roll in range(3):
        landed, meets = between_moves(board, light, shadow, roll), 0
        for kind in range(len(king)):
            meets |= landed[kind] & king[kind]
        rolls |= (meets != 0) << roll
    return rolls


@inlined
def winning_rolls(
    board: Board, light: Mobility, shadow: Mobility, king: Mobility, workspace: MoveWorkspace
) -> int:
    """A bit for each roll with which the player can win this turn. It uses `workspace.spare`."""
    rolls = plain_threats(board, light, shadow, king)
    # The other ways: by a piece that clears a line, by a promoted pawn, or by baring the king.
    special, square = board.own & board.pawns & RANKS[6], lowest(king.attacks)
    screens = (king.diagonal | king.straight) & board.own
    if screens:
        occupied = (board.own | board.foe) ^ screens
        behind = diagonals(square, occupied) & board.diagonal
        behind |= straights(square, occupied) & board.straight
        special |= screens * (behind & board.own & ~screens != 0)
    special |= board.own * (count(board.foe) <= 3)
    return rolls | _by_trying(board, special, workspace) if special and rolls != 0b111 else rolls


@outlined
def _by_trying(board: Board, movers: int, workspace: MoveWorkspace) -> int:
    rolls = 0
    for i in range(list_moves(board, movers, workspace.targets, workspace.spare)):
        after, on_light = (
            moved(board, workspace.spare[i]),
            board.light >> (workspace.spare[i] & 63) & 1,
        )
        same, colour = LL if on_light else SS, board.light if on_light else ~board.light
        if is_won(after):
            rolls |= 1 << same | 1 << LS
            continue
        prey = after.foe if count(after.foe) == 2 else after.foe & kings(after)
        while prey:
            lines, prey = lines_to(after, lowest(prey)), rest(prey)
            hunters = lines.pawns & after.pawns | lines.knights & after.knights
            hunters |= lines.diagonal & after.diagonal | lines.straight & after.straight
            hunters = (hunters | lines.king & kings(after)) & after.own
            rolls |= (hunters & colour != 0) << same | (hunters & ~colour != 0) << LS
    return rolls
