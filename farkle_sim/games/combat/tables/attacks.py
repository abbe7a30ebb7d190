"""What every final roll does, with each tool."""

import functools
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy import uint32 as u

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Bools, Floats, Ints
from farkle_sim.core.jit.kernel import lean_kernel
from farkle_sim.core.limits import require_room
from farkle_sim.engines.reroll.conditions import rising
from farkle_sim.engines.reroll.pool import Kind, count_holds, pool_for
from farkle_sim.engines.reroll.turn import HoldPolicy

from ..rules.parts import CombatRelic, Enemy, Face, Tool
from ..rules.schema import Faces, Hero, with_relics

DAMAGE, BLOCK, HEAL, POISON = range(4)  # the columns of a strike
ADD, FLAT, TIMES = DAMAGE, 4, 5  # with the last three, those of an effect
MAX_DAMAGE = 10**11
MAX_TIMES = 1e280  # short of infinity, which 0 pips would turn into NaN
ROUNDING = 1 + 1e-13  # 10 x 1.1 x 1.1 x 10 must round down to 121, however floats take it
POISON_TICKS = 2  # what `steady` makes of a point of poison
REROLLED = 1.4  # and how much it supposes that rerolls add to damage

Sides = tuple[tuple[tuple[float, ...], float], ...]  # of a die: each effect, with its weight


def effect_of(part: Face | Tool) -> tuple[float, ...]:
    if isinstance(part, Face):
        add, flat, times = part.pips, 0, part.critical
    else:
        add, flat, times = part.add or 0, part.flat or 0, part.times
    return (
        add,
        part.block or 0,
        part.heal or 0,
        part.poison or 0,
        flat,
        1.0 if times is None else times,
    )


def shown_by(effects: Sequence[Sequence[tuple[float, ...]]], rolls: Ints) -> tuple[Floats, Ints]:
    """From [die][side] and [roll, die] sides: each roll's effect, and its pips die by die."""
    table = np.zeros((len(effects), max(map(len, effects)), 6))
    for die, sides in enumerate(effects):
        table[die, : len(sides)] = sides
    base, pips = np.empty((len(rolls), 6)), np.empty(rolls.shape, np.int64)
    _add_up(table, np.ascontiguousarray(rolls, np.int64), base, pips)
    return base, pips


def strikes_of(
    base: Floats, met: Sequence[Bools], items: Sequence[Tool], tools: int, armour: int
) -> Ints:
    """[tool, roll]. The items are the relics, and then the tools. Damage stops past its limit."""
    strikes = np.empty((tools, len(base), 4), np.int64)
    _strike(base, np.array(met), np.array(list(map(effect_of, items))), armour, strikes)
    return strikes


class DiceSet:
    """The hero's dice as a pool. Faces that act alike are one side, and such dice one kind."""

    def __init__(self, dice: tuple[Faces, ...]) -> None:
        self.dice, weighed = dice, list(map(_sides, dice))
        kinds = [sides for sides, _ in Counter(weighed).most_common()]
        self.pool = pool_for(tuple(_kinds(weighed)))
        # Where each die of the pool stands among the hero's.
        self.places = sorted(range(len(dice)), key=lambda place: kinds.index(weighed[place]))
        self._effects = [[effect for effect, _ in weighed[place]] for place in self.places]
        self.base, pips = shown_by(self._effects, self.pool.rolls)
        self._pips = rising(pips)
        self._met: dict[str, Bools] = {}

    @property
    def size(self) -> int:
        """About the bytes that it keeps alive, with its pool."""
        return self.base.nbytes + self._pips.nbytes + self.pool.holds * (40 + 5 * len(self.dice))

    def met(self, item: Tool) -> Bools:
        condition = item.condition
        if condition not in self._met:
            self._met[condition] = item.met_by_rising(self._pips)
        return self._met[condition]

    def sides(self, roll: Faces) -> list[int]:
        """For each die of the pool."""
        shown = (effect_of(roll[place]) for place in self.places)
        return [effects.index(effect) for effects, effect in zip(self._effects, shown, strict=True)]

    def roll(self, hold: int) -> Faces:
        """A roll of the pool, in the hero's order."""
        sides = zip(self.places, self._effects, self.pool.shown[hold].tolist(), strict=True)
        return tuple(
            next(
                face for face in self.dice[place] if face.share and effect_of(face) == effects[side]
            )
            for place, effects, side in sorted(sides)
        )

    def places_of(self, hold: int, roll: Faces) -> tuple[int, ...]:
        return tuple(sorted(self.places[die] for die in self.pool.dice_of(hold, self.sides(roll))))


def holds_of(dice: tuple[Faces, ...]) -> int:
    """The size of their pool, without building it."""
    return count_holds(_kinds(list(map(_sides, dice))))


def _kinds(dice: list[Sides]) -> list[Kind]:
    """The commonest first, so that more sets of dice have the same pool."""
    kinds = Counter(dice).most_common()
    return [Kind(count, tuple(weight for _, weight in sides)) for sides, count in kinds]


def _sides(die: Faces) -> Sides:
    weights: dict[tuple[float, ...], float] = {}
    for face in die:
        weights[effect_of(face)] = weights.get(effect_of(face), 0) + face.share
    return tuple(sorted(side for side in weights.items() if side[1]))


