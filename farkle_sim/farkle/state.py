"""One turn in plain Python, as the rule sheet tells it. Users' strategies are functions of it."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..core.dice import parse_roll
from ..core.errors import InputError, shown, unknown
from ..core.view import counted
from .groups import spaced
from .hands import Hands
from .rules import Rules
from .scoring import legal_keeps, scorer

Roll = str | int | Iterable[int | str]


@dataclass(frozen=True, slots=True)
class Keep:
    """Dice that may be set aside from a roll."""

    faces: tuple[int, ...]
    points: int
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


class Referee:
    """Knows the keeps of each roll under one set of rules. The states of a game share one."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.hands = Hands.of(rules.dice_set)
        self.keeps = functools.lru_cache(maxsize=2**18)(self._keeps)

    def __reduce__(self) -> tuple[object, ...]:
        return referee, (self.rules,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Referee) and (self is other or self.rules == other.rules)

    def __hash__(self) -> int:
        return self.hands.full  # cheap, since every `State` asks

    def _keeps(self, hand: int, roll: tuple[int, ...]) -> tuple[Keep, ...]:
        return list_keeps(self.rules, roll, self.hands.die_strides(hand))

    def hand_after(self, hand: int, keep: Keep) -> int:
        strides = self.hands.die_strides(hand)
        return self.hands.after(hand, sum(strides[place] for place in keep.places))

    def read_roll(self, roll: Roll) -> tuple[int, tuple[int, ...]]:
        """The hand that made a typed roll, and its faces in that hand's order."""
        rolled, dice, kinds = parse_roll(roll), self.rules.dice_set, self.hands.kinds
        if len(rolled) > len(dice):
            raise InputError(f"that roll has {len(rolled)} dice, but the set has {len(dice)}")
        weights = [kind.whole_weights for kind in kinds]
        kind_of = {str(die.name).casefold(): weights.index(die.whole_weights) for die in dice}
        names = [die.name for die in rolled]
        if not any(names) and (len(kinds) == 1 or len(rolled) == len(dice)):
            names = [die.name for die in dice[: len(rolled)]]
        shows = []
        for die, name in zip(rolled, names, strict=True):
            if name is None:
                raise InputError(f"say which die shows each face, as in {kinds[0].name}:{die.face}")
            if name.casefold() not in kind_of:
                raise InputError(unknown("die", name, kind_of))
            shows.append((kind_of[name.casefold()], die.face))
        for kind, owned in enumerate(kinds):
            if sum(shown_kind == kind for shown_kind, _ in shows) > owned.count:
                raise InputError(f"the set has only {owned.count} of the die {shown(owned.name)}")
        hand = sum(self.hands.strides[kind] for kind, _ in shows)
        return hand, self.in_order(hand, [face for _, face in sorted(shows)])

    def in_order(self, hand: int, faces: Sequence[int]) -> tuple[int, ...]:
        """Check that a hand can show these faces, and sort those of like dice."""
        kinds = self.hands.dice(hand)
        if len(faces) != len(kinds):
            raise InputError(f"expected {counted(len(kinds), 'die', 'dice')}, not {len(faces)}")
        for kind, face in zip(kinds, faces, strict=True):
            if not self.hands.kinds[kind].weights[face - 1]:
                raise InputError(f"the die {shown(self.hands.kinds[kind].name)} never shows {face}")
        return tuple(face for _, face in sorted(zip(kinds, faces, strict=True)))


@functools.lru_cache(maxsize=8)
def referee(rules: Rules) -> Referee:
    return Referee(rules)


def list_keeps(rules: Rules, roll: Sequence[int], strides: Sequence[int]) -> tuple[Keep, ...]:
    """The keeps of a roll in hand order: most points first, and then fewest dice."""
    whole_set = max(rules.dice_count, len(roll))
    keeps = [
        Keep(
            faces=tuple(sorted(roll[place] for place in places)),
            points=points,
            dice_left=len(roll) - len(places) or whole_set,
            hot=len(places) == len(roll),
            places=places,
        )
        for places, points in legal_keeps(scorer(rules, whole_set), roll, strides)
    ]
    return tuple(sorted(keeps, key=lambda keep: (-keep.points, len(keep.faces), keep.faces)))


