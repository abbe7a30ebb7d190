"""A user's own function, asked once about each state that it reaches, and listed as a policy."""

import functools
import heapq
import itertools
import math
import random
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from farkle_sim.core.dice import as_faces
from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.limits import require_room
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.runtime.user_code import UserFunction
from farkle_sim.engines.push_your_luck.mdp import NO_ROLLS, HandTable, Table, assemble
from farkle_sim.engines.push_your_luck.packed_state import (
    BANKED,
    FARKLED,
    PLAYING,
    hand_of,
    pack,
    row_of,
    status_of,
)
from farkle_sim.engines.push_your_luck.policy import UNLISTED, Policy, listed_policy

from ..rules.schema import Rules
from ..state.legal_moves import Action, Referee, referee
from ..state.turn_state import State, TurnAction
from ..tables.plain_turn import turn_table

Function = Callable[[State], TurnAction]

RARE = 1e-14  # a (turn score, hand) reached less often than this is left undecided
MAX_STATES = 5_000_000
SLOW_WAY = "simulate it instead"
CHECKED_CHOICES, CHECKED_IF_IT_STORES = 20_000, 150_000
TURNS_IN_A_ROW = 100
MEMORY_REMARK = "The strategy remembers earlier rolls or is random, so it was asked at every roll."


class MemoryNoticedError(InputError):
    """A function's answer depends on more than the state, so no table can stand for it."""

    def __init__(self) -> None:
        super().__init__("this strategy remembers earlier rolls, or is random")


def tabulate(rules: Rules, function: Function) -> tuple[Table, Policy]:
    """Ask the function about every state, and then play real turns against its answers."""
    asked = UserFunction.of(function)
    try:
        table, policy = _listed(rules, asked)
    except Exception:
        if asked.has_changed:  # questions out of turn may be all that tripped it
            raise MemoryNoticedError from None
        raise
    choices = CHECKED_IF_IT_STORES if asked.has_changed else CHECKED_CHOICES
    _check_in_play(asked.untouched(), referee(rules), table, policy, choices)
    return table, policy


def _check_in_play(
    function: Function, judge: Referee, table: Table, policy: Policy, choices: int
) -> None:
    """Ask in the order of real play. A function with no memory then agrees with its table.

    Every second run of turns is lucky, with no farkle and all rolls as likely as each other, to
    get to the long turns and rare rolls that fair dice would seldom show.
    """
    hands, dice = judge.hands, random.Random(0)

    @functools.cache
    def rolls_of(hand: int, lucky: bool) -> tuple[list[tuple[int, ...]], list[float]]:
        faces, chances = hands.rolls(hand)
        rolls = list(map(as_faces, faces.tolist()))
        scores = np.array([not State(judge, hand, 0, roll).farkled for roll in rolls])
        return rolls, np.cumsum(scores if lucky and scores.any() else chances).tolist()

    for turn in itertools.count():
        row, hand, status = 0, hands.full, PLAYING
        while status == PLAYING and row < len(policy.listing) and choices > 0:
            if (place := policy.listing[row, hand]) == UNLISTED:
                break
            rolls, sums = rolls_of(hand, turn // TURNS_IN_A_ROW % 2 == 1)
            (roll,) = dice.choices(range(len(rolls)), cum_weights=sums)
            state = State(judge, hand, row * table.step, rolls[roll])
            listed = int(policy.decisions[place + table.first_class[hand] + roll])
            if _ask(function, state, judge, hand, table.step) != listed:
                raise MemoryNoticedError
            row, hand, status = row + row_of(listed), hand_of(listed), status_of(listed)
            choices -= 1
        if choices <= 0:
            return


def _listed(rules: Rules, function: Function) -> tuple[Table, Policy]:
    """A function may look at the faces, so here every roll is a class of its own."""
    judge, merged = referee(rules), turn_table(rules)
    hands, step = judge.hands, merged.step
    if hands.all_rolls() > MAX_STATES // 20:
        raise TooLargeError(f"these dice make too many rolls to tabulate a function; {SLOW_WAY}")
    rolls = [hands.rolls(hand) for hand in range(1, hands.full + 1)]
    parts = [
        HandTable(chance, np.zeros(len(chance), np.int64), *NO_ROLLS[2:]) for _, chance in rolls
    ]
    table = assemble([NO_ROLLS, *parts], step, merged.can_bank)

    visits: dict[tuple[int, int], float] = defaultdict(float, {(0, hands.full): 1.0})
    waiting = list(visits)
    places, decisions, asked = {}, [], 0
    with progress("Tabulating the strategy", -math.log(RARE)) as advance:
        rolling = 1.0
        while waiting:
            row, hand = heapq.heappop(waiting)
            reached = visits.pop((row, hand))
            if reached < RARE:
                continue
            faces, chances = rolls[hand - 1]
            places[row, hand] = asked - table.first_class[hand]
            asked += len(faces)
            if asked > MAX_STATES:
                raise TooLargeError(
                    f"this strategy reaches over {MAX_STATES:,} states, too many to tabulate; "
                    + SLOW_WAY
                )
            steps = [
                _ask(function, State(judge, hand, row * step, as_faces(roll)), judge, hand, step)
                for roll in faces.tolist()
            ]
            decisions.append(np.array(steps, np.int64))
            for taken, chance in zip(steps, chances.tolist(), strict=True):
                if status_of(taken) == PLAYING:
                    to = (row + row_of(taken), hand_of(taken))
                    if to not in visits:
                        heapq.heappush(waiting, to)
                    visits[to] += reached * chance
            if len(places) % 32 == 0:
                before, rolling = rolling, max(sum(visits.values()), RARE)
                advance(math.log(before / rolling))

    rows = max(places)[0] + 1
    require_room(
        f"a table of {rows:,} turn scores", size=rows * len(table.can_bank) * 8, fix=SLOW_WAY
    )
    listing = np.full((rows, len(table.can_bank)), UNLISTED)
    for node, place in places.items():
        listing[node] = place
    return table, listed_policy(listing, np.concatenate(decisions))


def _ask(function: Function, state: State, judge: Referee, hand: int, step: int) -> int:
    if state.farkled:
        return pack(0, hand, FARKLED)
    action = state._checked(function(state))
    assert isinstance(action, Action)
    left = judge.hand_after(hand, action.keep)
    return pack(action.keep.points // step, left, BANKED if action.bank else PLAYING)
