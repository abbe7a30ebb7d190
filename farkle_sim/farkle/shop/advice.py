"""Advice for any state of a game in progress: what to keep, or what to buy."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ...core.result import Method
from ...core.view import Grid, View, counted, number
from ..groups import spaced
from ..result import EndlessError
from ..state import Action
from .judge import Line, baskets, best_lines
from .result import ShopResult
from .solver import ShopSolver
from .state import Buy, ShopState, Use

MOST_SHOWN = 20


@dataclass(frozen=True)
class ShopChoice:
    """`value` is the expected final total, and `cost` its gap to the best choice's."""

    action: str  # roll, bank, farkle, or buy
    keep: tuple[int, ...]
    use: tuple[str, ...]  # perks spent by choice
    buy: tuple[str, ...]
    value: float
    cost: float


@dataclass(frozen=True, eq=False, repr=False)
class ShopAdvice(ShopResult):
    """The best choice, and the `alternatives`, from the least costly on."""

    state: ShopState
    reason: str | None  # why there is no best choice
    _exact: bool
    _choices: tuple[ShopChoice, ...]

    @property
    def method(self) -> Method:
        return "unbounded" if self.reason else "exact" if self._exact else "bounded"

    @property
    def action(self) -> str:
        return self._choices[0].action

    @property
    def keep(self) -> tuple[int, ...]:
        return self._choices[0].keep

    @property
    def use(self) -> tuple[str, ...]:
        return self._choices[0].use

    @property
    def buy(self) -> tuple[str, ...]:
        return self._choices[0].buy

    @property
    def value(self) -> float:
        return self._choices[0].value

    @property
    def alternatives(self) -> tuple[ShopChoice, ...]:
        return self._choices[1:]

    def _rows(self) -> list[dict[str, Any]]:
        keys = ("buy",) if self.state.phase == "shop" else ("keep", "action", "use")
        return [{key: getattr(c, key) for key in (*keys, "value", "cost")} for c in self._choices]

    def _data(self) -> dict[str, Any]:
        best, *others = self._rows()
        del best["cost"]
        extra = {"expected": None, "reason": self.reason} if self.reason else {}
        return best | {"alternatives": others, "goal": "the final total"} | extra

    def _tables(self) -> dict[str, Any]:
        def flat(value: object) -> object:
            return " ".join(map(str, value)) if isinstance(value, tuple) else value

        return {"choices": [{key: flat(v) for key, v in row.items()} for row in self._rows()]}

    def _words(self, choice: ShopChoice) -> str:
        title = self.rules.shop.title
        if choice.action == "buy":
            return "buy " + (", ".join(map(title, choice.buy)) or "nothing")
        kept = [f"keep {spaced(choice.keep)}"] if choice.keep else []
        then = "take the farkle" if choice.action == "farkle" else choice.action
        return ", ".join([*kept, *(f"use {title(key)}" for key in choice.use), then])

    def _view(self) -> View:
        state = self.state
        held = ", ".join(map(self.rules.shop.title, state.held)) or "no perks"
        turns = counted(state.turns_left, "turn") if state.turns_left else "any number of turns"
        left = f"{counted(state.banks, 'bank')} and {turns} left"
        facts = [("State", f"total {state.total:,}; {left}; {held}")]
        in_shop = state.phase == "shop"
        rolled = f"Rolled {spaced(state.roll)} with {state.turn_score:,} in hand"
        title = self._title("In the shop" if in_shop else rolled)
        if self.reason:
            return View(title, [*facts, ("Value", f"unbounded: {self.reason}")])
        saved = "a farkle, but rescued: " if state.rescued else ""
        facts += [
            ("Best", saved + self._words(self._choices[0])),
            ("Value", f"{'' if self._exact else 'at least '}{number(self.value)}"),
            ("Maximises", "the expected total at the end of the game"),
            ("Method", self.method),
        ]
        rows = [
            [self._words(c), number(c.value), number(c.cost)] for c in self._choices[:MOST_SHOWN]
        ]
        hidden = len(self._choices) - len(rows)
        notes = [f"{counted(hidden, 'costlier choice')} not shown."] if hidden else []
        if state.roll and not state.turn_score and len(state.roll) < state._hot_dice_return:
            notes.append("Dice were set aside before this roll, yet the turn score is given as 0.")
        return View(title, facts, [Grid("Every choice", ["Choice", "Value", "Cost"], rows)], notes)


def advise(
    solver: ShopSolver, state: ShopState, roll: list[int] | None, workers: int | None
) -> ShopAdvice:
    """`state` is the one before the roll, if there is a roll."""
    in_shop = roll is None
    rolled = state if roll is None else state.step(roll)
    # A farkle may end the turn, but the advice is still about the turn that rolled it.
    asked = replace(state, roll=tuple(sorted(roll or ())), rescued=rolled.rescued)
    try:
        best = _solver_for(solver, state).optimal(workers)
    except EndlessError as endless:
        nothing = ShopChoice("buy" if in_shop else "roll", (), (), (), math.inf, 0)
        return ShopAdvice(solver.rules, asked, str(endless), True, (nothing,))
    found = baskets(best, state) if in_shop else best_lines(best, state, rolled)
    choices = tuple(_choice(line, found[0].worth, in_shop) for line in found)
    return ShopAdvice(solver.rules, asked, None, best.exact, choices)


def _solver_for(solver: ShopSolver, state: ShopState) -> ShopSolver:
    """A player who has bought many banks is off the usual tables, and needs larger ones."""
    banks = min(state.banks, state.turns_left or state.banks)
    enough = banks <= solver.rules.shop.banks
    return solver if enough else ShopSolver(solver.rules.set({"shop.banks": banks}))


def _choice(line: Line, top: float, in_shop: bool) -> ShopChoice:
    keeps = [action for action in line.actions if isinstance(action, Action)]
    return ShopChoice(
        "buy" if in_shop else "farkle" if not keeps else "bank" if keeps[0].bank else "roll",
        keeps[0].keep.faces if keeps else (),
        tuple(perk for a in line.actions if isinstance(a, Use) for perk in a.perks),
        tuple(str(action.perk) for action in line.actions if isinstance(action, Buy)),
        line.worth,
        max(top - line.worth, 0),
    )
