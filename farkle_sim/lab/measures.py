"""What a measure is, and the figure that it gives."""

import math
import statistics
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from ..core.batch import seed_for
from ..core.errors import ClusterError, InputError, shown
from ..core.estimate import Estimate
from ..core.game import Game
from ..core.model import key_spelling
from ..core.view import number, percent

BATCHES, T95 = 10, 2.2621571628  # Student's t for one fewer degrees of freedom

G = TypeVar("G", bound=Game[Any])
R = TypeVar("R")


class Figure(NamedTuple):
    """NaN where there is none. `low` and `high` are a 95% interval, or else bounds."""

    value: float
    stderr: float
    low: float
    high: float
    method: str
    note: str = ""

    @classmethod
    def exact(cls, value: float) -> "Figure":
        return cls(float(value), 0.0, float(value), float(value), "exact")

    @classmethod
    def between(cls, low: float, high: float, value: float) -> "Figure":
        return cls(
            float(value), 0.0, float(low), float(high), "exact" if low == high else "bounded"
        )

    @classmethod
    def simulated(cls, found: Estimate, note: str = "") -> "Figure":
        return cls(found.value, found.stderr, found.low, found.high, "simulated", note)

    @classmethod
    def missing(cls, method: str, note: str | None) -> "Figure":
        return cls(math.nan, math.nan, math.nan, math.nan, method, note or "")

    def row(self, name: str) -> dict[str, Any]:
        others = {
            f"{name}_{key}": getattr(self, key) for key in ("stderr", "low", "high", "method")
        }
        return {name: self.value} | others


class Measure(NamedTuple):
    name: str
    about: str
    find: Callable[[Any], Figure]  # of a probe
    share: bool = False
    aliases: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.about[:1].upper() + self.about[1:]

    def text(self, value: float) -> str:
        return percent(value) if self.share else number(value)

    def told(self, figure: Figure) -> str:
        if math.isnan(figure.value):
            return "unknown" if figure.method == "simulated" else figure.method
        spread = f" ({self.text(figure.low)} to {self.text(figure.high)})"
        return self.text(figure.value) + spread * (figure.method != "exact")


class Effort(NamedTuple):
    seed: int
    games: int | None = None  # for a simulated figure
    strategy: Any = None
    simulate: bool = False  # even where there is a solver
    workers: int = 1


class Probe(ABC, Generic[G]):
    """One game under one set of rules, as the lab sees it. Its measures share their work."""

    name: ClassVar[str]
    kind: ClassVar[type[Game[Any]]]
    tables: ClassVar[tuple[str, ...]] = ()  # of the rule file, if only these bear on the game
    usual_games: ClassVar[int] = 100_000
    grain: ClassVar[int] = 1  # of points, where finer ones would be slow to solve

    def __init__(self, game: G, effort: Effort) -> None:
        self.game, self.effort = game, effort
        self.games = effort.games or self.usual_games
        self.how: dict[str, Any] = {"seed": effort.seed, "workers": effort.workers}

    @abstractmethod
    def measures(self) -> list[Measure]:
        """The main one first."""

    @abstractmethod
    def seconds(self, names: list[str]) -> float:
        """A rough CPU time for these measures."""

    @abstractmethod
    def check(self) -> object:
        """Refuse an unknown strategy."""

    def measure(self, typed: str) -> Measure:
        known = self.measures()
        for each in known:
            if key_spelling(typed) in (each.name, *each.aliases):
                return each._replace(name=str(key_spelling(typed)), aliases=(each.name,))
        names = ", ".join(each.name for each in known)
        raise InputError(f"unknown measure {shown(typed)}; those of {self.name} are {names}")

    def figure(self, measure: Measure) -> Figure:
        try:
            return measure.find(self)
        except ClusterError:
            raise
        except InputError as error:
            return Figure.missing("failed", str(error))

    def batches(self, play: Callable[..., R]) -> list[R]:
        """Separate runs of `play(games, seed=, workers=)`, for a mean whose spread is not kept."""
        each, (seed, workers) = -(-self.games // BATCHES), self.how.values()
        return [play(each, seed=seed_for(seed, n), workers=workers) for n in range(BATCHES)]


def of_batches(means: list[float]) -> Figure:
    mean, stderr = statistics.fmean(means), statistics.stdev(means) / math.sqrt(len(means))
    return Figure(mean, stderr, mean - T95 * stderr, mean + T95 * stderr, "simulated")
