"""Writing the report's page and the files beside it."""

import base64
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ..core.batch import choose_seed, choose_workers
from ..core.output import OutputFolder
from ..core.progress import progress
from ..core.view import card_page, templates
from . import combat, farkle, lux, shop, tavern, yahtzee
from .section import Settings

SECTIONS = (
    shop.section,
    tavern.section,
    farkle.section,
    lux.section,
    yahtzee.section,
    combat.section,
)


@dataclass(frozen=True)
class Report:
    page: Path
    files: tuple[Path, ...]
    findings: tuple[str, ...]


def write_report(
    out: str | PathLike[str] = "results",
    *,
    quick: bool = False,
    seed: int = 1,
    workers: int | None = None,
) -> Report:
    """Write `index.html`, which stands alone, and its tables, plots and cards as files.

    Nothing in `out` changes until all of it is ready.
    """
    settings = Settings(quick, choose_seed(seed), choose_workers(workers))
    with OutputFolder(out) as folder:
        sections = [build(settings) for build in SECTIONS]
        topics = [(section.folder, topic) for section in sections for topic in section.topics]
        images = {}
        with progress("Drawing", len(topics)) as advance:
            for place, topic in topics:
                for name, table in topic.tables.items():
                    folder.table(f"{place}/{name}.csv", table)
                for name, view in topic.cards.items():
                    folder.text(f"{place}/{name}.html", card_page(view))
                for name, (_, plot) in topic.plots.items():
                    image = folder.plot(f"{place}/{name}.png", plot)
                    images[place, name] = base64.b64encode(image).decode()
                advance(1)
        page = templates(__package__).get_template("report.html")
        folder.text("index.html", page.render(sections=sections, images=images, settings=settings))
    findings = tuple(finding for section in sections for finding in section.findings)
    return Report(folder.folder / "index.html", tuple(folder.files), findings)
