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
from farkle_sim.engines.push_your_luck.mdp import MDP, NO_ROLLS, NodeArrays, assemble
from farkle_sim.engines.push_your_luck.packed_state import (
    BANKED,
    FARKLED,
    PLAYING,
    node_of,
    pack,
    score_index_of,
    status_of,
)
from farkle_sim.engines.push_your_luck.policy import UNLISTED, Policy, listed_policy

from ..rules.schema import Rules
from ..state.legal_moves import Action, LegalMoves, legal_moves_for
from ..state.turn_state import State, TurnAction
from ..tables.plain_turn import plain_mdp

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


def tabulate(rules: Rules, function: Function) -> tuple[MDP, Policy]:
    """Ask the function about every state, and then play real turns against its answers."""
    asked = UserFunction.of(function)
    try:
        mdp, policy = _listed(rules, asked)
    except Exception:
        if asked.has_changed:  # questions out of turn may be all that tripped it
            raise MemoryNoticedError from None
        raise
    choices = CHECKED_IF_IT_STORES if asked.has_changed else CHECKED_CHOICES
    _check_in_play(asked.untouched(), legal_moves_for(rules), mdp, policy, choices)
    return mdp, policy


def _check_in_play(
    function: Function, legal: LegalMoves, mdp: MDP, policy: Policy, choices: int
) -> None:
    """Ask in the order of real play. A function with no memory then agrees with its table.

    Every second run of turns is lucky, with no farkle and all rolls as likely as each other, to
    get to the long turns and rare rolls that fair dice would seldom show.
    """
    hands, dice = legal.hands, random.Random(0)

    @functools.cache
    def rolls_of(hand: int, lucky: bool) -> tuple[list[tuple[int, ...]], list[float]]:
        faces, chances = hands.rolls(hand)
        rolls = list(map(as_faces, faces.tolist()))
        scores = np.array([not State(legal, hand, 0, roll).farkled for roll in rolls])
        return rolls, np.cumsum(scores if lucky and scores.any() else chances).tolist()

    for turn in itertools.count():
        score_index, hand, status = 0, hands.full, PLAYING
        while status == PLAYING and score_index < len(policy.listing) and choices > 0:
            if (place := policy.listing[score_index, hand]) == UNLISTED:
                break
            rolls, sums = rolls_of(hand, turn // TURNS_IN_A_ROW % 2 == 1)
            (roll,) = dice.choices(range(len(rolls)), cum_weights=sums)
            state = State(legal, hand, score_index * mdp.step, rolls[roll])
            listed = int(policy.decisions[place + mdp.class_offsets[hand] + roll])
            if _ask(function, state, legal, hand, mdp.step) != listed:
                raise MemoryNoticedError
            score_index, hand, status = (
                score_index + score_index_of(listed),
                node_of(listed),
                status_of(listed),
            )
            choices -= 1
        if choices <= 0:
            return


def _listed(rules: Rules, function: Function) -> tuple[MDP, Policy]:
    """A function may look at the faces, so here every roll is a class of its own."""
    legal, merged = legal_moves_for(rules), plain_mdp(rules)
    hands, step = legal.hands, merged.step
    if hands.all_rolls() > MAX_STATES // 20:
        raise TooLargeError(f"these dice make too many rolls to tabulate a function; {SLOW_WAY}")
    rolls = [hands.rolls(hand) for hand in range(1, hands.full + 1)]
    parts = [
        NodeArrays(chance, np.zeros(len(chance), np.int64), *NO_ROLLS[2:]) for _, chance in rolls
    ]
    mdp = assemble([NO_ROLLS, *parts], step, merged.can_bank)

    visits: dict[tuple[int, int], float] = defaultdict(float, {(0, hands.full): 1.0})
    waiting = list(visits)
    places, decisions, asked = {}, [], 0
    with progress("Tabulating the strategy", -math.log(RARE)) as advance:
        rolling = 1.0
        while waiting:
            score_index, hand = heapq.heappop(waiting)
            reached = visits.pop((score_index, hand))
            if reached < RARE:
                continue
            faces, chances = rolls[hand - 1]
            places[score_index, hand] = asked - mdp.class_offsets[hand]
            asked += len(faces)
            if asked > MAX_STATES:
                raise TooLargeError(
                    f"this strategy reaches over {MAX_STATES:,} states, too many to tabulate; "
                    + SLOW_WAY
                )
            steps = [
                _ask(
                    function,
                    State(legal, hand, score_index * step, as_faces(roll)),
                    legal,
                    hand,
                    step,
                )
                for roll in faces.tolist()
            ]
            decisions.append(np.array(steps, np.int64))
            for taken, chance in zip(steps, chances.tolist(), strict=True):
                if status_of(taken) == PLAYING:
                    to = (score_index + score_index_of(taken), node_of(taken))
                    if to not in visits:
                        heapq.heappush(waiting, to)
                    visits[to] += reached * chance
            if len(places) % 32 == 0:
                before, rolling = rolling, max(sum(visits.values()), RARE)
                advance(math.log(before / rolling))

    n_scores = max(places)[0] + 1
    require_room(
        f"a table of {n_scores:,} turn scores", size=n_scores * len(mdp.can_bank) * 8, fix=SLOW_WAY
    )
    listing = np.full((n_scores, len(mdp.can_bank)), UNLISTED)
    for node, place in places.items():
        listing[node] = place
    return mdp, listed_policy(listing, np.concatenate(decisions))


def _ask(function: Function, state: State, legal: LegalMoves, hand: int, step: int) -> int:
    if state.farkled:
        return pack(0, hand, FARKLED)
    action = state._checked(function(state))
    assert isinstance(action, Action)
    left = legal.hand_after(hand, action.keep)
    return pack(action.keep.points // step, left, BANKED if action.bank else PLAYING)
