"""What can be varied and measured in a game."""

from dataclasses import dataclass
from typing import Any

from farkle_sim.core.output.view import Grid, View

from .games import AnyGame, probe_of
from .measures.base import Effort
from .points.grid import settings_of
from .results.base import LabResult, setting_text


@dataclass(frozen=True, eq=False, repr=False)
class Menu(LabResult):
    measures: dict[str, str]
    settings: dict[str, Any]

    def _data(self) -> dict[str, Any]:
        return self._figures("game measures settings")

    def _tables(self) -> dict[str, Any]:
        return {"measures": {"measure": list(self.measures), "about": list(self.measures.values())}}

    def _view(self) -> View:
        settings = [[key, setting_text(value)] for key, value in self.settings.items()]
        grids = [
            Grid("Measures", ["Name", "About"], list(self.measures.items()), labels=2),
            Grid("Settings", ["Key", "Now"], settings),
        ]
        note = "Any other key of a rule file can be varied too."
        return View(self._title(f"What a sweep of {self.game} can take"), [], grids, [note])


def menu(game: AnyGame | str) -> Menu:
    """The measures of a game, and its numeric and on/off settings."""
    probe = probe_of(game, Effort(0))
    measures = {
        each.name: each.about + f" (also {', '.join(each.aliases)})" * bool(each.aliases)
        for each in probe.measures()
    }
    settings = {key: now for key, now in settings_of(probe).items() if not isinstance(now, str)}
    return Menu(probe.game.rules, probe.name, 0, measures, settings)
