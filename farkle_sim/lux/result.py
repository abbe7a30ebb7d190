"""What the results of this game share."""

from dataclasses import dataclass

from ..core.result import Result
from .position import Position
from .rules import LuxRules


@dataclass(frozen=True, eq=False, repr=False)
class LuxResult(Result):
    rules: LuxRules

    def _rules(self) -> LuxRules:
        return self.rules

    def _title(self, subject: str) -> str:
        return f"{subject} ({self.rules.label})"


@dataclass(frozen=True, eq=False, repr=False)
class PositionResult(LuxResult):
    position: Position
