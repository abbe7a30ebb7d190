"""What the audit of any game finds."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from farkle_sim.core.config.model import FrozenDict, Labelled
from farkle_sim.core.errors import InputError, shown
from farkle_sim.core.output.result import Method
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.people.files import people_named
from farkle_sim.core.people.model import SHIPPED, PlayerMix
from farkle_sim.core.text import listed

from ..measures.base import Effort

MOST_APART = 5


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
    by_skill: Mapping[str, "Item"] = FrozenDict()  # the same for each model of people

    @property
    def verdict(self) -> str:
        fault = "never worth taking" if self.never else "always taken" if self.always else ""
        found = [self.grade or fault] if self.grade or fault else []
        if self.beaten_by:
            found.append(f"beaten by {', '.join(self.beaten_by)}")
        return "; ".join(found) or ("unknown" if math.isnan(self.worth) else "no fault")

    def row(self) -> dict[str, object]:
        """For a table, with a column of each player's verdict and figures."""
        theirs = {
            f"{key}_{player}": value
            for player, figures in self._by_skill().items()
            for key, value in figures.items()
        }
        return self._own() | theirs

    def to_dict(self) -> dict[str, object]:
        return self._own() | {"by_skill": self._by_skill()}

    def _own(self) -> dict[str, object]:
        figures = {k: v for k, v in self._asdict().items() if k not in ("grade", "by_skill")}
        return figures | {"beaten_by": ", ".join(self.beaten_by), "verdict": self.verdict}

    def _by_skill(self) -> dict[str, dict[str, object]]:
        keys = "verdict", "worth", "taken"
        return {name: {k: getattr(own, k) for k in keys} for name, own in self.by_skill.items()}


def with_skills(items: Sequence[Item], by_player: Mapping[str, Sequence[Item]]) -> list[Item]:
    """Items are told apart by their names."""
    named = {player: {own.name: own for own in some} for player, some in by_player.items()}
    return [item._replace(by_skill={p: named[p][item.name] for p in named}) for item in items]


def people_of(effort: Effort) -> dict[str, PlayerMix]:
    """Those whom an audit is for, by name. A small mix is judged player by player."""
    found: dict[str, PlayerMix] = {}
    for strategy in effort.strategies if effort.strategy else SHIPPED:
        if not (people := people_named(strategy)):
            raise InputError(
                f"an audit is for best play and for models of people, not {name_of(strategy)}; "
                "give novice, regular, expert or a file of players"
            )
        people._require_few()
        apart = [PlayerMix([(model, 1)], model.name) for model, _ in people]
        for each in apart if len(people) <= MOST_APART else [people]:
            if found.setdefault(each.name, each) != each:
                raise InputError(f"two players are named {shown(each.name)}")
    return found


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


class Score(NamedTuple):
    """One player's mean final total in the ten-bank game."""

    name: str
    expected: float
    without_shop: float


class Proposal(NamedTuple):
    """`changes` are for `set`. `unfair` names the perks that ordinary players still find so."""

    changes: dict[str, Any]
    unfair: list[str]
    expected: float  # under best play; at least this, if totals were rounded
    rounded_to: int  # for that figure; 0 if they were not
    items: list[Item]
    rules: Labelled
    players: list[Score]

    @property
    def works(self) -> bool:
        return not self.unfair

    @property
    def outcome(self) -> str:
        return "every perk" + (f" but {listed(self.unfair)}" if self.unfair else "")

    def to_dict(self) -> dict[str, Any]:
        found = {"changes": self.changes, "works": self.works, "expected": self.expected}
        return found | {
            "unfair": self.unfair,
            "rounded_to": self.rounded_to,
            "items": [item.to_dict() for item in self.items],
            "players": [score._asdict() for score in self.players],
        }


class Findings(NamedTuple):
    items: Sequence[Item] = ()
    loops: Sequence[Loop] = ()
    unit: str = "Worth"
    method: Method = "exact"
    notes: Sequence[str] = ()
    proposal: Proposal | None = None
    second_proposal: Proposal | None = None
    players: Sequence[Score] = ()
