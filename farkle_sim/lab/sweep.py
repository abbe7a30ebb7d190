"""Measuring a game at every point of a grid."""

import contextlib
import functools
import hashlib
import json
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ..core.batch import as_they_finish, choose_workers
from ..core.cache import cache_folder, release_hash
from ..core.cluster import current
from ..core.errors import InputError, TooLargeError
from ..core.limits import duration
from ..core.model import tidy
from ..core.names import name_of
from ..core.progress import progress
from ..core.view import counted
from .bench import Bench
from .games import AnyGame, Names, effort_of, measures_of, probe_of
from .grid import Grid
from .journal import Journal
from .measures import Figure
from .swept import Sweep

MOST_SECONDS = 100 * 86400  # of CPU time
JOURNAL = "sweep.jsonl"


def _at(bench: Bench, grid: Grid, number: int) -> list[Figure]:
    return bench(grid[number])


def _seconds_a_point(bench: Bench, grid: Grid) -> float:
    """A point that cannot be measured is quick, and its row will say why."""
    found = []
    for number in {0, len(grid) // 2, len(grid) - 1}:
        with contextlib.suppress(InputError):
            found.append(bench.seconds(grid[number]))
    return sum(found) / len(found) if found else 0.0


def sweep(
    game: AnyGame | str,
    vary: Mapping[str, object],
    measures: Names = None,
    *,
    games: float | None = None,
    strategy: Any = None,
    simulate: bool = False,
    seed: int | None = None,
    workers: int | None = None,
    folder: str | PathLike[str] | None = None,
    restart: bool = False,
    say: Callable[[str], object] | None = None,
) -> Sweep:
    """Measure every combination of values, as in `{"shop.banks": [8, 10], "dice": "5:7"}`.

    A figure is exact where there is a solver, unless `simulate`; else it comes from so many
    `games`, with the same seed at every point. Finished points are kept in `folder`, or else in the
    cache, and the same call goes on from them. `say`, such as `print`, is told the time to expect.
    """
    effort, workers = effort_of(games, seed, strategy, simulate), choose_workers(workers)
    probe = probe_of(game, effort)
    grid, chosen = Grid(probe, vary), measures_of(probe, measures)
    probe.check()
    names = [measure.name for measure in chosen]
    plan = {
        "game": probe.name,
        "rules": tidy(list(probe.game.__reduce__()[1])),
        "vary": [{"setting": key, "values": values} for key, values in grid.axes.items()],
        "measures": names,
        "games": effort.games,
        "strategy": strategy and name_of(strategy),
        "simulate": effort.simulate,
    }
    plan = json.loads(json.dumps(plan, default=str))
    journal = (
        Journal(Path(folder, JOURNAL), restart) if folder else _spare(plan, seed, strategy, restart)
    )
    if seed is None and journal.plan:
        effort = effort._replace(seed=journal.plan.get("seed", effort.seed))
    todo = [number for number in range(len(grid)) if number not in journal.points]
    threads = max(min(workers, len(todo)), 1)
    bench = Bench(
        probe.game, names, effort._replace(workers=1 if current.get() else workers // threads)
    )
    seconds = len(todo) * _seconds_a_point(bench, grid)
    if seconds > MOST_SECONDS:
        raise TooLargeError(
            f"this sweep would take about {duration(seconds)} of CPU time (limit "
            f"{duration(MOST_SECONDS)}); use fewer points, fewer games or a smaller game"
        )
    journal.begin(plan | {"seed": effort.seed})
    done = f", after {len(journal.points):,} already done" * bool(journal.points)
    estimate = f"{counted(len(todo), 'point')}{done}: about {duration(seconds)} of CPU time"
    if say:
        say(estimate + ("" if current.get() else f", on {counted(workers, 'core')}"))
    with progress(estimate, len(todo)) as advance:
        for number, figures in as_they_finish(functools.partial(_at, bench, grid), todo, threads):
            journal.add(number, figures)
            advance(1)
    if journal.path and not folder:
        journal.path.unlink(missing_ok=True)
    points = tuple(journal.points[number] for number in range(len(grid)))
    if all(figure.method == "failed" for figures in points for figure in figures):
        raise InputError(f"no point could be measured: {points[0][0].note}")
    return Sweep(probe.game.rules, probe.name, effort.seed, grid, tuple(chosen), points)


def _spare(plan: dict[str, Any], seed: int | None, strategy: Any, restart: bool) -> Journal:
    """A journal in the cache. A function has none, since it may be edited and keep its name."""
    folder = None if callable(strategy) else cache_folder("sweeps", __package__)
    key = hashlib.sha256(json.dumps([plan, seed, release_hash()]).encode()).hexdigest()[:32]
    path = folder and folder / f"{key}.jsonl"
    try:
        return Journal(path, restart)
    except InputError:  # the end of one that a twin of this sweep finished and removed
        return Journal(path, restart=True)
