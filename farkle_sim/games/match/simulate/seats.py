"""How each kind of strategy plays a turn in many matches at once."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints, Words, groups
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.engines.generic.rollout import rollout
from farkle_sim.engines.push_your_luck.rollout import MOST_ROLLS_UNBOUNDED
from farkle_sim.games.farkle.simulate.players import thrown
from farkle_sim.games.farkle.state.turn_state import State, TurnAction
from farkle_sim.games.farkle.tables.effect_turn import compiled
from farkle_sim.games.farkle.tables.turn import Turn

from ..exact.equilibrium import Duel
from ..exact.fixed_point import Block
from ..rules import BEHIND, Lineup
from ..state.match_state import MatchState, Position
from ..strategies.race_model import Pace
from ..strategies.turn_strategy import Habit, MatchFunction
from .last_turn import LastTurn, hazard
from .matches import NOBODY, Matches, Played, uses_of
from .turns import Batch, Board, play_batch


class TableSeat(ABC):
    """A compiled strategy."""

    def __init__(self, lineup: Lineup, seat: int, paces: list[Pace]) -> None:
        self.lineup, self.seat, self.player = lineup, seat, lineup.players[seat]
        self.paces = paces
        self._last = functools.cache(self._last_turn)

    @abstractmethod
    def batches(self, matches: Matches, round_number: int) -> Iterator[tuple[Board, Batch]]:
        """For matches in which nobody has reached the target."""

    @abstractmethod
    def chasing_turn(self) -> Turn:
        """For the player's last turn."""

    def _last_turn(self) -> LastTurn:
        after = self.paces[(self.seat + 1) % len(self.paces)]
        return LastTurn(self.player, self.chasing_turn(), after)

    def _danger(self, matches: Matches) -> Floats:
        """From the rivals who have yet to play their last turn; see `LastTurn`."""
        seats, best = len(self.paces), matches.best_rival(self.seat)
        danger = np.zeros(len(best))
        for later in range(1, seats - 1):
            rival, waiting = (
                (self.seat + later) % seats,
                later < (matches.closer - self.seat) % seats,
            )
            danger += waiting * hazard(self.paces[rival], best - matches.totals[rival])
        return danger

    def situations(self, matches: Matches) -> Iterator[tuple[int, bool, Ints]]:
        """Each standing and closedness that the player's turn depends on, with its places."""
        keys = ~matches.opened[self.seat] * np.int8(self.player.must_open)
        if len(self.player.standings) > 1:
            felt = np.array([self.player.felt(standing) for standing in (0, 1, -1)], np.int8)
            keys += 2 * felt[matches.standing(self.seat)]
        for key, places in groups(keys):
            yield key // 2, bool(key % 2), places

    def needs(self, matches: Matches, places: Ints, closed: bool) -> Ints:
        """The least bank that reaches the target."""
        needs: Ints = self.lineup.target - matches.totals[self.seat].take(places)
        return np.maximum(needs, self.player.least(closed), out=needs)

    def play(self, matches: Matches, round_number: int, rng: Words) -> Played:
        played = Played.blank(self.lineup, self.seat, matches)
        chasing = matches.closer != NOBODY
        if not chasing.any():
            for board, batch in self.batches(matches, round_number):
                play_batch(board, batch, played, rng)
            return played
        racing = np.flatnonzero(~chasing)
        for board, batch in self.batches(matches.only(racing), round_number):
            play_batch(board, batch._replace(places=racing[batch.places]), played, rng)
        some = matches.only(np.flatnonzero(chasing))
        gaps = some.best_rival(self.seat) - some.totals[self.seat]
        closed = ~some.opened[self.seat] & self.player.must_open
        chase = gaps, played.uses[:, chasing], closed, rng, self._danger(some)
        played.points[chasing] = self._last().points(*chase)
        played.banked[chasing] = True  # a penalty can no longer change who wins
        return played


class HabitSeat(TableSeat):
    def __init__(self, lineup: Lineup, seat: int, paces: list[Pace], habit: Habit) -> None:
        super().__init__(lineup, seat, paces)
        self._habit, self._board = habit, functools.cache(self._compile)
        self._board(0, self.player.must_open)  # any refusal comes before the threads do

    def _compile(self, standing: int, closed: bool) -> Board:
        table, _, turn = self._habit.plan(standing, closed)
        return Board.of(table, turn, len(self.player.game_uses))

    def chasing_turn(self) -> Turn:
        return compiled(self.player.outfit(BEHIND), True)

    def batches(self, matches: Matches, round_number: int) -> Iterator[tuple[Board, Batch]]:
        for standing, closed, places in self.situations(matches):
            policy, needs = (
                self._habit.plan(standing, closed).policy,
                self.needs(matches, places, closed),
            )
            yield self._board(standing, closed), Batch(places, policy, needs=needs)


class OptimalSeat(TableSeat):
    """It sweeps again for each turn, so it suits only a rival that is slow anyway."""

    def __init__(self, duel: Duel, seat: int, paces: list[Pace]) -> None:
        super().__init__(duel.course.lineup, seat, paces)
        self._duel, self._board = duel, functools.cache(self._compile)

    def _compile(self, standing: int) -> Board:
        turn = self._duel.course.turn(self.seat, standing)
        return Board.of(turn.table, turn, len(self.player.game_uses))

    def chasing_turn(self) -> Turn:
        return self._duel.course.turn(self.seat, self.player.felt(BEHIND))

    def batches(self, matches: Matches, round_number: int) -> Iterator[tuple[Board, Batch]]:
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
                    lanes = np.arange(len(places), dtype=np.int8)
                    batch = Batch(places, policy, lanes, option_worth=worth)
                    yield self._board(standing), batch


class FunctionSeat:
    """Rolls each die, and asks the function at every choice. It may be random or keep notes."""

    def __init__(self, lineup: Lineup, seat: int, function: MatchFunction) -> None:
        self._lineup, self._seat, self._function = lineup, seat, function

    def play(self, matches: Matches, round_number: int, rng: Words) -> Played:
        played = Played.blank(self._lineup, self._seat, matches)
        for match in range(len(matches.closer)):
            turn = self._turn(self._position(matches, match), rng)
            if turn.done:
                played.points[match], played.banked[match] = turn.score, turn.banked
                played.uses[:, match] = turn._stock[: len(played.uses)]
        return played

    def _turn(self, position: Position, rng: Words) -> State:
        """At its end, or where it was cut off."""

        def choose(turn: State) -> TurnAction:
            return self._function(MatchState(self._lineup, position, turn))

        turn, rolls = position.turn(self._lineup), 0
        for step in rollout(turn, choose, functools.partial(thrown, rng)):
            turn, rolls = step.after, rolls + step.by_chance
            if rolls >= MOST_ROLLS_UNBOUNDED:
                break
        return turn

    def _position(self, matches: Matches, match: int) -> Position:
        totals, opened, farkles, uses, closer = (field[..., match].tolist() for field in matches)
        stocks = tuple(
            (*uses[uses_of(self._lineup, seat)], *player.kit.full[len(player.game_uses) :])
            for seat, player in enumerate(self._lineup.players)
        )
        each = tuple(totals), tuple(opened), tuple(farkles)
        return Position(self._seat, *each, stocks, None if closer == NOBODY else closer)
