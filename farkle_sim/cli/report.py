"""The main job."""

from pathlib import Path
from typing import Annotated

import typer

from .options import JsonOption, WorkersOption, counting, print_json

app = typer.Typer()


@app.command()
def report(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("results"),
    quick: Annotated[
        bool, typer.Option("--quick", help="Use a smaller game, and smaller simulations.")
    ] = False,
    seed: Annotated[int, counting("--seed", help="The same seed gives the same report.")] = 1,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the report: an HTML page, tables, plots and cards."""
    from ..report.page import write_report

    written = write_report(out, quick=quick, seed=seed, workers=workers)
    if as_json:
        files = list(map(str, written.files))
        print_json({"page": str(written.page), "files": files, "findings": written.findings})
    else:
        print(*(f"- {finding}" for finding in written.findings), sep="\n")
        print(f"\nWrote {written.page} and {len(written.files) - 1} more files.")
