"""What to do with one roll, and what each other choice would cost."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ..core.errors import InputError
from ..core.result import Method
from ..core.view import Grid, View, counted, number, percent
from .groups import spaced
from .optimum import optimum
from .policy import TIE
from .reach import chase
from .result import ENDLESS, TurnResult
from .solver import Solver
from .state import Action, State
from .table import only, owners
from .tail import endless_hands, unbounded_hands

MOST_SHOWN = 20


@dataclass(frozen=True)
class Choice:
    """One way to play a roll. An unbounded `value` is infinite."""

    keep: tuple[int, ...]
    action: Literal["roll", "bank"]
    points: int
    dice_left: int
    value: float
    cost: float  # how far `value` falls short of the best choice's
    dice_names: tuple[str, ...] | None  # of the kept faces, where the dice are unlike


@dataclass(frozen=True, eq=False, repr=False)
class Advice(TurnResult):
    """The best choice for a roll, and the `alternatives`, from the least costly on."""

    state: State
    goal: str
    value: float
    _choices: tuple[Choice, ...]
    _error: float
    _is_chance: bool

    @property
    def method(self) -> Method:
        return "unbounded" if self.value == math.inf else "bounded" if self._error else "exact"

    @property
    def keep(self) -> tuple[int, ...]:
        return self._choices[0].keep if self._choices else ()

    @property
    def action(self) -> Literal["roll", "bank", "farkle"]:
        return self._choices[0].action if self._choices else "farkle"

    @property
    def alternatives(self) -> tuple[Choice, ...]:
        return self._choices[1:]

    def _data(self) -> dict[str, Any]:
        rows = self._rows()
        best = rows[0] if rows else {"keep": [], "action": "farkle", "points": 0, "cost": 0}
        best.pop("cost")
        asked = {"roll": self.state.roll, "turn_score": self.state.turn_score, "goal": self.goal}
        extra: dict[str, Any] = {"error": self._error} if self._error else {}
        extra |= {"expected": None, "reason": ENDLESS} if self.method == "unbounded" else {}
        return best | {"value": self.value, "alternatives": rows[1:]} | asked | extra

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {name: value for name, value in vars(choice).items() if value is not None}
            for choice in self._choices
        ]

    def _tables(self) -> dict[str, Any]:
        rows = zip(self._rows(), self._choices, strict=True)
        table = [row | {"keep": _kept(choice)} for row, choice in rows]
        columns = [name for name in Choice.__annotations__ if name != "dice_names"]
        return {"choices": {name: [row[name] for row in table] for name in columns}}

    def _text(self, value: float) -> str:
        if value == math.inf:
            return "unbounded"
        return percent(value) if self._is_chance else number(value)

    def _view(self) -> View:
        state = self.state
        title = self._title(f"Rolled {spaced(state.roll)} with {state.turn_score:,} in hand")
        if not self._choices:
            return View(title, [("Farkle", "nothing scores, and the turn is lost")])
        best = self._choices[0]
        within = f", each value to within {number(max(self._error, 0.01))}" if self._error else ""
        facts = [
            ("Best", f"keep {_kept(best)}, then {_then(best)}"),
            ("Value", self._text(best.value)),
            ("Maximises", self.goal),
            ("Method", self.method + (f": {ENDLESS}" if self.method == "unbounded" else within)),
        ]
        rows = [
            [_kept(c), _then(c), f"{c.points:,}", self._text(c.value), self._text(c.cost)]
            for c in self._choices[:MOST_SHOWN]
        ]
        hidden = len(self._choices) - len(rows)
        return View(
            title,
            facts,
            [Grid("Every choice", ["Keep", "Then", "Points", "Value", "Cost"], rows, labels=2)],
            [f"{counted(hidden, 'costlier choice')} not shown."] if hidden else [],
        )


def _kept(choice: Choice) -> str:
    if choice.dice_names is None:
        return spaced(choice.keep)
    return " ".join(map("{}:{}".format, choice.dice_names, choice.keep))


def _then(choice: Choice) -> str:
    return "bank" if choice.action == "bank" else f"roll {counted(choice.dice_left, 'die', 'dice')}"


Bounds = Callable[[int, int], tuple[float, float]]  # of rolling a hand at a turn score


def advise(solver: Solver, state: State, reach: int | None, farkles: int | None) -> Advice:
    if not state.roll:
        raise InputError("advice needs a roll")
    if reach is not None and farkles is not None:
        raise InputError("play either for a number of points or for the long run, not both")
    loss, goal = 0.0, "the points that this turn banks"
    if reach is not None:
        goal = f"the chance of banking {reach:,} or more"
    elif farkles is not None and not solver.unbounded:
        loss = solver.long_run.losses[farkles]
        goal = f"points in the long run, where a farkle now costs a further {number(loss)}"
    if state.farkled:
        return Advice(solver.rules, state, goal, 0.0 - loss, (), 0, reach is not None)

    rolling = _for_points(solver, state, loss) if reach is None else _for_goal(solver, state, reach)

    def bounds(action: Action) -> tuple[float, float]:
        after = state.step(action)
        if not action.bank:
            return rolling(after._hand, after.turn_score)
        banked = float(after.turn_score if reach is None else after.turn_score >= reach)
        return banked, banked

    valued = {action: bounds(action) for action in state.actions}
    error = max(((high - low) / 2 for low, high in valued.values() if high > low), default=0.0)
    values = {action: sum(pair) / 2 for action, pair in valued.items()}
    choices = _ranked(solver, state, values)
    return Advice(solver.rules, state, goal, choices[0].value, choices, error, reach is not None)


def _for_points(solver: Solver, state: State, loss: float) -> Bounds:
    table, minimum = solver.table, solver.rules.turn.minimum
    unbounded = unbounded_hands(table)
    if solver.unbounded:  # the other hands never lead to these, so they can be solved alone
        table = only(table, ~unbounded[owners(table.first_class)[owners(table.first_choice)]])
    # Points in hand that fall between rows are one more thing that a farkle loses.
    odd = state.turn_score % table.step
    plain = not (odd or loss or solver.unbounded)
    best = solver.best if plain else optimum(table, minimum - odd, loss + odd)

    def rolling(hand: int, score: int) -> tuple[float, float]:
        low, high = best.roll_bounds(hand, score // table.step)
        return (math.inf, math.inf) if unbounded[hand] else (low + odd, high + odd)

    return rolling


def _for_goal(solver: Solver, state: State, points: int) -> Bounds:
    needed = max(points, solver.rules.turn.minimum) - state.turn_score
    best = chase(solver.table, needed)

    def rolling(hand: int, score: int) -> tuple[float, float]:
        chance = best.chance(hand, (score - state.turn_score) // solver.table.step)
        return chance, chance

    return rolling


def _ranked(solver: Solver, state: State, values: dict[Action, float]) -> tuple[Choice, ...]:
    """Among equal choices: bank, then keep the fewest dice. Among unbounded ones, risk nothing."""
    top, safe = max(values.values()), endless_hands(solver.table)
    unlike = len(state._referee.hands.kinds) > 1

    def cost(action: Action) -> float:
        return 0.0 if math.isclose(values[action], top, rel_tol=TIE) else top - values[action]

    def rank(action: Action) -> tuple[object, ...]:
        risky = values[action] == math.inf and not safe[state.step(action)._hand]
        worse = -values[action] if cost(action) else -math.inf
        return worse, risky, not action.bank, len(action.keep.faces), -action.keep.points

    def choice(action: Action) -> Choice:
        keep = action.keep
        by_face = sorted(keep.places, key=lambda place: state.roll[place])
        names = tuple(state.dice_names[place] for place in by_face) if unlike else None
        then: Literal["roll", "bank"] = "bank" if action.bank else "roll"
        return Choice(
            keep.faces, then, keep.points, keep.dice_left, values[action], cost(action), names
        )

    return tuple(map(choice, sorted(values, key=rank)))
