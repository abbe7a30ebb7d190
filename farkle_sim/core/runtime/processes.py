"""Other processes of this machine, for work that Python's lock would keep on one core."""

import contextlib
import functools
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from typing import Any, TypeVar

from ..errors import ClusterError
from ..jit.notice import COMPILING_NOTICE
from .cluster import current, running_on
from .progress import hide_progress, still_working

WORTH_PROCESSES_SECONDS = 3  # of CPU time; each takes about a second to start
KILLED = "a worker process was killed, perhaps for lack of memory; try --workers 1"

K = TypeVar("K")
T = TypeVar("T")


@contextlib.contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """Its processes end with the block, at once. They never import the user's main script."""
    import loky

    told = COMPILING_NOTICE.shared(loky.backend.get_context().Lock)
    pool = loky.ProcessPoolExecutor(workers, initializer=_start, initargs=(os.getpid(), told))
    # loky replaces a worker that has grown large, between two jobs. That is no news to a user.
    warnings.filterwarnings("ignore", "A worker (stopped|process)", module="loky")
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _start(parent: int, told: Any) -> None:
    """A worker leaves the terminal and Ctrl-C to its parent, and does not outlive it."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    hide_progress()
    COMPILING_NOTICE.shared(lambda: told)
    threading.Thread(target=end_with_parent, daemon=True).start()


class _WithThisProcess(ThreadPoolExecutor):
    """This process takes jobs too, and so is at work while the others start."""

    def __init__(self, others: Executor, workers: int) -> None:
        super().__init__(workers)
        self._others, self._busy_here = others, threading.Lock()

    def submit(self, job: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        return super().submit(self._run, functools.partial(job, *arguments, **keywords))

    def _run(self, job: Callable[[], T]) -> T:
        if not self._busy_here.acquire(blocking=False):
            return self._others.submit(job).result()
        try:
            return job()
        finally:
            self._busy_here.release()


@contextlib.contextmanager
def on_processes(workers: int, seconds: float) -> Iterator[None]:
    """Treat this machine as a cluster, if there is none and the work takes that much CPU time."""
    if current.get() or workers == 1 or seconds < WORTH_PROCESSES_SECONDS:
        yield
        return
    with process_pool(workers - 1) as others:
        everyone = _WithThisProcess(others, workers)
        try:
            with running_on(everyone):
                yield
        finally:
            everyone.shutdown(wait=False, cancel_futures=True)


def side_by_side(jobs: Iterable[tuple[K, Callable[[], T]]], at_once: int) -> Iterator[tuple[K, T]]:
    """Run long jobs, and yield each result with its key as it comes.

    Each job has a fresh process, whose end frees the memory of its compiler and its tables.
    """
    if at_once == 1:
        yield from ((key, job()) for key, job in jobs)
        return
    waiting, running = list(jobs), dict[Future[T], tuple[K, contextlib.ExitStack]]()
    with contextlib.ExitStack() as every_pool:
        while waiting or running:
            while waiting and len(running) < at_once:
                (key, job), own = waiting.pop(0), every_pool.enter_context(contextlib.ExitStack())
                running[own.enter_context(process_pool(1)).submit(job)] = key, own
            still_working()
            for future in wait(running, 0.2, FIRST_COMPLETED).done:
                key, own = running.pop(future)
                if isinstance(future.exception(), BrokenExecutor):
                    raise ClusterError(KILLED)
                own.close()
                yield key, future.result()
