"""Choosing the solver for a turn."""

from .exact.effect_solver import EffectSolver
from .exact.plain_solver import PlainSolver
from .exact.turn_solver import TurnSolver
from .rules.schema import Rules
from .scoring.effect_set import EffectSet


def solver_for(rules: Rules, standing: int = 0, whole_game: bool = False) -> TurnSolver:
    """`standing` is 1 for a player who leads a match, and -1 for one who trails.

    With `whole_game`, the solver's plans can begin a turn with any uses left.
    """
    if EffectSet.of(rules.relics).effects:
        return EffectSolver(rules, standing, whole_game)
    return PlainSolver(rules)
