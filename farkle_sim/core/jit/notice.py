"""The line that tells a user why a first run is slow."""

import sys
from collections.abc import Callable
from typing import Any

COMPILING = "Compiling for this machine. This happens once: later runs reuse the code."


class _Notice:
    """It is given once, by this process and its workers together."""

    def __init__(self) -> None:
        self._given = False
        self._given_anywhere: Any = None

    def give(self) -> None:
        anywhere = self._given_anywhere
        if not (self._given or (anywhere and anywhere.is_set())):
            self._given = True
            if anywhere:
                anywhere.set()
            print(COMPILING, file=sys.stderr, flush=True)

    def shared(self, new_event: Callable[[], Any]) -> Any:
        """The event by which processes know that one of them has given it."""
        self._given_anywhere = self._given_anywhere or new_event()
        if self._given:
            self._given_anywhere.set()
        return self._given_anywhere


COMPILING_NOTICE = _Notice()
