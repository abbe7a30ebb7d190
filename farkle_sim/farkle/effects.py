"""Effects: data that bend the rules for their owner, and what fires when a trigger comes."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from ..core.dice import MAX_DICE
from ..core.model import Model, Points, Real, Whole, key_spelling

Trigger = Literal["start", "rules", "hot_dice", "farkle", "bank"]
Stock = tuple[int, ...]  # for each effect, its uses left, or its copies if it has no limit

_ACTIONS = {
    "start": ("banks",),
    "rules": ("add_dice",),
    "hot_dice": ("add", "times"),
    "farkle": ("rescue", "keep_share"),
    "bank": ("add", "times"),
}
_Uses = Annotated[Whole, Field(ge=1, le=100)]


class Effect(Model):
    """A trigger, an action, and perhaps a condition and a number of uses."""

    on: Annotated[Trigger, BeforeValidator(key_spelling)]
    banks: _Uses | None = None
    add_dice: Annotated[Whole, Field(ge=1, le=MAX_DICE)] | None = None
    add: Points | None = None
    times: Annotated[Real, Field(gt=0, le=100)] | None = None
    rescue: Literal[True] | None = None
    keep_share: Annotated[Real, Field(gt=0, le=1)] | None = None
    min_turn_score: Points | None = None
    uses_per_turn: _Uses | None = None
    uses_per_game: _Uses | None = None
    forced: bool | None = None

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        allowed = _ACTIONS[self.on]
        given = {a for a in itertools.chain(*_ACTIONS.values()) if getattr(self, a) is not None}
        if not given or not given <= set(allowed):
            wrong = f", not {', '.join(sorted(given - set(allowed)))}" if given else ""
            raise ValueError(f"an effect on {self.on} needs {' or '.join(allowed)}{wrong}")
        if self.rescue and self.keep_share:
            raise ValueError("rescue and keep_share are two effects; list them apart")
        if self.uses_per_turn and self.uses_per_game:
            raise ValueError("give uses_per_turn or uses_per_game, not both")
        if self.at_once and (self.uses or self.min_turn_score):
            raise ValueError(f"an effect on {self.on} acts at once, with no uses or condition")
        if not self.uses and (self.rescue or (self.on == "hot_dice" and self.times)):
            action = "a rescue" if self.rescue else "a multiplier on hot dice"
            raise ValueError(f"{action} compounds for ever without uses_per_turn or uses_per_game")
        if self.on == "hot_dice" and self.factor.denominator != 1:
            raise ValueError("times on hot dice must be a whole number")
        if max(self.factor.denominator, self.share.denominator) > 1000:
            raise ValueError("give times and keep_share to at most three decimal places")
        return self

    @property
    def at_once(self) -> bool:
        """Whether it acts on being gained, and so is never held."""
        return self.on in ("start", "rules")

    @property
    def uses(self) -> int | None:
        return self.uses_per_turn or self.uses_per_game

    @property
    def mid_turn(self) -> bool:
        """Whether it can be spent while the turn goes on."""
        return bool(self.uses) and (self.on == "hot_dice" or bool(self.rescue))

    @property
    def factor(self) -> Fraction:
        return Fraction(str(self.times or 1))

    @property
    def share(self) -> Fraction:
        return Fraction(str(self.keep_share or 0))


class Firing(NamedTuple):
    """One way for a trigger to go. It turns the turn score into `points`."""

    fired: tuple[int, ...]  # effects
    stock: Stock  # afterwards
    add: int
    times: Fraction
    rescued: bool = False

    def points(self, turn_score: int) -> int:
        """Adds come before multipliers, and points round down once."""
        return math.floor((turn_score + self.add) * self.times)


@dataclass(frozen=True)
class Kit:
    """The effects that a player may hold. An `eager` player spends each use at the first chance."""

    effects: tuple[Effect, ...]
    eager: bool = False

    @property
    def cuts(self) -> list[int]:
        """The turn scores from which `firings` can differ."""
        return sorted({0, *(effect.min_turn_score or 0 for effect in self.effects)})

    def firings(self, trigger: Trigger, stock: Stock, turn_score: int) -> list[Firing]:
        """The player's options, from the fewest uses spent. One trigger spends one use of each."""
        ready = [
            i
            for i, effect in enumerate(self.effects)
            if effect.on == trigger and stock[i] and turn_score >= (effect.min_turn_score or 0)
        ]
        # One rescue is enough, and one that comes back next turn is the cheaper.
        rescues = sorted(
            (i for i in ready if self.effects[i].rescue),
            key=lambda i: not self.effects[i].uses_per_turn,
        )
        saved = [Firing((i,), self._spend(stock, (i,)), 0, Fraction(1), True) for i in rescues]
        if forced := [firing for firing in saved if not self._optional(firing.fired[0])]:
            # The farkle cannot stand, but an optional rescue may be spent in its place.
            return forced[:1] + [firing for firing in saved if firing not in forced]
        sure = [i for i in ready if not self._optional(i)]
        optional = [i for i in ready if i not in sure + rescues]
        picks = (itertools.combinations(optional, n) for n in range(len(optional) + 1))
        together = (tuple(sorted((*sure, *pick))) for pick in itertools.chain(*picks))
        return [self._fire(trigger, stock, fired) for fired in together] + saved

    def _optional(self, effect: int) -> bool:
        return bool(self.effects[effect].uses) and not (self.effects[effect].forced or self.eager)

    def _spend(self, stock: Stock, fired: tuple[int, ...]) -> Stock:
        return tuple(n - bool(i in fired and self.effects[i].uses) for i, n in enumerate(stock))

    def _fire(self, trigger: Trigger, stock: Stock, fired: tuple[int, ...]) -> Firing:
        acting = [
            self.effects[i] for i in fired for _ in range(1 if self.effects[i].uses else stock[i])
        ]
        if trigger == "farkle":
            times = min(sum((effect.share for effect in acting), Fraction(0)), Fraction(1))
        else:
            times = math.prod((effect.factor for effect in acting), start=Fraction(1))
        add = sum(effect.add or 0 for effect in acting)
        return Firing(fired, self._spend(stock, fired), add, times)
