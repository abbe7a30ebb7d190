"""Relics, listed for people to read and to copy into a rule file."""

import json
from dataclasses import dataclass
from typing import Any

from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import counted

from ..rules.catalog import CREDIT
from ..rules.relics import Relic, collection
from .base import TurnResult

MOST_IN_FULL = 8


@dataclass(frozen=True, eq=False, repr=False)
class RelicList(TurnResult):
    relics: tuple[Relic, ...]

    def _notes(self) -> list[str]:
        return [CREDIT] if set(self.relics) & set(collection("kcd2")) else []

    def _data(self) -> dict[str, Any]:
        return {"relics": [relic.to_dict() for relic in self.relics]}

    def _tables(self) -> dict[str, Any]:
        return {"relics": [dict(relic) | {"effects": _effects(relic)} for relic in self.relics]}

    def _view(self) -> View:
        full = len(self.relics) <= MOST_IN_FULL
        rows = [
            [
                relic.name,
                "\n".join(
                    filter(
                        None, (relic.about, (_effects(relic) if full or not relic.about else ""))
                    )
                ),
            ]
            for relic in self.relics
        ]
        grid = Grid(counted(len(rows), "relic"), ["Name", "What it does"], rows, labels=2)
        return View("Relics", grids=[grid])


def _effects(relic: Relic) -> str:
    return "\n".join(_inline(effect.to_dict()) for effect in relic.effects)


def _inline(value: object) -> str:
    """As TOML."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
