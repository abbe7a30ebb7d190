"""The line that tells a user why a first run is slow."""

import sys
import threading
from collections.abc import Callable
from typing import Any

COMPILING = "Compiling for this machine. This happens once: later runs reuse the code."


class _Notice:
    """It is given once, by this process and its workers together: by whoever takes the lock."""

    def __init__(self) -> None:
        self._here = threading.Lock()
        self._anywhere: Any = None

    def give(self) -> None:
        if self._here.acquire(False) and (self._anywhere is None or self._anywhere.acquire(False)):
            print(COMPILING, file=sys.stderr, flush=True)

    def shared(self, new_lock: Callable[[], Any]) -> Any:
        """The lock that processes have in common."""
        self._anywhere = self._anywhere or new_lock()
        if self._here.locked():
            self._anywhere.acquire(False)
        return self._anywhere


COMPILING_NOTICE = _Notice()
