"""Playing a log through, with each step checked."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from farkle_sim.core.errors import InputError, prefixed, shown
from farkle_sim.core.text import spaced

from ..rules.box_names import near_box
from ..state.game_state import Faces, YahtzeeState, new_game
from ..tables.card import card_for
from .daily import Day
from .log import YahtzeeLog
from .notation import LogEvent, every


class LogReplay(NamedTuple):
    log: YahtzeeLog
    states: tuple[YahtzeeState, ...]  # the empty card, and then one after each event
    dice: Faces  # the last roll, in its places


def replay(log: YahtzeeLog) -> LogReplay:
    card = card_for(log.rules)
    day = log.date and Day(card, log.date, log.salt)
    states, events = [new_game(card)], list[LogEvent]()
    layouts: list[Faces] = [()]  # how the dice could lie; a hold does not say which of two 3s
    for event in log.events:
        with prefixed(f"line {event.line}"):
            if event.kind == "box" and len(states[-1].held) == log.rules.dice:
                del states[-1], events[-1]  # to hold all and score is just to score
            before = states[-1]
            states.append(_step(before, event))
            if event.kind == "roll":
                typed, roll = event.faces or (), states[-1].roll
                layouts = _layouts(day, before, layouts, typed, roll) if day else [roll]
            done = (
                LogEvent("roll", layouts[0])
                if states[-1].roll
                else LogEvent.between(before, states[-1])
            )
            events.append(done._replace(line=event.line))
    if log.total:
        _check_total(states[-1], *log.total, log.sheet)
    return LogReplay(log._replace(events=tuple(events)), tuple(states), layouts[0])


def _check_total(state: YahtzeeState, stated: int, line: int, sheet: bool) -> None:
    """A spreadsheet may add up just its column of points."""
    boxes = sum(state.scores.values())
    if stated != state.total and not (sheet and stated == boxes):
        bonus = f" with {state.total - boxes:,} in bonuses" if state.total > boxes else ""
        raise InputError(f"line {line}: the total is {state.total:,}{bonus}, not {stated:,}")


def _check_words(state: YahtzeeState, box: str) -> None:
    """Any words are read as a box, but a list of the boxes is no help if they were a remark."""
    if near_box(box, state.rules.names):
        return
    if not state.roll or re.search(r"\s\d+\W+\w|>", box):
        raise InputError(
            f"cannot read {shown(box)}; a turn is like 13356 hold 33 > 33243 threes 9, "
            "and a remark begins with #"
        )


def _step(state: YahtzeeState, event: LogEvent) -> YahtzeeState:
    if state.done:
        raise InputError("the game is already over: every box is filled")
    if event.kind == "box":
        _check_words(state, event.box)
        after = state._fill(event.box)
        written = LogEvent.between(state, after)
        points, further = after.scores[written.box], after.further - state.further
        with_bonuses = points + further * state.rules.further.bonus, after.total - state.total
        if event.points not in (None, points, *with_bonuses):
            dice = spaced(state.roll)
            raise InputError(f"{dice} scores {written.points} in {written.box}, not {event.points}")
        return after
    if event.kind == "roll" and state.roll:
        raise InputError(f"say what was held or scored after {spaced(state.roll)}")
    if event.kind == "hold" and not state.roll:
        raise InputError("a hold must follow a roll")
    faces = state.roll if event.faces is None else event.faces
    return state.step(every(faces, state.roll) if event.every else faces)


def _layouts(
    day: Day, state: YahtzeeState, layouts: list[Faces], typed: Faces, roll: Faces
) -> list[Faces]:
    possible = list(dict.fromkeys(_throws(day, state, layouts)))
    fitting = [dice for dice in possible if tuple(sorted(dice)) == roll]
    if not fitting:
        raise InputError(f"on {day.date} that roll is {spaced(possible[0])}, not {spaced(typed)}")
    return sorted(fitting, key=lambda dice: dice != typed)


def _throws(day: Day, state: YahtzeeState, layouts: list[Faces]) -> Iterator[Faces]:
    for dice in layouts:
        for places in itertools.combinations(range(len(dice)), len(state.held)):
            if tuple(sorted(dice[place] for place in places)) == state.held:
                yield day.throw(state, dice, places)
