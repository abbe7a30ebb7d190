"""A progress bar on standard error. It shows only to a person, and only once work drags on."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

PATIENCE_SECONDS = 0.5

_open_bar: ContextVar[Callable[[float], None] | None] = ContextVar("open_bar", default=None)
_hidden = threading.Event()


def hide_progress() -> None:
    """For a worker process, whose parent shows the bar."""
    _hidden.set()


def still_working(amount: float = 0) -> None:
    """Let the open bar show itself, though none of the work that it counts is finished."""
    if advance := _open_bar.get():
        advance(0)


@contextlib.contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that reports more work done. Of nested bars only the outermost shows."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    on_main_thread = threading.current_thread() is threading.main_thread()
    if _open_bar.get() or _hidden.is_set() or not (watched and on_main_thread):
        yield still_working
        return

    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, began = bar.add_task(label, total=total), time.monotonic()

    def advance(amount: float) -> None:
        bar.advance(task, amount)
        if time.monotonic() - began > PATIENCE_SECONDS:
            bar.start()

    token = _open_bar.set(advance)
    try:
        yield advance
    finally:
        _open_bar.reset(token)
        if bar.live.is_started:
            bar.stop()
