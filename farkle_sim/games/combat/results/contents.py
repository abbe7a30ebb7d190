"""The list of shipped parts."""

from typing import Any

from farkle_sim.core.output.view import Grid, View

from ..rules.parts import KINDS, CombatRelic, Enemy, Face, Tool, content
from .base import CombatResult

_MODELS: dict[str, type[Tool | Face | Enemy]] = {
    "tool": Tool,
    "relic": CombatRelic,
    "face": Face,
    "enemy": Enemy,
}


def _rows(kind: str) -> list[tuple[str, str]]:
    return [(name, _MODELS[kind].read(part).about) for name, part in content(kind).items()]


class Contents(CombatResult):
    """From `Combat.contents`."""

    def _data(self) -> dict[str, Any]:
        return {plural: list(content(kind).values()) for kind, plural in KINDS.items()}

    def _tables(self) -> dict[str, Any]:
        rows = [
            {"kind": k, "name": name, "about": about} for k in KINDS for name, about in _rows(k)
        ]
        return {"contents": rows}

    def _view(self) -> View:
        grids = [Grid(many.title(), ["Name", "About"], _rows(k), 2) for k, many in KINDS.items()]
        return View("farkle-sim's own parts for dice combat", [], grids)
