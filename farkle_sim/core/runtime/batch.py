"""Running a simulation in chunks on all cores, with a result that depends on the seed alone."""

import contextlib
import functools
import itertools
import operator
import os
import secrets
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import numpy as np

from ..arithmetic import ceil_div
from ..jit.arrays import Words
from ..jit.streams import stream
from ..limits import whole
from .cluster import Cluster, current, pack, result_of
from .progress import progress, still_working

MAX_SAMPLES = 10**13
MAX_WORKERS = 1024
TASK_SECONDS, MOST_CHUNKS_A_TASK = 1, 256

T = TypeVar("T")


def choose_seed(seed: int | None) -> int:
    """The user's seed, or a fresh one that the result then reports."""
    return secrets.randbelow(10**9) if seed is None else whole("the seed", seed, 0, 2**64 - 1)


def seed_for(seed: int, *part: int) -> int:
    """For one of several runs that are to be independent."""
    return int(np.random.SeedSequence(seed, spawn_key=(0, *part)).generate_state(1, np.uint64)[0])


def choose_workers(workers: int | None) -> int:
    if workers is not None:
        return whole("workers", workers, 1, MAX_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_batch(
    play: Callable[[Words, int], T],
    merge: Callable[[T, T], T],
    *,
    samples: int,
    chunk: int,
    seed: int,
    workers: int | None,
    enough: Callable[[T], bool] | None = None,
    cancel: Callable[[], object] | None = None,
) -> T:
    """Call `play(rng, count)` for each chunk and merge the results in order.

    Each chunk has a stream of its own, and `enough` is asked after each merge, so neither the
    result nor the stopping point depends on the workers. Ctrl-C waits only for running chunks.
    """
    job = functools.partial(_chunk, play, samples, chunk, seed)
    numbers = range(ceil_div(samples, chunk))
    if cluster := current.get():
        chunks = _far_away(cluster, job, numbers)
    else:
        chunks = in_order(job, zip(numbers), choose_workers(workers), cancel)
    # A single chunk has nothing to count here, and may show a bar of its own.
    bar = progress("Simulating", None if enough else samples)
    with (
        bar if samples > chunk else contextlib.nullcontext(still_working) as advance,
        contextlib.closing(chunks) as results,
    ):
        total = next(results)
        advance(chunk)
        while not (enough and enough(total)) and (more := next(results, None)) is not None:
            total = merge(total, more)
            advance(chunk)
        return total


def mixed(
    plays: Sequence[tuple[Callable[[Words, int], T], float]],
    merge: Callable[[T, T], T],
    rng: Words,
    count: int,
) -> T:
    """Play a chunk in which each game goes to one of several players, by their shares."""
    counts = dealt([share for _, share in plays], rng, count)
    played = (play(rng, games) for (play, _), games in zip(plays, counts, strict=True) if games)
    return functools.reduce(merge, played)


def dealt(shares: Sequence[float], rng: Words, count: int) -> list[int]:
    """How many of a chunk's games fall to each share."""
    return list(map(int, np.random.default_rng(rng.tolist()).multinomial(count, shares)))


def _chunk(play: Callable[[Words, int], T], samples: int, chunk: int, seed: int, number: int) -> T:
    return play(stream(seed, number), min(chunk, samples - number * chunk))


def _far_away(
    cluster: Cluster, job: Callable[[int], T], numbers: range
) -> Generator[T, None, None]:
    """Chunks go several to a task, once it is known how many take about a second."""
    packed, size = pack(functools.partial(_timed, job)), 1
    waiting: deque[Future[tuple[list[T], float]]] = deque()
    try:
        while numbers or waiting:
            while numbers and len(waiting) < cluster.tasks:
                some = max(min(size, len(numbers) // cluster.tasks), 1)
                waiting.append(cluster.submit(packed, numbers[:some]))
                numbers = numbers[some:]
            results, seconds = result_of(waiting.popleft())
            size = min(int(len(results) * TASK_SECONDS / max(seconds, 1e-3)), MOST_CHUNKS_A_TASK)
            yield from results
    finally:
        for future in waiting:
            future.cancel()


def _timed(job: Callable[[int], T], numbers: range) -> tuple[list[T], float]:
    start = time.perf_counter()
    return list(map(job, numbers)), time.perf_counter() - start


def as_they_finish(
    job: Callable[[int], T], numbers: Iterable[int], workers: int
) -> Generator[tuple[int, T], None, None]:
    """For long jobs whose results are to be kept at once. Only a few wait at any time."""
    cluster, todo, waiting = current.get(), iter(numbers), dict[Future[T], int]()
    if not cluster and workers == 1:
        yield from ((number, job(number)) for number in todo)
        return
    pool = ThreadPoolExecutor(workers)
    packed = pack(job) if cluster else None

    def submit(number: int) -> Future[T]:
        return cluster.submit(packed, number) if cluster and packed else pool.submit(job, number)

    try:
        while True:
            room = (cluster.tasks if cluster else 2 * workers) - len(waiting)
            waiting |= {submit(number): number for number in itertools.islice(todo, room)}
            if not waiting:
                return
            wait(waiting, 0.2, FIRST_COMPLETED)
            still_working()
            for future in [future for future in waiting if future.done()]:
                yield waiting.pop(future), result_of(future)
    finally:
        for future in waiting:
            future.cancel()
        pool.shutdown(wait=False)


@contextlib.contextmanager
def parallel(workers: int) -> Iterator[Callable[[Sequence[Callable[[], Any]]], list[Any]]]:
    """Yield a function that runs short jobs on threads, and returns their results in order."""
    if workers == 1:
        yield lambda jobs: [job() for job in jobs]
        return
    pool = ThreadPoolExecutor(workers)
    try:
        yield lambda jobs: list(pool.map(operator.call, jobs))
    finally:
        pool.shutdown(cancel_futures=True)


def interruptible(work: Callable[[], T], cancel: Callable[[], object]) -> T:
    """Run one long kernel on a thread, so that Ctrl-C gets through and can `cancel` it."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            while wait([future], 0.1).not_done:
                still_working()
        except BaseException:
            cancel()
            raise
        return future.result()


def in_order(
    play: Callable[..., T],
    jobs: Iterable[tuple[Any, ...]],
    workers: int,
    cancel: Callable[[], object] | None = None,
) -> Generator[T, None, None]:
    """Results in the order of their jobs, with only a few jobs waiting at any time.

    `cancel` is called at the end, to cut short any that still run.
    """
    if workers == 1:
        for job in jobs:
            yield interruptible(functools.partial(play, *job), cancel) if cancel else play(*job)
        return
    pool = ThreadPoolExecutor(workers, initializer=current.set, initargs=(current.get(),))
    waiting: deque[Future[T]] = deque()
    try:
        for job in jobs:
            waiting.append(pool.submit(play, *job))
            if len(waiting) > 3 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        if cancel:
            cancel()
        pool.shutdown(cancel_futures=True)
