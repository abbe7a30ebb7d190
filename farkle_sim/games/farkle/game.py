"""`Farkle`: every question about one turn, under one set of rules."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from farkle_sim.core.game import Game
from farkle_sim.core.jit.arrays import Ints
from farkle_sim.core.limits import whole
from farkle_sim.core.runtime.batch import MAX_SAMPLES
from farkle_sim.engines.push_your_luck.asymptote import MAX_TURN_SCORE

from .exact.long_run import STREAKS
from .exact.turn_solver import TurnSolver
from .results.advice import TurnAdvice, advise
from .results.card import Card
from .results.evaluation import TurnEvaluation, evaluate
from .results.odds import Odds, odds, sample_odds
from .results.reach import Reach
from .results.score import Score, score, score_many
from .results.simulation import TurnSimulation, simulate, single_turns
from .results.solution import TurnSolution
from .rules.describe import describe_player
from .rules.schema import RULE_BOOK, Rules
from .scoring.effect_set import after_using
from .solver import solver_for
from .state.legal_moves import Roll, referee
from .state.turn_state import State, new_turn
from .strategies.named import Strategy, normalised

if TYPE_CHECKING:
    import pandas as pd


class Farkle(Game[Rules]):
    """A game of Farkle, from a preset's name, a rule file, `Rules`, or a dict like a rule file.

    A game never changes. It remembers what it has solved, so keep it to ask more.
    """

    _book = RULE_BOOK

    @functools.cached_property
    def _solver(self) -> TurnSolver:
        return solver_for(self.rules)

    def state(
        self, roll: Roll | None = None, turn_score: int = 0, *, used: str | Iterable[str] = ()
    ) -> State:
        """The start of a turn, or the moment after `roll` with `turn_score` already in hand.

        `used` names a relic once for each of its uses that is already spent.
        """
        judge = referee(self.rules)
        stock = after_using(self.rules.relics, judge.outfit.stock, used)
        return new_turn(judge, stock, roll, whole("the turn score", turn_score, 0, MAX_TURN_SCORE))

    def score(self, roll: Roll) -> Score:
        """Every legal keep of a roll such as `"115"` or `[1, 1, 5]`."""
        return score(self.rules, roll)

    def score_many(self, rolls: ArrayLike) -> Ints:
        """The points of the richest keep of each row of faces; 0 for a farkle."""
        return score_many(self.rules, rolls)

    def odds(
        self,
        dice: int | None = None,
        *,
        samples: float | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Odds:
        """Exact odds of one roll. With `samples`, also that many rolled and scored."""
        rules = self.rules if dice is None else self.rules.with_dice(dice)
        if samples is None:
            return odds(rules)
        count = whole("samples", samples, 1, MAX_SAMPLES)
        return odds(rules, sample_odds(rules, count, seed, workers))

    def solve(self) -> TurnSolution:
        """Best play for points in one turn."""
        if not self._solver.unbounded:
            _ = self._solver.best  # the work, and any refusal, belong to this call
        return TurnSolution(self.rules, self._solver)

    def reach(self, points: int) -> Reach:
        """The best chance of banking this many points or more in one turn."""
        points = whole("the goal", points, 1, MAX_TURN_SCORE)
        return Reach(self.rules, points, *self._solver.target_chances(points))

    def advise(
        self,
        roll: Roll,
        turn_score: int = 0,
        *,
        reach: int | None = None,
        farkles: int | None = None,
        used: str | Iterable[str] = (),
    ) -> TurnAdvice:
        """The best choice for a roll, with `turn_score` already in hand from earlier rolls.

        It maximises points, or with `reach` the chance of banking that many. Under a third-farkle
        penalty those are points in the long run, after `farkles` in a row: none by default.
        """
        return advise(
            self._solver,
            self.state(roll, turn_score, used=used),
            None if reach is None else whole("the goal", reach, 1, MAX_TURN_SCORE),
            None if farkles is None else whole("farkles in a row", farkles, 0, STREAKS - 1),
        )

    def evaluate(
        self, strategy: Strategy, *, turns: float | None = None, seed: int | None = None
    ) -> TurnEvaluation:
        """The exact worth of a strategy: a name, `Thresholds`, or a function of `State`.

        A function that has a memory or is random is simulated instead, for 100,000 `turns`.
        """
        return evaluate(self._solver, normalised(strategy), turns, seed)

    def simulate(
        self,
        strategy: Strategy = "optimal",
        turns: float | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
        precision: float | None = None,
        long_run: bool = False,
        pure: bool = True,
    ) -> TurnSimulation:
        """Play turns on all cores: a million, unless told otherwise or they are very long.

        `precision` stops once the 95% interval is within that many points of the mean.
        `long_run` plays the turns in a row and pays the third-farkle penalty. A function is
        tabulated if it can be; `pure=False` skips the attempt, and asks it at every roll.
        """
        strategy = normalised(strategy)
        return simulate(self._solver, strategy, turns, seed, workers, precision, long_run, pure)

    def sample_turns(
        self,
        strategy: Strategy = "optimal",
        turns: float = 1000,
        *,
        seed: int | None = None,
        long_run: bool = False,
        pure: bool = True,
    ) -> "pd.DataFrame":
        """The turns that `simulate` would play, a row each."""
        return single_turns(self._solver, normalised(strategy), turns, seed, long_run, pure)

    def card(self) -> Card:
        """One printable page: scoring, odds, what to keep and when to bank."""
        return Card(self.rules, self.solve(), self.odds())

    def __repr__(self) -> str:
        return f"<Farkle: {self.rules.label}, {describe_player(self.rules)}>"
