"""A user's own function, asked once about each state that it reaches, and listed as a policy."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from ..core.dice import as_faces
from ..core.errors import InputError, TooLargeError
from ..core.limits import require_room
from ..core.progress import progress
from .policy import UNLISTED, Policy, listed_policy
from .referee import Action, Referee, referee
from .rules import Rules
from .state import State, TurnAction
from .steps import BANKED, FARKLED, PLAYING, hand_of, pack, row_of, status_of
from .table import NO_ROLLS, HandTable, Table, assemble, turn_table

Function = Callable[[State], TurnAction]

RARE = 1e-14  # a (turn score, hand) reached less often than this is left undecided
MAX_STATES = 5_000_000
SLOW_WAY = "simulate it with pure=False (--impure), which asks it at every roll"


def tabulate(rules: Rules, function: Function) -> tuple[Table, Policy]:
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
    if function(state) != action:
        raise InputError(
            f"at {state}: the strategy gave two different answers, so it has no table; {SLOW_WAY}"
        )
    assert isinstance(action, Action)
    left = judge.hand_after(hand, action.keep)
    return pack(action.keep.points // step, left, BANKED if action.bank else PLAYING)
