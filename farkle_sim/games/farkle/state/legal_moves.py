"""The rules of a turn for one roll at a time: its keeps, and reading it as people type it."""

import bisect
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from farkle_sim.core.dice import Die, as_faces, parse_roll
from farkle_sim.core.errors import InputError, shown
from farkle_sim.core.parsing.names import look_up
from farkle_sim.core.text import counted

from ..rules.effects import faces_turned_to
from ..rules.groups import spaced
from ..rules.schema import Rules
from ..scoring.effect_set import Firing, Stock
from ..scoring.keeps import Scorer, legal_keeps, scorer
from ..scoring.payments import ready_by_size, ways_to_pay
from ..scoring.rerolls import pickings
from ..scoring.turn_config import ROLL_TRIGGERS, Moment, Outfit

Roll = str | int | Iterable[int | str]


@dataclass(frozen=True, slots=True)
class Keep:
    """Dice that may be set aside from a roll."""

    faces: tuple[int, ...]
    points: int  # with the effects that act whatever the player does
    dice_left: int  # to roll next: the whole set after hot dice
    hot: bool
    places: tuple[int, ...]  # in the roll, from 0

    def roll(self) -> "Action":
        """Set these aside and roll the rest."""
        return Action(self, bank=False)

    def bank(self) -> "Action":
        """Set these aside and end the turn."""
        return Action(self, bank=True)


class Action(NamedTuple):
    keep: Keep
    bank: bool

    def __str__(self) -> str:
        then = "bank" if self.bank else f"roll {counted(self.keep.dice_left, 'die', 'dice')}"
        return f"keep {spaced(self.keep.faces)} and {then}"


class Use(NamedTuple):
    """Let these perks or relics act. It is asked only where an effect that is not forced could."""

    perks: tuple[str, ...]
    option: int = 0


class Change(NamedTuple):
    """Spend a relic on the dice at these places of the roll: turn one `to` a face, or reroll."""

    relic: str
    places: tuple[int, ...]
    to: int | None
    effect: int


class Read(NamedTuple):
    hand: int
    faces: tuple[int, ...]  # in the hand's order
    names: tuple[str, ...]


