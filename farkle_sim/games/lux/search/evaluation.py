"""The chance that the player to move wins, before the roll.

A roll that wins at once counts 1, and one with no move 0. Both are found exactly. Any other roll
counts the logistic function of a weighted sum of features, some of which depend on the roll.
Weights are whole numbers, so that every machine makes the same choices.
"""

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.bits import count, lowest, mirrored
from farkle_sim.core.jit.kernel import inlined, kernel, outlined

from ..tables.board import AHEAD, RANKS, Board, kings, passed, stepped
from ..tables.moves import LL, LS, SS, MoveWorkspace, read
from ..tables.threats import (
    Mobility,
    anywhere,
    between_moves,
    lines_to,
    plain_threats,
    reach_of,
    second_attacks,
    winning_rolls,
)

UNIT = 2**14  # of a weight, in log odds
_FINE, _WIDEST = 6, 12 * UNIT  # a sum loses so many bits on its way into the table
_LOGISTIC = 1 / (1 + np.exp(-np.arange(-_WIDEST, _WIDEST + 1, 2**_FINE) / UNIT))
_LOGISTIC = np.round(_LOGISTIC * 2**30) / 2**30

_SIDE = (
    *("pieces_short", "thin_colour", "thinner_colour", "empty_colour", "moves", "piece_moves"),
    *("pawns_on_5", "pawns_on_6", "pawns_on_7", "pieces_forward", "pieces_at_home"),
    *("lines_to_king", "lines_to_king_by_queen", "jumps_to_king", "king_rank", "king_moves"),
    *("near_king", "blocked_pawns"),
)
_VICTIMS = "queen", "rook", "minor", "pawn"
FEATURES = (
    *("to_move", "pawn", "knight", "bishop", "rook", "queen"),
    *(f"{side}_{name}" for side in ("own", "foe") for name in _SIDE),
    *("threat", "any_threat", "sure_threat", "direct_threat", "foe_stuck"),
    *(f"foe_attacks_{victim}" for victim in _VICTIMS),
    *(f"{how}_{victim}" for how in ("takes", "reaches", "reaches_loose") for victim in _VICTIMS),
    *("takes_two", "promotes", "mixed_roll", "few_moves", "king_pinned_down", "takes_under_threat"),
)
_BY_ROLL = FEATURES.index("takes_queen")
_FOE_HALF = int(np.bitwise_or.reduce(RANKS[4:]))

BY_WEIGHTS = -1.0


@inlined
def _balance(board: Board, kind: int) -> int:
    return count(board.own & kind) - count(board.foe & kind)


@inlined
def _side(
    board: Board, light: Mobility, shadow: Mobility, danger: Mobility, foe_attacks: int
) -> tuple[int, ...]:
    """`_SIDE`. `danger` has the lines to this side's king, and like `foe_attacks` is mirrored."""
    own, occupied = board.own, board.own | board.foe
    pawns, king = own & board.pawns, own & kings(board)
    pieces = own & ~pawns & ~king
    blocked = pawns & stepped(occupied, AHEAD ^ 4)
    cover = min(count(own & ~blocked & board.light), count(own & ~blocked & ~board.light))
    lines = count((danger.diagonal | danger.straight) & ~mirrored(own))
    return (
        max(6 - count(own), 0),
        max(4 - cover, 0),
        max(2 - cover, 0),
        int(anywhere(light) == 0 or anywhere(shadow) == 0),
        count(anywhere(light)) + count(anywhere(shadow)),
        count((light.diagonal | light.straight | shadow.diagonal | shadow.straight) & _FOE_HALF),
        count(pawns & RANKS[4]),
        count(pawns & RANKS[5]),
        count(pawns & RANKS[6]),
        count(pieces & _FOE_HALF),
        count(pieces & RANKS[0]),
        lines,
        lines * (board.foe & board.diagonal & board.straight != 0),
        count(danger.knights & ~mirrored(own)) * (board.foe & board.knights != 0),
        min(lowest(king) >> 3, 3),
        count(light.king | shadow.king),
        count(foe_attacks & (danger.king | danger.knights | danger.diagonal | danger.straight)),
        count(blocked),
    )


@inlined
def _victims(board: Board, prey: int) -> tuple[int, int, int, int]:
    """Which of `_VICTIMS` is the dearest among these pieces."""
    queen = prey & board.diagonal & board.straight != 0
    rook = prey & board.straight != 0
    minor = prey & (board.diagonal | board.knights) != 0
    pawn = prey & board.pawns != 0
    return int(queen), int(rook > queen), int(minor > rook), int(pawn > (minor | rook))


@inlined
def _share(rolls: int, workspace: MoveWorkspace) -> int:
    """In sixteenths."""
    return int(16 * chance_of(rolls, workspace) + 0.5)


@inlined
def chance_of(rolls: int, workspace: MoveWorkspace) -> float:
    chance = workspace.chance
    return float(
        chance[LL] * (rolls & 1) + chance[LS] * (rolls >> 1 & 1) + chance[SS] * (rolls >> 2)
    )


@inlined
def _stuck_rolls(light: Mobility, shadow: Mobility) -> int:
    no_light, no_shadow = anywhere(light) == 0, anywhere(shadow) == 0
    return no_light << LL | (no_light & no_shadow) << LS | no_shadow << SS


