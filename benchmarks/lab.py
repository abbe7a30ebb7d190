"""What the runner of a sweep costs, how it scales, and the quick report."""

import shutil
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

from distributed import Client

import farkle_sim as fs

from .measure import Row, command, no_stored_tables, seconds

GAME = fs.Farkle()
KEY = "turn.minimum"


def quick_report() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        arguments = "report", "--quick", "--out", str(Path(cache, "out"))
        for state in ("with nothing compiled", "once compiled"):
            used = command(*arguments, cache=cache)
            shutil.rmtree(Path(cache, "tables"))
            figures = f"{used.cpu:.0f} s CPU, {used.wall:.0f} s wall clock"
            yield Row(f"`report --quick`, {state}", figures)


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


def sweep_threads() -> Iterator[Row]:
    small = {"shop.turn_limit": 8, "shop.banks": 4, "shop.max_extra_dice": 1}
    cases = {
        "shop": (fs.ShopGame().set(small), {"shop.prices.multiplier": "600:1150:50"}),
        "match": (fs.Match("plain"), {"match.target": "4000:4350:50"}),
        "yahtzee": (fs.Yahtzee(), {"upper.bonus": "20:31"}),
    }
    for name, (game, vary) in cases.items():
        fs.sweep(game, dict.fromkeys(vary, int(next(iter(vary.values())).split(":")[0]) - 1))
        times = []
        for workers in (2, 1):
            with no_stored_tables():
                start = time.perf_counter()
                fs.sweep(game, vary, workers=workers)
                times.append(time.perf_counter() - start)
        yield _row(f"a sweep of `{name}` on two cores, wall clock", times[0], "one", times[1])


COMMANDS = [quick_report]
IN_PROCESS = [sweep_overhead, sweep_on_dask, sweep_scaling, sweep_threads]
