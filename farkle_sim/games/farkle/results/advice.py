"""What to do with one roll, and what each other choice would cost."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.jit.arrays import owners
from farkle_sim.core.output.result import Method
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import counted, number, percent
from farkle_sim.engines.push_your_luck.asymptote import (
    ENDLESS,
    EndlessError,
    endless_hands,
    unbounded_hands,
)
from farkle_sim.engines.push_your_luck.mdp import only
from farkle_sim.engines.push_your_luck.optimal import optimum
from farkle_sim.engines.push_your_luck.policy import Policy
from farkle_sim.engines.push_your_luck.target import chase

from ..exact.long_run import STREAKS
from ..exact.target import goal_policy
from ..rules.groups import spaced, written
from ..solver import RelicSolver, Solver
from ..state.turn_state import State
from ..tables.endings import endings
from ..tables.turn import Turn
from .base import TurnResult
from .choices import Choice, Then, ranked_choices

MOST_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class Advice(TurnResult):
    """The best choice for a roll, and the `alternatives`, from the least costly on."""

    state: State
    goal: str
    value: float
    _choices: tuple[Choice, ...]
    _error: float
    _is_chance: bool
    _reason: str = ENDLESS
    _remarks: tuple[str, ...] = ()

    @property
    def method(self) -> Method:
        return "unbounded" if self.value == math.inf else "bounded" if self._error else "exact"

    @property
    def keep(self) -> tuple[int, ...]:
        return self._choices[0].keep if self._choices else ()

    @property
    def action(self) -> Then:
        return self._choices[0].action if self._choices else "farkle"

    @property
    def best(self) -> Choice | None:
        """With the dice to keep by name, and any relics to use. None for a farkle that stands."""
        return self._choices[0] if self._choices else None

    @property
    def alternatives(self) -> tuple[Choice, ...]:
        return self._choices[1:]

    def _notes(self) -> list[str]:
        return [*self._remarks, *super()._notes()]

    def _data(self) -> dict[str, Any]:
        rows, state = [choice._row() for choice in self._choices], self.state
        best = rows[0] if rows else {"keep": [], "action": "farkle", "points": 0, "cost": 0}
        best.pop("cost")
        asked = {"roll": written(state.roll), "turn_score": state.turn_score, "goal": self.goal}
        extra: dict[str, Any] = {"error": self._error} if self._error else {}
        extra |= {"expected": None, "reason": self._reason} if self.method == "unbounded" else {}
        return best | {"value": self.value, "alternatives": rows[1:]} | asked | extra

    def _tables(self) -> dict[str, Any]:
        columns = ["keep", "action", "points", "dice_left", "value", "cost"]
        columns += ["use"] if self.state._stock else []
        rows = [vars(c) | {"keep": c._kept, "use": c._uses} for c in self._choices]
        return {"choices": {name: [row[name] for row in rows] for name in columns}}

    def _text(self, value: float) -> str:
        if value == math.inf:
            return "unbounded"
        return percent(value) if self._is_chance else number(value)

    def _situation(self) -> list[tuple[str, str]]:
        uses = ", ".join(f"{name} {left}" for name, left in self.state.uses.items())
        return [("Uses left", uses)] if uses else []

    def _view(self) -> View:
        state, facts = self.state, self._situation()
        title = self._title(f"Rolled {spaced(state.roll)} with {state.turn_score:,} in hand")
        if not self._choices:
            saved = f", but {state.score:,} is saved" if state.score else ""
            facts.append(("Farkle", f"nothing scores, and the turn is lost{saved}"))
            return View(title, facts + [("Value", self._text(self.value))] * bool(self.value))
        within = f", each value to within {number(max(self._error, 0.01))}" if self._error else ""
        facts += [
            ("Best", "a farkle, but rescued: " * state.rescued + str(self._choices[0])),
            ("Value", self._text(self.value)),
            ("Maximises", self.goal),
            ("Method", self.method + (f": {self._reason}" if self.value == math.inf else within)),
        ]
        shown = self._choices[:MOST_SHOWN]
        uses = any(choice.use for choice in shown)
        columns = ["Relics"] * uses + ["Keep", "Then", "Points", "Value", "Cost"]
        rows = [
            [c._uses] * uses
            + [c._kept, c._then, f"{c.points:,}", self._text(c.value), self._text(c.cost)]
            for c in shown
        ]
        hidden = len(self._choices) - len(rows)
        notes = [f"{counted(hidden, 'costlier choice')} not shown."] if hidden else []
        return View(title, facts, [Grid("Every choice", columns, rows, labels=2 + uses)], notes)


Bounds = Callable[[State], tuple[float, float]]  # of a state in which the dice decide next


def advise(solver: Solver, state: State, reach: int | None, farkles: int | None) -> Advice:
    if not state.roll:
        raise InputError("advice needs a roll")
    if reach is not None and farkles is not None:
        raise InputError("play either for a number of points or for the long run, not both")
    if farkles is None and reach is None and solver.rules.turn.third_farkle_penalty:
        return _in_any_streak(solver, state)
    loss, goal = 0.0, "the points that this turn banks"
    if reach is not None:
        goal = f"the chance of banking {reach:,} or more"
    elif farkles is not None and not solver.unbounded:
        loss = solver.long_run.losses[farkles]
        goal = f"points in the long run, where a farkle now costs a further {number(loss)}"

    def ended(after: State) -> float:
        return float(after.score - loss * after.farkled if reach is None else after.score >= reach)

    if state.done:
        return Advice(solver.rules, state, goal, ended(state), (), 0, reach is not None)
    if isinstance(solver, RelicSolver):
        rolling = _with_relics(solver, state, loss, reach)
    else:
        rolling = (
            _for_points(solver, state, loss) if reach is None else _for_goal(solver, state, reach)
        )
    errors, safe = [0.0], endless_hands(solver.table)

    def worth(after: State) -> float:
        low, high = (ended(after),) * 2 if after.done else rolling(after)
        errors.append((high - low) / 2 if high > low else 0)
        return (low + high) / 2

    def risky(after: State) -> bool:
        return worth(after) == math.inf and not safe[solver.node(after)]

    choices = ranked_choices(state, worth, risky)
    figures = choices[0].value, choices, max(errors), reach is not None
    return Advice(solver.rules, state, goal, *figures, solver.why_unbounded or ENDLESS)


def _in_any_streak(solver: Solver, state: State) -> Advice:
    """For no farkle in a row, with a remark on each longer streak that calls for another choice."""
    usual, *later = (advise(solver, state, None, streak) for streak in range(STREAKS))
    remarks = tuple(
        f"After {counted(streak, 'farkle')} in a row (--farkles {streak}): {advice.best}."
        for streak, advice in enumerate(later, 1)
        if str(advice.best) != str(usual.best)
    )
    return replace(usual, _remarks=remarks)


def _for_points(solver: Solver, state: State, loss: float) -> Bounds:
    table, minimum = solver.table, solver.rules.turn.minimum
    unbounded = unbounded_hands(table)
    if solver.unbounded:  # the other hands never lead to these, so they can be solved alone
        table = only(table, ~unbounded[owners(table.first_class)[owners(table.first_choice)]])
    # Points in hand that fall between rows are one more thing that a farkle loses.
    odd = state.turn_score % table.step
    plain = not (odd or loss or solver.unbounded)
    best = solver.best if plain else optimum(table, minimum - odd, loss + odd)

    def rolling(after: State) -> tuple[float, float]:
        low, high = best.node_bounds(after._hand, after.turn_score // table.step)
        return (math.inf, math.inf) if unbounded[after._hand] else (low + odd, high + odd)

    return rolling


def _for_goal(solver: Solver, state: State, points: int) -> Bounds:
    best = chase(solver.table, max(points, solver.rules.turn.minimum) - state.turn_score)

    def rolling(after: State) -> tuple[float, float]:
        gained = (after.turn_score - state.turn_score) // solver.table.step
        chance = best.chance(after._hand, gained)
        return chance, chance

    return rolling


def row_in(turn: Turn, state: State) -> int:
    step = turn.table.step
    if state.turn_score % step:
        raise InputError(f"that turn score cannot arise: all are multiples of {step}")
    return state.turn_score // step


def chance_of_rolling(turn: Turn, policy: Policy, state: State, lane: int = 0) -> float:
    """From a capped policy whose worths are chances."""
    row = min(row_in(turn, state), policy.top)
    return min(float(policy.rolled[row, state._node(turn), lane]), 1.0)


def _with_relics(solver: RelicSolver, state: State, loss: float, reach: int | None) -> Bounds:
    turn, row = solver.turn, row_in(solver.turn, state)
    if reach is not None:
        policy = goal_policy(turn, endings(turn), solver.rules.turn.minimum, np.array([reach]))

        def chance(after: State) -> tuple[float, float]:
            found = chance_of_rolling(turn, policy, after)
            return found, found

        return chance
    try:
        best = solver.best.again(loss, row + int(np.max(turn.table.move_rows, initial=0)))
    except EndlessError:
        return lambda after: (math.inf, math.inf)
    return lambda after: best.node_bounds(solver.node(after), row_in(turn, after))
