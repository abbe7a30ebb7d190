"""The kernel that plays whole games."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.jit.arrays import Ints, Words
from farkle_sim.core.jit.bits import count
from farkle_sim.core.jit.kernel import inlined, kernel, outlined
from farkle_sim.core.jit.streams import uniform

from ..search.expectiminimax import Searcher, begin, best_turn, rank_turns
from ..tables.board import NO_MOVE, Board, is_won, key_of, kings, passed
from ..tables.moves import (
    BARE_KING,
    KING_TAKEN,
    LL,
    LS,
    NO_LEGAL_MOVE,
    UNFINISHED,
    MoveWorkspace,
    below,
    list_turns,
    played,
    random_turn,
    read,
    write,
)

BOOK_TURNS = 10  # later boards are seldom met again
RANDOM, GREEDY, SEARCH, PERSON = range(4)

ENDING, TURNS, FIRST_ROLL, FIRST_TURN = range(4)  # of a game


class Engine(NamedTuple):
    kind: int
    depth: int
    width: int
    nodes: int
    searcher: Searcher
    turns: Ints  # room to list them
    book: Ints  # [slot, check or turn] the openings that a search has thought out; or empty
    noise: float = 0.0  # a person's, as a chance of winning


class GameTrace(NamedTuple):
    """Each turn of the first games, end to end. It has room for whole games only."""

    rolls: Ints
    turns: Ints


@kernel
def roll_dice(workspace: MoveWorkspace, rng: Words) -> int:
    return _rolled(workspace, rng)


@inlined
def _rolled(workspace: MoveWorkspace, rng: Words) -> int:
    draw = uniform(rng)
    return int(draw >= workspace.chance[LL]) + int(
        draw >= workspace.chance[LL] + workspace.chance[LS]
    )


@inlined
def _material(board: Board, pieces: int) -> int:
    """Pawns 1, knights and bishops 3, rooks 5 and queens 9."""
    minor, straight = pieces & (board.knights | board.diagonal), pieces & board.straight
    return count(pieces & board.pawns | minor & straight) + 3 * count(minor) + 5 * count(straight)


@outlined
def _greedy_turn(board: Board, roll: int, workspace: MoveWorkspace, turns: Ints, rng: Words) -> int:
    most, tied = -1, 0
    for i in range(list_turns(board, roll, workspace, turns)):
        turn = turns[uintp(i)]
        after = played(board, turn)
        gain = 1000 if is_won(after) else _material(board, board.foe & ~after.foe)
        most, tied = max(most, gain), tied * (gain <= most)
        turns[uintp(tied)] = turn
        tied += gain == most
    return int(turns[below(tied, rng)]) if tied else NO_MOVE


@inlined
def _persons_turn(engine: Engine, board: Board, roll: int, rng: Words) -> int:
    """A logit choice among the turns that the evaluation likes best, by Gumbel's trick."""
    searcher, chosen, most = engine.searcher, NO_MOVE, -np.inf
    begin(searcher, engine.nodes)
    for place in range(rank_turns(searcher, board, roll, 0, engine.width)):
        error = -engine.noise * math.log(-math.log(max(uniform(rng), 1e-300)))
        if searcher.order[0, roll, place] + error > most:
            chosen, most = searcher.turns[0, roll, place], searcher.order[0, roll, place] + error
    return int(chosen)


@outlined
def _thought_out(engine: Engine, board: Board, roll: int, early: bool, rng: Words) -> int:
    if engine.kind == GREEDY:
        return _greedy_turn(board, roll, engine.searcher.workspace, engine.turns, rng)
    if engine.kind == PERSON:
        return _persons_turn(engine, board, roll, rng)
    # A search always gives the same answer, so games share their openings. Threads share the book
    # with no lock: an entry that two of them wrote at once fails its check.
    key = key_of(board) ^ roll
    slot, in_book = uintp(key & len(engine.book) - 1), early and len(engine.book) > 0
    if in_book:
        known = engine.book[slot, 1]
        if engine.book[slot, 0] ^ known == key:
            return int(known)
    turn = best_turn(engine.searcher, board, roll, engine.depth, engine.width, engine.nodes)
    if in_book and not engine.searcher.stop[0]:
        engine.book[slot, 0], engine.book[slot, 1] = key ^ turn, turn
    return turn


@kernel
def play_games(
    first: Engine, second: Engine, starts: Ints, most_turns: int, rng: Words, log: GameTrace
) -> Ints:
    """[game, ENDING, TURNS, FIRST_ROLL or FIRST_TURN] for a game from each of [game, field] boards.

    A last roll with no move counts as a turn.
    """
    games, logged, workspace = np.zeros((len(starts), 4), np.int64), 0, first.searcher.workspace
    for game in range(len(starts)):
        board, ending, turns = read(starts[game]), UNFINISHED, 0
        logs = logged + most_turns <= len(log.rolls)
        while ending == UNFINISHED and turns < most_turns and not first.searcher.stop[0]:
            roll = _rolled(workspace, rng)
            if (second.kind if turns & 1 else first.kind) == RANDOM:
                turn = random_turn(board, roll, workspace, rng)
            elif turns & 1:
                turn = _thought_out(second, board, roll, turns < BOOK_TURNS, rng)
            else:
                turn = _thought_out(first, board, roll, turns < BOOK_TURNS, rng)
            if turns == 0:
                games[game, FIRST_ROLL], games[game, FIRST_TURN] = roll, turn
            if logs:
                log.rolls[logged], log.turns[logged] = roll, turn
                logged += 1
            turns, board = turns + 1, played(board, turn)
            if turn == NO_MOVE:
                ending = NO_LEGAL_MOVE
            elif is_won(board):
                ending = BARE_KING if board.foe & kings(board) else KING_TAKEN
            board = passed(board)
        games[game, ENDING], games[game, TURNS] = ending, turns
    return games


@kernel
def choose(engine: Engine, board: Board, roll: int, rng: Words) -> int:
    if engine.kind == RANDOM:
        return random_turn(board, roll, engine.searcher.workspace, rng)
    return _thought_out(engine, board, roll, len(engine.book) > 0, rng)


@kernel
def boards_before(starts: Ints, lengths: Ints, turns: Ints) -> Ints:
    """[turn, field] for games that are logged end to end."""
    boards, place = np.empty((lengths.sum(), starts.shape[1]), np.int64), 0
    for game, length in enumerate(lengths):
        board = read(starts[game])
        for _ in range(length):
            write(boards[place], board)
            board, place = passed(played(board, turns[place])), place + 1
    return boards
