"""What the solutions, simulations and advice of all games share."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from ..stats.distribution import Distribution
from ..stats.estimate import Estimate, interval_text
from ..text import bounds_text, counted, number
from .result import Method, Result
from .view import Grid

QUANTILES = 0.05, 0.25, 0.5, 0.75, 0.95
MOST_CHOICES_SHOWN = 20

C = TypeVar("C")


class Solution(Result):
    """The value of a game under some strategy, worked out with no dice thrown."""

    def _expected_fact(self, bounds: tuple[float, float] | None, unit: str) -> tuple[str, str]:
        if bounds is None:
            return self._unbounded_fact("Expected")
        return "Expected", f"{bounds_text(bounds)} {unit}"

    def _method_fact(self, error: float | None = None) -> tuple[str, str]:
        within = f", to within {error:.0e}" if error and math.isfinite(error) else ""
        return "Method", self.method + within


class Simulation(Result):
    """Figures from games that were played with random dice. The same `seed` gives them again.

    A subclass gives the `Estimate` of its main figure, and so gets its interval.
    """

    seed: int

    @property
    @abstractmethod
    def _estimate(self) -> Estimate: ...

    @property
    def method(self) -> Method:
        """`simulated`, unless the score is unbounded."""
        return "unbounded" if self._why_unbounded else "simulated"

    @property
    def stderr(self) -> float:
        """The standard error of the main figure."""
        return self._estimate.stderr

    @property
    def interval(self) -> tuple[float, float]:
        """Holds the true figure in 95% of runs. Both ends are NaN where the run is too small."""
        return self._estimate.low, self._estimate.high

    def _seed_fact(self) -> tuple[str, str]:
        return "Method", f"simulated, seed {self.seed}"


class ScoreSimulation(Simulation):
    """A simulation whose main figure is a mean score."""

    @property
    @abstractmethod
    def distribution(self) -> Distribution:
        """Of the scores of the games that ended."""

    @property
    def mean(self) -> float:
        """The mean score. It is NaN if any game was cut off."""
        return self._estimate.value

    def _mean_facts(self, unit: str, exact: float | None = None) -> list[tuple[str, str]]:
        stderr = number(self.stderr, 2 if self.stderr > 0.1 else 4)
        return [
            ("Mean", f"{number(self.mean)} {unit} (standard error {stderr})"),
            ("95% interval", interval_text(self._estimate)),
            *([] if exact is None else [("Exact", number(exact))]),
        ]

    def _counts_table(self, counted_as: str) -> Any:
        table = self.distribution.to_frame()
        table.insert(1, counted_as, self.distribution.weights)
        return table


class RankedAdvice(Result, Generic[C]):
    """Every choice that a player has, from the best down."""

    choices: tuple[C, ...]

    @property
    def best(self) -> C | None:
        """The best choice, or None where there is nothing to choose."""
        return self.choices[0] if self.choices else None

    @property
    def alternatives(self) -> tuple[C, ...]:
        """The other choices, from the least costly on."""
        return self.choices[1:]

    def _choice_grid(
        self, columns: Sequence[str], cells: Callable[[C], Sequence[str]], labels: int = 1
    ) -> tuple[list[Grid], list[str]]:
        """With a note if it leaves any choices out."""
        rows = list(map(cells, self.choices[:MOST_CHOICES_SHOWN]))
        hidden = len(self.choices) - len(rows)
        notes = [f"{counted(hidden, 'costlier choice')} not shown."] if hidden else []
        return [Grid("Every choice", columns, rows, labels)], notes


def quantiles(scores: Distribution) -> dict[str, int]:
    """For JSON."""
    return {str(share): scores.quantile(share) for share in QUANTILES}


def spread_text(scores: Distribution) -> str:
    low, median, high = map(scores.quantile, (0.05, 0.5, 0.95))
    return f"5% below {low:,}, median {median:,}, 5% above {high:,}"
