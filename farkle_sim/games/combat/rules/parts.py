"""The parts of a fight as data: faces, dice, tools, relics and enemies."""

import functools
import re
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from farkle_sim.core.config.model import MAX_POINTS, Model, Name, Points, Real, Whole
from farkle_sim.core.config.rulefile import read_toml
from farkle_sim.core.dice import MAX_WEIGHT_RATIO, Weight, can_be_rolled
from farkle_sim.core.errors import InputError, shown
from farkle_sim.core.parsing.names import look_up
from farkle_sim.core.text import counted
from farkle_sim.engines.reroll.conditions import MAX_ROLLS, Count, Pattern, listed

MAX_SIDES = 20
MAX_ATTACKS = 100
NOTATION = r"\s*(\d{0,3})[dD](\d{1,3})\s*"  # "2d8"
KINDS = {"tool": "tools", "relic": "relics", "face": "faces", "enemy": "enemies"}

Health = Annotated[Whole, Field(ge=1, le=MAX_POINTS)]
Change = Annotated[Whole, Field(ge=-MAX_POINTS, le=MAX_POINTS)]
Factor = Annotated[Real, Field(ge=0, le=1000)]


@functools.cache
def content(kind: str) -> dict[str, dict[str, Any]]:
    """The shipped parts of a kind, by name."""
    parts = read_toml(Path(__file__).parents[1] / "data" / "content.toml")[KINDS[kind]]
    return {part["name"]: part for part in parts}


def _shipped(kind: str) -> Callable[[object], object]:
    def read(value: object) -> object:
        if isinstance(value, str):
            return content(kind)[look_up(kind, value, content(kind))]
        return value

    return read


def either_spelling(data: Any) -> Any:
    if isinstance(data, dict) and "armor" in data:
        return {key: item for key, item in data.items() if key != "armor"} | {
            "armour": data["armor"]
        }
    return data


class Effects(Model):
    name: Name | None = None
    block: Points | None = None
    heal: Points | None = None
    poison: Points | None = None

    def _effects(self) -> list[str]:
        effects = ("block", "heal", "poison")
        return [f"{key} {getattr(self, key):,}" for key in effects if getattr(self, key)]


class Face(Effects):
    pips: Points
    weight: Weight | None = None
    critical: Factor | None = None

    @model_validator(mode="before")
    @classmethod
    def _short(cls, data: object) -> object:
        return {"pips": data} if isinstance(data, int | float) else _shipped("face")(data)

    @property
    def share(self) -> float:
        return 1.0 if self.weight is None else self.weight

    @property
    def about(self) -> str:
        parts = [counted(self.pips, "pip"), *self._effects()]
        parts += [] if self.critical is None else [f"critical x{self.critical:g}"]
        return ", ".join(parts + ([f"weight {self.share:g}"] if self.share != 1 else []))

    def crafted_on(self, die: Sequence["Face"], side: int) -> "Face":
        """With the weight of that side. A weight of its own counts in the die's median sides."""
        usual = statistics.median_low(face.share for face in die if face.share)
        weight = die[side].weight if self.weight is None else self.weight * usual
        return self.model_copy(update={"weight": weight})

    def __str__(self) -> str:
        """As it is typed in a roll."""
        return self.name or str(self.pips)


def craftable(face: Face) -> Face:
    if not face.share:
        raise InputError(f"the face {face} has weight 0, so once crafted it would never show")
    if not 1 / MAX_WEIGHT_RATIO <= face.share <= MAX_WEIGHT_RATIO:
        raise InputError(
            f"the weight of the face {face} should be within a factor of "
            f"{MAX_WEIGHT_RATIO:,.0f} of 1"
        )
    return face


def _not_a_die(typed: object) -> str:
    """What a die looks like, and how to write what was probably meant."""
    text = f'a die is a list of faces, a table, or written like "3d6", not {shown(typed)}'
    if type(typed) is int:
        return f'{text}; three dice are ["d6", "d6", "d8"], and one with those faces is [[6, 6, 8]]'
    if isinstance(typed, str) and typed.strip().isdecimal():
        return f"{text}; a number of fair dice has no quotes, as in dice = 5"
    if isinstance(typed, str) and re.fullmatch(NOTATION + r"[+-]\s*\d+\s*", typed):
        return f"{text}; a bonus is a relic, as in relics = [{{ add = 2 }}]"
    return text


