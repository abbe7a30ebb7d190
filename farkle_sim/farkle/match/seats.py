"""How each kind of strategy plays a turn in many matches at once."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array, Floats, Ints, Words
from ...core.lanes import LANES
from ...core.streams import Urns, urns
from ..effect_table import Turn, compiled
from ..endings import PLAIN, Endings
from ..kit import Stock
from ..play import MOST_ROLLS_UNBOUNDED, NO_GOALS, NO_LOG, play_turns
from ..players import finished, thrown
from ..policy import Policy
from ..steps import BANKED, PLAYING, ending_of, pack, row_of, status_of
from ..table import Table
from .course import level_endings, level_starts
from .duel import Duel
from .games import NOBODY, Matches, Played, uses_of
from .habits import Habit, MatchFunction
from .last_turn import LastTurn, groups
from .lineup import BEHIND, Lineup
from .race import Block
from .state import MatchState, Position
from .walk import MOST_ROLLS


class Board(NamedTuple):
    """A table, and how its turns begin and end for a player with at most these `uses` a game."""

    table: Table
    urns: Urns
    uses: Stock
    starts: Ints  # [level]
    ends: Endings

    @classmethod
    def of(cls, table: Table, turn: Turn | None, game_effects: int) -> "Board":
        dice = urns(table.chance, table.first_class)
        if turn is None:
            last = np.array([len(table.can_bank) - 1])
            return cls(table, dice, (), last, PLAIN._replace(step=table.step))
        uses = turn.outfit.stock[:game_effects]
        return cls(table, dice, uses, level_starts(turn, uses), level_endings(turn, uses))

    def levels(self, left: Ints) -> Ints:
        """[match] from the uses that are left, of which a turn takes no more than the table has."""
        levels = np.zeros(left.shape[1], np.int64)
        for most, have in zip(self.uses, left, strict=True):
            levels = levels * (most + 1) + np.minimum(have, most)
        return levels

    def spent(self, before: Ints, after: Ints) -> Ints:
        """[effect, match] the uses between two levels."""
        shape = [most + 1 for most in self.uses]
        gone = (
            np.subtract(np.unravel_index(before, shape), np.unravel_index(after, shape))
            if shape
            else 0
        )
        return np.asarray(gone, np.int8)


class Batch(NamedTuple):
    """Matches whose turns one policy plays."""

    places: Ints
    board: Board
    policy: Policy
    lanes: Ints | None = None
    goals: Ints = NO_GOALS
    option_worth: Floats | None = None  # [ending, row, option, lane]; by default, its points


class TableSeat(ABC):
    """A compiled strategy."""

    def __init__(self, lineup: Lineup, seat: int) -> None:
        self.lineup, self.seat, self.player = lineup, seat, lineup.players[seat]
        self._last = functools.cache(self._last_turn)

    @abstractmethod
    def batches(self, matches: Matches, round_number: int) -> Iterator[Batch]:
        """For matches in which nobody has reached the target."""

    @abstractmethod
    def chasing_turn(self) -> Turn:
        """For the player's last turn."""

    def _last_turn(self) -> tuple[LastTurn, Board]:
        turn = self.chasing_turn()
        return LastTurn(self.player, turn), Board.of(turn.table, turn, len(self.player.game_uses))

    def situations(self, matches: Matches) -> Iterator[tuple[int, bool, Ints]]:
        """Each standing and closedness that the player's turn depends on, with its places."""
        closed = ~matches.opened[self.seat] & self.player.must_open
        felt = np.array([self.player.felt(standing) + 1 for standing in (-1, 0, 1)])
        standing = felt[matches.standing(self.seat) + 1] if np.ptp(felt) else 1
        for key, places in groups(2 * standing + closed.astype(np.int64)):
            yield key // 2 - 1, bool(key % 2), places

    def play(self, matches: Matches, round_number: int, rng: Words) -> Played:
        uses = matches.uses[uses_of(self.lineup, self.seat)]
        played = Played(
            np.full(len(matches.closer), -1), np.zeros(len(matches.closer), np.bool_), uses.copy()
        )
        racing, chasing = (
            np.flatnonzero(test(matches.closer, NOBODY)) for test in (np.equal, np.not_equal)
        )
        for batch in self.batches(matches.only(racing) if len(chasing) else matches, round_number):
            _play_batch(batch._replace(places=racing[batch.places]), played, rng)
        if len(chasing):
            (last, board), some = self._last(), matches.only(chasing)
            gaps = some.best_rival(self.seat) - some.totals[self.seat]
            closed = ~some.opened[self.seat] & self.player.must_open
            played.points[chasing] = last.points(gaps, board.levels(uses[:, chasing]), closed, rng)
            played.banked[chasing] = True  # a penalty can no longer change who wins
        return played


