"""What the results of this game share."""

from dataclasses import dataclass

from ..core.result import RuledResult
from .position import Position
from .rules import LuxRules

LuxResult = RuledResult[LuxRules]


@dataclass(frozen=True, eq=False, repr=False)
class PositionResult(LuxResult):
    position: Position
