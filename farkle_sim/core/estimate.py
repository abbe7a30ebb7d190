"""What a simulation found, with its uncertainty."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Floats
from .distribution import Distribution
from .errors import InputError, shown

Z95 = 1.959963984540054
FEWEST_UNUSUAL = 500


@dataclass(frozen=True)
class Estimate:
    """A simulated figure, its standard error and a 95% interval. NaN marks too few samples."""

    value: float
    stderr: float
    low: float
    high: float

    @classmethod
    def normal(cls, value: float, stderr: float) -> "Estimate":
        return cls(value, stderr, value - Z95 * stderr, value + Z95 * stderr)

    @classmethod
    def of_mean(cls, counts: Distribution) -> "Estimate":
        samples = int(counts.weights.sum())
        stderr = counts.sd / math.sqrt(samples - 1) if samples > 1 else math.nan
        return cls.normal(counts.mean if samples else math.nan, stderr)

    @classmethod
    def of_share(cls, hits: float, samples: int) -> "Estimate":
        """The interval is Wilson's, which stays honest when a share is near 0 or 1."""
        if samples == 0:
            return cls.normal(math.nan, math.nan)
        share, pad = hits / samples, Z95**2 / samples
        variance = share * (1 - share) / samples
        middle = (share + pad / 2) / (1 + pad)
        half = Z95 * math.sqrt(variance + pad / (4 * samples)) / (1 + pad)
        low, high = max(middle - half, 0.0), min(middle + half, 1.0)
        return cls(share, math.sqrt(variance), min(low, share), max(high, share))

    @classmethod
    def of_rate(cls, moments: Floats) -> "Estimate":
        """Reward per unit of length, from the summed `cycle_moments` of independent cycles."""
        cycles, reward, length = moments[0]
        if cycles < 2:
            return cls.normal(float(reward / length) if length else math.nan, math.nan)
        excess = np.array([0, 1, -reward / length])
        variance = max(excess @ moments @ excess, 0) * cycles / (cycles - 1)
        return cls.normal(float(reward / length), float(math.sqrt(variance) / length))

    def row(self, name: str) -> dict[str, float]:
        """As columns of a table."""
        return {name: self.value, "stderr": self.stderr, "low": self.low, "high": self.high}

    @property
    def margin(self) -> float:
        """Half the width of the interval."""
        return (self.high - self.low) / 2


def stop_at(precision: float | None) -> Callable[[Distribution, Estimate], bool] | None:
    """The test of whether a mean is known to within `precision` points, if one is given."""
    if precision is None:
        return None
    if not isinstance(precision, numbers.Real) or not 0 < precision < math.inf:
        raise InputError(f"the precision must be a number above 0, not {shown(precision)}")

    def precise(counts: Distribution, mean: Estimate) -> bool:
        # While nearly every result is the same, the standard error says nothing of the rest.
        unusual = counts.weights.sum() - counts.weights.max(initial=0)
        return bool(unusual >= FEWEST_UNUSUAL and mean.margin <= precision)

    return precise


def cycle_moments(rewards: Array, lengths: Array) -> Floats:
    """The sums of all products of 1, reward and length. Those of two runs add up."""
    columns = np.array([np.ones(len(rewards)), rewards, lengths], np.float64)
    return np.array([[(a * b).sum() for b in columns] for a in columns])


class Sampled(ABC):
    """A simulated result, with the uncertainty of its main figure."""

    @property
    @abstractmethod
    def _estimate(self) -> Estimate: ...

    @property
    def stderr(self) -> float:
        return self._estimate.stderr

    @property
    def interval(self) -> tuple[float, float]:
        """Holds the true figure in 95% of runs."""
        return self._estimate.low, self._estimate.high
