"""The file that keeps a sweep's finished points, a line of JSON each."""

import contextlib
import hashlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.errors import InputError, shown
from .grid import flattened
from .measures import Figure

FORMAT = 1


def _mark(plan: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(plan).encode()).hexdigest()[:12]


class Journal:
    """Its first line is the plan. A line that is not whole is ignored. A point counts once.

    Each point carries a hash of its plan, since another sweep may be writing to the same file.
    """

    def __init__(self, path: Path | None, restart: bool) -> None:
        self.path, self._torn, self._mark = path, False, ""
        self.plan: dict[str, Any] | None = None
        self.points: dict[int, list[Figure]] = {}
        if path and path.exists() and not restart:
            with self._failing("read"), path.open(encoding="utf-8-sig", errors="replace") as file:
                for line in file:
                    self._read(line)

    def _read(self, line: str) -> None:
        self._torn = not line.endswith("\n")
        try:
            data = json.loads(line)
            if self.plan is None and data["format"] == FORMAT:
                self.plan = dict(data["plan"])
                self._mark = _mark(self.plan)
            elif data["of"] == self._mark:
                figures: list[Any] = [
                    [math.nan if x is None else x for x in each] for each in data["figures"]
                ]
                self.points[int(data["point"])] = [Figure(*each) for each in figures]
        except (ValueError, TypeError, KeyError, RecursionError):
            pass  # cut short by a kill or a full disk; that point is done again
        cut_short = self._torn and '{"format": 1, "plan"'.startswith(line[:20])
        if self.plan is None and not cut_short:
            raise InputError(f"{self.path} is not a sweep's journal of format {FORMAT}")

    def begin(self, plan: dict[str, Any]) -> None:
        if self.plan is None:
            self._mark = _mark(plan)
            self._write({"format": FORMAT, "plan": plan}, "w")
            return
        old, new = dict(flattened(self.plan)), dict(flattened(plan))
        for key in (key for key in new | old if old.get(key) != new.get(key)):
            raise InputError(
                f"{self.path} holds {len(self.points):,} points of a sweep with other settings: "
                f"{key} was {shown(old.get(key))}, and is now {shown(new.get(key))}. They are "
                "kept; use another folder, or --restart to drop them"
            )

    def add(self, point: int, figures: list[Figure]) -> None:
        self.points[point] = figures
        plain = [[None if x != x else x for x in figure] for figure in figures]
        self._write({"point": point, "of": self._mark, "figures": plain}, "a")

    def _write(self, data: dict[str, Any], mode: str) -> None:
        if self.path:
            with self._failing("write to"):
                if mode == "w":
                    self.path.parent.mkdir(parents=True, exist_ok=True)
                with self.path.open(mode + "b", buffering=4096) as file:
                    file.write(
                        b"\n" * (self._torn and mode == "a") + json.dumps(data).encode() + b"\n"
                    )
            self._torn = False

    @contextlib.contextmanager
    def _failing(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            kept = "; the points in it are kept, and the same command goes on from them"
            raise InputError(
                f"cannot {action} {self.path}: {error.strerror}{kept * bool(self.points)}"
            ) from None
