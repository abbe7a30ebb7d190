"""The strategies of one match, each compiled when first asked for."""

import functools
from collections.abc import Callable, Sequence

from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.jit.arrays import Words
from farkle_sim.core.runtime.batch import choose_workers
from farkle_sim.core.runtime.user_code import UserFunction
from farkle_sim.games.farkle.strategies.named import Strategy
from farkle_sim.games.farkle.strategies.tabulate import MEMORY_REMARK, MemoryNoticedError

from .exact.equilibrium import Duel
from .exact.state_space import Course, why_not_exact
from .rules import Lineup
from .simulate.forward import Walker
from .simulate.matches import MOST_ROUNDS, Seat, one_by_one, play_matches
from .simulate.seats import FunctionSeat, HabitSeat, OptimalSeat
from .simulate.strong import StrongSeat
from .simulate.tally import Tally
from .state.match_state import Position
from .strategies.charge_budget import left_out
from .strategies.race_model import Pace, Turns
from .strategies.turn_strategy import Habit, ReadsTotals

EXACT_SECONDS = 300
WORTH_A_WALK = 2**18  # matches of fixed strategies
SPARE = 0.05  # of the target
GAMES_A_WALK, GAMES_TOGETHER, GAMES_BY_STATE = 2**22, 2**15, 64

Play = Callable[[Words, int], Tally]


class MatchSolver:
    """A match is solved exactly if that is estimated to take at most so many `seconds`."""

    def __init__(self, lineup: Lineup, seconds: float = EXACT_SECONDS) -> None:
        self.lineup, self._seconds = lineup, seconds
        self.start = Position.start(lineup)
        self._courses: list[Course] = []
        self._duels: list[Duel] = []
        self._habits = functools.lru_cache(maxsize=16)(Habit)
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
        tops = course.closed_up_to(tuple(closed))
        needed = tuple(n * player.must_open for n, player in zip(tops, course.players, strict=True))
        for duel in self._duels:
            covers = all(n <= have for n, have in zip(needed, duel.closed_up_to, strict=True))
            if duel.course is course and covers:
                return duel
        # A little further, which as a rule covers the fair head start too.
        spare = course.closed_up_to((int(SPARE * self.lineup.target),) * 2)
        wider = tuple(
            max(pair) * p.must_open for *pair, p in zip(needed, spare, course.players, strict=True)
        )
        self._duels = [*self._duels[-1:], Duel(course, wider, choose_workers(workers))]
        return self._duels[-1]

    def habit(self, seat: int, strategy: Strategy) -> Habit:
        """Players who are alike share one."""
        own = self.lineup.players[seat]
        return self._habits(next(p for p in self.lineup.players if p.rules == own.rules), strategy)

    @functools.cached_property
    def paces(self) -> list[Pace]:
        known = {player.rules: player for player in self.lineup.players}
        found = {rules: Pace.of(Turns(p), self.lineup.target) for rules, p in known.items()}
        if not any(pace.can_score for pace in found.values()):
            raise InputError("this match may never end, since no player's dice can ever bank")
        return [found[player.rules] for player in self.lineup.players]

    @functools.cached_property
    def rounds(self) -> float:
        """Roughly how many a match takes. Refuses one that a simulation would not finish."""
        paces, players = self.paces, self.lineup.players
        needs = (self.lineup.target - player.head_start for player in players)
        rounds = min(need / pace.mean for need, pace in zip(needs, paces, strict=True))
        if rounds > MOST_ROUNDS:
            raise TooLargeError(
                f"a match would take about {rounds:,.0f} rounds (limit {MOST_ROUNDS:,}); "
                "lower the target"
            )
        return rounds

    def _strong(self, seat: int) -> StrongSeat:
        strong, alike = (
            StrongSeat(self.lineup, seat, self.paces),
            self.paces.index(self.paces[seat]),
        )
        if alike < seat:  # the same rivals too, so the same turns
            strong.swept = self.strong(alike).swept
        return strong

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

    def remarks(self, strategies: Sequence[Strategy]) -> tuple[str, ...]:
        """How play differs from what these strategies ask for."""
        actual, remarks = self.actual(strategies), []
        if actual != list(strategies):
            remarks += [f"Strong play stands in for best play, since {self.why_not_exact}."]
        if any(callable(s) and self.habit(p, s).has_memory for p, s in enumerate(actual)):
            remarks.append(MEMORY_REMARK)
        for player, strategy in zip(self.lineup.players, actual, strict=True):
            if strategy == "strong" and (idle := left_out(player.outfit(0))):
                remarks += [f"{player.name}: strong play has no room to use {', '.join(idle)}."]
        return tuple(remarks)

    def _must_ask(self, p: int, strategy: Strategy, pure: bool) -> bool:
        """Whether it is a function that cannot be tabulated."""
        if not callable(strategy) or not pure or self.lineup.players[p].kit.effects:
            return callable(strategy)
        try:
            for closed in (True, False):
                self.habit(p, strategy).plan(0, closed)
        except (ReadsTotals, MemoryNoticedError, TooLargeError):
            return True
        return False

    def player(
        self,
        strategies: Sequence[Strategy],
        start: Position,
        games: int,
        pure: bool,
        workers: int | None,
    ) -> tuple[Play, int, bool]:
        """For `actual` strategies: what plays matches, how many at once, and whether in Python."""
        lineup = self.lineup
        asked = [self._must_ask(p, strategy, pure) for p, strategy in enumerate(strategies)]
        walks = "optimal" in strategies or (games > WORTH_A_WALK and not self.why_not_exact)
        if walks and "strong" not in strategies and not any(asked):
            return self.walker(strategies, start, workers).play, GAMES_A_WALK, False

        untouched = functools.cache(UserFunction.untouched)

        def seat(p: int, strategy: Strategy) -> Seat:
            if asked[p]:
                return FunctionSeat(lineup, p, untouched(strategy))
            if strategy == "optimal":
                return OptimalSeat(self.duel(start, workers), p, self.paces)
            if strategy == "strong":
                return self.strong(p)
            return HabitSeat(lineup, p, self.paces, self.habit(p, strategy))

        _ = self.rounds
        seats = [seat(*pair) for pair in enumerate(strategies)]
        chunk = GAMES_TOGETHER * (4 if "strong" in strategies else 1)
        play = functools.partial(one_by_one if any(asked) else play_matches, lineup, seats, start)
        return play, GAMES_BY_STATE if any(asked) else chunk, any(asked)
