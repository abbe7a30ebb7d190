"""Sending work to other processes and machines."""

import contextlib
import functools
import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextvars import ContextVar
from typing import Any, Generic, NamedTuple, TypeVar

from .cache import release_hash
from .errors import ClusterError, InputError, shown

CONNECT_SECONDS, WORKER_SECONDS = 3, 10
TASKS_A_THREAD, LEAST_TASKS = 3, 16

T = TypeVar("T")


class Cluster(NamedTuple):
    executor: Executor
    tasks: int  # to keep waiting there

    def submit(self, packed: bytes, *arguments: object) -> Future[Any]:
        """Call a function that `pack` made."""
        return self.executor.submit(_call, release_hash(), packed, *arguments)


current: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


@contextlib.contextmanager
def running_on(where: Executor | str | None) -> Iterator[None]:
    """In this block, simulations and sweeps run on an Executor, or at a Dask scheduler's address.

    The results are those that this machine would give. The executor is left open.
    """
    with contextlib.ExitStack() as stack:
        cluster = None
        if isinstance(where, str):
            cluster = stack.enter_context(_dask(where))
        elif where is not None and hasattr(where, "submit"):
            cluster = _sized(where, getattr(where, "_max_workers", LEAST_TASKS))
        elif where is not None:
            raise InputError(f"work runs on an Executor or at an address, not {shown(where)}")
        stack.callback(current.reset, current.set(cluster))
        yield


def _sized(executor: Executor, threads: int) -> Cluster:
    return Cluster(executor, max(TASKS_A_THREAD * threads, LEAST_TASKS))


@contextlib.contextmanager
def _dask(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise ClusterError("a scheduler needs Dask: pip install 'farkle-sim[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = f" ({error})" * isinstance(error, ValueError)
        raise ClusterError(
            f"cannot reach a Dask scheduler at {shown(address)}{cause}; start one with "
            "`dask scheduler`, and give the address that it prints"
        ) from None
    try:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
            client.run(_check, release_hash())
        except TimeoutError:
            raise ClusterError(
                f"the scheduler has no workers; run `dask worker {address}`"
            ) from None
        except ImportError:
            raise ClusterError("farkle-sim is not installed on every Dask worker") from None
        yield _sized(client.get_executor(pure=False), sum(client.nthreads().values()))
    finally:
        with contextlib.suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)


def pack(function: Callable[..., object]) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(function))
    except (TypeError, pickle.PicklingError) as error:
        raise ClusterError(f"your function cannot be sent to another process: {error}") from None


_unpacked = functools.lru_cache(maxsize=2)(pickle.loads)  # so that its tables serve many tasks


def _call(release: str, packed: bytes, *arguments: object) -> object:
    _check(release)
    return _unpacked(packed)(*arguments)


def _check(release: str) -> None:
    if release != release_hash():
        raise ClusterError(
            "a worker has another version of farkle-sim; install this one everywhere"
        )


def result_of(future: Future[T]) -> T:
    try:
        return future.result()
    except (CancelledError, BrokenExecutor):
        raise ClusterError(
            "the scheduler or its workers went away before the work was done"
        ) from None
    except Exception as error:
        if type(error).__name__ != "KilledWorker":
            raise
        raise ClusterError("one task killed several workers; give them more memory") from None


class Rebuilt(Generic[T]):
    """Calls the function that `build` returns. It travels without its tables."""

    def __init__(self, build: Callable[..., Callable[..., T]], *arguments: object) -> None:
        self._build, self._arguments = build, arguments
        self._function: Callable[..., T] | None = None
        self._lock = threading.Lock()

    def made(self, function: Callable[..., T]) -> "Rebuilt[T]":
        """Spare this process the building."""
        self._function = function
        return self

    def __call__(self, *arguments: object) -> T:
        with self._lock:
            self._function = self._function or self._build(*self._arguments)
        return self._function(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rebuilt, (self._build, *self._arguments)