@dataclass(frozen=True, slots=True)
class State:
    """A moment in a turn: dice to roll (`outcomes`), a roll to act on (`actions`), or `done`."""

    _referee: Referee = field(repr=False)
    _hand: int
    turn_score: int = 0
    roll: tuple[int, ...] = ()
    banked: bool = False

    @property
    def rules(self) -> Rules:
        return self._referee.rules

    @property
    def dice(self) -> int:
        """How many dice are about to be rolled, or have just been."""
        return len(self.roll) or self._referee.hands.size(self._hand)

    @property
    def dice_names(self) -> tuple[str, ...]:
        """The name of each of those dice, in the order of `roll`."""
        hands = self._referee.hands
        return tuple(str(hands.kinds[kind].name) for kind in hands.dice(self._hand))

    @property
    def keeps(self) -> tuple[Keep, ...]:
        """Every legal keep of the roll: most points first, and then fewest dice."""
        return self._referee.keeps(self._hand, self.roll) if self.roll else ()

    def can_bank(self, keep: Keep) -> bool:
        turn = self.rules.turn
        enough = self.turn_score + keep.points >= turn.minimum
        return enough and not (keep.hot and turn.must_roll_hot_dice)

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(
            Action(keep, bank)
            for keep in self.keeps
            for bank in ((True, False) if self.can_bank(keep) else (False,))
        )

    @property
    def outcomes(self) -> tuple[tuple[tuple[int, ...], float], ...]:
        """Each roll that can come next, with its chance."""
        if self.roll or self.banked:
            return ()
        rolls, chances = self._referee.hands.rolls(self._hand)
        return tuple(zip(map(tuple, rolls.tolist()), chances.tolist(), strict=True))

    @property
    def farkled(self) -> bool:
        return bool(self.roll) and not self.keeps

    @property
    def done(self) -> bool:
        return self.banked or self.farkled

    @property
    def score(self) -> int:
        """The points banked: 0 unless the turn has ended with a bank."""
        return self.turn_score if self.banked else 0

    def step(self, event: Action | Roll) -> "State":
        """The state after a roll or an action."""
        if self.done:
            raise InputError("the turn is over")
        if not self.roll:
            if isinstance(event, Action):
                raise InputError("roll the dice first")
            rolled = parse_roll(event)
            if any(die.name for die in rolled):
                hand, faces = self._referee.read_roll(event)
                if hand != self._hand:
                    raise InputError(f"the dice to roll are {', '.join(self.dice_names)}")
            else:
                faces = self._referee.in_order(self._hand, [die.face for die in rolled])
            return replace(self, roll=faces)
        keep, bank = self._checked(event)
        hand = self._referee.hand_after(self._hand, keep)
        return State(self._referee, hand, self.turn_score + keep.points, banked=bank)

    def _checked(self, action: object) -> Action:
        if not (isinstance(action, Action) and action.keep in self.keeps):
            raise InputError(
                f"at {self}: {shown(action)} is not a legal action; "
                "give keep.roll() or keep.bank() for a keep from state.keeps"
            )
        if action.bank and not self.can_bank(action.keep):
            minimum = self.rules.turn.minimum
            too_few = self.turn_score + action.keep.points < minimum
            rule = f"banking needs {minimum:,} points" if too_few else "hot dice must be rolled"
            raise InputError(f"at {self}: cannot {action}, since {rule}; see state.can_bank")
        return action

    def __repr__(self) -> str:
        if self.banked:
            return f"<banked {self.turn_score:,}>"
        now = f"rolled {spaced(self.roll)}" if self.roll else f"{self.dice} to roll"
        return f"<turn score {self.turn_score:,}, {now}{', farkle' if self.farkled else ''}>"
