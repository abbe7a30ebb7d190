"""What a simulation found, with its uncertainty.

An interval must hold the truth about 95% of the time. Where the distribution that was sampled is
known, the interval comes from that. Otherwise it comes from the sample, if that is large enough
to support one.
"""

import math
import numbers
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError, shown
from ..jit.arrays import Array, Floats
from ..text import number
from .distribution import Distribution

Z95 = 1.959963984540054
FEWEST_UNUSUAL = 500
FEWEST_SAMPLES = 100  # for an interval from the sample alone
NEVER_SEEN = 3  # a result that n samples lack may still have a chance of about 3 / n
MOCK_RUNS, MOCK_VALUES = 4000, 200
FEW_HITS = {1: 0.0513, 2: 0.3554, 3: 0.8177}  # the least Poisson mean that gives so many, at 5%


class Estimate(NamedTuple):
    """A simulated figure, its standard error and a 95% interval. NaN marks what is not known."""

    value: float
    stderr: float
    low: float
    high: float

    @classmethod
    def normal(cls, value: float, stderr: float) -> "Estimate":
        return cls(value, stderr, value - Z95 * stderr, value + Z95 * stderr)

    @classmethod
    def unknown(cls) -> "Estimate":
        return cls.normal(math.nan, math.nan)

    @classmethod
    def of_mean(cls, counts: Distribution, largest_prize: float = 0) -> "Estimate":
        """From a sample alone. `largest_prize` is the most that one rare event adds to a result."""
        samples = int(counts.weights.sum())
        if samples < 2:
            return cls.normal(counts.mean if samples else math.nan, math.nan)
        stderr = counts.sd / math.sqrt(samples - 1)
        margin = student_t(samples - 1) * stderr
        found = cls(counts.mean, stderr, counts.mean - margin, counts.mean + margin)
        return found.if_supported(counts, largest_prize)

    @classmethod
    def of_bounded_mean(cls, counts: Distribution, least: int, most: int) -> "Estimate":
        """A sample that cannot support an interval is padded with two results at each bound."""
        found = cls.of_mean(counts)
        if found.has_interval or math.isnan(found.value):
            return found
        padded = counts.pooled(Distribution.of(np.array([least, most]), np.array([2, 2])))
        wide = cls.normal(padded.mean, padded.sd / math.sqrt(int(padded.weights.sum()) - 1))
        low, high = np.clip([wide.low, wide.high], least, most).tolist()
        return cls(found.value, wide.stderr, min(low, found.value), max(high, found.value))

    @classmethod
    def of_known(cls, counts: Distribution, exact: Distribution) -> "Estimate":
        """The mean of a sample from a known distribution, whose spread then sets the interval."""
        samples = int(counts.weights.sum())
        found = cls.normal(counts.mean, exact.sd / math.sqrt(samples))
        if samples >= _enough_for(exact) or not exact.sd:
            return found
        margin = _margin_by_trial(exact, samples)
        return found._replace(low=found.value - margin, high=found.value + margin)

    @classmethod
    def of_batches(cls, means: Sequence[float], samples: int) -> "Estimate":
        """The mean of a count, such as turns or purchases, from equal batches of the samples."""
        mean, stderr = float(np.mean(means)), float(np.std(means, ddof=1)) / math.sqrt(len(means))
        margin = student_t(len(means) - 1) * stderr + NEVER_SEEN / samples
        found = cls(mean, stderr, float(np.maximum(mean - margin, 0)), mean + margin)
        return found if samples >= FEWEST_SAMPLES else found.without_interval()

    @classmethod
    def of_share(cls, hits: float, samples: int, undecided: int = 0) -> "Estimate":
        """Wilson's interval, widened for very few hits or misses as Brown, Cai and DasGupta do.

        `undecided` samples were cut off. They are no hits, but the interval allows that they
        might have become so.
        """
        if samples == 0:
            return cls.unknown()
        share = hits / samples
        low = _least_share(hits, samples)
        high = 1 - _least_share(samples - hits - undecided, samples)
        return cls(share, math.sqrt(share * (1 - share) / samples), low, high)

    @classmethod
    def of_rate(cls, moments: Floats) -> "Estimate":
        """Reward per unit of length, from the summed `cycle_moments` of independent cycles."""
        cycles, reward, length = moments[0]
        if cycles < 2:
            return cls.normal(float(reward / length) if length else math.nan, math.nan)
        excess = np.array([0, 1, -reward / length])
        variance = max(excess @ moments @ excess, 0) * cycles / (cycles - 1)
        return cls.normal(float(reward / length), float(math.sqrt(variance) / length))

    def if_supported(self, counts: Distribution, largest_prize: float = 0) -> "Estimate":
        """Less its interval, unless the sample is large for its skew and for the largest prize.

        Where a prize that it may have missed would swamp the standard error, that goes too.
        """
        samples = int(counts.weights.sum())
        unseen = NEVER_SEEN * largest_prize / max(samples, 1)
        if not self.stderr > 0 or unseen > 5 * Z95 * self.stderr:
            return Estimate.normal(self.value, math.nan)
        supported = samples >= max(FEWEST_SAMPLES, _enough_for(counts)) and unseen <= self.margin
        return self if supported else self.without_interval()

    def without_interval(self) -> "Estimate":
        return self._replace(low=math.nan, high=math.nan)

    def row(self, name: str) -> dict[str, float]:
        """As columns of a table."""
        return {name: self.value, "stderr": self.stderr, "low": self.low, "high": self.high}

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)

    @property
    def margin(self) -> float:
        """Half the width of the interval."""
        return (self.high - self.low) / 2


