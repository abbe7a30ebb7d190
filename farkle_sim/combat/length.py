"""How long fights last, and when to give one up."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..core.arrays import Words
from ..core.errors import InputError
from ..core.streams import stream
from ..reroll.plan import Plan
from .arms import DAMAGE, POISON, Arms
from .games import UNFINISHED, Tally

MAX_TURNS = 10**6
PATIENCE = 100  # a fight is cut off at so many times its usual length
SHORTEST_CUT, LONGEST_CUT = MAX_TURNS // 10, MAX_TURNS * 10
PILOTS, PILOT_TURNS = (1, 1, 2, 4, 8, 16, 32), 100_000

Player = Callable[[Words, int, int], Tally]  # plays so many fights, of at most so many turns


class EndlessError(InputError):
    """The fight cannot end, or not in any time that could be played."""


def cut_off(length: float) -> int:
    return int(min(max(PATIENCE * length, SHORTEST_CUT), LONGEST_CUT))


def turns_to_kill(arms: Arms, plans: Sequence[Plan], health: int) -> float:
    """At the mean pace, for a hero who never falls. Only poison that outruns its decay stacks."""
    chances, strikes = np.array([plan.chances for plan in plans]) / len(plans), arms.strikes
    harm = float((chances * np.minimum(strikes[..., DAMAGE] + strikes[..., POISON], health)).sum())
    poison = float((chances * np.minimum(strikes[..., POISON], health)).sum())
    gain = max(poison - arms.enemy.poison_decay, 0)
    # The root of health = harm x turns + gain x turns^2 / 2.
    return 2 * health / (harm + math.sqrt(harm**2 + 2 * gain * health)) if harm else math.inf


def piloted_length(play: Player, how: str = "") -> float:
    """The mean turns of a few fights. Raises if none ends.

    Means of damage and healing cannot tell this: it turns on the order of attacks, on healing lost
    to `max_health`, and on streaks of luck. The dice are always the same, so the rules decide it.
    """
    fights = ended = turns = 0
    for number, batch in enumerate(PILOTS):
        healths, played = play(stream(0, number), batch, MAX_TURNS)
        ended += int(healths.weights[healths.values != UNFINISHED].sum())
        fights, turns = fights + batch, turns + played
        if number and turns > PILOT_TURNS:
            break
    if not ended:
        raise EndlessError(
            f"{how}this fight cannot end in {MAX_TURNS:,} turns: both sides do too little harm"
        )
    return (turns + (fights - ended) * (LONGEST_CUT - MAX_TURNS)) / fights