def _play_batch(batch: Batch, played: Played, rng: Words) -> None:
    board, policy = batch.board, batch.policy
    levels = board.levels(played.uses[:, batch.places])
    turns = pack(0, board.starts[levels], PLAYING)
    lanes = np.zeros(len(turns), np.int8) if batch.lanes is None else batch.lanes.astype(np.int8)
    play_turns(board.table, board.urns, policy, MOST_ROLLS, rng, turns, lanes, NO_LOG, batch.goals)
    done = finished(turns)
    turns, places = turns[done], batch.places[done]
    endings, rows = ending_of(board.table, turns), row_of(turns)
    points, after = board.ends.options(endings, rows)
    worth: Array = points
    if batch.option_worth is not None and points.shape[1] > 1:
        worth = batch.option_worth[endings, np.minimum(rows, policy.top), :, lanes[done]]
    chosen = np.arange(len(turns)), np.where(after < 0, -1, worth).argmax(axis=1)
    played.points[places], played.banked[places] = points[chosen], status_of(turns) == BANKED
    played.uses[:, places] -= board.spent(levels[done], after[chosen])


class HabitSeat(TableSeat):
    def __init__(self, lineup: Lineup, seat: int, habit: Habit) -> None:
        super().__init__(lineup, seat)
        self._habit, self._board = habit, functools.cache(self._compile)
        self._board(0, self.player.must_open)  # any refusal comes before the threads do

    def _compile(self, standing: int, closed: bool) -> Board:
        table, _, turn = self._habit.plan(standing, closed)
        return Board.of(table, turn, len(self.player.game_uses))

    def chasing_turn(self) -> Turn:
        return compiled(self.player.outfit(BEHIND), True)

    def batches(self, matches: Matches, round_number: int) -> Iterator[Batch]:
        for standing, closed, places in self.situations(matches):
            board, policy = self._board(standing, closed), self._habit.plan(standing, closed).policy
            needs = self.lineup.target - matches.totals[self.seat, places]
            goals = -(-np.maximum(needs, self.player.least(closed)) // board.table.step)
            yield Batch(places, board, policy, goals=goals)


class OptimalSeat(TableSeat):
    """It sweeps again for each turn, so it suits only a rival that is slow anyway."""

    def __init__(self, duel: Duel, seat: int) -> None:
        super().__init__(duel.course.lineup, seat)
        self._duel, self._board = duel, functools.cache(self._compile)

    def _compile(self, standing: int) -> Board:
        turn = self._duel.course.turn(self.seat, standing)
        return Board.of(turn.table, turn, len(self.player.game_uses))

    def chasing_turn(self) -> Turn:
        return self._duel.course.turn(self.seat, self.player.felt(BEHIND))

    def batches(self, matches: Matches, round_number: int) -> Iterator[Batch]:
        course, p, q = self._duel.course, self.seat, 1 - self.seat
        uses = matches.uses[uses_of(self.lineup, q)].T.tolist()
        modes = np.array(
            [course.mode(q, *pair) for pair in zip(uses, matches.opened[q], strict=True)]
        )
        for standing, closed, alike in self.situations(matches):
            for mode, some in groups(modes[alike]):
                for places in np.split(alike[some], range(LANES, len(some), LANES)):
                    own, rival = (course.number(n, matches.totals[n, places]) for n in (p, q))
                    block = Block(own, rival, int(closed), mode)
                    policy = self._duel.policy(p, standing, block)
                    worth = self._duel.option_worth(p, standing, block)
                    yield Batch(
                        places,
                        self._board(standing),
                        policy,
                        np.arange(len(places)),
                        NO_GOALS,
                        worth,
                    )


class FunctionSeat:
    """Rolls each die, and asks the function at every choice. It may be random or keep notes."""

    def __init__(self, lineup: Lineup, seat: int, function: MatchFunction) -> None:
        self._lineup, self._seat, self._function = lineup, seat, function

    def play(self, matches: Matches, round_number: int, rng: Words) -> Played:
        lineup, count = self._lineup, len(matches.closer)
        uses = matches.uses[uses_of(lineup, self._seat)].copy()
        played = Played(np.full(count, -1), np.zeros(count, np.bool_), uses)
        for match in range(count):
            position = self._position(matches, match)
            turn, rolls = position.turn(lineup), 0
            while not turn.done and rolls < MOST_ROLLS_UNBOUNDED:
                rolls += turn.phase == "roll"
                asked = MatchState(lineup, position, turn)
                turn = turn.step(
                    thrown(turn, rng) if turn.phase == "roll" else self._function(asked)
                )
            if turn.done:
                played.points[match], played.banked[match] = turn.score, turn.banked
                uses[:, match] = turn._stock[: len(uses)]
        return played

    def _position(self, matches: Matches, match: int) -> Position:
        totals, opened, farkles, uses, closer = (field[..., match].tolist() for field in matches)
        stocks = tuple(
            (*uses[uses_of(self._lineup, seat)], *player.kit.full[len(player.game_uses) :])
            for seat, player in enumerate(self._lineup.players)
        )
        each = tuple(totals), tuple(opened), tuple(farkles)
        return Position(self._seat, *each, stocks, None if closer == NOBODY else closer)
