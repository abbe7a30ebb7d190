"""The simulator of the `high` strategy, which needs no tables."""

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints, Words
from farkle_sim.core.jit.kernel import lean_kernel
from farkle_sim.core.stats.distribution import Distribution

from ..rules.parts import Enemy
from ..rules.schema import Faces, Hero, with_relics
from ..tables.attacks import effect_of, shown_by, strikes_of
from .fights import UNFINISHED, FightSettings, FightTally, exchange, is_high, next_tool

FEWEST_ROLLS, MOST_ROLLS = 2**8, 2**14  # thrown at once


class TableFreePlayer:
    """Each die is held for its own face alone, so final rolls can be thrown many at once."""

    def __init__(self, hero: Hero, enemy: Enemy) -> None:
        self._hero, self._enemy, self._items = hero, enemy, [*hero.relics, *hero.hand]
        dice, rolls = with_relics(hero.own_dice, hero.relics), hero.rolls_with(hero.relics)
        self._effects = [list(map(effect_of, die)) for die in dice]
        self._chances = [_last_face(die, rolls) for die in dice]
        self._attacks = np.maximum(np.array(enemy.attacks) - hero.armour_with(hero.relics), 0)

    def play(self, rng: Words, fights: int, longest: int) -> FightTally:
        settings = FightSettings.of(self._hero, self._enemy, self._attacks, longest)
        chance, healths = np.random.default_rng(rng.tolist()), np.full(fights, self._hero.health)
        moment, turns = np.array([0, settings.enemy, 0, 0, 0]), 0
        while moment[0] < fights:
            rolls = min(max(turns, fights, FEWEST_ROLLS), MOST_ROLLS)
            turns += _go_on(self._strikes(chance, rolls), settings, healths, moment, rng)
        return FightTally(Distribution.tally(healths), turns)

    def _strikes(self, chance: np.random.Generator, rolls: int) -> Ints:
        sides = np.array([chance.choice(len(die), rolls, p=die) for die in self._chances])
        base, pips = shown_by(self._effects, sides.T)
        met = [item.met(pips) for item in self._items]
        return strikes_of(base, met, self._items, len(self._hero.hand), self._enemy.armour)


def _last_face(die: Faces, rolls: int) -> Floats:
    """The chance of each side, where the die is rolled until it is high."""
    chances, stays = np.array([face.share for face in die]), [is_high(face, die) for face in die]
    chances /= chances.sum()
    reaches = (1 - chances[stays].sum()).clip(0) ** np.arange(rolls)  # each roll
    return np.array(chances * np.where(stays, reaches.sum(), reaches[-1]))


@lean_kernel
def _go_on(strikes: Ints, settings: FightSettings, healths: Ints, moment: Ints, rng: Words) -> int:
    """Play from a moment until the fights or the rolls run out. Returns the turns."""
    fight, enemy, poison, deck, turn = moment
    roll = 0
    while roll < strikes.shape[1] and fight < len(healths):
        tool, deck = next_tool(settings, len(strikes), deck, turn, rng)
        enemy, poison, health = exchange(
            settings, strikes[tool, roll], enemy, poison, healths[fight], turn, rng
        )
        healths[fight], turn, roll = health, turn + 1, roll + 1
        if enemy <= 0 or not health or turn == settings.longest:
            healths[fight] = UNFINISHED if enemy > 0 and health else health
            fight, enemy, poison, deck, turn = fight + 1, settings.enemy, 0, 0, 0
    moment[0], moment[1], moment[2], moment[3], moment[4] = fight, enemy, poison, deck, turn
    return roll