@inlined
def _common(
    board: Board, light: Mobility, shadow: Mobility, foe_king: Mobility, workspace: MoveWorkspace
) -> tuple[tuple[int, ...], int, int]:
    """The features of every roll; the foe's threat to the king; the squares that it attacks."""
    other = passed(board)
    foe_light, foe_shadow = reach_of(other, other.light), reach_of(other, ~other.light)
    king = lines_to(other, lowest(other.foe & kings(other)))
    threats = plain_threats(other, foe_light, foe_shadow, king)
    attacks, threat = foe_light.attacks | foe_shadow.attacks, _share(threats, workspace)
    queens = board.diagonal & board.straight
    material = (
        1,
        _balance(board, board.pawns),
        _balance(board, board.knights),
        _balance(board, board.diagonal & ~queens),
        _balance(board, board.straight & ~queens),
        _balance(board, queens),
    )
    own = _side(board, light, shadow, king, attacks)
    foe = _side(other, foe_light, foe_shadow, foe_king, light.attacks | shadow.attacks)
    direct, stuck = (
        attacks & king.attacks != 0,
        _share(_stuck_rolls(foe_light, foe_shadow), workspace),
    )
    danger = threat, int(threats != 0), int(threats == 0b111), int(direct), stuck
    found = material + own + foe + danger + _victims(other, attacks & other.foe)
    return found, threat, mirrored(attacks)


@inlined
def _of_roll(
    board: Board, light: Mobility, shadow: Mobility, roll: int, threat: int, defended: int
) -> tuple[int, ...]:
    landed = between_moves(board, light, shadow, roll)
    at_once, later = landed.attacks & board.foe, second_attacks(board, landed) & board.foe
    later &= ~at_once
    moves = anywhere(light) * (roll != SS) | anywhere(shadow) * (roll != LL)
    pawns = light.pawns * (roll != SS) | shadow.pawns * (roll != LL)
    king_moves = light.king * (roll != SS) | shadow.king * (roll != LL)
    takes = _victims(board, at_once)
    others = (
        int(count(at_once & ~board.pawns) > 1),
        int((pawns | stepped(landed.pawns, AHEAD)) & RANKS[7] != 0),
        int(roll == LS),
        max(8 - count(moves), 0),
        threat * (king_moves == 0),
        threat * (9 * takes[0] + 5 * takes[1] + 3 * takes[2] + takes[3]),
    )
    return takes + _victims(board, later) + _victims(board, later & ~defended) + others


@inlined
def _weighed(features: tuple[int, ...], weights: Ints, first: int) -> int:
    total = 0
    for i in range(len(features)):
        total += features[i] * weights[uintp(first + i)]
    return total


@outlined
def evaluate(
    board: Board, workspace: MoveWorkspace, weights: Ints, open_roll: float, enough: float
) -> float:
    """An undecided roll counts `open_roll`, unless that is `BY_WEIGHTS`.

    If the rolls that win at once are already `enough`, their chance is returned.
    """
    light, shadow = reach_of(board, board.light), reach_of(board, ~board.light)
    king = lines_to(board, lowest(board.foe & kings(board)))
    wins = winning_rolls(board, light, shadow, king, workspace)
    value, open_rolls = chance_of(wins, workspace), 0b111 & ~wins & ~_stuck_rolls(light, shadow)
    if value >= enough or not open_rolls:
        return value
    if open_roll != BY_WEIGHTS:
        return value + open_roll * chance_of(open_rolls, workspace)
    features, threat, defended = _common(board, light, shadow, king, workspace)
    common = _weighed(features, weights, 0)
    for roll in range(3):
        if open_rolls >> roll & 1:
            own = _weighed(
                _of_roll(board, light, shadow, roll, threat, defended), weights, _BY_ROLL
            )
            place = (min(max(common + own, -_WIDEST), _WIDEST) + _WIDEST) >> _FINE
            value += workspace.chance[roll] * _LOGISTIC[uintp(place)]
    return value


@kernel
def evaluations(boards: Ints, workspace: MoveWorkspace, weights: Ints) -> Floats:
    return np.array([evaluate(read(row), workspace, weights, BY_WEIGHTS, 2.0) for row in boards])


@kernel
def features_of(boards: Ints, rolls: Ints, workspace: MoveWorkspace) -> tuple[Ints, Ints]:
    """[board, feature], and whether each roll is undecided."""
    found = np.zeros((len(boards), len(FEATURES)), np.int16)
    undecided = np.zeros(len(boards), np.int64)
    for n, roll in enumerate(rolls):
        board = read(boards[n])
        light, shadow = reach_of(board, board.light), reach_of(board, ~board.light)
        king = lines_to(board, lowest(board.foe & kings(board)))
        decided = winning_rolls(board, light, shadow, king, workspace) | _stuck_rolls(light, shadow)
        common, threat, defended = _common(board, light, shadow, king, workspace)
        for i, value in enumerate(common + _of_roll(board, light, shadow, roll, threat, defended)):
            found[n, i] = value
        undecided[n] = ~decided >> roll & 1
    return found, undecided
