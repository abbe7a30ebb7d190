"""How long fights last, and when to give one up."""

import contextlib
import math
from collections.abc import Callable, Sequence

import numpy as np

from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.jit.arrays import Words
from farkle_sim.core.jit.streams import stream
from farkle_sim.engines.reroll.turn import HoldPolicy

from ..exact.solved_fight import SolvedFight
from ..state import FightState
from ..tables.attacks import DAMAGE, POISON, RollOutcomes
from .fights import UNFINISHED, FightTally, FixedHoldPlayer

MAX_TURNS = 10**6
PATIENCE = 100  # a fight is cut off at so many times its usual length
SHORTEST_CUT, LONGEST_CUT = MAX_TURNS // 10, MAX_TURNS * 10
PILOTS, PILOT_TURNS = (1, 1, 2, 4, 8, 16, 32), 100_000

Player = Callable[[Words, int, int], FightTally]  # plays so many fights, of at most so many turns


class EndlessFightError(InputError):
    """The fight cannot end, or not in any time that could be played."""


def cut_off(length: float) -> int:
    return int(min(max(PATIENCE * length, SHORTEST_CUT), LONGEST_CUT))


def turns_to_kill(roll_outcomes: RollOutcomes, plans: Sequence[HoldPolicy], health: int) -> float:
    """At the mean pace, for a hero who never falls. Only poison that outruns its decay stacks."""
    chances, strikes = (
        np.array([plan.chances for plan in plans]) / len(plans),
        roll_outcomes.strikes,
    )
    harm = float((chances * np.minimum(strikes[..., DAMAGE] + strikes[..., POISON], health)).sum())
    poison = float((chances * np.minimum(strikes[..., POISON], health)).sum())
    gain = max(poison - roll_outcomes.enemy.poison_decay, 0)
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
        raise EndlessFightError(
            f"{how}this fight cannot end in {MAX_TURNS:,} turns: both sides do too little harm"
        )
    return (turns + (fights - ended) * (LONGEST_CUT - MAX_TURNS)) / fights


SHORT = 1000  # turns; a fight that surely ends about as soon needs no closer look
CHECK_SECONDS = 2  # for proving that a fight cannot end


def usual_length(roll_outcomes: RollOutcomes, start: FightState) -> float:
    """About how many turns a new fight lasts, when played for damage. Raises if it cannot end."""
    turns = turns_to_kill(roll_outcomes, roll_outcomes.for_damage, start.enemy_health) + 1
    if turns <= SHORT:
        return turns
    with contextlib.suppress(TooLargeError):  # then the pilot fights tell
        if not roll_outcomes.can_harm and _can_last(
            roll_outcomes, start._with(enemy_health=1, poison=0)
        ):
            raise EndlessFightError(
                "this fight cannot end: the hero can do no harm, and cannot be worn down"
            )
    return piloted_length(FixedHoldPlayer(roll_outcomes, "damage", MAX_TURNS).play)


def _can_last(roll_outcomes: RollOutcomes, start: FightState) -> bool:
    """Whether a harmless hero has any chance of getting beyond the enemy's reach for good."""
    if SolvedFight(
        roll_outcomes, start._with(health=roll_outcomes.hero.most_health), CHECK_SECONDS
    ).can_lose:
        return False
    solver = SolvedFight(roll_outcomes, start, CHECK_SECONDS)
    solver.states.wins.fill(1)  # so that they fall to the chances of never losing
    return solver.solve().win > 0
