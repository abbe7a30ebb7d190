"""All that a player brings to one turn: rules, dice, effects and their uses."""

import functools
import itertools
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from farkle_sim.core.dice import MAX_DICE, Die
from farkle_sim.core.errors import InputError

from ..rules.actions import Trigger
from ..rules.relics import ordinary
from ..rules.schema import Rules
from ..rules.scoring_table import ScoringTable
from .effect_set import Charges, EffectSet
from .hands import Hands
from .roll_classes import plain_roll_classes


@dataclass(frozen=True)
class TurnConfig:
    """Effects on the rules are part of `rules`. Those that a turn triggers are the `effect_set`."""

    rules: Rules
    effect_set: EffectSet
    charges: Charges  # the most that the turn can begin with
    extra_dice: int = 0
    hot_dice_return_extra: bool = True
    bank_after: frozenset[int] = frozenset()  # rescues after which the player need not roll

    @classmethod
    def of(cls, rules: Rules, *, eager: bool = False, standing: int = 0) -> "TurnConfig":
        effect_set = EffectSet.of(rules.relics)
        standing *= any(effect.standing == standing for effect in effect_set.effects)
        return cls(rules, replace(effect_set, eager=eager, standing=standing), effect_set.full)

    @functools.cached_property
    def scoring_table(self) -> ScoringTable:
        return self.rules._scoring_table

    @functools.cached_property
    def spare(self) -> Die:
        return ordinary(self.rules.dice_set)

    @functools.cached_property
    def dice(self) -> tuple[Die, ...]:
        """Those that the turn begins with."""
        return *self.rules.dice_set, *[self.spare] * self.extra_dice

    @functools.cached_property
    def every_die(self) -> tuple[Die, ...]:
        """With all that effects can add before a roll."""
        dice = *self.dice, *[self.spare] * self.added((0,) * len(self.charges))
        if len(dice) > MAX_DICE:
            raise InputError(f"too many dice: effects bring {len(dice)} (limit {MAX_DICE})")
        return dice

    def added(self, charges: Charges) -> int:
        """The most dice that can have joined a hand by the time that this charge state is left."""
        return sum(
            effect.meaning.dice * (most - left if effect.uses else most)
            for effect, most, left in zip(
                self.effect_set.effects, self.charges, charges, strict=True
            )
            if effect.on == "before_roll"
        )

    @functools.cached_property
    def hands(self) -> Hands:
        return Hands.of(self.every_die)

    @functools.cached_property
    def full(self) -> int:
        return self.hands.holding(self.dice)

    @functools.cached_property
    def own_hands(self) -> list[int]:
        """Each of `Hands.of(self.dice)`, as one of `hands`."""
        own = Hands.of(self.dice)
        each = ([own.kinds[kind] for kind in own.dice(hand)] for hand in range(own.full + 1))
        return list(map(self.hands.holding, each))

    @functools.cached_property
    def returned(self) -> int:
        """The hand that hot dice bring back."""
        return self.full if self.hot_dice_return_extra else self.hands.holding(self.rules.dice_set)

    def joined(self, hand: int, dice: int, charges: Charges) -> int:
        """The hand once that many join it. An effect with no limit brings the same dice back."""
        if not dice:
            return hand
        stride = self.hands.holding([self.spare])
        kind = self.hands.strides.index(stride)
        unused = self.hands.kinds[kind].count - self.hands.counts(hand)[kind]
        room = len(self.dice) + self.added(charges) - self.hands.size(hand)
        return hand + stride * max(min(dice, unused, room), 0)

    def scoring_chance(self, hand: int) -> float:
        found, chance = plain_roll_classes(self.scoring_table, self.hands, hand)
        return float(chance[found.choices > 0].sum())

    @functools.cached_property
    def endless_rescue(self) -> bool:
        return any(effect.meaning.rescue and not effect.uses for effect in self.effect_set.effects)

    def counts(self, whole_game: bool = False) -> list[range]:
        """For each effect, the uses that it can have left in this turn, or in any of the game."""
        return [
            range(0 if e.mid_turn or (whole_game and e.uses_per_game) else n, n + 1)
            for e, n in zip(self.effect_set.effects, self.charges, strict=True)
        ]

    def charge_states(self, whole_game: bool = False) -> list[Charges]:
        """In order, so that spending a use always leads to an earlier one."""
        return list(itertools.product(*self.counts(whole_game)))

    def size(self, whole_game: bool = False) -> float:
        """Roughly how many choices its table has, without building it."""
        held = [e for e, n in zip(self.effect_set.effects, self.charges, strict=True) if n]
        dice = len(self.every_die)
        changes = sum(
            sum(math.comb(dice, n + 1) for n in range(e.most_rerolled or 1))
            + (6 if e.most_rerolled else 0)
            for e in held
            if e.on == "rolled"
        ) * 2 ** sum(e.on == "rolled" and not e.uses for e in held)
        ways = 2 ** sum(e.on == "keep" and bool(e.uses) for e in held)
        spans = len(self.effect_set.cuts("before_roll", "rolled", "keep", "farkle"))
        a_charge_state: float = (
            self.hands.all_rolls() * (ways + changes) / 2 + 200 * self.hands.full
        )
        return math.prod(map(len, self.counts(whole_game))) * spans * a_charge_state


ROLL_TRIGGERS: tuple[Trigger, ...] = ("before_roll", "rolled", "keep", "farkle")


class RollContext(NamedTuple):
    """All that decides how a roll can go on."""

    charges: Charges
    cut: int  # the highest that the turn score has reached, of the conditions on it
    hand: int
    changed: tuple[int, ...] = ()  # effects with no limit that have acted on this roll
