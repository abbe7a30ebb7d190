"""A result as people read it. One `View` is drawn in the terminal, in Jupyter and on a page."""

import functools
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2
    from rich.console import Console

    from .estimate import Estimate


@dataclass(frozen=True)
class Grid:
    """A table of finished text. The first `labels` columns are words, the rest numbers."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1


@dataclass(frozen=True)
class Diagram:
    """A picture that the program drew. Its SVG goes into pages as it is: never a user's text."""

    text: str
    svg: str


@dataclass(frozen=True)
class View:
    title: str
    facts: Sequence[tuple[str, str]] = ()
    grids: Sequence[Grid] = ()
    notes: Sequence[str] = ()
    diagram: Diagram | None = None

    def show(self, console: "Console") -> None:
        """Everything goes to rich as `Text`, so that no user's name is read as markup."""
        from rich import box
        from rich.table import Table
        from rich.text import Text

        console.print(Text(self.title, style="bold"))
        if self.diagram:
            console.print(Text(self.diagram.text))
        facts = Table.grid(padding=(0, 2))
        facts.add_column(style="cyan", overflow="fold")
        facts.add_column(overflow="fold")
        for label, text in self.facts:
            facts.add_row(Text(label), Text(text))
        console.print(facts)
        for grid in self.grids:
            table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for place, column in enumerate(grid.columns):
                words = place < grid.labels
                table.add_column(
                    Text(column), justify="left" if words else "right", overflow="fold"
                )
            for row in grid.rows:
                table.add_row(*map(Text, row))
            console.print(Text(f"\n{grid.title}", style="bold"), table)
        if self.notes:
            console.print(Text("\n" + "\n".join(self.notes)))

    def text(self) -> str:
        from rich.console import Console

        page = io.StringIO()
        self.show(Console(file=page, width=120, color_system=None, force_jupyter=False))
        return "\n".join(line.rstrip() for line in page.getvalue().splitlines())

    def html(self) -> str:
        return templates().get_template("view.html").render(view=self)


@functools.cache
def templates(*packages: str) -> "jinja2.Environment":
    """The shared templates, and those of any further packages."""
    import jinja2

    return jinja2.Environment(
        loader=jinja2.ChoiceLoader(list(map(jinja2.PackageLoader, (__package__, *packages)))),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def card_page(view: View) -> str:
    """A view as a page of its own, laid out to print on one sheet."""
    return templates().get_template("card.html").render(view=view)


def number(value: float, places: int = 2) -> str:
    return "unknown" if math.isnan(value) else f"{round(value, places) + 0.0:,.{places}f}"


def percent(chance: float) -> str:
    """Two decimals, or more where those would pass a slim chance off as none or as certain."""
    if math.isnan(chance):
        return "unknown"
    if 0 < chance < 0.0001:
        return f"{chance * 100:.2g}%"
    return "over 99.99%" if 0.99995 <= chance < 1 - 1e-12 else f"{chance:.2%}"


def share(estimate: "Estimate") -> str:
    """`53.70% (53.39% to 54.01%)`"""
    if math.isnan(estimate.value):
        return "unknown"
    return f"{estimate.value:.2%} ({estimate.low:.2%} to {estimate.high:.2%})"


def counted(count: int, one: str, many: str = "") -> str:
    """`1 turn`, `2 turns`; `1 die`, `6 dice`."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def spaced(dice: Iterable[object]) -> str:
    """`1 1 5`, or `nothing`."""
    return " ".join(map(str, dice)) or "nothing"


def listed(names: Sequence[str]) -> str:
    """`a, b and c`"""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def interval_text(estimate: "Estimate") -> str:
    if not estimate.has_interval:
        return "none: the run is too small for how widely results can vary"
    return f"{number(estimate.low)} to {number(estimate.high)}"


def plus_minus(value: float, margin: float, places: int = 2) -> str:
    """`576.89 ± 1.20`, where the run supports an interval."""
    spread = " (no interval)" if math.isnan(margin) else f" ± {number(margin, places)}"
    return "unknown" if math.isnan(value) else number(value, places) + spread


def cut_off_note(unfinished: int, one: str, many: str = "") -> str:
    """Why a run gives no mean."""
    return (
        f"{counted(unfinished, one, many)} had not ended when play was cut off. The mean of the "
        "others would leave out the longest, so none is given."
    )
