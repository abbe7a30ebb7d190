"""What a game hands to the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..core.result import Plot
from ..core.view import Grid, View


@dataclass(frozen=True)
class Settings:
    quick: bool
    seed: int
    workers: int | None


@dataclass(frozen=True)
class Topic:
    """A heading, and under it some text, then tables, then plots."""

    heading: str
    text: str
    grids: Sequence[Grid] = ()
    plots: Mapping[str, tuple[str, Plot]] = field(default_factory=dict)  # file: (alt text, plot)
    tables: Mapping[str, Any] = field(default_factory=dict)  # file: anything that makes a frame
    cards: Mapping[str, View] = field(default_factory=dict)  # file: a printable page


@dataclass(frozen=True)
class Section:
    folder: str
    title: str
    findings: Sequence[str]
    topics: Sequence[Topic]