class Referee:
    """Knows the choices of each roll for one outfit. The states of a game share one."""

    def __init__(self, outfit: Outfit) -> None:
        self.outfit, self.rules, self.kit = outfit, outfit.rules, outfit.kit
        self.hands, self._cuts = outfit.hands, outfit.kit.cuts(*ROLL_TRIGGERS)
        self.triggers = {effect.on for effect in self.kit.effects}
        self.keeps = functools.lru_cache(maxsize=2**18)(self._keeps)
        self.changes = functools.lru_cache(maxsize=2**16)(self._changes)
        self.kinds = functools.lru_cache(maxsize=2**12)(self.hands.dice)
        self.firings = functools.lru_cache(maxsize=2**14)(self.kit.firings)
        self.can_score = functools.cache(lambda hand: outfit.scoring_chance(hand) > 0)
        self._ways = functools.lru_cache(maxsize=256)(functools.partial(ways_to_pay, outfit))

    def __reduce__(self) -> tuple[object, ...]:
        return referee, (self.outfit,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Referee) and (self is other or self.outfit == other.outfit)

    def __hash__(self) -> int:
        return self.hands.full  # cheap, since every `State` asks

    def cut(self, turn_score: int) -> int:
        return self._cuts[bisect.bisect_right(self._cuts, turn_score) - 1]

    def _keeps(self, moment: Moment, roll: tuple[int, ...]) -> tuple[Keep, ...]:
        outfit, strides = self.outfit, self.hands.die_strides(moment.hand)
        returned = self.hands.size(outfit.returned)
        keeps = list_keeps(scorer(outfit.tariff, len(outfit.every_die)), roll, strides, returned)
        if "keep" in self.triggers:
            keeps = [replace(keep, points=self.payments(moment, keep)[0].add) for keep in keeps]
        return richest_first(keeps)

    def payments(self, moment: Moment, keep: Keep) -> list[Firing]:
        """The ways to be paid for a keep, from the fewest uses spent."""
        if "keep" not in self.triggers or not keep.faces:
            return [Firing((), moment.stock, keep.points)]
        outfit, rolled = self.outfit, self.hands.size(moment.hand)
        ways = self._ways(ready_by_size(outfit, moment.stock, moment.cut, rolled))
        plus, multiset = scorer(outfit.tariff, len(outfit.every_die)).plus, 0
        for face in keep.faces:
            multiset = plus[multiset, face - 1]
        return [
            Firing(fired, self.kit.spend(moment.stock, fired), points)
            for fired, points in zip(ways.fired, ways.pays[:, multiset].tolist(), strict=True)
            if points
        ]

    def _changes(self, moment: Moment, roll: tuple[int, ...]) -> tuple[Change, ...]:
        """Of dice that agree in kind and face, a change takes the first ones."""
        found: dict[object, Change] = {}
        dice = list(zip(self.kinds(moment.hand), roll, strict=True))
        for i in self.kit.ready("rolled", moment.stock, moment.cut, len(roll)):
            effect = self.kit.effects[i]
            for places, may in () if i in moment.changed else pickings(effect, np.array([roll])):
                if may[0]:
                    change = Change(self.kit.owners[i], places, effect.turns_to(roll[places[0]]), i)
                    found.setdefault((i, *(dice[place] for place in places)), change)
        return tuple(found.values())

    def hand_after(self, hand: int, keep: Keep) -> int:
        taken = sum(self.hands.strides[self.kinds(hand)[place]] for place in keep.places)
        return hand - taken or self.outfit.returned

    def read_roll(self, roll: Roll, stock: Stock | None = None) -> Read:
        """The hand that made a typed roll. Beside named dice, one with no name is a fair one."""
        outfit, rolled, kinds = self.outfit, parse_roll(roll), self.hands.kinds
        most = len(outfit.dice) + outfit.added(outfit.stock if stock is None else stock)
        if len(rolled) > most:
            spend = "; name each use that added a die" if most < len(outfit.every_die) else ""
            raise InputError(f"that roll has {len(rolled)} dice, but the set has {most}{spend}")
        by_name = {str(die.name): die for die in outfit.every_die}
        fair = next((die for die in outfit.every_die if die.sides == Die().sides), None)
        if any(die.name for die in rolled):
            dice = [by_name[look_up("die", d.name, by_name)] if d.name else fair for d in rolled]
        elif len(kinds) == 1 or len(rolled) >= len(outfit.dice):
            dice = list(outfit.every_die[: len(rolled)])
        else:
            dice = [None] * len(rolled)
        shows = []
        for die, (face, _) in zip(dice, rolled, strict=True):
            if die is None:
                raise InputError(f"say which die shows each face, as in {kinds[0].name}:{face}")
            shows.append(([kind.sides for kind in kinds].index(die.sides), face, str(die.name)))
        for kind, owned in enumerate(kinds):
            if sum(shown_kind == kind for shown_kind, _, _ in shows) > owned.count:
                raise InputError(f"the set has only {owned.count} of the die {shown(owned.name)}")
        order, faces, names = zip(*sorted(shows), strict=True)
        self.check(order, faces, faces_turned_to(self.kit.effects))
        return Read(sum(self.hands.strides[kind] for kind in order), faces, names)

    def check(
        self, kinds: Sequence[int], faces: Sequence[int], also: Iterable[object] = ()
    ) -> None:
        """That dice of these kinds can show these faces."""
        if len(faces) != len(kinds):
            raise InputError(f"expected {counted(len(kinds), 'die', 'dice')}, not {len(faces)}")
        for kind, face in zip(kinds, faces, strict=True):
            die = self.hands.kinds[kind]
            if not any(die.sides[face - 1 : face]) and face not in also:
                raise InputError(f"the die {shown(die.name)} never shows {spaced([face])}")

    def in_order(self, hand: int, faces: Sequence[int]) -> tuple[int, ...]:
        """With the faces of like dice sorted."""
        return as_faces(face for _, face in sorted(zip(self.kinds(hand), faces, strict=True)))


@functools.lru_cache(maxsize=256)
def referee(player: Rules | Outfit) -> Referee:
    return Referee(player if isinstance(player, Outfit) else Outfit.of(player))


def list_keeps(
    compiled: Scorer, roll: Sequence[int], strides: Sequence[int], returned: int
) -> list[Keep]:
    """The keeps of a roll in hand order. Hot dice bring back `returned` dice."""
    return [
        Keep(
            faces=as_faces(sorted(roll[place] for place in places)),
            points=points,
            dice_left=len(roll) - len(places) or returned,
            hot=len(places) == len(roll),
            places=places,
        )
        for places, points in legal_keeps(compiled, roll, strides)
    ]


def richest_first(keeps: Iterable[Keep]) -> tuple[Keep, ...]:
    return tuple(sorted(keeps, key=lambda keep: (-keep.points, len(keep.faces), keep.faces)))
