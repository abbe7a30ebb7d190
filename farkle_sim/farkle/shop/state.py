"""The whole game in plain Python, as the rule sheet tells it, for advice and users' strategies."""

import functools
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from ...core.dice import parse_roll
from ...core.errors import InputError, shown
from ..effects import Firing, Stock, Trigger
from ..groups import spaced
from ..rules import Rules
from ..state import Action, Keep, Referee, Roll, referee
from .economy import Economy, Holding

Phase = Literal["roll", "keep", "use", "shop", "over"]


class Buy(NamedTuple):
    """Buy one perk, or leave the shop if `perk` is None."""

    perk: str | None


class Use(NamedTuple):
    """Let these perks act. It is asked only where an effect that is not forced could."""

    perks: tuple[str, ...]
    option: int = 0


ShopAction = Action | Buy | Use


@dataclass(frozen=True, slots=True)
class ShopState:
    """A moment in the game. In the phase `roll` the dice decide; in the others, the player."""

    _economy: Economy = field(repr=False)
    total: int
    banks: int  # left
    turns_left: int | None  # counting one under way; None with no limit
    _holding: Holding  # as the turn began
    _uses: Stock  # left now
    phase: Phase = "roll"
    dice: int = 0  # to roll, or just rolled
    turn_score: int = 0
    roll: tuple[int, ...] = ()
    rescued: bool = False  # the roll was a farkle, and the only keep is of no dice
    _trigger: Trigger = "bank"  # what a `use` is about
    _banking: bool = False  # what follows hot dice
    _acted: tuple[str, ...] = field(default=(), compare=False)  # perks, since the last roll

    @property
    def rules(self) -> Rules:
        return self._economy.rules

    @property
    def held(self) -> tuple[str, ...]:
        """The keys of the perks in hand, one for each copy."""
        return self._economy.held(self._holding._replace(stock=self._uses))

    @property
    def done(self) -> bool:
        return self.phase == "over"

    @property
    def outcomes(self) -> tuple[tuple[tuple[int, ...], float], ...]:
        """Each roll that can come next, with its chance."""
        if self.phase != "roll":
            return ()
        rolls, chances = self._referee.hands.rolls(self.dice)
        return tuple(zip(map(tuple, rolls.tolist()), chances.tolist(), strict=True))

    @property
    def keeps(self) -> tuple[Keep, ...]:
        """Every legal keep: most points first, and then fewest dice."""
        if self.phase != "keep":
            return ()
        if self.rescued:
            return (Keep((), 0, self.dice, False, ()),)
        return _keeps(self._referee, self.roll, self._hot_dice_return)

    def can_bank(self, keep: Keep) -> bool:
        turn, score = self.rules.turn, self.turn_score + keep.points
        if keep.hot:
            firings = self._economy.kit.firings("hot_dice", self._uses, score)
            score = max(firing.points(score) for firing in firings)
        barred = (keep.hot and turn.must_roll_hot_dice) or (
            self.rescued and self.rules.shop.insured_must_roll
        )
        return score >= turn.minimum and not barred

    @property
    def actions(self) -> tuple[ShopAction, ...]:
        if self.phase == "shop":
            return Buy(None), *(Buy(w.key) for w in self._economy.wares if self.can_buy(w.key))
        if self.phase == "use":
            owners = self._economy.owners
            return tuple(
                Use(tuple(dict.fromkeys(owners[effect] for effect in firing.fired)), option)
                for option, firing in enumerate(self._firings())
            )
        return tuple(
            Action(keep, bank)
            for keep in self.keeps
            for bank in ((True, False) if self.can_bank(keep) else (False,))
        )

    def can_buy(self, perk: str) -> bool:
        """Whether it is affordable and may be held. Banks stop at one for each turn left."""
        ware = self._economy.ware(perk)
        useless = ware.only_banks and self.banks >= (self.turns_left or 1000)
        fits = self._economy.bought(self._holding, ware) is not None
        return self.phase == "shop" and ware.price <= self.total and fits and not useless

    def step(self, event: ShopAction | Roll) -> "ShopState":
        """The state after a roll or an action."""
        if self.done:
            raise InputError("the game is over")
        if self.phase == "roll":
            if isinstance(event, ShopAction):
                raise InputError("roll the dice first")
            roll = self._referee.in_order(self.dice, [die.face for die in parse_roll(event)])
            rolled = replace(self, phase="keep", roll=roll, _acted=())
            return rolled if rolled.keeps else rolled._triggered("farkle")
        if isinstance(event, Buy) and self.phase == "shop":
            return self._bought(event.perk)
        if isinstance(event, Action) and event.keep in self.keeps:
            if event.bank and not self.can_bank(event.keep):
                raise InputError(f"at {self}: the rules do not allow banking; see state.can_bank")
            return self._kept(event)
        if isinstance(event, Use) and event in self.actions:
            return self._fired(self._firings()[event.option])
        raise InputError(f"at {self}: {shown(event)} is not one of state.actions")

    @property
    def _referee(self) -> Referee:
        return _referee(self._economy)

    @property
    def _hot_dice_return(self) -> int:
        extra = 0 if self.rules.shop.hot_dice_returns_six else self._holding.extra_dice
        return self.rules.dice_count + extra

    def _kept(self, action: Action) -> "ShopState":
        keep = action.keep
        score = self.turn_score + keep.points
        kept = replace(self, turn_score=score, dice=keep.dice_left, _banking=action.bank)
        return kept._triggered("hot_dice") if keep.hot else kept._moved_on()

    def _moved_on(self) -> "ShopState":
        if self._banking:
            return self._triggered("bank")
        return replace(self, phase="roll", roll=(), rescued=False)

    def _firings(self) -> list[Firing]:
        firings = self._economy.kit.firings(self._trigger, self._uses, self.turn_score)
        least = self.rules.turn.minimum * (self._trigger == "hot_dice" and self._banking)
        return [firing for firing in firings if firing.points(self.turn_score) >= least]

    def _triggered(self, trigger: Trigger) -> "ShopState":
        waiting = replace(self, phase="use", _trigger=trigger)
        firings = waiting._firings()
        return waiting._fired(firings[0]) if len(firings) == 1 else waiting

    def _fired(self, firing: Firing) -> "ShopState":
        points = firing.points(self.turn_score)
        acted = (*self._acted, *dict.fromkeys(self._economy.owners[i] for i in firing.fired))
        fired = replace(self, _uses=firing.stock, _acted=acted)
        if firing.rescued:
            return replace(fired, phase="keep", rescued=True)
        if self._trigger == "hot_dice":
            return replace(fired, turn_score=points)._moved_on()
        economy, banked = self._economy, self._trigger == "bank"
        banks = self.banks - economy.banks_spent(banked)
        left = None if self.turns_left is None else self.turns_left - 1
        holding = economy.after_turn(self._holding, firing.stock, banked)
        phase: Phase = "over" if 0 in (banks, left) else "shop" if banked else "roll"
        after = between_turns(economy, self.total + points, banks, left, holding, phase)
        return replace(after, _acted=acted)

    def _bought(self, perk: str | None) -> "ShopState":
        economy = self._economy
        if perk is None:
            return replace(self, phase="roll")
        if not self.can_buy(perk):
            raise InputError(f"at {self}: {perk} cannot be afforded or held; see state.can_buy")
        ware = economy.ware(perk)
        holding = economy.bought(self._holding, ware) or self._holding
        total, banks = self.total - ware.price, self.banks + ware.banks
        return between_turns(economy, total, banks, self.turns_left, holding, "shop")

    def __repr__(self) -> str:
        now = f"rolled {spaced(self.roll)}" if self.roll else self.phase
        return (
            f"<total {self.total:,}, banks {self.banks}, turns left {self.turns_left}, "
            f"turn score {self.turn_score:,}, {now}>"
        )


def between_turns(
    economy: Economy, total: int, banks: int, left: int | None, holding: Holding, phase: Phase
) -> ShopState:
    dice = economy.rules.dice_count + holding.extra_dice
    return ShopState(economy, total, banks, left, holding, holding.stock, phase, dice)


@functools.lru_cache(maxsize=8)
def _referee(economy: Economy) -> Referee:
    rules = economy.rules
    return referee(rules.turn_rules().with_dice(rules.dice_count + economy.most_extra))


@functools.lru_cache(maxsize=2**14)
def _keeps(judge: Referee, roll: tuple[int, ...], returned: int) -> tuple[Keep, ...]:
    keeps = judge.keeps(len(roll), roll)
    return tuple(replace(keep, dice_left=returned) if keep.hot else keep for keep in keeps)
