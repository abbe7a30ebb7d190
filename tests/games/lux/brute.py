"""The game on python-chess's moves, and plain expectiminimax."""

import random

import chess
import numpy as np

import farkle_sim as fs
from farkle_sim.games.lux.search.evaluation import evaluations
from farkle_sim.games.lux.search.weights import load_weights
from farkle_sim.games.lux.state.position import workspace_for

COLOURS = {"L": chess.BB_LIGHT_SQUARES, "S": chess.BB_DARK_SQUARES}


def moves(board, colour):
    return list(board.generate_pseudo_legal_moves(COLOURS[colour]))


def after(board, move):
    """With the same side to move."""
    moved = board.copy(stack=False)
    moved.push(move)
    moved.turn, moved.ep_square = board.turn, None
    return moved


def is_won(board):
    return board.king(not board.turn) is None or board.occupied_co[not board.turn].bit_count() == 1


def turns(fen, roll, must_leave_second=False):
    """{turn: the board after it}"""
    board, found = chess.Board(f"{fen} - - 0 1"), {}
    for one, two in {roll, roll[::-1]}:
        for first in moves(board, one):
            halfway = after(board, first)
            seconds = [] if is_won(halfway) else moves(halfway, two)
            found |= {f"{first} {second}": after(halfway, second) for second in seconds}
            found |= {} if seconds else {str(first): halfway}
    if must_leave_second and any(" " in turn for turn in found):
        return {turn: end for turn, end in found.items() if " " in turn or is_won(end)}
    return found


def scattered(seed, most):
    """A FEN with up to so many pieces a side, beside the king."""
    rng, board = random.Random(seed), chess.Board(None)
    squares = rng.sample(range(64), 64)
    for colour in chess.COLORS:
        for kind in [chess.KING, *rng.choices([1, 1, 1, 1, 2, 3, 4, 5], k=rng.randint(1, most))]:
            square = next(s for s in squares if kind != chess.PAWN or 8 <= s < 56)
            squares.remove(square)
            board.set_piece_at(square, chess.Piece(kind, colour))
    return f"{board.board_fen()} {rng.choice('wb')}"


def evaluated(position):
    board, weights = np.array([position._board]), load_weights(None).whole
    return evaluations(board, workspace_for(position.rules), weights)[0]


def value(position, depth):
    """Before the roll, with every turn searched."""
    if position.done or not depth:
        return 0 if position.done else evaluated(position)
    rolls = ((position.step(roll), chance) for roll, chance in position.outcomes)
    return sum(
        chance
        * max((1 - value(end, depth - 1) for end in set(map(now.step, now.actions))), default=0)
        for now, chance in rolls
    )


def first_legal(position: fs.Position):
    return position.actions[0]
