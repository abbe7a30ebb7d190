"""Finding the value of a setting that brings a measure to a target."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..core.batch import choose_workers, seed_for
from ..core.errors import InputError, prefixed, shown
from ..core.progress import progress
from ..core.result import Method, Plot
from ..core.view import Grid, View
from .bench import Bench
from .games import AnyGame, effort_of, probe_of
from .grid import check_setting, dotted, exact_number, plain, read_range
from .measures import Figure, Measure, Probe
from .result import LabResult, method_of, setting_text

LOOKS = 8  # parts of the range that are searched for a crossing, if its ends show none
FINEST = 10_000  # about so many steps in the range of a setting that need not be whole
AGREES = 3  # standard errors


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(LabResult):
    """Where the target is out of reach, `value` and `achieved` are None, and `nearest` stands."""

    setting: str
    target: float
    nearest: float
    reached: bool
    _measure: Measure
    _tried: dict[float, Figure]  # in the order of the search
    _fresh: Figure | None  # simulated afresh at `nearest`
    _beside: float | None  # the next value, which is on the other side of the target

    @property
    def method(self) -> Method:
        return method_of(self._tried.values())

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
        if fresh is None or math.isnan(fresh.value):
            return None
        room = AGREES / 2 * math.hypot(*((each.high - each.low) / 2 for each in (found, fresh)))
        return abs(fresh.value - found.value) <= room + 1e-9 * abs(found.value)

    def _data(self) -> dict[str, Any]:
        return self._figures("value achieved reached confirmed game setting target seed") | {
            "measure": self._measure.name,
            "stderr": self._best.stderr,
            "nearest": {"value": self.nearest, "achieved": self._best.value},
            "fresh": self._fresh and self._fresh._asdict(),
            "tried": self._tables()["tried"],
        }

    def _tables(self) -> dict[str, Any]:
        tried = sorted(self._tried.items())
        return {"tried": [{self.setting: x} | each.row(self._measure.name) for x, each in tried]}

    def _files(self) -> dict[str, str]:
        tuned = self.rules.set({self.setting: self.nearest})
        return {"tuned.toml": tuned.to_toml()} if self.reached else {}

    def _plots(self) -> dict[str, Plot]:
        from .plots import search

        picture = self.setting, self._tried, self._measure, self.target, self.value
        return {"tried": lambda ax: search(ax, *picture, self._title(f"Tuning {self.setting}"))}

    def _notes(self) -> list[str]:
        text, notes = (
            self._measure.text,
            [f"{self._best.note.rstrip('.')}."] * bool(self._best.note),
        )
        if not self.reached:
            values = [each.value for each in self._tried.values() if not math.isnan(each.value)]
            notes.append(
                f"The target is out of reach: at the {len(self._tried)} values tried from "
                f"{setting_text(min(self._tried))} to {setting_text(max(self._tried))}, "
                f"{self._measure.name} stays between {text(min(values))} and {text(max(values))}."
            )
        if self.confirmed is False:
            notes.append("Fresh seeds do not agree with the search; give it more games.")
        return notes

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
) -> Tuning:
    """As in `tune(fight, {"enemy.health": (50, 300)}, {"win": 0.6})`. A third number is a step.

    The other arguments are those of `sweep`. The answer is simulated again, on fresh seeds.
    """
    effort = effort_of(games, seed, strategy, simulate)._replace(workers=choose_workers(workers))
    probe = probe_of(game, effort)
    (key, span), (name, goal) = _only("one setting to vary", vary), _only("one target", target)
    key, measure = dotted(key), probe.measure(name)
    with prefixed("the target"):
        aim = float(exact_number(str(goal)))
        if measure.share and not 0 <= aim <= 1:
            raise InputError(f"{measure.name} is a share: write 0.6 or 60%, not {shown(goal)}")
    low, high, step = _steps(probe, key, span)
    last = math.ceil((high - low) / step)
    probe.check()
    bench, tried = Bench(probe.game, [measure.name], effort), dict[float, Figure]()

    def at(place: int) -> float:
        return plain(min(low + place * step, high))

    def gap(place: int) -> float:
        value = at(place)
        if value not in tried:
            tried[value] = bench({key: value})[0]
            advance(1)
        return (math.inf if tried[value].method == "unbounded" else tried[value].value) - aim

    with progress("Tuning", math.log2(last + 1) + 3) as advance:
        ends = _crossing(gap, last)
        known = [value for value, figure in tried.items() if not math.isnan(figure.value)]
        if not known:
            raise InputError(f"no value could be measured: {next(iter(tried.values())).note}")
        around = list(map(at, ends))
        near = sorted(
            set(around) & set(known) or known, key=lambda x: (abs(tried[x].value - aim), x)
        )
        again = effort._replace(seed=seed_for(effort.seed, 1), simulate=True)
        fresh = Bench(probe.game, [measure.name], again)({key: near[0]})[0]
    beside = next((value for value in around if value != near[0]), None)
    found = (
        key,
        aim,
        near[0],
        bool(ends),
        measure,
        tried,
        fresh if fresh.method == "simulated" else None,
    )
    return Tuning(probe.game.rules, probe.name, effort.seed, *found, beside)


def _only(what: str, given: Mapping[str, Any]) -> tuple[str, Any]:
    if not isinstance(given, Mapping) or len(given) != 1:
        raise InputError(f"tuning takes {what}")
    return next(iter(given.items()))


def _steps(probe: Probe[Any], key: str, span: object) -> tuple[Fraction, Fraction, Fraction]:
    """The least value, the greatest, and the step."""
    with prefixed(shown(key)):
        text = ":".join(map(str, span)) if isinstance(span, list | tuple) else str(span)
        *ends, step = read_range(text)
        low, high = sorted(end or Fraction(0) for end in ends)
        if low == high:
            raise InputError("the range is empty; its ends are the same")
    for end in (low, high):
        check_setting(probe, key, plain(end))
    if step is None:
        step = Fraction(10) ** math.ceil(math.log10((high - low) / FINEST))
        try:
            probe.game.rules.set({key: float(low + min(step, Fraction(1, 2)))})
        except InputError:  # it must be whole
            coarse = low % probe.grain == high % probe.grain == 0 and high - low >= 10 * probe.grain
            step = Fraction(probe.grain if coarse else 1)
    check_setting(probe, key, plain(min(low + abs(step), high)))
    return low, high, abs(step)


def _crossing(gap: Callable[[int], float], last: int) -> tuple[int, ...]:
    """A place where the gap is 0, or two neighbours between which it changes sign, or none."""
    for parts in (1, LOOKS):
        places = sorted({round(last * n / parts) for n in range(parts + 1)})
        known = (place for place in places if not math.isnan(gap(place)))
        for low, high in itertools.pairwise(known):
            if not (gap(low) > 0 and gap(high) > 0) and not (gap(low) < 0 and gap(high) < 0):
                return _bisected(gap, low, high)
    return ()


def _bisected(gap: Callable[[int], float], low: int, high: int) -> tuple[int, ...]:
    if gap(low) == 0:
        return (low,)
    while high - low > 1:
        middle = (low + high) // 2
        if math.isnan(gap(middle)):
            break
        low, high = (middle, high) if gap(middle) * gap(low) > 0 else (low, middle)
    return (high,) if gap(high) == 0 else (low, high)
