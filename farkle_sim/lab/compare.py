"""Two sets of rules side by side."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.config.model import Labelled
from farkle_sim.core.errors import InputError
from farkle_sim.core.output.result import Method, Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.runtime.batch import as_they_finish, choose_workers
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.text import number

from .games import AnyGame, Names, adapter_of, effort_of, measures_of, with_players
from .measures.base import Effort, Figure, Measure
from .points.grid import settings_of
from .points.measurer import Measurer
from .results.base import LabResult, file_name, method_of, setting_text

SHOWN = 40


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(LabResult):
    """From `compare`. Its `rules` are those of `a`, and each `difference` is `b` less `a`.

    Attributes:
        other_rules: Those of `b`.
        changes: The settings that differ.
    """

    other_rules: Labelled
    changes: list[dict[str, Any]]  # the settings that differ
    _measures: tuple[Measure, ...]
    _sides: tuple[list[Figure], list[Figure]]

    @property
    def method(self) -> Method:
        return method_of(figure for side in self._sides for figure in side)

    @property
    def names(self) -> list[str]:
        names = [self.rules.label, self.other_rules.label]
        return names if names[0] != names[1] else [f"{side}: {names[0]}" for side in "ab"]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """`stderr` takes no credit for the shared seeds, so it errs on the large side."""
        return [
            {"measure": measure.name, **a.row("a"), **b.row("b")}
            | {"difference": b.value - a.value, "stderr": math.hypot(a.stderr, b.stderr)}
            for measure, a, b in zip(self._measures, *self._sides, strict=True)
        ]

    def _data(self) -> dict[str, Any]:
        return self._figures("game seed names rows changes") | {
            "other_rules": self.other_rules.to_dict()
        }

    def _tables(self) -> dict[str, Any]:
        changes = {key: [row[key] for row in self.changes] for key in ("setting", "a", "b")}
        return {"comparison": self.rows, "changes": changes}

    def _plots(self) -> dict[str, Plot]:
        from farkle_sim.core.plots.bars import ranking

        plots: dict[str, Plot] = {}
        for place, (measure, *figures) in enumerate(zip(self._measures, *self._sides, strict=True)):
            value, low, high = np.array([(f.value, f.low, f.high) for f in figures]).T * (
                100 if measure.share else 1
            )
            plots[file_name(measure.name, place)] = functools.partial(
                ranking,
                names=self.names,
                values=value,
                title=measure.title,
                unit=measure.name + (", %" if measure.share else ""),
                form="{:,.2f}",
                interval=(low, high),
            )
        return plots

    def _notes(self) -> list[str]:
        notes = (
            f"{name}: {f.note.rstrip('.')}."
            for name, side in zip(self.names, self._sides, strict=True)
            for f in side
            if f.note
        )
        return list(dict.fromkeys(notes))

    def _view(self) -> View:
        rows = []
        for measure, row, *figures in zip(self._measures, self.rows, *self._sides, strict=True):
            scale, unit = (100, " points") if measure.share else (1, "")
            spread = math.hypot(*(f.margin for f in figures if f.method == "simulated"))
            margin = f" +/- {number(scale * spread)}" if spread > 0 else ""
            change = (
                ("+" if row["difference"] > 0 else "")
                + number(scale * row["difference"])
                + margin
                + unit
            )
            rows.append([measure.name, *map(measure.told, figures), change])
        changes = [list(map(setting_text, row.values())) for row in self.changes[:SHOWN]]
        heading = "Settings that differ" + (
            f", the first {SHOWN}" if len(self.changes) > SHOWN else ""
        )
        grids = [
            Grid("Measures", ["Measure", *self.names, "Change"], rows),
            Grid(heading, ["Setting", *self.names], changes),
        ]
        notes = ["No setting that bears on this game differs."] if not changes else []
        return View(
            f"{self.game}: {' and '.join(self.names)}",
            [self._method_fact()],
            [g for g in grids if g.rows],
            notes,
        )


def differences(a: AnyGame, b: AnyGame) -> list[dict[str, Any]]:
    old, new = (settings_of(adapter_of(game, Effort(0))) for game in (a, b))
    rows = ({"setting": key, "a": old.get(key), "b": new.get(key)} for key in old | new)
    return [row for row in rows if row["a"] != row["b"]]


def _measure(measurers: list[Measurer], side: int) -> list[Figure]:
    return measurers[side]({})


def compare(
    a: AnyGame,
    b: AnyGame,
    measures: Names = None,
    *,
    games: float | None = None,
    strategy: Any = None,
    simulate: bool = False,
    seed: int | None = None,
    workers: int | None = None,
) -> Comparison:
    """Measure two sets of rules side by side.

    `games`, `strategy`, `simulate`, `seed` and `workers` are those of `sweep`.

    Args:
        a: A game.
        b: The same game under other rules.
        measures: By default the game's first two, and any that the differing settings call for.

    Example:
        >>> round(fs.compare(fs.Farkle("kcd"), fs.Farkle("zilch")).rows[0]["difference"], 1)
        58.6
    """
    effort, workers = effort_of(games, seed, strategy, simulate), choose_workers(workers)
    effort = effort._replace(workers=max(workers // 2, 1))
    adapters = adapter_of(a, effort), adapter_of(b, effort)
    if adapters[0].name != adapters[1].name:
        raise InputError(f"these are different games: {adapters[0].name} and {adapters[1].name}")
    changes = differences(adapters[0].game, adapters[1].game)
    usual = [each.name for each in adapters[0].measures()[:2]]
    usual += adapters[0].usual_measures([change["setting"] for change in changes])
    chosen = measures_of(adapters[0], measures or usual)
    names = [each.name for each in measures_of(adapters[1], [each.name for each in chosen])]
    effort = with_players(adapters[0], chosen).effort
    measurers, sides = [Measurer(adapter.game, names, effort) for adapter in adapters], {}
    with progress("Comparing", 2) as advance:
        for side, figures in as_they_finish(
            functools.partial(_measure, measurers),
            (0, 1),
            1 if effort.has_function else min(workers, 2),
        ):
            sides[side] = figures
            advance(1)
    if all(figure.method == "failed" for side in sides.values() for figure in side):
        raise InputError(f"neither could be measured: {sides[0][0].note}")
    rules = [adapter.game.rules for adapter in adapters]
    return Comparison(
        rules[0],
        adapters[0].name,
        effort.seed,
        rules[1],
        changes,
        tuple(chosen),
        (sides[0], sides[1]),
    )
