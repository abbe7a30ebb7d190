"""Writing the report's page and the files beside it."""

import base64
import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from farkle_sim.core.config.model import Labelled
from farkle_sim.core.errors import ClusterError, InputError
from farkle_sim.core.output.folder import OutputFolder
from farkle_sim.core.output.view import card_page, templates
from farkle_sim.core.parsing.files import is_input, noting_inputs
from farkle_sim.core.registry import GAMES, load_part
from farkle_sim.core.runtime.batch import choose_seed, choose_workers
from farkle_sim.core.runtime.progress import progress

from .section import Section, Settings
from .sources import Source, chosen

PAGE = "index.html"


@dataclass(frozen=True)
class Report:
    """From `write_report`.

    Attributes:
        page: The path of `index.html`.
        files: Every file that was written.
        findings: The sentences at the top of the page.
        set_aside: Copies of files that it replaced.
    """

    page: Path
    files: tuple[Path, ...]
    findings: tuple[str, ...]
    set_aside: tuple[Path, ...]  # copies of files that it replaced


def write_report(
    out: str | PathLike[str] = "results",
    *,
    rules: Source | Iterable[Source] = (),
    only: str | Iterable[str] = (),
    changes: Mapping[str, object] | None = None,
    quick: bool = False,
    seed: int = 1,
    workers: int | None = None,
) -> Report:
    """Write `index.html`, which stands alone, and its tables, plots and cards as files.

    Args:
        out: The folder. Nothing in it changes until all of the report is ready.
        rules: Files, presets or games. The report is then about those alone.
        only: The names of the games to keep.
        changes: New values by dotted key, as after `--set`.
        quick: Use smaller games and simulations.
        seed: The same seed gives the same report.
        workers: How many cores to use; by default all. It never changes the result.

    Example:
        >>> fs.write_report("report", rules="kcd", only="farkle", quick=True).page.name
        'index.html'
    """
    how = quick, choose_seed(seed), choose_workers(workers)
    sections, images = dict[str, Section](), dict[str, str]()
    with noting_inputs(), OutputFolder(out, PAGE) as folder:
        games = _by_folder(chosen(rules, only, changes or {}))
        for place, (_, own) in games.items():
            if own is not None and is_input(folder.folder / place / "rules.toml"):
                folder.text(f"{place}/rules.toml", own.to_toml())
        folder.check_early()
        with progress("Reporting", len(games)) as advance:
            for place, (game, own) in games.items():
                sections[place] = _section(game, Settings(*how, own))
                images |= _save(sections[place], place, folder)
                advance(1)
        if not any(section.topics for section in sections.values()):
            raise InputError(f"there is nothing to report. {sections[place].assumptions[-1]}")
        page = templates(__package__).get_template("report.html")
        about = {"quick": quick, "seed": how[1], "version": version("farkle-sim")}
        folder.text(PAGE, page.render(sections=sections, images=images, **about))
    findings = tuple(finding for section in sections.values() for finding in section.findings)
    return Report(folder.folder / PAGE, tuple(folder.files), findings, tuple(folder.set_aside))


def _by_folder(games: list[tuple[str, Labelled | None]]) -> dict[str, tuple[str, Labelled | None]]:
    found: dict[str, tuple[str, Labelled | None]] = {}
    for game, own in games:
        stem = GAMES[game].folder or game
        places = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
        found[next(place for place in places if place not in found)] = game, own
    return found


def _section(game: str, settings: Settings) -> Section:
    try:
        section: Section = load_part(GAMES[game].section)(settings)
        return section
    except InputError as error:
        if settings.rules is None or isinstance(error, ClusterError):
            raise
        return Section(
            f"{game}: {settings.rules.label}", settings.rules, [f"Left out: {error}."], {}
        )


def _save(section: Section, place: str, folder: OutputFolder) -> dict[str, str]:
    """Returns the plots, by file, as the page embeds them."""
    folder.text(f"{place}/rules.toml", section.rules.to_toml())
    images = {}
    for topic in section.topics.values():
        for name, table in topic.tables.items():
            folder.table(f"{place}/{name}.csv", table)
        for name, view in topic.cards.items():
            folder.text(f"{place}/{name}.html", card_page(view))
        for name, text in topic.files.items():
            # As plain text: a sample game here is the report's own, and the next one replaces it.
            folder.text(f"{place}/{name}", str(text))
        for name, (_, plot) in topic.plots.items():
            file = f"{place}/{name}.png"
            images[file] = base64.b64encode(folder.plot(file, plot)).decode()
    return images
