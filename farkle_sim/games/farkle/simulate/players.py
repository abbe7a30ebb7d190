"""Playing a chunk of turns: through the kernel for a plan, or through `State` for any function."""

import functools
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from farkle_sim.core.dice import as_faces
from farkle_sim.core.jit.alias_tables import Urns, dice_urns, roll_dice, urns
from farkle_sim.core.jit.arrays import Ints, Words
from farkle_sim.core.jit.streams import stream
from farkle_sim.core.runtime.progress import still_working
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.engines.generic.rollout import rollout
from farkle_sim.engines.push_your_luck.packed_state import (
    BANKED,
    FARKLED,
    MAX_ROW,
    PLAYING,
    ending_of,
    finished,
    pack,
    row_of,
    status_of,
)
from farkle_sim.engines.push_your_luck.rollout import (
    NO_GOALS,
    NO_LANES,
    NO_LOG,
    Log,
    banked_rows,
    play_turns,
)

from ..exact.long_run import STREAKS
from ..exact.plan import Plan
from ..rules.schema import Rules
from ..state.legal_moves import Action, referee
from ..state.turn_state import State, new_turn
from ..strategies.tabulate import Function
from ..tables.turn import ROLL
from .streaks import in_a_row

END, POINTS, ROLLS, HOT_DICE, STREAK = range(5)  # the fields of a logged turn

ROLLS_A_CHUNK = 2**21


class Player(Protocol):
    step: int  # points in a row
    chunk: int  # turns to play at a time

    def tally(self, rng: Words, count: int) -> tuple[Distribution, int]:
        """The points of turns that have nothing to do with each other, and how many farkled."""

    def log(self, rng: Words, count: int, in_streaks: bool) -> Ints:
        """[turn, field]. With `in_streaks`, the turns are one player's, in order."""


def _tally(ends: Ints, points: Ints) -> tuple[Distribution, int]:
    return Distribution.tally(points[finished(ends)]), int((status_of(ends) == FARKLED).sum())


class KernelPlayer:
    """Plays one plan, or one for each streak of farkles."""

    def __init__(self, plans: Sequence[Plan], most_rolls: int) -> None:
        self._plans, self._ends, self._most_rolls = plans, plans[0].ends, most_rolls
        table, _, turn = plans[0]
        self._urns = urns(table.chance, table.first_class)
        self.step = table.step
        self._is_roll, self._is_hot = turn.role == ROLL, turn.is_hot_dice
        self._pays_face_value = self._ends.pays_face_value
        # A trial with a fixed seed sizes the chunks, so that long turns do not hold up Ctrl-C.
        trial = self._logged(stream(0, 0), 0, 16)[:, ROLLS].mean()
        self.chunk = max(ROLLS_A_CHUNK >> int(np.ceil(np.log2(max(trial, 4)))), 1)

    def _played(self, rng: Words, count: int, streak: int = 0, log: Log = NO_LOG) -> Ints:
        plan = self._plans[min(streak, len(self._plans) - 1)]
        turns = np.full(count, pack(0, plan.turn.start(), PLAYING))
        play_turns(
            plan.table,
            self._urns,
            plan.policy,
            self._most_rolls,
            rng,
            turns,
            NO_LANES,
            log,
            NO_GOALS,
        )
        return turns

    def _points(self, turns: Ints) -> Ints:
        points, done = np.zeros_like(turns), finished(turns)
        endings = ending_of(self._plans[0].table, turns[done])
        points[done] = self._ends.options(endings, row_of(turns[done]))[0].max(axis=-1)
        return points

    def tally(self, rng: Words, count: int) -> tuple[Distribution, int]:
        turns = self._played(rng, count)
        if not self._pays_face_value:
            return _tally(turns, self._points(turns))
        points = Distribution.tally(banked_rows(turns), self.step)
        return points, int(points.weights[points.values == 0].sum())

    def log(self, rng: Words, count: int, in_streaks: bool) -> Ints:
        if in_streaks:
            return in_a_row(lambda streak, turns: self._logged(rng, streak, turns), count)
        return np.column_stack((self._logged(rng, 0, count), np.zeros(count, np.int64)))

    def _logged(self, rng: Words, streak: int, count: int) -> Ints:
        log = Log(np.zeros((count, 2), np.int64), self._is_roll, self._is_hot)
        turns = self._played(rng, count, streak, log)
        return np.column_stack((turns, self._points(turns), log.counts))


class StatePlayer:
    """Rolls each die, and asks the function at every choice. It may be random or keep notes."""

    step, chunk = 1, 256

    def __init__(self, rules: Rules, function: Function, most_rolls: int) -> None:
        self._referee, self._function, self._most_rolls = referee(rules), function, most_rolls

    def tally(self, rng: Words, count: int) -> tuple[Distribution, int]:
        return _tally(*self.log(rng, count, False).T[[END, POINTS]])

    def log(self, rng: Words, count: int, in_streaks: bool) -> Ints:
        turns, streak = [], 0
        for _ in range(count):
            turns.append((*self._turn(rng), streak))
            streak = (streak + 1) % STREAKS * (in_streaks and status_of(turns[-1][END]) == FARKLED)
            still_working()
        return np.array(turns, np.int64)

    def _turn(self, rng: Words) -> tuple[int, int, int, int]:
        state, rolls, hot_dice = new_turn(self._referee, self._referee.outfit.stock), 0, 0
        for step in rollout(state, self._function, functools.partial(thrown, rng)):
            state = step.after
            rolls += step.by_chance and not step.before._rerolling
            hot_dice += isinstance(step.event, Action) and step.event.keep.hot
            out_of_rolls = rolls >= self._most_rolls and state.phase == "roll"
            if out_of_rolls or state.turn_score >= MAX_ROW // 2:
                break
        status = BANKED if state.banked else FARKLED if state.farkled else PLAYING
        return pack(min(state.turn_score, MAX_ROW), 0, status), state.score, rolls, hot_dice


def thrown(rng: Words, state: State) -> tuple[int, ...] | None:
    """Faces for the dice that are about to be rolled, or None where the player moves."""
    if state.phase != "roll":
        return None
    kinds = state._referee.hands.kinds
    dice = _urns(tuple(kinds[kind].sides for kind in state._kinds))
    return as_faces(roll_dice(dice, 1, rng)[0].tolist())


@functools.lru_cache(maxsize=4096)
def _urns(dice: tuple[tuple[int, ...], ...]) -> Urns:
    return dice_urns(dice)
