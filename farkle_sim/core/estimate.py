"""What a simulation found, with its uncertainty."""

import math
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Floats
from .distribution import Distribution

Z95 = 1.959963984540054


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
    def of_share(cls, hits: int, samples: int) -> "Estimate":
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

    @property
    def margin(self) -> float:
        """Half the width of the interval."""
        return (self.high - self.low) / 2


def cycle_moments(rewards: Array, lengths: Array) -> Floats:
    """The sums of all products of 1, reward and length. Those of two runs add up."""
    columns = np.array([np.ones(len(rewards)), rewards, lengths], np.float64)
    return np.array([[(a * b).sum() for b in columns] for a in columns])
