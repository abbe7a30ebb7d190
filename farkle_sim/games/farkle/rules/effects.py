"""An effect: data that bend the rules for their owner. Relics and perks are both made of these."""

import functools
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, create_model, model_validator

from farkle_sim.core.config.model import Model, Points, key_spelling
from farkle_sim.core.dice import MAX_DICE, Face

from .actions import ACTIONS, DiceCount, EffectAction, Meaning, RollChange, Trigger, UseCount
from .groups import ALIKE_KINDS, FACES, SHAPES, Faces, GroupFaces, GroupKey, kind_of
from .scoring_table import ScoringGroup

_USES = ("uses_per_turn", "uses_per_game")
_LIMITS = (*_USES, "forced", "min_turn_score", "behind", "ahead")
_DICE_LEFT = ("dice_left", "min_dice_left", "max_dice_left")
_TARGETS = ("group", "face", "faces")
# For each trigger, the keys that go with it whatever the action.
_CONDITIONS: dict[Trigger, tuple[str, ...]] = {
    "start": ("forced",),
    "rules": (*_TARGETS, "forced"),
    "before_roll": (*_LIMITS, *_DICE_LEFT),
    "rolled": ("face", *_LIMITS, *_DICE_LEFT),
    "keep": (*_TARGETS, *_LIMITS, *_DICE_LEFT),
    "hot_dice": _LIMITS,
    "farkle": (*_LIMITS, *_DICE_LEFT),
    "bank": (*_LIMITS, *_DICE_LEFT),
}
_EXCLUSIVE = (
    *((kind.key(), other) for kind in ACTIONS for other in kind.excludes),
    _USES,
    ("behind", "ahead"),
    ("faces", "group"),
    ("faces", "face"),
)


class _Triggered(Model):
    on: Annotated[Trigger, BeforeValidator(key_spelling)]


if TYPE_CHECKING:  # The source reads `Effect.meaning`, and never an action's key.
    _WithActionKeys = _Triggered
else:
    _WithActionKeys = create_model(
        "_WithActionKeys",
        __base__=_Triggered,
        **{
            key: (field.rebuild_annotation() | None, None)
            for kind in ACTIONS
            for key, field in kind.model_fields.items()
        },
    )


