"""A result as people read it. One `View` is drawn in the terminal, in Jupyter and on a page."""

import functools
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2
    from rich.console import Console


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
