"""A fight file: the hero, an enemy, and a run."""

import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from farkle_sim.core.config.model import Labelled, Model, Points, Whole, key_spelling, spelling
from farkle_sim.core.config.rulefile import RuleBook
from farkle_sim.core.dice import MAX_DICE
from farkle_sim.core.errors import InputError
from farkle_sim.engines.reroll.conditions import MAX_ROLLS, Count, Rolls, listed

from .parts import (
    FAIR,
    AnyEnemy,
    AnyRelic,
    AnyTool,
    CombatDie,
    CombatRelic,
    Enemy,
    Face,
    Health,
    NewFace,
    Tool,
    either_spelling,
)

MAX_TOOLS = 40
MAX_FIGHTS = 50
MAX_PARTS = 200

T = TypeVar("T")
Some = Annotated[tuple[T, ...], BeforeValidator(listed), Field(max_length=MAX_PARTS)]
Faces = tuple[Face, ...]
Dice = Annotated[
    Annotated[Count, Tag("<count>")] | Annotated[Some[CombatDie], Tag("<list>")],
    Discriminator(lambda dice: "<count>" if isinstance(dice, int | float) else "<list>"),
]


class Hero(Model):
    health: Health
    max_health: Health | None = None  # by default, `health`
    armour: Points = 0
    dice: Dice = 5
    rolls: Rolls = 3
    tools: Some[AnyTool] = ()
    draw: Annotated[Literal["rotation", "deck", "random"], BeforeValidator(spelling)] = "rotation"
    relics: Some[AnyRelic] = ()

    _spelled = model_validator(mode="before")(either_spelling)

    @model_validator(mode="after")
    def _can_fight(self) -> Self:
        if self.health > self.most_health:
            raise ValueError(f"health is {self.health:,}, above max_health")
        if len(self.tools) > MAX_TOOLS:
            raise ValueError(f"a hero has at most {MAX_TOOLS} tools")
        dice, rolls = len(with_relics(self.own_dice, self.relics)), self.rolls_with(self.relics)
        if not (1 <= dice <= MAX_DICE and rolls <= MAX_ROLLS):
            raise ValueError(
                f"with relics, a hero has 1 to {MAX_DICE} dice and at most {MAX_ROLLS} rolls"
            )
        return self

    @property
    def most_health(self) -> int:
        return self.max_health or self.health

    @property
    def own_dice(self) -> tuple[Faces, ...]:
        """One by one, without those that relics add."""
        if isinstance(self.dice, int):
            return (fair_die(),) * self.dice
        return tuple(die.faces for die in self.dice for _ in range(die.count))

    @property
    def hand(self) -> tuple[Tool, ...]:
        """The tools, or one that does nothing."""
        return self.tools or (Tool(),)

    def rolls_with(self, relics: Iterable[CombatRelic]) -> int:
        return max(self.rolls + sum(relic.rolls or 0 for relic in relics), 1)

    def armour_with(self, relics: Iterable[CombatRelic]) -> int:
        return self.armour + sum(relic.armour or 0 for relic in relics)


@functools.cache
def fair_die() -> Faces:
    return tuple(Face(pips=pips) for pips in FAIR)


def with_relics(dice: tuple[Faces, ...], relics: Iterable[CombatRelic]) -> tuple[Faces, ...]:
    return dice + (fair_die(),) * sum(relic.dice or 0 for relic in relics)


class RunRules(Model):
    """The rewards are those listed, or else all the shipped ones of their kind."""

    enemies: Annotated[Some[AnyEnemy], Field(min_length=1, max_length=MAX_FIGHTS)]
    offers: Annotated[Whole, Field(ge=0, le=10)] = 3
    heal: Points = 15
    tools: Some[AnyTool] | None = None
    relics: Some[AnyRelic] | None = None
    faces: Some[NewFace] | None = None


class CombatRules(Labelled):
    hero: Hero
    enemy: AnyEnemy | None = None
    run: RunRules | None = None

    def set(self, changes: Mapping[str, object]) -> Self:
        """A change to an enemy or a run that the file leaves out starts from the one in play."""
        keys = {str(key_spelling(key)) for key in changes}
        whole: dict[str, object] = {}
        if self.run and not self.enemy and any(key.startswith("enemy.") for key in keys):
            whole["enemy"] = self.foe
        if not self.run and "run.enemies" not in keys and any(k.startswith("run.") for k in keys):
            whole["run"] = self.run_played
        return super().set(whole | dict(changes))

    @property
    def foe(self) -> Enemy:
        """The enemy of a single fight: failing that, the last of the run."""
        if not (self.enemy or self.run):
            raise InputError(f"{self.name} has no [enemy] to fight")
        return self.enemy or self.run_played.enemies[-1]

    @property
    def run_played(self) -> RunRules:
        """The run: failing that, the shipped one."""
        return self.run or RULE_BOOK.load(None).run_played


RULE_BOOK = RuleBook(CombatRules, Path(__file__).parents[1] / "presets", "delve", inherits=False)
