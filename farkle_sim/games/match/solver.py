"""The strategies of one match, each compiled when first asked for."""

import functools
from collections.abc import Callable, Sequence

from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.jit.arrays import Words
from farkle_sim.core.people.model import MOST_IN_LONG_GAMES, seatings_of
from farkle_sim.core.runtime.batch import choose_workers, mixed
from farkle_sim.core.runtime.user_code import UserFunction
from farkle_sim.games.farkle.strategies.named import Strategy
from farkle_sim.games.farkle.strategies.tabulate import MEMORY_REMARK, MemoryNoticedError

from .exact.equilibrium import Equilibrium
from .exact.state_space import StateSpace, why_not_exact
from .rules import Lineup
from .simulate.forward import ForwardPass
from .simulate.matches import MOST_ROUNDS, Seat, one_by_one, play_matches
from .simulate.seats import FunctionSeat, OptimalSeat, TurnStrategySeat
from .simulate.strong import StrongSeat
from .simulate.tally import MatchTally
from .state.match_state import MatchPosition
from .strategies.charge_budget import left_out
from .strategies.race_model import BudgetedTurns, RaceModel
from .strategies.turn_strategy import ReadsTotals, TurnStrategy

EXACT_SECONDS = 300
WORTH_A_FORWARD_PASS = 2**18  # matches of fixed strategies
SPARE = 0.05  # of the target
GAMES_A_FORWARD_PASS, GAMES_TOGETHER, GAMES_BY_STATE = 2**22, 2**15, 64

Play = Callable[[Words, int], MatchTally]


