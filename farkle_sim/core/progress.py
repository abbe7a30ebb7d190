"""A progress bar on standard error. It shows only to a person, and only once work drags on."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

PATIENCE_SECONDS = 0.5

_inside_a_bar = ContextVar("inside_a_bar", default=False)


@contextlib.contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that reports more work done. Of nested bars only the outermost shows."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    on_main_thread = threading.current_thread() is threading.main_thread()
    if _inside_a_bar.get() or not (watched and on_main_thread):
        yield lambda amount: None
        return

    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, began = bar.add_task(label, total=total), time.monotonic()

    def advance(amount: float) -> None:
        bar.advance(task, amount)
        if time.monotonic() - began > PATIENCE_SECONDS:
            bar.start()

    token = _inside_a_bar.set(True)
    try:
        yield advance
    finally:
        _inside_a_bar.reset(token)
        if bar.live.is_started:
            bar.stop()
