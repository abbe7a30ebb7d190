"""What a search aims for: a value or a range of each of some measures."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from farkle_sim.core.errors import InputError, prefixed, shown

from ..games import measures_of
from ..measures.base import Figure, GameAdapter, Measure
from .grid import exact_number

MEAN_TOLERANCE = 0.01  # as a share of the target
SHARE_TOLERANCE = 0.02
UNKNOWN_MISS = 10.0  # of a figure that does not exist
RAREST = 1e-4  # share that is told from none


class Target(NamedTuple):
    """`low` and `high` are the same for a single value. Either may be infinite."""

    measure: Measure
    low: float
    high: float
    tolerance: float

    @property
    def is_a_range(self) -> bool:
        return self.low < self.high

    def is_met(self, figure: Figure) -> bool:
        if self.is_a_range:
            return self.low - self.tolerance <= figure.value <= self.high + self.tolerance
        return is_near(figure, self.low, self.tolerance)

    def miss(self, figure: Figure) -> float:
        """0 where it is safely met, and otherwise how far off it is: about 1 for a factor of e.

        A simulated figure must clear the ends of a range, so that fresh seeds will agree.
        """
        if math.isnan(figure.value):
            return UNKNOWN_MISS
        low, high = self.low - self.tolerance, self.high + self.tolerance
        noise = 1.5 * figure.margin if figure.method == "simulated" and figure.margin > 0 else 0
        room = min(noise, (high - low) / 4)
        at_an_end = self.measure.share and low <= 0, self.measure.share and high >= 1
        low, high = (low if at_an_end[0] else low + room), (high if at_an_end[1] else high - room)
        nearest = min(max(figure.value, low), high)
        if nearest == figure.value:
            return 0.0
        return abs(self._scaled(figure.value) - self._scaled(nearest)) + 1e-3

    def _scaled(self, value: float) -> float:
        if self.measure.share:
            held = min(max(value, 0), 1)
            return math.log((held + RAREST) / (1 - held + RAREST)) / 4
        size = max((abs(end) for end in (self.low, self.high) if math.isfinite(end)), default=0)
        return math.asinh(value / (size / 10 or 1))

    def __str__(self) -> str:
        low, high = self.measure.text(self.low), self.measure.text(self.high)
        if math.isinf(self.low) or math.isinf(self.high):
            return f"at most {high}" if math.isinf(self.low) else f"at least {low}"
        return f"{low} to {high}" if self.is_a_range else low


def read_targets(
    adapter: GameAdapter[Any], given: Mapping[str, Any], tolerance: float | str | None
) -> list[Target]:
    """A range is `LOW:HIGH` or a pair, and either end may be left out."""
    if not isinstance(given, Mapping) or not given:
        raise InputError("tuning needs a target, such as expected=600 or expected=550:650")
    targets: dict[str, Target] = {}
    for name, goal in given.items():
        for measure in measures_of(adapter, [name]):
            with prefixed("the target"):
                low, high = _ends(measure, goal)
                if measure.name in targets:
                    raise InputError(f"{measure.name} is given twice")
            exactly = low < high and tolerance is None
            aim = low if math.isfinite(low) else high
            allowed = 0 if exactly else _tolerance(tolerance, measure, aim)
            targets[measure.name] = Target(measure, low, high, allowed)
    return list(targets.values())


def _ends(measure: Measure, goal: object) -> tuple[float, float]:
    parts = list(goal) if isinstance(goal, list | tuple) else str(goal).split(":")
    texts = ["" if part is None else str(part).strip() for part in parts]
    if len(texts) > 2 or not any(texts):
        raise InputError(f"it is a value or a range such as 500:700, not {shown(goal)}")
    ends = [float(exact_number(text)) if text else None for text in texts]
    if measure.share and not all(0 <= end <= 1 for end in ends if end is not None):
        raise InputError(f"{measure.name} is a share: write 0.6 or 60%, not {shown(goal)}")
    low, high = (
        (-math.inf if ends[0] is None else ends[0]),
        (math.inf if ends[-1] is None else ends[-1]),
    )
    return min(low, high), max(low, high)


def _tolerance(given: float | str | None, measure: Measure, aim: float) -> float:
    """By default, a share near 0 or 1 must come within a tenth of its distance from there."""
    if given is None and measure.share:
        return min(SHARE_TOLERANCE, max(min(aim, 1 - aim) / 10, SHARE_TOLERANCE / 20))
    if given is None:
        return MEAN_TOLERANCE * (abs(aim) or 1)
    with prefixed("the tolerance"):
        gap = float(exact_number(str(given)))
        if gap < 0 or (measure.share and gap >= 1):
            raise InputError(f"it should be a gap such as {'3%' if measure.share else '25'}")
    return gap * abs(aim) if str(given).strip().endswith("%") and not measure.share else gap


def is_near(figure: Figure, aim: float, tolerance: float) -> bool:
    """A simulated figure may miss by its margin too, unless that dwarfs the tolerance."""
    noise = figure.margin if figure.method == "simulated" and figure.margin > 0 else 0
    return abs(figure.value - aim) <= tolerance + min(noise, 2 * tolerance)
