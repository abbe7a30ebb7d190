"""How a figure is taken."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple
from unittest import mock


class Row(NamedTuple):
    job: str
    ours: str
    against: str = ""
    ratio: str = ""


def seconds(
    work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.process_time
) -> float:
    """The least time of several runs, since noise only ever adds. CPU time unless told."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


@contextlib.contextmanager
def no_stored_tables() -> Iterator[None]:
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, FARKLE_SIM_CACHE=cache),
    ):
        yield


class Usage(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float


def command(*arguments: str, cache: str | None = None) -> Usage:
    """Run `farkle-sim` in a process of its own."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", "farkle_sim", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | ({"FARKLE_SIM_CACHE": cache} if cache else {}),
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"farkle-sim {' '.join(arguments)} failed")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)
