"""A moment in a fight as a player tells it, checked and turned into a `FightState`."""

from collections.abc import Iterable

from farkle_sim.core.config.model import MAX_POINTS
from farkle_sim.core.errors import InputError
from farkle_sim.core.limits import whole
from farkle_sim.core.parsing.names import look_up
from farkle_sim.core.text import counted

from .rules.parts import Tool
from .rules.schema import CombatRules
from .state import FightState, Typed, new_fight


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
