"""What to hold in a fight, and a moment of one as a player tells it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import InputError, TooLargeError
from ..core.limits import whole
from ..core.model import MAX_POINTS
from ..core.names import look_up
from ..core.result import Method, columns
from ..core.view import Grid, View, counted, number, percent
from ..reroll.plan import Plan
from .arms import Arms
from .parts import Tool
from .result import CombatResult, held, typed
from .rules import CombatRules
from .solver import Solver
from .state import FightState, Places, Typed, new_fight

SHOWN = 10
MAX_CHOICES = 4096


def moment(
    rules: CombatRules,
    roll: Typed,
    rolls_left: int | None,
    turn: int,
    health: int | None,
    enemy_health: int | None,
    poison: int,
    tool: str | int | None,
    used: Iterable[str | int],
) -> FightState:
    hero, state = rules.hero, new_fight(rules)
    state = state._with(
        health=whole("the health", hero.health if health is None else health, 1, hero.most_health),
        enemy_health=whole(
            "the enemy's health",
            rules.foe.health if enemy_health is None else enemy_health,
            1,
            rules.foe.health,
        ),
        poison=whole("the poison", poison, 0, MAX_POINTS),
    )._begin(whole("the turn", turn, 1, MAX_POINTS))
    state = _with_tool(state, tool, [used] if isinstance(used, str) else list(used))
    if roll in ("", (), []):
        if rolls_left is not None:
            raise InputError("the rolls left go with a roll; give the dice too")
        return state
    if state.phase == "draw":
        raise InputError("this hero's tools are drawn, so say which is active")
    state = state.step(roll)
    left = state.rolls_left if rolls_left is None else rolls_left
    return state._with(rolls_left=whole("the rolls left", left, 0, state.rolls_left))


def _with_tool(state: FightState, tool: str | int | None, used: list[str | int]) -> FightState:
    hand, draw = state.rules.hero.hand, state.rules.hero.draw
    due = (state.turn - 1) % len(hand) * (draw == "deck")
    if len(used) != due:
        raise InputError(
            f"by turn {state.turn}, {counted(due, 'tool')} of a deck would be used, not {len(used)}"
        )
    deck = list(range(len(hand)))
    for each in used:
        deck.remove(_place(each, hand, deck))
    state = state._with(deck=tuple(deck)) if used else state
    if tool is None:
        return state
    place = _place(tool, hand, deck)
    if draw == "rotation" and hand[place] != state.tool:
        raise InputError(
            f"in turn {state.turn} the tool is {state.tool}; give the turn of {hand[place]}"
        )
    return state if draw == "rotation" else state.step(place)


def _place(typed: str | int, hand: tuple[Tool, ...], deck: list[int]) -> int:
    """A tool goes by its name, or by its number from 1."""
    if str(typed).isdecimal():
        tool = hand[whole("a tool's number", int(str(typed)[:9]), 1, len(hand)) - 1]
    else:
        named = {str(tool): tool for tool in hand}
        tool = named[look_up("tool", str(typed), named)]
    for place in deck:
        if hand[place] == tool:
            return place
    raise InputError(f"{tool} has already been drawn")


class Choice(NamedTuple):
    hold: str
    places: Places  # from 0
    win: float  # NaN if the fight is too large to solve
    damage: float  # with new poison, if the rest of this turn is played for that


@dataclass(frozen=True, eq=False, repr=False)
class FightAdvice(CombatResult):
    state: FightState
    choices: tuple[Choice, ...]  # the best first
    for_damage: Choice
    reason: str | None  # why the fight was not solved

    @property
    def method(self) -> Method:
        return "estimated" if self.reason else "exact"

    @property
    def action(self) -> Places:
        """The best, as `FightState.step` takes it."""
        return self.choices[0].places

    @property
    def win(self) -> float:
        return self.choices[0].win

    def _data(self) -> dict[str, Any]:
        return self.choices[0]._asdict() | {
            "action": "attack" if len(self.action) == len(self.state.roll) else "roll",
            "for_damage": self.for_damage._asdict(),
            "alternatives": [choice._asdict() for choice in self.choices[1:]],
        }

    def _tables(self) -> dict[str, Any]:
        return {"holds": columns(Choice, self.choices)}

    def _notes(self) -> list[str]:
        unsolved = (
            f"The fight is too large to solve ({self.reason}), so this is the steady strategy."
        )
        return super()._notes() + [unsolved] * bool(self.reason)

    def _view(self) -> View:
        state, best, other = self.state, self.choices[0], self.for_damage
        poison = f", poison {state.poison:,}" * bool(state.poison)
        healths = f"health {state.health:,} against {state.enemy_health:,}"
        facts = [
            ("Best", "attack" if best.hold == "all" else f"hold {best.hold}"),
            ("Win", percent(best.win)),
            (
                "For damage",
                "the same" if other is best else f"hold {other.hold}, to win {percent(other.win)}",
            ),
            (
                "Turn",
                f"{state.turn}, with {state.tool}; {healths}{poison}",
            ),
        ]
        rows = [
            [
                each.hold,
                " ".join(str(p + 1) for p in each.places),
                percent(each.win),
                number(each.damage),
            ]
            for each in self.choices[:SHOWN]
        ]
        title = self._title(f"{typed(state.roll)}, with {counted(state.rolls_left, 'roll')} left")
        return View(
            title, facts, [Grid("Holds", ["Hold", "Dice", "Win", "Damage"], rows, labels=2)]
        )


def advise(arms: Arms, known: Solver | None, state: FightState) -> FightAdvice:
    """`known` is the fight from its start, if that has been solved."""
    if state.phase != "hold":
        raise InputError("give the dice that were rolled")
    chances, reason = None, None
    try:
        solver = known if known and known.find(state) is not None else Solver(arms, state).solve()
        chances, choices = solver.plans(solver.find(state) or 0)
    except TooLargeError as error:
        choices, reason = Plan(arms.pool, arms.rolls, arms.worth("steady")[state._tool]), str(error)
    roll, rerolls = arms.pool.number(arms.dice.sides(state.roll)), state.rolls_left
    damage = arms.for_damage[state._tool]
    best, greedy = choices.best(roll, rerolls), damage.best(roll, rerolls)
    every = np.array(arms.pool.within(roll) if rerolls else [roll])
    ranked = every[np.argsort(-choices.held(every, rerolls), kind="stable")][:MAX_CHOICES]
    holds = list(dict.fromkeys([best, *ranked.tolist(), greedy]))
    wins = chances.held(holds, rerolls).clip(max=1) if chances else np.full(len(holds), np.nan)
    found = {}
    for hold, win, dealt in zip(
        holds, wins.tolist(), damage.held(holds, rerolls).tolist(), strict=True
    ):
        places = arms.dice.places_of(hold, state.roll)
        found[hold] = Choice(held(state.roll, places), places, win, dealt)
    return FightAdvice(state.rules, state, tuple(found.values()), found[greedy], reason)
