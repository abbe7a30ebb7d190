"""What the runner of a sweep costs, and how it scales."""

import functools
import operator
import shutil
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from distributed import Client

import farkle_sim as fs

from .measure import Row, command, seconds

GAME = fs.Farkle()
KEY = "turn.minimum"


def _in_turns(ours, bare, clock) -> tuple[float, float]:
    """The least of three runs of each, taken in turns so that both meet the same noise."""
    times = [[seconds(work, 1, clock) for work in (ours, bare)] for _ in range(3)]
    return tuple(map(min, zip(*times, strict=True)))


def _row(job: str, ours: float, against: str, bare: float) -> Row:
    return Row(job, f"{ours:.2f} s", f"{against}: {bare:.2f} s", f"{ours / bare:.2f}")


def sweep_overhead() -> Iterator[Row]:
    points = range(0, 300)

    def bare() -> list[float]:
        return [GAME.set({KEY: point}).solve().expected for point in points]

    GAME.solve()
    ours, plain = _in_turns(
        lambda: fs.sweep(GAME, {KEY: points}, workers=1), bare, time.process_time
    )
    yield _row(f"a sweep of {len(points)} exact turns", ours, "a plain loop", plain)


def _played(point: int, turns: int) -> float:
    return GAME.set({KEY: point}).simulate(turns=turns, seed=1, workers=1).mean


def sweep_on_dask() -> Iterator[Row]:
    points, turns = range(20), 40_000_000
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **local) as client:

        def ours() -> None:
            with fs.running_on(client.scheduler.address):
                fs.sweep(GAME, {KEY: points}, games=turns, simulate=True, seed=1)

        def own_work() -> float:
            began = client.run(time.process_time)
            client.gather(client.map(_played, points, turns=turns, pure=False))
            return sum(client.run(time.process_time).values()) - sum(began.values())

        client.run(_played, 0, 1)
        a_task = own_work() / len(points)
        swept, bare = _in_turns(ours, own_work, time.perf_counter)
    job = f"{len(points)} points of {a_task:.1f} s on two Dask workers, wall clock"
    yield _row(job, swept, "the same calls by `client.map`", bare)


def sweep_scaling() -> Iterator[Row]:
    game = GAME.set({"dice": 2})

    def swept(points: int) -> None:
        fs.sweep(game, {"scoring.straight": range(points)}, workers=1).to_frame()

    def peak(points: int) -> int:
        tracemalloc.start()
        swept(points)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    swept(10)
    few, many = (seconds(lambda n=n: swept(n), 2) for n in (500, 5000))
    yield _row("5,000 points of two dice", many, "500 points", few)
    yield Row("peak memory for each further point", f"{(peak(5000) - peak(500)) / 4500:,.0f} bytes")


def sweep_on_two_cores() -> Iterator[Row]:
    """One command, beside two at once that each take every other point."""
    cases = {
        "shop": ("shop.prices.multiplier", range(600, 1800, 50)),
        "match": ("match.target", range(7000, 8200, 50)),
        "yahtzee": ("upper.bonus", range(20, 80)),
    }
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(2) as pool:

        def swept(game: str, key: str, workers: int, values: range) -> None:
            vary = f"{key}={','.join(map(str, values))}"
            command("sweep", game, "--vary", vary, "--workers", str(workers), cache=cache)

        def took(jobs: list[Callable[[], None]]) -> float:
            shutil.rmtree(Path(cache, "tables"), ignore_errors=True)
            return seconds(lambda: list(pool.map(operator.call, jobs)), 1, time.perf_counter)

        for game, (key, values) in cases.items():
            sweep = functools.partial(swept, game, key)
            sweep(1, values[:1])  # to compile
            together = [functools.partial(sweep, 2, values)]
            apart = [functools.partial(sweep, 1, values[first::2]) for first in (0, 1)]
            times = [took(jobs) for jobs in (together, apart) * 2]
            job = f"a sweep of `{game}` on two cores, wall clock"
            yield _row(job, min(times[::2]), "two processes", min(times[1::2]))


COMMANDS = [sweep_on_two_cores]
IN_PROCESS = [sweep_overhead, sweep_on_dask, sweep_scaling]
