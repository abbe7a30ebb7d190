"""Finding the value of a setting that brings a measure to a target."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from farkle_sim.core.errors import InputError, prefixed, shown
from farkle_sim.core.output.result import Method, Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.runtime.batch import choose_workers, seed_for
from farkle_sim.core.runtime.progress import progress

from .games import AnyGame, adapter_of, effort_of
from .measures.base import Figure, GameAdapter, Measure
from .points.grid import check_setting, dotted, exact_number, plain, read_range
from .points.measurer import Measurer
from .points.root_search import RootSearch
from .results.base import LabResult, method_of, setting_text

FINEST = 10_000  # about so many steps in the range of a setting that need not be whole
AGREES = 3  # standard errors
MEAN_TOLERANCE = 0.01  # as a share of the target
SHARE_TOLERANCE = 0.02
QUICK_SECONDS = 0.5  # a value; a search of quicker ones looks closer
MOST_SECONDS_FINER = 30  # a value, in steps finer than the game's grain


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(LabResult):
    """From `tune`.

    Attributes:
        reached: Whether the `target` was met, within the `tolerance`.
        value: Of the `setting`; None if the target was not reached.
        achieved: The measure at that value; None likewise.
        nearest: The value that came closest, either way.
    """

    setting: str
    target: float
    nearest: float
    tolerance: float  # how far from the target still counts
    _found: bool  # by the search, before any fresh seeds
    _exhaustive: bool  # every value that the setting may take was tried
    _measure: Measure
    _tried: dict[float, Figure]  # in the order of the search
    _fresh: Figure | None  # simulated afresh at `nearest`
    _beside: float | None  # the next value, which is on the other side of the target

    @property
    def method(self) -> Method:
        method = method_of(self._tried.values())
        proven = self._found or self._exhaustive
        return "search" if method in ("exact", "bounded") and not proven else method

    @property
    def reached(self) -> bool:
        return self._found and _is_near(self._best, self.target, self.tolerance)

    @property
    def value(self) -> float | None:
        return self.nearest if self.reached else None

    @property
    def _best(self) -> Figure:
        """A simulated figure that a search picked is biased, and a fresh one is not."""
        found = self._tried[self.nearest]
        return self._fresh if self._fresh and found.method == "simulated" else found

    @property
    def achieved(self) -> float | None:
        return self._best.value if self.reached else None

    @property
    def confirmed(self) -> bool | None:
        """Whether fresh seeds agree with the search."""
        found, fresh = self._tried[self.nearest], self._fresh
        if fresh is None or math.isnan(fresh.margin + found.margin):
            return None
        room = AGREES / 2 * math.hypot(found.margin, fresh.margin)
        return abs(fresh.value - found.value) <= room + 1e-9 * abs(found.value)

    def _data(self) -> dict[str, Any]:
        return self._figures(
            "value achieved reached confirmed game setting target tolerance seed"
        ) | {
            "measure": self._measure.name,
            "stderr": self._best.stderr,
            "nearest": {"value": self.nearest, "achieved": self._best.value},
            "fresh": self._fresh and self._fresh._asdict(),
            "tried": self._tables()["tried"],
        }

    def _tables(self) -> dict[str, Any]:
        tried = sorted(self._tried.items())
        return {"tried": [{self.setting: x} | each.row(self._measure.name) for x, each in tried]}

    def _files(self) -> dict[str, str | None]:
        tuned = self.rules.set({self.setting: self.nearest})
        return {"tuned.toml": tuned.to_toml() if self.reached else None}

    def _plots(self) -> dict[str, Plot]:
        from .results.plots import search

        picture = self.setting, self._tried, self._measure, self.target, self.value
        return {"tried": lambda ax: search(ax, *picture, self._title(f"Tuning {self.setting}"))}

    def _notes(self) -> list[str]:
        notes = [f"{self._best.note.rstrip('.')}."] if self._best.note else []
        if not self.reached:
            notes.append(self._why_not_reached())
        if self.confirmed is False:
            notes.append("Fresh seeds do not agree with the search; give it more games.")
        return notes

    def _why_not_reached(self) -> str:
        measure, tried = self._measure, self._tried
        if self._found:
            return "The target is not reached: fresh seeds miss it, so give the search more games."
        if self._beside is not None:
            ends = (
                f"{measure.told(tried[x])} at {setting_text(x)}"
                for x in sorted((self.nearest, self._beside))
            )
            return (
                f"The target is not reached: {measure.name} jumps past it, from "
                f"{' to '.join(ends)}. Neither is within the tolerance of "
                f"{measure.text(self.tolerance)}."
            )
        values = [each.value for each in tried.values() if not math.isnan(each.value)]
        seen = (
            f"{len(values)} values from {setting_text(min(tried))} to {setting_text(max(tried))}, "
            f"{measure.name} stays between {measure.text(min(values))} and "
            f"{measure.text(max(values))}"
        )
        if self._exhaustive:
            return f"The target is out of reach: at all {seen}."
        return f"The target seems out of reach: at {seen}. The values between were not measured."

    def _view(self) -> View:
        measure, told = self._measure, self._measure.told
        facts = [
            (
                "Value" if self.reached else "Nearest",
                f"{self.setting} = {setting_text(self.nearest)}",
            ),
            ("Achieved", told(self._best)),
        ]
        if self._beside is not None:
            facts.append(
                (
                    "Next value",
                    f"{setting_text(self._beside)} gives {told(self._tried[self._beside])}",
                )
            )
        if self._fresh and self.confirmed is not None:
            facts.append(
                (
                    "On fresh seeds",
                    f"{told(self._fresh)}, which {'agrees' if self.confirmed else 'differs'}",
                )
            )
        rows = [[setting_text(x), told(each)] for x, each in sorted(self._tried.items())]
        title = self._title(f"Tuning {self.game} for {measure.name} = {measure.text(self.target)}")
        return View(
            title,
            [*facts, self._method_fact()],
            [Grid("Tried", [self.setting, measure.name], rows, 0)],
        )


def tune(
    game: AnyGame | str,
    vary: Mapping[str, str | Sequence[float]],
    target: Mapping[str, float | str],
    *,
    games: float | None = None,
    strategy: Any = None,
    simulate: bool = False,
    seed: int | None = None,
    workers: int | None = None,
    tolerance: float | str | None = None,
) -> Tuning:
    """Find the value of a setting that brings a measure to a target.

    The answer is checked by a simulation on fresh seeds. `games`, `strategy`, `simulate`, `seed`
    and `workers` are those of `sweep`.

    Args:
        game: Such as `fs.ShopGame()`, or its name: `farkle`, `shop`, `match`, `lux`, `yahtzee` or
            `combat`.
        vary: One dotted key, with the lowest and highest value and perhaps a step.
        target: One measure, with its value.
        tolerance: Any value that comes so near will do. By default the measure must cross the
            target, and miss it by no more than 1% of a mean or two points of a share.

    Example:
        >>> fs.tune("farkle", {"scoring.straight": (0, 5000)}, {"expected": 590}).value
        1900
    """
    effort = effort_of(games, seed, strategy, simulate)._replace(workers=choose_workers(workers))
    adapter = adapter_of(game, effort)
    (key, span), (name, goal) = _only("one setting to vary", vary), _only("one target", target)
    key, measure = dotted(key), adapter.measure(name)
    with prefixed("the target"):
        aim = float(exact_number(str(goal)))
        if measure.share and not 0 <= aim <= 1:
            raise InputError(f"{measure.name} is a share: write 0.6 or 60%, not {shown(goal)}")
    allowed = _tolerance(tolerance, measure, aim)
    low, high, step, strides = _steps(adapter, key, span)
    last = math.ceil((high - low) / step)
    adapter.check()
    measurer, tried = Measurer(adapter.game, [measure.name], effort), dict[float, Figure]()

    def at(place: int) -> float:
        return plain(min(low + place * step, high))

    def gap(place: int) -> float:
        figure = tried[at(place)] = measurer({key: at(place)})[0]
        advance(1)
        return (math.inf if figure.method == "unbounded" else figure.value) - aim

    def is_near(place: int) -> bool:
        return _is_near(tried[at(place)], aim, allowed)

    seconds = _seconds_a_value(measurer, key, (at(0), at(last)))
    finer = [each for each in strides[1:] if seconds * strides[0] / each <= MOST_SECONDS_FINER]
    search = RootSearch(gap, last, is_near, [strides[0], *finer])
    with progress("Tuning", math.log2(last / strides[0] + 1) + 3) as advance:
        ends = search.root(*((128, 3) if seconds < QUICK_SECONDS else (16, 1)))
        known = [place for place, gap in search.gaps.items() if math.isfinite(gap)]
        if not known:
            raise InputError(f"no value could be measured: {next(iter(tried.values())).note}")
        nearest = ends[0] if ends else min(known, key=lambda n: (abs(search.gaps[n]), n))
        again = effort._replace(seed=seed_for(effort.seed, 1), simulate=True)
        fresh = Measurer(adapter.game, [measure.name], again)({key: at(nearest)})[0]
    around = ends or next((jump for jump in search.jumps if nearest in jump), ())
    may_take_others = step.denominator > 1 and read_range(_range_text(span))[2] is None
    return Tuning(
        adapter.game.rules,
        adapter.name,
        effort.seed,
        setting=key,
        target=aim,
        nearest=at(nearest),
        tolerance=allowed,
        _found=bool(ends) or (tolerance is not None and is_near(nearest)),
        _exhaustive=len(known) > last and not may_take_others,
        _measure=measure,
        _tried=tried,
        _fresh=fresh if fresh.method == "simulated" else None,
        _beside=next((at(place) for place in around if place != nearest), None),
    )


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


def _is_near(figure: Figure, aim: float, tolerance: float) -> bool:
    """A simulated figure may miss by its margin too, unless that dwarfs the tolerance."""
    noise = figure.margin if figure.method == "simulated" and figure.margin > 0 else 0
    return abs(figure.value - aim) <= tolerance + min(noise, 2 * tolerance)


def _seconds_a_value(measurer: Measurer, key: str, ends: tuple[float, float]) -> float:
    try:
        return max(measurer.seconds({key: end}) for end in ends)
    except InputError:  # its row will say why
        return QUICK_SECONDS


def _only(what: str, given: Mapping[str, Any]) -> tuple[str, Any]:
    if not isinstance(given, Mapping) or len(given) != 1:
        raise InputError(f"tuning takes {what}")
    return next(iter(given.items()))


def _range_text(span: object) -> str:
    return ":".join(map(str, span)) if isinstance(span, list | tuple) else str(span)


def _steps(
    adapter: GameAdapter[Any], key: str, span: object
) -> tuple[Fraction, Fraction, Fraction, tuple[int, ...]]:
    """The least value, the greatest, the finest step, and the strides in steps, largest first."""
    with prefixed(shown(key)):
        *ends, step = read_range(_range_text(span))
        low, high = sorted(end or Fraction(0) for end in ends)
        if low == high:
            raise InputError("the range is empty; its ends are the same")
    for end in (low, high):
        check_setting(adapter, key, plain(end))
    strides: tuple[int, ...] = (1,)
    if step is None:
        step = Fraction(10) ** math.ceil(math.log10((high - low) / FINEST))
        try:
            adapter.game.rules.set({key: float(low + min(step, Fraction(1, 2)))})
        except InputError:  # it must be whole
            step, grain = Fraction(1), adapter.grain
            if grain > 1 and low % grain == high % grain == 0 and high - low >= 10 * grain:
                strides = grain, 10, 1
    check_setting(adapter, key, plain(min(low + abs(step), high)))
    return low, high, abs(step), strides
