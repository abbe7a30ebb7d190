"""Naming the items of a game that are no real choice."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from farkle_sim.core.output.result import Method, Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.registry import entry_of, load_part
from farkle_sim.core.runtime.batch import choose_workers
from farkle_sim.core.stats.estimate import Z95
from farkle_sim.core.stats.verdicts import LEAST, MOST
from farkle_sim.core.text import listed, number

from .audits.items import Findings, Item, Loop, Proposal
from .games import AnyGame, effort_of, game_named
from .results.base import LabResult, setting_text

NO_ITEMS = Findings(notes=["This game has nothing to buy or pick; sweep its settings instead."])


@dataclass(frozen=True, eq=False, repr=False)
class Audit(LabResult):
    """From `audit`.

    Attributes:
        never, always: The names of the items that are never worth taking, and always taken.
        unbounded: The combinations that score without bound.
        items: Every item, with its figures.
        proposal: In the ten-bank game, a cure.
    """

    _found: Findings

    @property
    def method(self) -> Method:
        return self._found.method

    @property
    def proposal(self) -> Proposal | None:
        return self._found.proposal

    @property
    def items(self) -> list[Item]:
        return list(self._found.items)

    @property
    def never(self) -> list[str]:
        return [item.name for item in self.items if item.never]

    @property
    def always(self) -> list[str]:
        return [item.name for item in self.items if item.always]

    @property
    def beaten(self) -> dict[str, list[str]]:
        """Each with those that beat it."""
        return {item.name: list(item.beaten_by) for item in self.items if item.beaten_by}

    @property
    def unbounded(self) -> list[Loop]:
        return list(self._found.loops)

    def _data(self) -> dict[str, Any]:
        return self._figures("game seed never always beaten") | {
            "unbounded": [loop._asdict() for loop in self.unbounded],
            "items": [item.row() for item in self.items],
            "proposal": self.proposal and self.proposal.to_dict(),
        }

    def _tables(self) -> dict[str, Any]:
        loops = {
            "combination": [" + ".join(loop.items) for loop in self.unbounded],
            "reason": [loop.reason for loop in self.unbounded],
        }
        tables = {"items": _table(self.items), "unbounded": loops}
        return tables | ({"proposal": _table(self.proposal.items)} if self.proposal else {})

    def _files(self) -> dict[str, str | None]:
        return {"proposal.toml": self.proposal.rules.to_toml() if self.proposal else None}

    def _plots(self) -> dict[str, Plot]:
        from .results.plots import choices, worths

        plots: dict[str, Plot] = {}
        if any(not math.isnan(item.taken) for item in self.items):
            cases = {"now": self.items} | (
                {"proposed": self.proposal.items} if self.proposal else {}
            )
            title = self._title("How often each item is taken")
            plots["taken"] = functools.partial(choices, cases=cases, title=title)
        if self.items:
            title, unit = self._title("What each item is worth"), self._found.unit
            plots["worth"] = functools.partial(worths, items=self.items, title=title, unit=unit)
        return plots

    def _notes(self) -> list[str]:
        return list(self._found.notes)

    def _verdicts(self) -> list[tuple[str, str]]:
        beaten = [f"{name} by {listed(betters)}" for name, betters in self.beaten.items()]
        return (
            [
                ("Never worth taking", ", ".join(self.never) or "none"),
                ("Always taken", ", ".join(self.always) or "none"),
                ("Beaten", "; ".join(beaten) or "none"),
            ]
            if self.items
            else []
        )

    def _proposed(self) -> list[tuple[str, str]]:
        if not self.proposal:
            return []
        changes = self.proposal.changes.items()
        options = " ".join(f"--set {key}={str(value).lower()}" for key, value in changes)
        band = f"taken in {LEAST:.0%} to {MOST:.0%} of its chances, and beaten by none"
        outcome = (
            f"each perk is {band}"
            if self.proposal.works
            else f"this is the nearest that was found; not every perk is {band}"
        )
        score, grain = number(self.proposal.expected, 0), self.proposal.rounded_to
        rough = f" or more, since the search rounded totals down to {grain:,}s" if grain else ""
        return [("Proposal", options), ("Under it", f"{outcome}; best play scores {score}{rough}")]

    def _view(self) -> View:
        loops = [("Without bound", str(loop)) for loop in self.unbounded]
        simulated = f", seed {self.seed}" if self.method == "simulated" else ""
        facts = [
            *self._verdicts(),
            *(loops or [("Without bound", "none found")]),
            *self._proposed(),
        ]
        cases = {"Items": self.items, "Under the proposal": self.proposal and self.proposal.items}
        grids = [_grid(title, items, self._found.unit) for title, items in cases.items() if items]
        title = self._title(f"An audit of {self.game}")
        return View(title, [*facts, ("Method", self.method + simulated)], grids)


def _table(items: Sequence[Item]) -> dict[str, Any]:
    return {key: [item.row()[key] for item in items] for key in Item("", "", 0).row()}


def _grid(title: str, items: Sequence[Item], unit: str) -> Grid:
    columns = {
        "Item": [item.name for item in items],
        "Verdict": [item.verdict for item in items],
        "Price": [setting_text(item.price) for item in items],
        unit: list(map(_worth, items)),
        "Taken": ["-" if math.isnan(item.taken) else f"{item.taken:.0%}" for item in items],
    }
    columns = {name: cells for name, cells in columns.items() if set(cells) != {"-"}}
    return Grid(title, list(columns), list(zip(*columns.values(), strict=True)), labels=2)


def _worth(item: Item) -> str:
    if item.worth == math.inf:
        return "unbounded"
    margin = f" ± {number(Z95 * item.stderr, 1)}" if item.stderr > 0 else ""
    return number(item.worth, 0 if item.kind == "perk" else 1) + margin


def audit(
    game: AnyGame | str,
    *,
    games: float | None = None,
    propose: bool = True,
    seed: int | None = None,
    workers: int | None = None,
) -> Audit:
    """Name the perks, relics, boxes or rewards that are no real choice, and any unbounded score.

    Args:
        game: Such as `fs.ShopGame()`, or its name: `farkle`, `shop`, `match`, `lux`, `yahtzee` or
            `combat`.
        games: How many to play for a figure that is simulated.
        propose: In the ten-bank game, also search for prices and a rule under which each perk is a
            real choice.
        seed: The same seed gives the same result. By default a fresh one is drawn and reported.
        workers: How many cores to use; by default all. It never changes the result.

    Example:
        >>> "yahtzee" in fs.audit(fs.Yahtzee({"dice": 3})).never
        True
    """
    effort = effort_of(games, seed, None, False)._replace(workers=choose_workers(workers))
    game = game_named(game) if isinstance(game, str) else game
    entry, effort = entry_of(game), effort._replace(propose=propose)
    found = load_part(entry.audit)(game, effort) if entry.audit else NO_ITEMS
    return Audit(game.rules, entry.name, effort.seed, found)
