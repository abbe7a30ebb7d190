"""When one perk or relic plainly does all that another does."""

import math
from collections.abc import Sequence

from farkle_sim.games.farkle.rules.effects import Effect

USES = "uses_per_turn", "uses_per_game"  # with none given, there is no end to them
AMOUNTS = "head_start", "banks", "points", "add_dice", "reroll", "add", "times", "keep_share"


def outdoes(some: Sequence[Effect], others: Sequence[Effect]) -> bool:
    """Whether they are the same effects, with amounts and uses that are no smaller."""
    return len(some) == len(others) and all(map(_as_strong, some, others))


def _as_strong(a: Effect, b: Effect) -> bool:
    harms = b.times is not None and b.times < 1

    def fits(key: str) -> bool:
        mine, theirs = getattr(a, key), getattr(b, key)
        if key in USES and not harms:
            return bool((mine or math.inf) >= (theirs or math.inf))
        return bool(
            mine >= theirs if key in AMOUNTS and None not in (mine, theirs) else mine == theirs
        )

    return all(map(fits, Effect.model_fields))
