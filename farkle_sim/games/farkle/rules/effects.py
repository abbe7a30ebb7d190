"""An effect: data that bend the rules for their owner. Relics and perks are both made of these."""

from fractions import Fraction
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from farkle_sim.core.config.model import Model, Name, Points, Real, Whole, key_spelling
from farkle_sim.core.dice import MAX_DICE, Face

from .catalog import NamedDie
from .groups import ALIKE_KINDS, SHAPES, Faces, GroupFaces, GroupKey, kind_of
from .scoring_table import ScoringGroup

Trigger = Literal["start", "rules", "before_roll", "rolled", "keep", "hot_dice", "farkle", "bank"]

_LIMITS = ("uses_per_turn", "uses_per_game", "forced", "min_turn_score", "behind", "ahead")
_DICE_LEFT = ("dice_left", "min_dice_left", "max_dice_left")
_TARGETS = ("group", "face", "faces")

# For each trigger, its actions, and then the other keys that go with it.
_KEYS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "start": (("head_start", "banks", "switch_off"), ("forced",)),
    "rules": (("points", "wild", "add_dice", "swap_die"), (*_TARGETS, "die", "forced")),
    "before_roll": (("add_dice",), (*_LIMITS, *_DICE_LEFT)),
    "rolled": (("reroll", "turn_to"), ("face", "matching", *_LIMITS, *_DICE_LEFT)),
    "keep": (("add", "times"), (*_TARGETS, *_LIMITS, *_DICE_LEFT)),
    "hot_dice": (("add", "times"), _LIMITS),
    "farkle": (("rescue", "keep_share"), (*_LIMITS, *_DICE_LEFT)),
    "bank": (("add", "times"), (*_LIMITS, *_DICE_LEFT)),
}
_APART = (
    ("rescue", "keep_share"),
    ("reroll", "turn_to"),
    ("uses_per_turn", "uses_per_game"),
    ("behind", "ahead"),
    ("faces", "group"),
    ("faces", "face"),
)
_NEEDS = {"die": "add_dice", "matching": "reroll"}


_Uses = Annotated[Whole, Field(ge=1, le=100)]
_Dice = Annotated[Whole, Field(ge=1, le=MAX_DICE)]


class Effect(Model):
    """A trigger, an action, and perhaps conditions and a number of uses."""

    on: Annotated[Trigger, BeforeValidator(key_spelling)]

    head_start: Points | None = None
    banks: _Uses | None = None
    switch_off: Literal[True] | Name | None = None  # all rivals' relics, or those of a tier or name
    points: Points | None = None
    wild: Face | None = None
    add_dice: _Dice | None = None
    die: NamedDie | None = None
    swap_die: NamedDie | None = None
    reroll: _Dice | None = None
    matching: bool | None = None
    turn_to: Face | None = None
    add: Points | None = None
    times: Annotated[Real, Field(gt=0, le=100)] | None = None
    rescue: Literal[True] | None = None
    keep_share: Annotated[Real, Field(gt=0, le=1)] | None = None

    group: Annotated[GroupKey | None, BeforeValidator(key_spelling)] = None
    face: Face | None = None
    faces: GroupFaces | None = None
    dice_left: _Dice | None = None
    min_dice_left: _Dice | None = None
    max_dice_left: _Dice | None = None
    min_turn_score: Points | None = None
    behind: Literal[True] | None = None
    ahead: Literal[True] | None = None

    uses_per_turn: _Uses | None = None
    uses_per_game: _Uses | None = None
    forced: bool | None = None

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        actions, others = _KEYS[self.on]
        given = {key for key, value in self if value is not None} - {"on"}
        if stray := sorted(given - {*actions, *others}):
            raise ValueError(
                f"{stray[0]} does not go with an effect on {self.on}, "
                f"which takes {', '.join((*actions, *others))}"
            )
        if not given & set(actions):
            raise ValueError(f"an effect on {self.on} needs {' or '.join(actions)}")
        for pair in _APART:
            if given >= set(pair):
                raise ValueError(f"give {' or '.join(pair)}, not both")
        for key, needed in _NEEDS.items():
            if key in given and needed not in given:
                raise ValueError(f"{key} goes with {needed}")
        if self.on == "rules" and self.targeted != ("points" in given):
            raise ValueError("points go with the group, face or faces that they price")
        return self

    @model_validator(mode="after")
    def _values_make_sense(self) -> Self:
        if self.group and self.face and kind_of(self.group) not in ALIKE_KINDS:
            raise ValueError(f"face goes with a group of like dice, not with {self.group}")
        if self.on == "rules" and self.face and not self.group:
            raise ValueError("face needs a group too, such as single or triple")
        if self.on == "hot_dice" and self.factor < 1:
            raise ValueError("times on hot dice should be at least 1")
        if max(self.factor.denominator, self.share.denominator) > 1000:
            raise ValueError("give times and keep_share to at most three decimal places")
        if not any(map(self.fits, range(1, MAX_DICE + 1))):
            raise ValueError("no number of dice left meets its conditions")
        if self.turn_to and self.turn_to == self.face:
            raise ValueError("turn_to and face are the same, so it would change nothing")
        if any(die and die.count > 1 for die in (self.die, self.swap_die)):
            raise ValueError("give one die, with no count")
        return self

    @property
    def in_turn(self) -> bool:
        """Whether a turn triggers it."""
        return self.on not in ("start", "rules")

    @property
    def uses(self) -> int | None:
        return self.uses_per_turn or self.uses_per_game

    @property
    def mid_turn(self) -> bool:
        """Whether it can be spent while the turn goes on."""
        return bool(self.uses) and self.on != "bank" and not self.keep_share

    @property
    def compounds(self) -> bool:
        return self.on == "hot_dice" and self.factor > 1 and not self.uses

    @property
    def standing(self) -> int:
        """1 if it needs a lead, -1 if it needs its owner to trail, and otherwise 0."""
        return bool(self.ahead) - bool(self.behind)

    @property
    def factor(self) -> Fraction:
        return Fraction(str(self.times or 1))

    @property
    def share(self) -> Fraction:
        return Fraction(str(self.keep_share or 0))

    def fits(self, dice: int) -> bool:
        """Whether that many dice left meet its conditions."""
        within = (self.min_dice_left or 0) <= dice <= (self.max_dice_left or MAX_DICE)
        return within and self.dice_left in (None, dice)

    @property
    def targeted(self) -> bool:
        return bool(self.group or self.face or self.faces)

    def targets(self, group: ScoringGroup) -> bool:
        """A face alone means the groups of like dice that show it."""
        if self.faces:
            return self.faces == group.faces
        of_kind = not self.group or kind_of(self.group) == group.kind
        return of_kind and (not self.face or set(group.faces) == {self.face})

    @property
    def prices(self) -> dict[Faces, int]:
        """The groups that it adds, removes or reprices."""
        if self.points is None:
            return {}
        shapes = SHAPES[kind_of(self.group)] if self.group else [self.faces or ()]
        return {faces: self.points for faces in shapes if not self.face or self.face in faces}
