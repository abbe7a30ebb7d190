"""What the results of this game share."""

from dataclasses import dataclass

from farkle_sim.core.output.result import RuledResult

from ..rules.schema import LuxRules
from ..state.position import Position

LuxResult = RuledResult[LuxRules]


@dataclass(frozen=True, eq=False, repr=False)
class PositionResult(LuxResult):
    position: Position