def require_strikes(tools: int, holds: int, rolls: int) -> None:
    size = tools * holds * 16 * (rolls + 3)
    require_room("this hero's table of attacks", size=size, fix="use fewer dice or tools")


class RollOutcomes:
    """What each final roll does, for a hero's dice, tools and relics against one enemy."""

    def __init__(
        self,
        hero: Hero,
        enemy: Enemy,
        dice: DiceSet,
        tools: Sequence[Tool],
        relics: Sequence[CombatRelic],
    ) -> None:
        self.hero, self.enemy, self.dice, self.tools = hero, enemy, dice, tools
        self.pool, self.rolls = dice.pool, hero.rolls_with(relics)
        armour = hero.armour_with(relics)
        self.attacks = np.array([max(attack - armour, 0) for attack in enemy.attacks])
        require_strikes(len(tools), self.pool.holds, self.rolls)
        items = [*relics, *tools]
        met = list(map(dice.met, items))
        self.strikes = strikes_of(dice.base, met, items, len(tools), enemy.armour)
        if _most_damage(self.strikes) > MAX_DAMAGE:
            raise TooLargeError(f"an attack could deal more than {MAX_DAMAGE:,} damage")

    @classmethod
    def of(cls, hero: Hero, enemy: Enemy) -> "RollOutcomes":
        dice = DiceSet(with_relics(hero.own_dice, hero.relics))
        return cls(hero, enemy, dice, hero.hand, hero.relics)

    @property
    def can_harm(self) -> bool:
        return bool(self.strikes[..., DAMAGE].any() or self.strikes[..., POISON].any())

    def value(self, strategy: str) -> Floats:
        """[tool, roll] what a strategy that is blind to the state of the fight holds for."""
        if strategy == "damage":
            return np.array(self.strikes[..., DAMAGE] + self.strikes[..., POISON], np.float64)
        value = np.empty(self.strikes.shape[:2])
        _steady(self.strikes, self.pool.lattice.opening, self.attacks, self.enemy.health, value)
        return value

    def plans(self, strategy: str) -> list[HoldPolicy]:
        return [HoldPolicy(self.pool, self.rolls, value) for value in self.value(strategy)]

    @functools.cached_property
    def for_damage(self) -> list[HoldPolicy]:
        return self.plans("damage")


@lean_kernel
def _add_up(effects: Floats, rolls: Ints, base: Floats, pips: Ints) -> None:
    for roll in range(len(rolls)):
        for part in range(TIMES + 1):
            base[u(roll), part] = part == TIMES
        for die in range(rolls.shape[1]):
            shown = effects[u(die), u(rolls[u(roll), u(die)])]
            pips[u(roll), u(die)] = shown[ADD]
            for part in range(TIMES):
                base[u(roll), part] += shown[part]
            base[u(roll), TIMES] *= shown[TIMES]


@lean_kernel
def _strike(base: Floats, met: Bools, effects: Floats, armour: int, strikes: Ints) -> None:
    relics = len(effects) - len(strikes)
    for tool in range(len(strikes)):
        for roll in range(len(base)):
            add, block, heal, poison, flat, times = base[u(roll)]
            for n in range(relics + 1):
                item = u(n if n < relics else relics + tool)
                if met[item, u(roll)]:
                    add, flat = add + effects[item, ADD], flat + effects[item, FLAT]
                    block, heal = block + effects[item, BLOCK], heal + effects[item, HEAL]
                    poison += effects[item, POISON]
                    times = min(times * effects[item, TIMES], MAX_TIMES)
            damage = max(
                np.floor(add * times * (ROUNDING if add > 0 else 1 / ROUNDING)) + flat - armour, 0
            )
            strike = strikes[u(tool), u(roll)]
            strike[DAMAGE], strike[BLOCK], strike[HEAL], strike[POISON] = (
                min(damage, MAX_DAMAGE + 1),
                block,
                heal,
                poison,
            )


@lean_kernel
def _most_damage(strikes: Ints) -> int:
    most = 0
    for tool in range(len(strikes)):
        for roll in range(strikes.shape[1]):
            most = max(most, strikes[u(tool), u(roll), DAMAGE])
    return most


@lean_kernel
def _steady(strikes: Ints, opening: Floats, attacks: Ints, health: int, value: Floats) -> None:
    """A point of health is worth the damage that would end the fight that much sooner."""
    harm, hurt, worst = 0.0, 0.0, 0
    for attack in attacks:
        hurt, worst = hurt + attack / len(attacks), max(worst, attack)
    for tool in range(len(strikes)):
        for roll in range(len(opening)):
            strike = strikes[u(tool), u(roll)]
            value[u(tool), u(roll)] = min(strike[DAMAGE] + POISON_TICKS * strike[POISON], health)
            harm += opening[u(roll)] * value[u(tool), u(roll)] / len(strikes)
    rate = REROLLED * harm / max(hurt, 1.0)
    for tool in range(len(strikes)):
        for roll in range(len(opening)):
            strike = strikes[u(tool), u(roll)]
            value[u(tool), u(roll)] += rate * (min(strike[BLOCK], worst) + strike[HEAL])
