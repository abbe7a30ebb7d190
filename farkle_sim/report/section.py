"""What a game hands to the report."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from farkle_sim.core.config.model import Labelled
from farkle_sim.core.errors import ClusterError, InputError
from farkle_sim.core.game import Game
from farkle_sim.core.output.result import Plot, Result
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.runtime.progress import still_working
from farkle_sim.core.stats.estimate import Estimate
from farkle_sim.core.text import counted, listed
from farkle_sim.lab.compare import compare, differences

HEADLINES = 3
MOST_CHANGES = 25  # past which a user's rules are not a variant of a preset

T = TypeVar("T")


@dataclass
class Settings:
    """Those of one section. `rules` are the user's own, if any."""

    quick: bool
    seed: int
    workers: int
    rules: Any = None
    seeds: int = 0  # dealt so far

    def size(self, quick: T, full: T) -> T:
        return quick if self.quick else full

    def fresh(self) -> dict[str, Any]:
        """A seed for each run, so that the checks of a section are independent."""
        self.seeds += 1
        return {"seed": (self.seed + self.seeds - 1) % 2**64, "workers": self.workers}


@dataclass(frozen=True)
class Topic:
    """Under a heading: findings, then text, facts, tables, plots and notes."""

    findings: Sequence[str]
    text: str
    grids: Sequence[Grid] = ()
    plots: Mapping[str, tuple[str, Plot]] = field(default_factory=dict)  # file: (alt text, plot)
    tables: Mapping[str, Any] = field(default_factory=dict)  # file: anything that makes a frame
    cards: Mapping[str, View] = field(default_factory=dict)  # file: a printable page
    files: Mapping[str, str] = field(default_factory=dict)  # whole name: text
    facts: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()

    @classmethod
    def of(
        cls, findings: Sequence[str], stem: str, text: str, result: Result, *plots: str
    ) -> "Topic":
        """All that a result shows, with these of its plots. File names begin with `stem`."""
        view, tables, drawn = result._shown(), result._tables(), result._plots()

        def file(name: str) -> str:
            return stem if name == next(iter(tables)) else f"{stem}-{name}"

        pictures = {file(n): (f"{view.title}: {n}", drawn[n]) for n in plots if n in drawn}
        files = {file(name): table for name, table in tables.items()}
        told = view.facts, view.notes
        others = {name: content for name, content in result._files().items() if content is not None}
        return cls(findings, text, view.grids, pictures, files, {}, others, *told)


@dataclass(frozen=True)
class Section:
    title: str
    rules: Labelled
    assumptions: Sequence[str]
    topics: Mapping[str, Topic]  # by heading

    @property
    def findings(self) -> list[str]:
        return [finding for topic in self.topics.values() for finding in topic.findings]

    @property
    def headlines(self) -> list[str]:
        return [topic.findings[0] for topic in self.topics.values() if topic.findings][:HEADLINES]


Writers = Mapping[str, Callable[[Any, Settings], Topic | None]]  # by heading; each takes the game


def written(
    title: str, game: Any, settings: Settings, assumptions: Sequence[str], writers: Writers
) -> Section:
    """A topic that a user's rules do not allow is left out, and the section says why."""
    topics, left_out = dict[str, Topic](), dict[str, list[str]]()
    for heading, write in writers.items():
        try:
            topic = write(game, settings)
        except InputError as error:
            if settings.rules is None or isinstance(error, ClusterError):
                raise
            topic = None
            left_out.setdefault(str(error).rstrip("."), []).append(f'"{heading}"')
        topics |= {heading: topic} if topic else {}
        still_working()
    first, last = settings.seed, (settings.seed + settings.seeds - 1) % 2**64
    seeds = f"seed {first}" if first == last else f"seeds {first} to {last}"
    told = [
        *assumptions,
        *([f"Simulations use {seeds}."] if settings.seeds else []),
        *(f"Left out: {listed(headings)}, since {why}." for why, headings in left_out.items()),
    ]
    own = f": {game.rules.label}" if settings.rules else ""
    return Section(title + own, game.rules, told, topics)


def against(
    game: Game[Any], settings: Settings, limits: Mapping[str, object] | None = None
) -> Topic | None:
    """A user's rules beside the preset that is most like them, which is given these `limits`."""
    if settings.rules is None:
        return None
    presets = []
    for name in game.presets():
        with contextlib.suppress(InputError):  # not every game can be played under every preset
            presets.append(type(game)(name).set(limits or {}))
    usual = min(presets, key=lambda preset: len(differences(preset, game)))
    changed = len(differences(usual, game))
    if not 0 < changed <= MOST_CHANGES:
        return None
    found = compare(usual, game, games=settings.size(5000, None), **settings.fresh())
    moves = [
        f"{measure.about} goes from {measure.told(a)} to {measure.told(b)}"
        for measure, a, b in zip(found._measures, *found._sides, strict=True)
    ]
    origin = usual.rules.name + (" at the same length" if limits else "")
    finding = f"With {counted(changed, 'setting')} changed from {origin}, {listed(moves)}."
    return Topic.of([finding], "changes", "", found)


def checks(
    title: str, rows: Sequence[tuple[str, float, Estimate]], text: Callable[[float], str]
) -> tuple[Grid, list[dict[str, Any]]]:
    """Each strategy's exact figure beside a simulation of it: to read, and as a table."""
    cells = [[n, text(x), text(e.value), f"{text(e.low)} to {text(e.high)}"] for n, x, e in rows]
    table = [
        {"strategy": name, "exact": exact, **run.row("simulated")} for name, exact, run in rows
    ]
    return Grid(title, ["Strategy", "Exact", "Simulated", "95% interval"], cells), table
