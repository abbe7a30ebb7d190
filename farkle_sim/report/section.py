"""What a game hands to the report."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..core.result import Plot, Result
from ..core.view import Grid, View


@dataclass(frozen=True)
class Settings:
    quick: bool
    seed: int
    workers: int | None

    def seeds(self) -> Iterator[int]:
        """One for each run, so that the checks of a section are independent."""
        return (seed % 2**64 for seed in itertools.count(self.seed))


@dataclass(frozen=True)
class Topic:
    """A heading, and under it some text, then tables, then plots."""

    heading: str
    text: str
    grids: Sequence[Grid] = ()
    plots: Mapping[str, tuple[str, Plot]] = field(default_factory=dict)  # file: (alt text, plot)
    tables: Mapping[str, Any] = field(default_factory=dict)  # file: anything that makes a frame
    cards: Mapping[str, View] = field(default_factory=dict)  # file: a printable page

    @classmethod
    def of(cls, heading: str, stem: str, text: str, result: Result, *plots: str) -> "Topic":
        """All that a result shows, with these of its plots. File names begin with `stem`."""
        view, tables, drawn = result._shown(), result._tables(), result._plots()
        told = [text, *(f"{label}: {fact}." for label, fact in view.facts), *view.notes]

        def file(name: str) -> str:
            return stem if name == next(iter(tables)) else f"{stem}-{name}"

        pictures = {file(name): (f"{view.title}: {name}", drawn[name]) for name in plots}
        files = {file(name): table for name, table in tables.items()}
        return cls(heading, " ".join(told).strip(), view.grids, pictures, files)


Part = tuple[Topic, list[str]]  # with its findings


@dataclass(frozen=True)
class Section:
    folder: str
    title: str
    findings: Sequence[str]
    topics: Sequence[Topic]

    @classmethod
    def of(cls, folder: str, title: str, parts: Sequence[Part]) -> "Section":
        findings = [finding for _, found in parts for finding in found]
        return cls(folder, title, findings, [topic for topic, _ in parts])


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
