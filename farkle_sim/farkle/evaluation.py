"""The exact worth of any strategy, and what it costs against best play."""

import math
from dataclasses import dataclass
from typing import Any

from ..core.distribution import Distribution
from ..core.errors import InputError
from ..core.limits import require_room
from ..core.names import name_of
from ..core.result import Method, Plot
from ..core.view import View, number, percent
from .forward import Outcome
from .penalty import fixed_rate
from .result import EndlessError, TurnResult
from .solver import Solver
from .strategies import Strategy, compile_strategy


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(TurnResult):
    """One turn of a strategy. Figures are None where it needs a best play that does not exist."""

    strategy: str
    _outcome: Outcome | None
    _solver: Solver
    _reason: str = ""  # why there is no outcome

    @property
    def method(self) -> Method:
        if self._outcome is None:
            return "unbounded"
        return "exact" if math.isfinite(self._outcome.error) else "bounded"

    @property
    def distribution(self) -> Distribution:
        """Of the points that a turn banks; a farkle banks 0."""
        if self._outcome is None:
            raise InputError(f"{self.strategy} has no distribution, since {self._reason}")
        return self._outcome.distribution

    @property
    def expected(self) -> float | None:
        return self.distribution.mean if self._outcome else None

    @property
    def error(self) -> float | None:
        """The most that the vanishingly rare turns past the cut-off could add to `expected`."""
        return self._outcome.error if self._outcome else None

    @property
    def farkle(self) -> float | None:
        return self._outcome.farkle if self._outcome else None

    @property
    def cost(self) -> float | None:
        """Points a turn given up against best play. None where the rules are unbounded."""
        if self.expected is None or self._solver.unbounded:
            return None
        gap = self._solver.best.expected - self.expected
        return gap if gap > 1e-11 * self.expected else 0.0

    @property
    def long_run(self) -> float | None:
        """Points a turn with the third-farkle penalty paid, playing every turn this same way."""
        if self.expected is None or self.farkle is None:
            return None
        return fixed_rate(self.expected, self.farkle, self.rules.turn.third_farkle_penalty)

    def _data(self) -> dict[str, Any]:
        figures = ["strategy", "expected", "error", "cost", "farkle"]
        figures += ["long_run"] if self.rules.turn.third_farkle_penalty else []
        reason = {} if self._outcome else {"reason": self._reason}
        return {figure: getattr(self, figure) for figure in figures} | reason

    def _tables(self) -> dict[str, Any]:
        return {"turn-scores": self.distribution.to_frame() if self._outcome else []}

    def _plots(self) -> dict[str, Plot]:
        from ..core.plotting import histogram

        if self._outcome is None:
            return {}
        title = self._title(f"Points banked by {self.strategy}")
        return {"turn-scores": lambda ax: histogram(ax, self.distribution, title=title)}

    def _view(self) -> View:
        title = self._title(f"One turn of {self.strategy}")
        if self._outcome is None:
            return View(title, [("Expected", f"unbounded: {self._reason}")])
        spread, error = self.distribution, self._outcome.error
        least = "" if self.method == "exact" else "at least "
        facts = [("Expected", f"{least}{number(spread.mean)} points a turn")]
        if self.cost is None:
            facts.append(("Cost", f"unbounded: {self._solver.why_unbounded}"))
        else:
            about = "" if self._solver.best.exact else "about "
            facts.append(("Cost", f"{about}{number(self.cost)} points a turn against best play"))
        facts.append(("Farkles", f"{percent(self._outcome.farkle)} of turns"))
        if self.rules.turn.third_farkle_penalty and self.long_run is not None:
            facts.append(("Long run", f"{number(self.long_run)} points a turn, with the penalty"))
        within = f", to within {error:.0e} points" if 0 < error < math.inf else ""
        return View(title, [*facts, ("Method", self.method + within)])


def evaluate(solver: Solver, strategy: Strategy) -> Evaluation:
    name = name_of(strategy)
    try:
        plan = compile_strategy(solver, strategy)
    except EndlessError as endless:
        return Evaluation(solver.rules, name, None, solver, str(endless))
    seconds = plan.outcome_seconds
    require_room(f"following every turn of {name}", seconds=seconds, fix="simulate it instead")
    return Evaluation(solver.rules, name, plan.outcome(), solver)
