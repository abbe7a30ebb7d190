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

from .games import AnyGame, Names, effort_of, measures_of, probe_of
from .measures.base import Effort, Figure, Measure
from .points.grid import settings_of
from .points.measurer import Bench
from .results.base import LabResult, file_name, method_of, setting_text

SHOWN = 40


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(LabResult):
    """`rules` are those of `a`. A `difference` is `b` less `a`."""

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
                unit=measure.name + ", %" * measure.share,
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
                "+" * (row["difference"] > 0) + number(scale * row["difference"]) + margin + unit
            )
            rows.append([measure.name, *map(measure.told, figures), change])
        changes = [list(map(setting_text, row.values())) for row in self.changes[:SHOWN]]
        heading = "Settings that differ" + f", the first {SHOWN}" * (len(self.changes) > SHOWN)
        grids = [
            Grid("Measures", ["Measure", *self.names, "Change"], rows),
            Grid(heading, ["Setting", *self.names], changes),
        ]
        notes = ["No setting that bears on this game differs."] * (not changes)
        return View(
            f"{self.game}: {' and '.join(self.names)}",
            [self._method_fact()],
            [g for g in grids if g.rows],
            notes,
        )


def differences(a: AnyGame, b: AnyGame) -> list[dict[str, Any]]:
    old, new = (settings_of(probe_of(game, Effort(0))) for game in (a, b))
    rows = ({"setting": key, "a": old.get(key), "b": new.get(key)} for key in old | new)
    return [row for row in rows if row["a"] != row["b"]]


def _measure(benches: list[Bench], side: int) -> list[Figure]:
    return benches[side]({})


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
    """The arguments are those of `sweep`. By default it takes the game's first two measures,
    and any other that the settings which differ call for.
    """
    effort, workers = effort_of(games, seed, strategy, simulate), choose_workers(workers)
    effort = effort._replace(workers=max(workers // 2, 1))
    probes = probe_of(a, effort), probe_of(b, effort)
    if probes[0].name != probes[1].name:
        raise InputError(f"these are different games: {probes[0].name} and {probes[1].name}")
    changes = differences(probes[0].game, probes[1].game)
    usual = [each.name for each in probes[0].measures()[:2]]
    usual += probes[0].usual_measures([change["setting"] for change in changes])
    chosen = measures_of(probes[0], measures or usual)
    names = [each.name for each in measures_of(probes[1], [each.name for each in chosen])]
    probes[0].check()
    benches, sides = [Bench(probe.game, names, effort) for probe in probes], {}
    with progress("Comparing", 2) as advance:
        for side, figures in as_they_finish(
            functools.partial(_measure, benches),
            (0, 1),
            1 if effort.has_function else min(workers, 2),
        ):
            sides[side] = figures
            advance(1)
    if all(figure.method == "failed" for side in sides.values() for figure in side):
        raise InputError(f"neither could be measured: {sides[0][0].note}")
    rules = [probe.game.rules for probe in probes]
    return Comparison(
        rules[0],
        probes[0].name,
        effort.seed,
        rules[1],
        changes,
        tuple(chosen),
        (sides[0], sides[1]),
    )
