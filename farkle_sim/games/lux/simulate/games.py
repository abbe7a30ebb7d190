"""Playing many games, and counting how they went."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.jit.arrays import Ints, Words, offsets_of
from farkle_sim.core.limits import duration
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.people.model import People, seatings_of, shares_of
from farkle_sim.core.runtime.batch import interruptible, mixed, run_batch
from farkle_sim.core.runtime.cluster import Rebuilt
from farkle_sim.core.runtime.progress import still_working
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.engines.generic.rollout import rollout

from ..rules.notation import ROLLS, write_turn
from ..rules.schema import LuxRules
from ..search.expectiminimax import Searcher
from ..state.position import Position, workspace_for
from ..strategies import NO_LIMIT, Function, Player, Search, seconds_a_turn
from ..tables.board import NO_MOVE
from ..tables.moves import ENDINGS, MOST_TURNS, NO_LEGAL_MOVE, UNFINISHED, MoveWorkspace
from .rollout import (
    ENDING,
    FIRST_ROLL,
    FIRST_TURN,
    GREEDY,
    PERSON,
    RANDOM,
    SEARCH,
    TURNS,
    Engine,
    GameTrace,
    choose,
    play_games,
    roll_dice,
)

TURNS_A_GAME = 20  # for estimates only
SECONDS_A_CHUNK, SECONDS_BY_DEFAULT, MOST_SECONDS_A_GAME = 0.15, 20, 600
MOST_SECONDS_A_RUN = 12 * 3600
TURNS_A_PERSON_SEES = 48
WIN_CHANCE_A_TURN = 0.1  # the unit of their noise
BOOK_SLOTS, NO_BOOK = 2**17, np.zeros((0, 2), np.int64)

Moves = list[tuple[int, int]]  # of a game: each turn's roll and code


class LuxTally(NamedTuple):
    counts: Ints  # [first roll, winner, ending]
    lengths: Distribution  # of finished games
    openings: Counter[tuple[int, int]]  # first roll and turn
    records: list[Moves]  # of the first games

    def merged(self, other: "LuxTally", kept: int) -> "LuxTally":
        self.openings.update(other.openings)
        records = self.records + other.records[: kept - len(self.records)]
        return LuxTally(
            self.counts + other.counts, self.lengths.pooled(other.lengths), self.openings, records
        )


def winners(games: Ints) -> Ints:
    """0 for the side that began. A roll with no move counts as a turn, and loses."""
    found: Ints = (games[:, TURNS] + (games[:, ENDING] != NO_LEGAL_MOVE)) & 1
    return found


def seconds_a_game(players: Sequence[Player]) -> float:
    seconds = TURNS_A_GAME * sum(map(seconds_a_turn, players)) / len(players)
    if seconds > MOST_SECONDS_A_GAME:
        raise TooLargeError(
            f"a game between these players would take about {duration(seconds)} "
            f"(limit {duration(MOST_SECONDS_A_GAME)}); lower the depth or the width, or give nodes"
        )
    return seconds


def chunk_for(players: Sequence[Player]) -> int:
    return 1 << int(np.clip(np.log2(SECONDS_A_CHUNK / seconds_a_game(players)), 0, 14))


def usual_games(players: Sequence[Player]) -> int:
    """A round number that takes some seconds."""
    return int(np.clip(float(f"{SECONDS_BY_DEFAULT / seconds_a_game(players):.0e}"), 2, 100_000))


def play(
    rules: LuxRules,
    players: Sequence[Player],
    games: int,
    seed: int,
    workers: int | None,
    kept: int = 0,
) -> LuxTally:
    """`players` are `resolved`, and in the order in which they move."""
    if (seconds := games * seconds_a_game(players)) > MOST_SECONDS_A_RUN:
        raise TooLargeError(
            f"these games would take about {duration(seconds)} of CPU time "
            f"(limit {duration(MOST_SECONDS_A_RUN)}); play fewer, or lower the depth"
        )
    stop, asked = np.zeros(1, np.int64), any(map(callable, players))
    return run_batch(
        Rebuilt(_chunk_player, rules, players, kept, stop),
        lambda tally, more: tally.merged(more, kept),
        samples=games,
        chunk=chunk_for(players),
        seed=seed,
        workers=1 if asked else workers,
        cancel=None if asked else lambda: stop.fill(1),
    )


def _chunk_player(
    rules: LuxRules, players: Sequence[Player], kept: int, stop: Ints
) -> Callable[[Words, int], LuxTally]:
    """Games between two searches repeat their openings, so its chunks share a book of those."""
    repeats = all(isinstance(player, Search) for player in players)
    books = [np.zeros((BOOK_SLOTS, 2), np.int64) if repeats else NO_BOOK for _ in players]
    plays = [
        (functools.partial(_chunk, rules, seated, books, kept, stop), share)
        for seated, share in seatings_of(players)
    ]
    return functools.partial(mixed, plays, functools.partial(LuxTally.merged, kept=kept))


def _chunk(
    rules: LuxRules,
    players: Sequence[Player],
    books: list[Ints],
    kept: int,
    stop: Ints,
    rng: Words,
    count: int,
) -> LuxTally:
    start, workspace = Position(rules=rules), workspace_for(rules)
    engines = [engine(p, workspace, stop, book) for p, book in zip(players, books, strict=True)]
    if any(map(callable, players)):
        seats = [
            p if callable(p) else asking(e, rng) for p, e in zip(players, engines, strict=True)
        ]
        played = [_by_position(start, seats, rng) for _ in range(count)]
        games = np.array([(ending, len(moves), *moves[0]) for ending, moves in played])
        records = [moves for _, moves in played[:kept]]
    else:
        boards = np.tile(np.array(start._board), (count, 1))
        games, log = logged_games(engines, boards, rules.max_turns, rng, min(kept, count))
        ends = offsets_of(games[:kept, TURNS])
        turns = list(zip(*(field[: ends[-1]].tolist() for field in log), strict=True))
        records = [turns[first:past] for first, past in itertools.pairwise(ends)]
    counts = np.zeros((len(ROLLS), 2, len(ENDINGS)), np.int64)
    np.add.at(counts, (games[:, FIRST_ROLL], winners(games), games[:, ENDING]), 1)
    firsts, times = np.unique(
        games[:, FIRST_TURN] * len(ROLLS) + games[:, FIRST_ROLL], return_counts=True
    )
    openings = {
        divmod(first, len(ROLLS))[::-1]: n
        for first, n in zip(firsts.tolist(), times.tolist(), strict=True)
    }
    lengths = Distribution.tally(games[games[:, ENDING] != UNFINISHED, TURNS])
    return LuxTally(counts, lengths, Counter(openings), records)


def logged_games(
    engines: Sequence[Engine], boards: Ints, most_turns: int, rng: Words, logged: int
) -> tuple[Ints, GameTrace]:
    log = GameTrace(np.empty(logged * most_turns, np.int8), np.empty(logged * most_turns, np.int32))
    return play_games(engines[0], engines[1], boards, most_turns, rng, log), log


def asking(compiled: Engine, rng: Words) -> Function:
    """An engine as a function."""

    def turn(position: Position) -> str:
        think = functools.partial(choose, compiled, position._board, position._roll or 0, rng)
        slow, stop = compiled.depth > 2, compiled.searcher.stop
        return write_turn(
            interruptible(think, lambda: stop.fill(1)) if slow else think(), position.side
        )

    return turn


def legal_turn(player: Function, position: Position) -> int:
    """The code of the player's turn."""
    turn = player(position)
    try:
        return position._checked(turn)[0]
    except InputError as error:
        raise InputError(f"{name_of(player)} at {position!r}: {error}") from None


