"""What the results of a match share."""

from dataclasses import dataclass
from typing import Any

from farkle_sim.core.output.result import Result
from farkle_sim.games.farkle.rules.schema import Rules

from ..rules import Lineup


@dataclass(frozen=True, eq=False, repr=False)
class MatchResult(Result):
    _lineup: Lineup

    @property
    def rules(self) -> Rules:
        return self._lineup.rules

    def _rules(self) -> Rules:
        return self.rules

    def _title(self, subject: str) -> str:
        return f"{subject} ({self._lineup})"

    def _notes(self) -> list[str]:
        return list(self._lineup.notes)

    def _players(self) -> dict[str, Any]:
        return {"players": [player._data() for player in self._lineup.players]}
