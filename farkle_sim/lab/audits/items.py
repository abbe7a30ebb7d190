"""What the audit of any game finds."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from farkle_sim.core.config.model import Labelled
from farkle_sim.core.output.result import Method


class Item(NamedTuple):
    """NaN where a figure does not exist. What `worth` and `taken` mean depends on the game."""

    name: str
    kind: str
    worth: float
    stderr: float = 0.0  # of the worth
    price: int | None = None
    taken: float = math.nan
    never: bool = False
    always: bool = False
    beaten_by: tuple[str, ...] = ()
    grade: str = ""  # the verdict on its price, in a game that has its own words for that

    @property
    def verdict(self) -> str:
        fault = "never worth taking" if self.never else "always taken" if self.always else ""
        found = [self.grade or fault] if self.grade or fault else []
        if self.beaten_by:
            found.append(f"beaten by {', '.join(self.beaten_by)}")
        return "; ".join(found) or ("unknown" if math.isnan(self.worth) else "no fault")

    def row(self) -> dict[str, object]:
        figures = {key: value for key, value in self._asdict().items() if key != "grade"}
        return figures | {"beaten_by": ", ".join(self.beaten_by), "verdict": self.verdict}


class Loop(NamedTuple):
    """A combination that scores without bound. With no items, the rules alone do."""

    items: tuple[str, ...]
    reason: str

    def __str__(self) -> str:
        return f"{' + '.join(self.items) or 'The rules alone'}: {self.reason}"


def with_betters(items: Sequence[Item], as_good: Callable[[int, int], bool]) -> list[Item]:
    """One item beats another if it is as good, and the other is not. Both go by their places."""
    return [
        item._replace(
            beaten_by=tuple(
                rival.name for b, rival in enumerate(items) if as_good(b, a) and not as_good(a, b)
            )
        )
        for a, item in enumerate(items)
    ]


def smallest(loops: Sequence[Loop]) -> list[Loop]:
    """Without those that only add items to another."""
    return [a for a in loops if not any(_within(b.items, a.items) for b in loops)]


def _within(some: tuple[str, ...], more: tuple[str, ...]) -> bool:
    return len(some) < len(more) and all(some.count(item) <= more.count(item) for item in some)


class Proposal(NamedTuple):
    """`changes` are for `set`. `works` says whether every perk is then a real choice."""

    changes: dict[str, Any]
    works: bool
    expected: float  # at least this, if totals were rounded
    rounded_to: int  # in the search; 0 if they were not
    items: list[Item]
    rules: Labelled

    def to_dict(self) -> dict[str, Any]:
        found = {"changes": self.changes, "works": self.works, "expected": self.expected}
        return found | {"rounded_to": self.rounded_to, "items": [item.row() for item in self.items]}


class Findings(NamedTuple):
    items: Sequence[Item] = ()
    loops: Sequence[Loop] = ()
    unit: str = "Worth"
    method: Method = "exact"
    notes: Sequence[str] = ()
    proposal: Proposal | None = None