def _by_position(position: Position, seats: Sequence[Function], rng: Words) -> tuple[int, Moves]:
    moves: Moves = []
    workspace = workspace_for(position.rules)

    def turn(rolled: Position) -> str:
        code = legal_turn(seats[(len(moves) - 1) % 2], rolled)
        moves[-1] = moves[-1][0], code
        return write_turn(code, rolled.side)

    def sample(now: Position) -> str | None:
        if now.roll:
            return None
        moves.append((roll_dice(workspace, rng), NO_MOVE))
        return ROLLS[moves[-1][0]]

    for step in rollout(position, turn, sample):
        position = step.after
        still_working()
        if not step.by_chance and len(moves) == position.rules.max_turns:
            break
    return UNFINISHED if position._ending is None else position._ending, moves


def engine(player: Player, workspace: MoveWorkspace, stop: Ints, book: Ints = NO_BOOK) -> Engine:
    """For one thread, and any `resolved` player but a function. A mix sends its commonest."""
    if isinstance(player, People):
        model, _ = max(shares_of(player), key=lambda member: member[1])
        looking = engine(Search(depth=1, width=TURNS_A_PERSON_SEES), workspace, stop)
        return looking._replace(kind=PERSON, noise=model.noise * WIN_CHANCE_A_TURN)
    if isinstance(player, Search):
        searcher = Searcher.of(
            workspace, player._weights.whole, player._depth, player._later_width, stop
        )
        return Engine(
            SEARCH,
            player._depth,
            player.width,
            player.nodes or NO_LIMIT,
            searcher,
            np.zeros(0, np.int64),
            book,
        )
    idle, turns = (
        Searcher.of(workspace, np.zeros(0, np.int64), 0, 1, stop),
        np.empty(MOST_TURNS, np.int64),
    )
    return Engine(GREEDY if player == "greedy" else RANDOM, 0, 0, 0, idle, turns, NO_BOOK)