class Effect(_WithActionKeys):
    """One thing that a relic or perk does: a trigger, an action, and perhaps conditions.

    docs/relics.md says which keys go with which trigger.

    Args:
        on: The trigger: `start`, `rules`, `before_roll`, `rolled`, `keep`, `hot_dice`, `farkle` or
            `bank`.
        **keys: An action such as `add=50`; any conditions such as `min_turn_score=1000`; and
            `uses_per_turn` or `uses_per_game`, if it does not always act.

    Example:
        >>> fs.Effect(on="bank", times=2, uses_per_game=1).to_dict()
        {'on': 'bank', 'times': 2.0, 'uses_per_game': 1}
    """

    group: Annotated[GroupKey | None, BeforeValidator(key_spelling)] = None
    face: Face | None = None
    faces: GroupFaces | None = None
    dice_left: DiceCount | None = None
    min_dice_left: DiceCount | None = None
    max_dice_left: DiceCount | None = None
    min_turn_score: Points | None = None
    behind: Literal[True] | None = None
    ahead: Literal[True] | None = None

    uses_per_turn: UseCount | None = None
    uses_per_game: UseCount | None = None
    forced: bool | None = None

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        kinds, given = [kind for kind in ACTIONS if self.on in kind.triggers], self.given()
        allowed = [*(key for kind in kinds for key in kind.model_fields), *_CONDITIONS[self.on]]
        if stray := sorted(given.keys() - {"on", *allowed}):
            raise ValueError(
                f"{stray[0]} does not go with an effect on {self.on}, "
                f"which takes {', '.join(allowed)}"
            )
        if not self.actions:
            keys = " or ".join(kind.key() for kind in kinds)
            raise ValueError(f"an effect on {self.on} needs {keys}")
        for pair in _EXCLUSIVE:
            if given.keys() >= set(pair):
                raise ValueError(f"give {' or '.join(pair)}, not both")
        for kind in kinds:
            if kind.key() not in given and (options := given.keys() & kind.model_fields):
                raise ValueError(f"{min(options)} goes with {kind.key()}")
        if sum(isinstance(action, RollChange) for action in self.actions) > 1:
            raise ValueError("an effect changes a roll in one way; list another for the second")
        if self.on == "rules" and self.targeted != (self.meaning.price is not None):
            raise ValueError("points go with the group, face or faces that they price")
        return self

    @model_validator(mode="after")
    def _values_make_sense(self) -> Self:
        if self.group and self.face and kind_of(self.group) not in ALIKE_KINDS:
            raise ValueError(f"face goes with a group of dice alike, not with {self.group}")
        if self.on == "rules" and self.face and not self.group:
            raise ValueError("face needs a group too, such as single or triple")
        if not any(map(self.fits, range(1, MAX_DICE + 1))):
            raise ValueError("no number of dice left meets its conditions")
        for action in self.actions:
            action.check(self.on, self.face)
        assert self.meaning.add >= 0, "no solver can play an action that takes points away"
        return self

    def given(self) -> dict[str, Any]:
        """The keys that have a value."""
        values = {key: getattr(self, key) for key in type(self).model_fields}
        return {key: value for key, value in values.items() if value is not None}

    @functools.cached_property
    def actions(self) -> tuple[EffectAction, ...]:
        """One for each action's key that it has."""
        return tuple(
            kind.model_construct(**{key: getattr(self, key) for key in kind.model_fields})
            for kind in ACTIONS
            if getattr(self, kind.key()) is not None
        )

    @functools.cached_property
    def meaning(self) -> Meaning:
        """What its actions do together."""
        meanings = (action.meaning() for action in self.actions)
        return functools.reduce(Meaning.combined, meanings, Meaning())

    @property
    def roll_change(self) -> RollChange:
        """The action of an effect on `rolled`."""
        return next(action for action in self.actions if isinstance(action, RollChange))

    def turns_to(self, face: int) -> int | None:
        """The face to which it turns a die that shows this one, if it turns dice."""
        turned = self.roll_change.new_faces(np.array([face])) if self.on == "rolled" else None
        return None if turned is None else int(turned[0])

    @property
    def most_rerolled(self) -> int:
        """The most dice that it rolls again at once."""
        rerolls = self.on == "rolled" and self.turns_to(1) is None
        return max(self.roll_change.dice_counts()) if rerolls else 0

    @property
    def share(self) -> Fraction:
        """Of the turn score that it saves from a farkle."""
        return self.meaning.share

    @property
    def in_turn(self) -> bool:
        """Whether a turn triggers it."""
        return self.on not in ("start", "rules")

    @property
    def uses(self) -> int | None:
        """In a turn or in a game; None if it always acts."""
        return self.uses_per_turn or self.uses_per_game

    @property
    def mid_turn(self) -> bool:
        """Whether it can be spent while the turn goes on."""
        return bool(self.uses) and self.on != "bank" and not self.share

    @property
    def compounds(self) -> bool:
        """Whether it can multiply the turn score again and again."""
        return self.on == "hot_dice" and self.meaning.times > 1 and not self.uses

    @property
    def standing(self) -> int:
        """1 if it needs a lead, -1 if it needs its owner to trail, and otherwise 0."""
        return 1 if self.ahead else -1 if self.behind else 0

    def fits(self, dice: int) -> bool:
        """Whether that many dice left meet its conditions."""
        within = (self.min_dice_left or 0) <= dice <= (self.max_dice_left or MAX_DICE)
        return within and self.dice_left in (None, dice)

    @property
    def targeted(self) -> bool:
        """Whether it names some groups."""
        return bool(self.group or self.face or self.faces)

    def targets(self, group: ScoringGroup) -> bool:
        """A face alone means the groups of dice alike that show it."""
        if self.faces:
            return self.faces == group.faces
        of_kind = not self.group or kind_of(self.group) == group.kind
        return of_kind and (not self.face or set(group.faces) == {self.face})

    @property
    def prices(self) -> dict[Faces, int]:
        """The groups that it adds, removes or reprices."""
        if (price := self.meaning.price) is None:
            return {}
        shapes = SHAPES[kind_of(self.group)] if self.group else [self.faces or ()]
        return {faces: price for faces in shapes if not self.face or self.face in faces}

    def is_as_strong_as(self, other: "Effect") -> bool:
        """Whether it is the same effect, with amounts and uses that are no smaller."""
        amounts = {action.key() for action in self.actions if action.more_is_stronger}
        mine, theirs = self.given(), other.given()

        def holds(key: str) -> bool:
            if key in _USES and other.meaning.times >= 1:  # no limit is the most uses
                return bool(mine.get(key, math.inf) >= theirs.get(key, math.inf))
            if key in amounts and key in theirs:
                return bool(mine[key] >= theirs[key])
            return mine.get(key) == theirs.get(key)

        return all(map(holds, mine | theirs))


def faces_turned_to(effects: Iterable[Effect]) -> set[int]:
    """Each face to which one of these can turn a die."""
    return {face for effect in effects for face in map(effect.turns_to, FACES) if face}


def outdoes(some: Sequence[Effect], others: Sequence[Effect]) -> bool:
    """Whether one perk or relic plainly does all that another does."""
    return len(some) == len(others) and all(map(Effect.is_as_strong_as, some, others))
