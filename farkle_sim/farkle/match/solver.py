"""The strategies of one match, each compiled when first asked for."""

import functools
from collections.abc import Callable, Sequence

from ...core.arrays import Words
from ...core.batch import choose_workers
from ...core.errors import InputError, TooLargeError
from ..strategies import Strategy
from .course import Course, why_not_exact
from .duel import Duel
from .games import Seat, play_matches
from .habits import Habit
from .lineup import Lineup
from .pace import Pace, Turns
from .seats import FunctionSeat, HabitSeat, OptimalSeat
from .state import Position
from .strong import StrongSeat
from .tally import Tally
from .walker import Walker

EXACT_SECONDS = 300
GAMES_A_WALK, GAMES_TOGETHER, GAMES_BY_STATE = 2**20, 2**16, 64

Play = Callable[[Words, int], Tally]


class MatchSolver:
    """A match is solved exactly if that is estimated to take at most so many `seconds`."""

    def __init__(self, lineup: Lineup, seconds: float = EXACT_SECONDS) -> None:
        self.lineup, self._seconds = lineup, seconds
        self.start = Position.start(lineup)
        self._courses: list[Course] = []
        self._duels: list[Duel] = []
        self.habit = functools.lru_cache(maxsize=16)(self._habit)
        self.strong = functools.cache(self._strong)

    def __reduce__(self) -> tuple[object, ...]:
        return MatchSolver, (self.lineup, self._seconds)

    def course(self, totals: tuple[int, ...]) -> Course:
        """One on which these totals lie."""
        for course in self._courses:
            if all(course.points(p, course.number(p, t)) == t for p, t in enumerate(totals)):
                return course
        self._courses = [*self._courses[:1], Course(self.lineup, totals)]
        return self._courses[-1]

    @functools.cached_property
    def why_not_exact(self) -> str | None:
        if reason := why_not_exact(self.lineup):
            return reason
        try:
            seconds = self.course(self.start.totals).seconds()
        except TooLargeError:
            return "its states are too many to hold"
        slow = f"solving it would take about {seconds / 60:,.0f} minutes"
        return slow if seconds > self._seconds else None

    def duel(self, position: Position, workers: int | None = None) -> Duel:
        """One that covers all play from this position. Only for a match that is exact."""
        course = self.course(position.totals)
        closed = (
            0 if opened else t for t, opened in zip(position.totals, position.opened, strict=True)
        )
        needed = course.closed_up_to(tuple(closed))
        needed = tuple(
            n * player.must_open for n, player in zip(needed, course.players, strict=True)
        )
        for duel in self._duels:
            covers = all(n <= have for n, have in zip(needed, duel.closed_up_to, strict=True))
            if duel.course is course and covers:
                return duel
        self._duels = [*self._duels[-1:], Duel(course, needed, choose_workers(workers))]
        return self._duels[-1]

    def _habit(self, seat: int, strategy: Strategy) -> Habit:
        return Habit(self.lineup.players[seat], strategy)

    @functools.cached_property
    def paces(self) -> list[Pace]:
        known = {player.rules: player for player in self.lineup.players}
        found = {rules: Pace.of(Turns(p), self.lineup.target) for rules, p in known.items()}
        if all(pace.farkle == 1 and not pace.use_worth.any() for pace in found.values()):
            raise InputError("this match may never end, since no player's dice can ever bank")
        return [found[player.rules] for player in self.lineup.players]

    def _strong(self, seat: int) -> StrongSeat:
        return StrongSeat(self.lineup, seat, self.paces, self.paces[seat]._turns)

    def actual(self, strategies: Sequence[Strategy]) -> list[Strategy]:
        """`optimal` is `strong` where the match has no exact solution."""
        return [
            "strong" if strategy == "optimal" and self.why_not_exact else strategy
            for strategy in strategies
        ]

    def walker(
        self, strategies: Sequence[Strategy], start: Position, workers: int | None
    ) -> Walker:
        habits = [None if s == "optimal" else self.habit(p, s) for p, s in enumerate(strategies)]
        duel = None if all(habits) else self.duel(start, workers)
        return Walker(self.course(start.totals), habits, duel, start)

    def player(
        self, strategies: Sequence[Strategy], start: Position, pure: bool, workers: int | None
    ) -> tuple[Play, int]:
        """For `actual` strategies: a function that plays matches, and how many at a time."""
        lineup = self.lineup
        asked = [
            callable(strategy) and (not pure or bool(player.kit.effects))
            for strategy, player in zip(strategies, lineup.players, strict=True)
        ]
        fixed = "strong" not in strategies and not any(asked)
        if "optimal" in strategies and fixed and start.closer is None:
            return self.walker(strategies, start, workers).play, GAMES_A_WALK

        def seat(p: int, strategy: Strategy) -> Seat:
            if asked[p]:
                return FunctionSeat(lineup, p, strategy)  # type: ignore[arg-type]
            if strategy == "optimal":
                return OptimalSeat(self.duel(start, workers), p)
            return (
                self.strong(p)
                if strategy == "strong"
                else HabitSeat(lineup, p, self.habit(p, strategy))
            )

        seats = [seat(*pair) for pair in enumerate(strategies)]
        if fixed:
            _ = self.paces  # they refuse a match in which nobody can score
        play = functools.partial(play_matches, lineup, seats, start)
        return play, GAMES_BY_STATE if any(asked) else GAMES_TOGETHER
