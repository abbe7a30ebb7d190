"""Measuring a game at every point of a grid."""

import contextlib
import functools
import hashlib
import json
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from farkle_sim.core.config.model import tidy
from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.jit.cache import cache_folder, release_hash
from farkle_sim.core.limits import duration
from farkle_sim.core.output.folder import OutputFolder
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.runtime.batch import as_they_finish, choose_workers
from farkle_sim.core.runtime.cluster import current
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.text import counted

from .games import AnyGame, Names, effort_of, measures_of, probe_of
from .measures.base import Effort, Figure, Measure, Probe
from .points.grid import Grid
from .points.journal import SOURCE, Journal
from .points.measurer import Bench
from .results.sweep import Sweep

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
    grid = Grid(probe, vary)
    chosen = measures_of(probe, measures, grid.axes)
    probe.check()
    journal = Journal(Path(folder, JOURNAL), restart) if folder else None
    if journal and not measures:
        chosen = _as_in_journal(journal, chosen, probe.measures()[0].name)
    names = [measure.name for measure in chosen]
    plan = {
        "game": probe.name,
        "rules": tidy(list(probe.game.__reduce__()[1])),
        "vary": [{"setting": key, "values": values} for key, values in grid.axes.items()],
        "measures": names,
        "games": effort.games,
        "strategy": strategy and _name(effort),
        "simulate": effort.simulate,
        SOURCE: probe.source_hash(),
    }
    plan = json.loads(json.dumps(plan, default=str))
    journal = journal or _spare(plan, seed, effort, restart)
    if seed is None and journal.plan:
        effort = effort._replace(seed=journal.plan.get("seed", effort.seed))
    plan["seed"] = effort.seed
    journal.check(plan, functools.partial(_first_release_erred, probe, grid))
    todo = [number for number in range(len(grid)) if number not in journal.points]
    threads = 1 if effort.has_function else max(min(workers, len(todo)), 1)
    bench = Bench(
        probe.game, names, effort._replace(workers=1 if current.get() else workers // threads)
    )
    seconds = len(todo) * _seconds_a_point(bench, grid)
    if seconds > MOST_SECONDS:
        raise TooLargeError(
            f"this sweep would take about {duration(seconds)} of CPU time (limit "
            f"{duration(MOST_SECONDS)}); use fewer points, fewer games or a smaller game"
        )
    if folder and plan != journal.plan:  # the old points are about to go
        OutputFolder(folder, "sweep.csv").require_unedited()
    journal.begin(plan)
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


def _as_in_journal(journal: Journal, usual: list[Measure], main: str) -> list[Measure]:
    """farkle-sim 0.1.0 took only the `main` measure by default. Its sweeps go on with that one,
    unless it does not respond to what is varied.
    """
    if not journal.plan or journal.plan.get("measures") != [main]:
        return usual
    if usual[0].name == main:
        return usual[:1]
    if journal.is_from_first_release:
        journal.plan["measures"], journal.points = [each.name for each in usual], {}
    return usual


def _name(effort: Effort) -> str:
    if effort.has_function:
        return ", ".join(map(name_of, effort.strategies))
    return name_of(effort.strategy)


def _first_release_erred(probe: Probe[Any], grid: Grid, number: int, found: list[Figure]) -> bool:
    try:
        at_point = probe_of(probe.game.set(grid[number]), probe.effort)
    except InputError:
        return True
    return any(map(at_point.first_release_erred, found))


def _spare(plan: dict[str, Any], seed: int | None, effort: Effort, restart: bool) -> Journal:
    """A journal in the cache. A function has none, since it may read anything at all."""
    folder = None if effort.has_function else cache_folder("sweeps", __name__)
    key = hashlib.sha256(json.dumps([plan, seed, release_hash()]).encode()).hexdigest()[:32]
    path = folder and folder / f"{key}.jsonl"
    try:
        return Journal(path, restart)
    except InputError:  # the end of one that a twin of this sweep finished and removed
        assert path
        path.unlink(missing_ok=True)
        return Journal(path, restart)
