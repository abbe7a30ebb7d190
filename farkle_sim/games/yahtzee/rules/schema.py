"""The rule file of a scorecard."""

import functools
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from farkle_sim.core.config.model import Labelled, Model, Name, Whole, spelling
from farkle_sim.core.config.rulefile import RuleBook
from farkle_sim.core.dice import Face, Weights
from farkle_sim.core.parsing.names import plain_name
from farkle_sim.engines.reroll.conditions import Pattern, Rolls

from .box_names import same_box, unknown_box
from .changes import respelled

MAX_BOXES = 22
MAX_DICE = 8
MAX_POINTS = 10_000

Points = Annotated[Whole, Field(ge=0, le=MAX_POINTS)]


def _points(value: object) -> object:
    word = spelling(value)
    if isinstance(word, str) and re.fullmatch(r"\d{1,9}", word):  # in quotes, as any number may be
        word = int(word)
    if word in ("sum", "matched") or (type(word) is int and 0 <= word <= MAX_POINTS):
        return word
    raise ValueError(f'should be "sum", "matched" or a whole number from 0 to {MAX_POINTS:,}')


class Box(Pattern):
    """With a `face`, a box of the upper half. Any other scores `points` if its pattern is met."""

    name: Annotated[Name, BeforeValidator(spelling)]
    face: Face | None = None
    points: Annotated[int | Literal["sum", "matched"], BeforeValidator(_points)] | None = None

    @model_validator(mode="after")
    def _one_way_to_score(self) -> Self:
        if self.face and (self.condition or self.points is not None):
            raise ValueError(f"{self.name} has a face, so it takes no points and no condition")
        if not self.face and self.points is None:
            raise ValueError(f"{self.name} needs a face, or points")
        return self


class Upper(Model):
    target: Points
    bonus: Points


class Further(Model):
    """For a roll that would fill `box`, once that is filled."""

    box: Annotated[Name, BeforeValidator(spelling)]
    bonus: Points  # if the box holds points
    joker: Annotated[Literal["forced", "free", "none"], BeforeValidator(spelling)]


class YahtzeeRules(Labelled):
    dice: Annotated[Whole, Field(ge=1, le=MAX_DICE)]
    rolls: Rolls
    weights: Weights
    boxes: Annotated[tuple[Box, ...], Field(min_length=1, max_length=MAX_BOXES)]
    upper: Upper
    further: Further

    @classmethod
    def respelled(cls, data: dict[str, Any], path: list[str], value: Any) -> tuple[list[str], Any]:
        return respelled(data["boxes"], path, value)

    @field_validator("further")
    @classmethod
    def _names_a_box(cls, further: Further, info: ValidationInfo) -> Further:
        boxes = info.data.get("boxes", ())
        names = [box.name for box in boxes]
        if name := same_box(further.box, names):
            return further.model_copy(update={"box": name})
        # A card may drop its Yahtzee box and leave this table as it was.
        dropped = same_box(further.box, ["yahtzee"]) and all(
            box.alike != info.data.get("dice") for box in boxes
        )
        if boxes and not dropped and (further.bonus or further.joker != "none"):
            raise ValueError(unknown_box(further.box, names))
        return further

    @model_validator(mode="after")
    def _boxes_differ(self) -> Self:
        names, faces = [plain_name(name) for name in self.names], [box.face for box in self.boxes]
        for box, name in zip(self.boxes, names, strict=True):
            if names.count(name) > 1:
                raise ValueError(f"two boxes are named {box.name}")
            if box.face and faces.count(box.face) > 1:
                raise ValueError(f"two boxes count the face {box.face}")
            if box.name == self.further.box and not (box.alike and box.points):
                raise ValueError(
                    f"further.box should score for dice alike, and {box.name} does not"
                )
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(box.name for box in self.boxes)

    @property
    def label(self) -> str:
        return self.name if self.preset or self.name not in _presets() else f"{self.name}, changed"

    @property
    def preset(self) -> str | None:
        """The name, if these are that preset's rules."""
        return self.name if _presets().get(self.name) == self else None


Source = str | PathLike[str] | Mapping[str, object] | YahtzeeRules

RULE_BOOK = RuleBook(YahtzeeRules, Path(__file__).parents[1] / "presets", default="yahtzee")


@functools.cache
def _presets() -> dict[str, YahtzeeRules]:
    return {name: RULE_BOOK.load(name) for name in RULE_BOOK.presets()}
