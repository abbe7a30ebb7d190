"""The Farkle rule file, as frozen data."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, field_validator, model_validator

from ..core.dice import EACH_FACE, MAX_DICE, Die, Face
from ..core.errors import InputError, shown
from ..core.limits import whole
from ..core.model import Model, Name, Points, Whole, spelling
from ..core.rulefile import RuleBook, to_toml
from .shop_rules import ShopRules

MOST_ALIKE = 6

_LIST_OR_NOT = Discriminator(lambda value: "<list>" if isinstance(value, list | tuple) else "<one>")


class Group(Model):
    """Dice that score together."""

    faces: Annotated[tuple[Face, ...], Field(min_length=1, max_length=MAX_DICE)]
    points: Points

    @field_validator("faces")
    @classmethod
    def _at_most_six_alike(cls, faces: tuple[int, ...]) -> tuple[int, ...]:
        if max(Counter(faces).values()) > MOST_ALIKE:
            raise ValueError(f"should have at most {MOST_ALIKE} dice alike")
        return tuple(sorted(faces))


class Scoring(Model):
    """What each group is worth. A group worth 0 is off."""

    singles: Annotated[tuple[Points, ...], EACH_FACE]
    triples: Annotated[tuple[Points, ...], EACH_FACE]
    more_of_a_kind: Annotated[
        Annotated[tuple[Points, ...], Field(min_length=3, max_length=3), Tag("<list>")]
        | Annotated[Literal["double", "add", "none"], BeforeValidator(spelling), Tag("<one>")],
        _LIST_OR_NOT,
    ]
    straight: Points
    low_straight: Points
    high_straight: Points
    three_pairs: Points
    four_and_pair: Points
    two_triples: Points
    nothing_scores: Points
    groups: Annotated[tuple[Group, ...], Field(max_length=1000)]


class TurnRules(Model):
    """What a player may do in a turn."""

    minimum: Points
    must_keep_all: bool
    must_roll_hot_dice: bool
    third_farkle_penalty: Points


class MatchRules(Model):
    """How a match is won. A single turn does not depend on these."""

    target: Annotated[Points, Field(ge=1)]
    opening: Points
    ending: Annotated[Literal["immediate", "final-round"], BeforeValidator(spelling)]


class Rules(Model):
    """A whole rule file."""

    name: Name
    dice: Annotated[
        Annotated[Whole, Field(ge=1, le=MAX_DICE), Tag("<one>")]
        | Annotated[tuple[Die, ...], Field(min_length=1, max_length=MAX_DICE), Tag("<list>")],
        _LIST_OR_NOT,
    ]
    scoring: Scoring
    turn: TurnRules
    match: MatchRules
    shop: ShopRules

    @model_validator(mode="after")
    def _dice_fit(self) -> Self:
        if self.dice_count > MAX_DICE:
            raise ValueError(f"too many dice: {self.dice_count}, where the limit is {MAX_DICE}")
        weights_of: dict[str, tuple[int, ...]] = {}
        for die in self.dice_set:
            name = str(die.name).casefold()
            if weights_of.setdefault(name, die.whole_weights) != die.whole_weights:
                raise ValueError(f"two different dice are both named {shown(die.name)}")
        return self

    @property
    def dice_set(self) -> tuple[Die, ...]:
        """Each die of the set in the file's order. Unnamed entries are d1, d2 and so on."""
        entries = (Die(count=self.dice),) if isinstance(self.dice, int) else self.dice
        return tuple(
            Die(name=entry.name or f"d{place}", weights=entry.weights)
            for place, entry in enumerate(entries, 1)
            for _ in range(entry.count)
        )

    @property
    def dice_count(self) -> int:
        return self.dice if isinstance(self.dice, int) else sum(die.count for die in self.dice)

    @property
    def label(self) -> str:
        """The name, marked as changed if it is a preset's but the settings are not."""
        if self.name not in RULE_BOOK.presets():
            return self.name
        same = RULE_BOOK.load(self.name).model_copy(update={"dice": self.dice}) == self
        return self.name if same else f"{self.name} with changes"

    def with_dice(self, count: int) -> Self:
        """The same rules for `count` dice. A set of unlike dice is cut to its first `count`."""
        count = whole("the number of dice", count, 1, MAX_DICE)
        if count == self.dice_count:
            return self
        if isinstance(self.dice, int):
            return self.set({"dice": count})
        if len({die.whole_weights for die in self.dice_set}) == 1:
            return self.set({"dice": [self.dice[0].set({"count": count})]})
        if count > self.dice_count:
            raise InputError(f"these rules list {self.dice_count} unlike dice, not {count}")
        return self.set({"dice": self.dice_set[:count]})

    def turn_rules(self) -> Self:
        """Only what a plain turn depends on, so that games that differ elsewhere share tables."""
        default = RULE_BOOK.load(RULE_BOOK.default)
        same = {"name": default.name, "match": default.match, "shop": default.shop}
        return self.model_copy(update=same)

    def to_toml(self) -> str:
        """A complete rule file that loads as these rules."""
        return to_toml(self)


RULE_BOOK = RuleBook(Rules, Path(__file__).parent / "presets", default="not-farkle")