class CombatDie(Model):
    faces: Annotated[tuple[Face, ...], Field(min_length=1, max_length=MAX_SIDES)]
    count: Count = 1
    name: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _short(cls, data: object) -> object:
        """A list of faces, `"2d8"`, or a table with `sides` or `weights`."""
        if isinstance(data, str) and (found := re.fullmatch(NOTATION, data)):
            data = {"count": int(found[1] or 1), "sides": int(found[2])}
        if isinstance(data, list | tuple):
            return {"faces": data}
        if isinstance(data, cls):
            return data
        if not isinstance(data, dict):
            raise ValueError(_not_a_die(data))
        die = {key: value for key, value in data.items() if key not in ("sides", "weights")}
        sides, weights = data.get("sides", 6), data.get("weights")
        if type(sides) is not int or not 1 <= sides <= MAX_SIDES:
            raise ValueError(f"a die has 1 to {MAX_SIDES} sides")
        if "sides" in data and "faces" in data:
            raise ValueError("give a die its sides or its faces, not both")
        faces = die.setdefault("faces", list(range(1, sides + 1)))
        if weights is not None and isinstance(faces, list | tuple):
            if not isinstance(weights, list | tuple) or len(weights) != len(faces):
                raise ValueError(f"give a weight for each of its {len(faces)} faces")
            tables = (Face.read(face).to_dict() for face in faces)
            die["faces"] = [face | {"weight": w} for face, w in zip(tables, weights, strict=True)]
        return die

    @model_validator(mode="after")
    def _rolls(self) -> Self:
        try:
            can_be_rolled(tuple(face.share for face in self.faces))
        except ValueError as error:
            raise ValueError(f"its weights {error}") from None
        return self


FAIR = tuple(range(1, 7))


class Tool(Pattern, Effects):
    """If its condition is met."""

    add: Change | None = None
    times: Factor | None = None
    flat: Change | None = None

    @property
    def about(self) -> str:
        parts = [
            self.add and f"{self.add:+,} pips",
            self.times is not None and f"x{self.times:g}",
            self.flat and f"{self.flat:+,} flat",
            *self._effects(),
        ]
        effect = ", ".join(str(part) for part in parts if part)
        return f"{self.condition}: {effect}" if self.condition else effect

    def __str__(self) -> str:
        return self.name or self.about or "bare hands"


class CombatRelic(Tool):
    """`rolls`, `dice` and `armour` act whatever is rolled."""

    rolls: Annotated[Whole, Field(ge=-MAX_ROLLS, le=MAX_ROLLS)] | None = None
    dice: Annotated[Points, Field(le=10)] | None = None
    armour: Points | None = None

    _spelled = model_validator(mode="before")(either_spelling)

    @model_validator(mode="after")
    def _always(self) -> Self:
        if self.condition and (self.rolls or self.dice or self.armour):
            raise ValueError("a relic that adds rolls, dice or armour takes no condition")
        return self

    @property
    def about(self) -> str:
        parts = [
            self.rolls and ("+" if self.rolls > 0 else "") + counted(self.rolls, "roll"),
            self.dice and f"+{counted(self.dice, 'die', 'dice')}",
            self.armour and f"armour {self.armour:,}",
            super().about,
        ]
        return ", ".join(str(part) for part in parts if part)


class Enemy(Model):
    name: Name | None = None
    health: Health
    attacks: Annotated[
        tuple[Points, ...], BeforeValidator(listed), Field(min_length=1, max_length=MAX_ATTACKS)
    ]
    random: bool = False
    armour: Points = 0
    poison_decay: Points = 1

    _spelled = model_validator(mode="before")(either_spelling)

    @property
    def about(self) -> str:
        order = " at random" if self.random else (" in turn" if len(self.attacks) > 1 else "")
        parts = [f"health {self.health:,}", f"attacks {' '.join(map(str, self.attacks))}{order}"]
        if self.armour:
            parts.append(f"armour {self.armour:,}")
        return ", ".join(
            parts + ([f"poison falls by {self.poison_decay}"] if self.poison_decay != 1 else [])
        )

    def __str__(self) -> str:
        return self.name or "the enemy"


NewFace = Annotated[Face, AfterValidator(craftable)]
# In a rule file each may be the name of a shipped one.
AnyTool = Annotated[Tool, BeforeValidator(_shipped("tool"))]
AnyRelic = Annotated[CombatRelic, BeforeValidator(_shipped("relic"))]
AnyEnemy = Annotated[Enemy, BeforeValidator(_shipped("enemy"))]
