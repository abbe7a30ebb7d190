"""`Match`: every question about playing to win."""

from collections.abc import Iterable, Mapping

from farkle_sim.core.game import Game
from farkle_sim.core.limits import whole
from farkle_sim.engines.push_your_luck.asymptote import MAX_TURN_SCORE
from farkle_sim.games.farkle.rules.schema import RULE_BOOK, Rules
from farkle_sim.games.farkle.state.legal_moves import Roll

from .results.advice import MatchAdvice, advise
from .results.evaluation import MatchEvaluation, evaluate
from .results.simulation import MatchSimulation, Strategies, simulate
from .results.solution import MatchSolution
from .results.tournament import USUAL, Entrants, Tournament, tournament
from .rules import Lineup, Source
from .solver import MatchSolver
from .state.match_state import MatchState
from .state.situation import Names, Situation


class Match(Game[Rules]):
    """A race to a target, under the rules of a preset, a rule file, `Rules`, or a dict.

    `players` is how many play with the rules' own dice and relics, or else has a rule file or a
    dict for each seat, such as `[{"relics": ["Second Wind"]}, {}]`, which changes those rules.
    A match never changes. It remembers what it has solved, so keep it to ask more.
    """

    _book = RULE_BOOK

    def __init__(self, rules: Source | None = None, players: int | Iterable[Source] = 2) -> None:
        once = isinstance(players, Iterable) and not isinstance(players, str | Mapping | Rules)
        self._players = list(players) if once else players  # type: ignore[arg-type]
        self._solver = MatchSolver(Lineup.of(RULE_BOOK.load(rules), self._players))
        super().__init__(self._solver.lineup.rules)

    def __reduce__(self) -> tuple[object, ...]:
        return Match, (self.rules, self._players)

    def set(self, changes: Mapping[str, object]) -> "Match":
        """The match with settings changed, such as `{"match.target": 4000}`."""
        return Match(self.rules.set(changes), self._players)

    def solve(
        self, *, games: float | None = None, seed: int | None = None, workers: int | None = None
    ) -> MatchSolution | MatchSimulation:
        """Best play on both sides. Where that cannot be solved, `games` of strong play instead."""
        solver = self._solver
        if solver.why_not_exact:
            return simulate(solver, "optimal", games, seed, workers)
        return MatchSolution(solver.lineup, solver, solver.duel(solver.start, workers))

    def evaluate(
        self,
        strategies: Strategies,
        *,
        games: float | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> MatchEvaluation | MatchSimulation:
        """The exact win chances of two strategies, the first player's first.

        With a function that has a memory or is random, so many `games` are simulated instead.
        """
        return evaluate(self._solver, strategies, games, seed, workers)

    def simulate(
        self,
        strategies: Strategies = "optimal",
        games: float | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
        pure: bool = True,
    ) -> MatchSimulation:
        """Play matches with one strategy for all, or a list with one for each seat.

        A function is given a `MatchState`. With `pure=False` it is never tabulated.
        """
        return simulate(self._solver, strategies, games, seed, workers, pure)

    def tournament(
        self,
        entrants: Entrants = USUAL,
        games: float | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
        pure: bool = True,
    ) -> Tournament:
        """A round robin with `games` matches for each pair.

        An entrant is a strategy, or a pair of a strategy and a player. A dict gives their names.
        """
        return tournament(self._solver, entrants, games, seed, workers, pure)

    def state(
        self,
        roll: Roll | None = None,
        turn_score: int = 0,
        *,
        me: int | None = None,
        rival: int | Iterable[int] | None = None,
        seat: int = 0,
        used: Names = (),
        rival_used: Names = (),
        opened: bool | None = None,
        rival_opened: bool | None = None,
        farkles: int = 0,
    ) -> MatchState:
        """The start of the match, or any moment of it. The arguments are those of `advise`."""
        lineup, score = self._solver.lineup, whole("the turn score", turn_score, 0, MAX_TURN_SCORE)
        told = Situation(me, rival, seat, used, rival_used, opened, rival_opened, farkles)
        position = told.position(lineup)
        return MatchState._at(lineup, position, position.turn(lineup, roll, score))

    def advise(
        self,
        roll: Roll,
        turn_score: int = 0,
        *,
        me: int | None = None,
        rival: int | Iterable[int] | None = None,
        seat: int = 0,
        used: Names = (),
        rival_used: Names = (),
        opened: bool | None = None,
        rival_opened: bool | None = None,
        farkles: int = 0,
        workers: int | None = None,
    ) -> MatchAdvice:
        """The choice with the best chance of winning, for the player in that `seat`, from 0.

        `me` and `rival` are the totals; several rivals go in the order in which they play next.
        `used` names a relic once for each use that is spent. Unless `opened` says otherwise, a
        player has opened whose total is above their head start. `farkles` are those in a row.
        """
        told = Situation(me, rival, seat, used, rival_used, opened, rival_opened, farkles)
        score = whole("the turn score", turn_score, 0, MAX_TURN_SCORE)
        return advise(self._solver, told.position(self._solver.lineup), roll, score, workers)

    def __repr__(self) -> str:
        return f"<Match: {self._solver.lineup}, {len(self._solver.lineup.players)} players>"