def student_t(freedom: int) -> float:
    """The 97.5th percentile, by its series in 1 / `freedom`. It is close from 5 degrees on."""
    z = Z95
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))


def _enough_for(spread: Distribution) -> float:
    """The samples whose mean is nearly normal, by Cochran's rule: more, the greater the skew."""
    if not spread.sd:
        return 0
    skew = float(spread.chances @ ((spread.values - spread.mean) / spread.sd) ** 3)
    return 28 + 25 * skew**2


def _margin_by_trial(exact: Distribution, samples: int) -> float:
    """How far the means of 95% of mock runs lie from the true mean. Near values are merged."""
    gaps = exact.values - exact.mean
    groups = np.arange(len(gaps))
    if len(gaps) > MOCK_VALUES:
        scale = np.arcsinh(gaps / (exact.chances @ np.abs(gaps)))
        bins = ((scale - scale[0]) / np.ptp(scale) * MOCK_VALUES).astype(np.int64)
        groups = np.unique(bins, return_inverse=True)[1]
    chances = np.bincount(groups, exact.chances)
    means = np.bincount(groups, exact.chances * gaps) / chances
    runs = np.random.default_rng(0).multinomial(samples, chances / chances.sum(), MOCK_RUNS)
    errors = np.abs((runs * means).sum(axis=1)) / samples
    return float(np.quantile(errors, 0.955, method="higher")) * (1 + 1e-9)


def _least_share(hits: float, samples: int) -> float:
    if hits <= 0:
        return 0.0
    share, pad = hits / samples, Z95**2 / samples
    half = Z95 * math.sqrt(share * (1 - share) / samples + pad / (4 * samples))
    wilson = (share + pad / 2 - half) / (1 + pad)
    return max(min(wilson, FEW_HITS.get(math.ceil(hits), hits) / samples), 0.0)


def stop_at(precision: float | None) -> Callable[[Distribution, Estimate], bool] | None:
    """The test of whether a mean is known to within `precision` points, if one is given."""
    if precision is None:
        return None
    if not isinstance(precision, numbers.Real) or not 0 < precision < math.inf:
        raise InputError(f"the precision must be a number above 0, not {shown(precision)}")

    def precise(counts: Distribution, mean: Estimate) -> bool:
        if math.isnan(mean.value):  # a game was cut off, and more would not bring the mean back
            return True
        # While nearly every result is the same, the standard error says nothing of the rest.
        unusual = counts.weights.sum() - counts.weights.max(initial=0)
        return bool(unusual >= FEWEST_UNUSUAL and mean.margin <= precision)

    return precise


def cycle_moments(rewards: Array, lengths: Array) -> Floats:
    """The sums of all products of 1, reward and length. Those of two runs add up."""
    columns = np.array([np.ones(len(rewards)), rewards, lengths], np.float64)
    return np.array([[(a * b).sum() for b in columns] for a in columns])


def share(estimate: "Estimate") -> str:
    """`53.70% (53.39% to 54.01%)`"""
    if math.isnan(estimate.value):
        return "unknown"
    return f"{estimate.value:.2%} ({estimate.low:.2%} to {estimate.high:.2%})"


def interval_text(estimate: "Estimate") -> str:
    if not estimate.has_interval:
        return "none: the run is too small for how widely results can vary"
    return f"{number(estimate.low)} to {number(estimate.high)}"