class MatchSolver:
    """A match is solved exactly if that is estimated to take at most so many `seconds`."""

    def __init__(self, lineup: Lineup, seconds: float = EXACT_SECONDS) -> None:
        self.lineup, self._seconds = lineup, seconds
        self.start = MatchPosition.start(lineup)
        self._spaces: list[StateSpace] = []
        self._equilibria: list[Equilibrium] = []
        self._turn_strategies = functools.lru_cache(2 * MOST_IN_LONG_GAMES)(TurnStrategy)
        self.strong = functools.cache(self._strong)

    def __reduce__(self) -> tuple[object, ...]:
        return MatchSolver, (self.lineup, self._seconds)

    def space(self, totals: tuple[int, ...]) -> StateSpace:
        """A state space that has these totals."""
        for space in self._spaces:
            if all(space.points(p, space.total_index(p, t)) == t for p, t in enumerate(totals)):
                return space
        self._spaces = [*self._spaces[:1], StateSpace(self.lineup, totals)]
        return self._spaces[-1]

    @functools.cached_property
    def why_not_exact(self) -> str | None:
        if reason := why_not_exact(self.lineup):
            return reason
        try:
            seconds = self.space(self.start.totals).seconds()
        except TooLargeError:
            return "its states are too many to hold"
        slow = f"solving it would take about {seconds / 60:,.0f} minutes"
        return slow if seconds > self._seconds else None

    def equilibrium(self, position: MatchPosition, workers: int | None = None) -> Equilibrium:
        """A solution that covers all play from this position. Only for a match that is exact."""
        space = self.space(position.totals)
        unopened = (
            0 if opened else t for t, opened in zip(position.totals, position.opened, strict=True)
        )
        tops = space.unopened_up_to(tuple(unopened))
        needed = tuple(n * player.must_open for n, player in zip(tops, space.players, strict=True))
        for equilibrium in self._equilibria:
            covers = all(
                n <= have for n, have in zip(needed, equilibrium.unopened_up_to, strict=True)
            )
            if equilibrium.space is space and covers:
                return equilibrium
        # A little further, which as a rule covers the fair head start too.
        spare = space.unopened_up_to((int(SPARE * self.lineup.target),) * 2)
        wider = tuple(
            max(pair) * p.must_open for *pair, p in zip(needed, spare, space.players, strict=True)
        )
        self._equilibria = [
            *self._equilibria[-1:],
            Equilibrium(space, wider, choose_workers(workers)),
        ]
        return self._equilibria[-1]

    def turn_strategy(self, seat: int, strategy: Strategy) -> TurnStrategy:
        """Players who are alike share one."""
        own = self.lineup.players[seat]
        return self._turn_strategies(
            next(p for p in self.lineup.players if p.rules == own.rules), strategy
        )

    @functools.cached_property
    def race_models(self) -> list[RaceModel]:
        known = {player.rules: player for player in self.lineup.players}
        found = {
            rules: RaceModel.of(BudgetedTurns(p), self.lineup.target) for rules, p in known.items()
        }
        if not any(race_model.can_score for race_model in found.values()):
            raise InputError("this match may never end, since no player's dice can ever bank")
        return [found[player.rules] for player in self.lineup.players]

    @functools.cached_property
    def rounds(self) -> float:
        """Roughly how many a match takes. Refuses one that a simulation would not finish."""
        race_models, players = self.race_models, self.lineup.players
        needs = (self.lineup.target - player.head_start for player in players)
        rounds = min(
            need / race_model.mean for need, race_model in zip(needs, race_models, strict=True)
        )
        if rounds > MOST_ROUNDS:
            raise TooLargeError(
                f"a match would take about {rounds:,.0f} rounds (limit {MOST_ROUNDS:,}); "
                "lower the target"
            )
        return rounds

    def _strong(self, seat: int) -> StrongSeat:
        strong, alike = (
            StrongSeat(self.lineup, seat, self.race_models),
            self.race_models.index(self.race_models[seat]),
        )
        if alike < seat:  # the same rivals too, so the same turns
            strong.solved = self.strong(alike).solved
        return strong

    def actual(self, strategies: Sequence[Strategy]) -> list[Strategy]:
        """`optimal` is `strong` where the match has no exact solution."""
        return [
            "strong" if strategy == "optimal" and self.why_not_exact else strategy
            for strategy in strategies
        ]

    def forward_pass(
        self, strategies: Sequence[Strategy], start: MatchPosition, workers: int | None
    ) -> ForwardPass:
        turn_strategies = [
            None if s == "optimal" else self.turn_strategy(p, s) for p, s in enumerate(strategies)
        ]
        equilibrium = None if all(turn_strategies) else self.equilibrium(start, workers)
        return ForwardPass(self.space(start.totals), turn_strategies, equilibrium, start)

    def remarks(self, strategies: Sequence[Strategy]) -> tuple[str, ...]:
        """How play differs from what these strategies ask for."""
        actual, remarks = self.actual(strategies), []
        if actual != list(strategies):
            remarks += [f"Strong play stands in for best play, since {self.why_not_exact}."]
        if any(callable(s) and self.turn_strategy(p, s).has_memory for p, s in enumerate(actual)):
            remarks.append(MEMORY_REMARK)
        for player, strategy in zip(self.lineup.players, actual, strict=True):
            if strategy == "strong" and (idle := left_out(player.config(0))):
                remarks += [f"{player.name}: strong play has no room to use {', '.join(idle)}."]
        return tuple(remarks)

    def _must_ask(self, p: int, strategy: Strategy, pure: bool) -> bool:
        """Whether it is a function that cannot be tabulated."""
        if not callable(strategy) or not pure or self.lineup.players[p].effect_set.effects:
            return callable(strategy)
        try:
            for unopened in (True, False):
                self.turn_strategy(p, strategy).plan(0, unopened)
        except (ReadsTotals, MemoryNoticedError, TooLargeError):
            return True
        return False

    def simulator(
        self,
        strategies: Sequence[Strategy],
        start: MatchPosition,
        games: int,
        pure: bool,
        workers: int | None,
    ) -> tuple[Play, int, bool]:
        """For `actual` strategies: what plays matches, how many at once, and whether in Python."""
        seatings = seatings_of(strategies)
        games = games // len(seatings)
        found = [self._simulator(seated, start, games, pure, workers) for seated, _ in seatings]
        plays = [(play, share) for (play, _, _), (_, share) in zip(found, seatings, strict=True)]
        _, chunk, by_state = found[0]
        if len(plays) == 1:
            return found[0]
        chunk *= 1 if by_state else min(len(plays), GAMES_A_FORWARD_PASS // chunk, 8)
        return functools.partial(mixed, plays, MatchTally.merged), chunk, by_state

    def _simulator(
        self,
        strategies: Sequence[Strategy],
        start: MatchPosition,
        games: int,
        pure: bool,
        workers: int | None,
    ) -> tuple[Play, int, bool]:
        lineup = self.lineup
        asked = [self._must_ask(p, strategy, pure) for p, strategy in enumerate(strategies)]
        goes_forward = "optimal" in strategies or (
            games > WORTH_A_FORWARD_PASS and not self.why_not_exact
        )
        if goes_forward and "strong" not in strategies and not any(asked):
            return self.forward_pass(strategies, start, workers).play, GAMES_A_FORWARD_PASS, False

        untouched = functools.cache(UserFunction.untouched)

        def seat(p: int, strategy: Strategy) -> Seat:
            if asked[p]:
                return FunctionSeat(lineup, p, untouched(strategy))
            if strategy == "optimal":
                return OptimalSeat(self.equilibrium(start, workers), p, self.race_models)
            if strategy == "strong":
                return self.strong(p)
            return TurnStrategySeat(lineup, p, self.race_models, self.turn_strategy(p, strategy))

        _ = self.rounds
        seats = [seat(*pair) for pair in enumerate(strategies)]
        chunk = GAMES_TOGETHER * (4 if "strong" in strategies else 1)
        play = functools.partial(one_by_one if any(asked) else play_matches, lineup, seats, start)
        return play, GAMES_BY_STATE if any(asked) else chunk, any(asked)
