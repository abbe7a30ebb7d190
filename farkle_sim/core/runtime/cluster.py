"""Sending work to other processes and machines."""

import contextlib
import functools
import os
import pickle
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextvars import Context, ContextVar
from typing import Any, Generic, NamedTuple, TypeVar

from ..errors import ClusterError, InputError, shown
from ..jit.cache import release_hash
from . import user_code
from .user_code import Packed

CONNECT_SECONDS, WORKER_SECONDS = 3, 10
TASKS_A_THREAD, LEAST_TASKS = 3, 16
OTHER_RELEASE = "a worker has another version of farkle-sim; install this one everywhere"

T = TypeVar("T")


class Cluster(NamedTuple):
    executor: Executor
    tasks: int  # to keep waiting there

    def submit(self, packed: Packed, *arguments: object) -> Future[Any]:
        """Call a function that `pack` made."""
        return self.executor.submit(_call, _versions(), packed, *arguments)


current: ContextVar[Cluster | None] = ContextVar("cluster", default=None)
if hasattr(os, "register_at_fork"):  # a forked child would wait for ever on its parent's executor
    os.register_at_fork(after_in_child=lambda: current.set(None))


@contextlib.contextmanager
def running_on(where: Executor | str | None) -> Iterator[None]:
    """Within this block, simulations and sweeps run elsewhere, with the same results.

    Args:
        where: A `concurrent.futures.Executor`, which is left open; the address of a Dask scheduler;
            or None for this machine.

    Example:
        >>> from concurrent.futures import ThreadPoolExecutor
        >>> with ThreadPoolExecutor(2) as pool, fs.running_on(pool):
        ...     run = fs.Farkle().simulate(turns=1000, seed=1)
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
        with warnings.catch_warnings():  # versions are checked below
            warnings.filterwarnings("ignore", "Mismatched versions")
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # a scheduler of another Dask can fail to answer in any way
        cause = "" if isinstance(error, OSError) else f" ({error})"
        raise ClusterError(
            f"cannot reach a Dask scheduler at {shown(address)}{cause}; start one with "
            "this version of Dask as docs/cluster.md shows, and give the address that it prints"
        ) from None
    try:
        try:
            _require_same_dask(client.get_versions())
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
            _require_same_dask(client.get_versions())
            client.run(_check, _versions())
        except TimeoutError:
            raise ClusterError(
                f"the scheduler at {address} has no workers; start some as docs/cluster.md shows"
            ) from None
        except ImportError:
            raise ClusterError("farkle-sim is not installed on every Dask worker") from None
        yield _sized(client.get_executor(pure=False), sum(client.nthreads().values()))
    finally:
        with contextlib.suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)


def _require_same_dask(found: Mapping[str, Any]) -> None:
    """`found` is what `Client.get_versions` gives. Dask's messages change between its releases."""

    def versions(machine: Mapping[str, Any]) -> dict[str, str]:
        packages = machine["packages"]
        python = ".".join(packages["python"].split(".")[:2])
        return {"Python": python, "Dask": packages["distributed"]}

    machines = [("the scheduler", found["scheduler"])]
    for who, machine in machines + [("a worker", each) for each in found["workers"].values()]:
        _require_same(who, versions(machine), versions(found["client"]))


def _require_same(who: str, theirs: Mapping[str, str], ours: Mapping[str, str]) -> None:
    for name in (name for name in ours if theirs[name] != ours[name]):
        raise ClusterError(
            f"{who} has {name} {theirs[name]}, but this command runs on {name} {ours[name]}; "
            "install the same version everywhere"
        )


def pack(function: Callable[..., object]) -> Packed:
    try:
        return user_code.pack(function)
    except InputError as error:
        raise ClusterError(str(error)) from None


_unpacked = functools.lru_cache(maxsize=2)(pickle.loads)  # so that its tables serve many tasks
_asking = threading.Lock()  # a user's function may keep notes, which two games must not share


def _call(versions: tuple[str, str], packed: Packed, *arguments: object) -> object:
    _check(versions)
    try:
        with _asking if packed.has_user_code else contextlib.nullcontext():
            return Context().run(_unpacked(packed.data), *arguments)
    except ModuleNotFoundError as error:
        raise ClusterError(
            f"a worker cannot import {error.name}; install it on every machine"
        ) from None


def _versions() -> tuple[str, str]:
    """Of Python, whose compiled functions differ between minor versions, and of farkle-sim."""
    return "{}.{}".format(*sys.version_info), release_hash()


def _check(versions: tuple[str, str]) -> None:
    python, release = _versions()
    _require_same("a worker", {"Python": python}, {"Python": versions[0]})
    if release != versions[1]:
        raise ClusterError(OTHER_RELEASE)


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
