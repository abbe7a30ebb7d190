"""Playing a chunk of turns: through the kernel for a plan, or through `State` for any function."""

import functools
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ..core.arrays import Ints, Words
from ..core.progress import still_working
from ..core.streams import dice_urns, roll_dice, stream, urns
from .penalty import STREAKS, in_a_row
from .play import NO_LANES, NO_LOG, play_turns
from .rules import Rules
from .state import State, referee
from .steps import BANKED, FARKLED, MAX_ROW, PLAYING, pack, status_of
from .strategies import Plan
from .tabulate import Function

END, ROLLS, HOT_DICE, STREAK = range(4)  # the fields of a logged turn

ROLLS_A_CHUNK = 2**21


class Player(Protocol):
    step: int  # points in a row
    chunk: int  # turns to play at a time

    def ends(self, rng: Words, count: int) -> Ints:
        """[turn] packed, for turns that have nothing to do with each other."""

    def log(self, rng: Words, count: int, in_streaks: bool) -> Ints:
        """[turn, field]. With `in_streaks`, the turns are one player's, in order."""


class KernelPlayer:
    """Plays one plan, or one for each streak of farkles."""

    def __init__(self, plans: Sequence[Plan], most_rolls: int) -> None:
        self._plans = plans
        table = plans[0].table
        self._urns = urns(table.chance, table.first_class)
        self.step = table.step
        self._most_rolls = most_rolls
        # A trial with a fixed seed sizes the chunks, so that long turns do not hold up Ctrl-C.
        trial = self._logged(stream(0, 0), 0, 16)[:, ROLLS].mean()
        self.chunk = max(ROLLS_A_CHUNK >> int(np.ceil(np.log2(max(trial, 4)))), 1)

    def ends(self, rng: Words, count: int, streak: int = 0, log: Ints = NO_LOG) -> Ints:
        table, policy = self._plans[min(streak, len(self._plans) - 1)]
        turns = np.full(count, pack(0, len(table.can_bank) - 1, PLAYING))
        play_turns(table, self._urns, policy, self._most_rolls, rng, turns, NO_LANES, log)
        return turns

    def log(self, rng: Words, count: int, in_streaks: bool) -> Ints:
        if in_streaks:
            return in_a_row(lambda streak, turns: self._logged(rng, streak, turns), count)
        return np.column_stack((self._logged(rng, 0, count), np.zeros(count, np.int64)))

    def _logged(self, rng: Words, streak: int, count: int) -> Ints:
        log = np.zeros((count, 2), np.int64)
        return np.column_stack((self.ends(rng, count, streak, log), log))


class StatePlayer:
    """Rolls each die, and asks the function at every roll. It may be random or keep notes."""

    step, chunk = 1, 256

    def __init__(self, rules: Rules, function: Function, most_rolls: int) -> None:
        self._referee, self._function, self._most_rolls = referee(rules), function, most_rolls
        hands = self._referee.hands
        self._dice = functools.lru_cache(maxsize=4096)(
            lambda hand: dice_urns([hands.kinds[kind].whole_weights for kind in hands.dice(hand)])
        )

    def ends(self, rng: Words, count: int) -> Ints:
        return self.log(rng, count, False)[:, END].copy()

    def log(self, rng: Words, count: int, in_streaks: bool) -> Ints:
        turns, streak = [], 0
        for _ in range(count):
            turns.append((*self._turn(rng), streak))
            streak = (streak + 1) % STREAKS * (in_streaks and status_of(turns[-1][END]) == FARKLED)
            still_working()
        return np.array(turns, np.int64)

    def _turn(self, rng: Words) -> tuple[int, int, int]:
        state, rolls, hot_dice = State(self._referee, self._referee.hands.full), 0, 0
        while not state.done and rolls < self._most_rolls and state.turn_score < MAX_ROW // 2:
            faces = roll_dice(self._dice(state._hand), 1, rng)[0].tolist()
            state, rolls = state.step(faces), rolls + 1
            if not state.done:
                action = self._function(state)
                state, hot_dice = state.step(action), hot_dice + action.keep.hot
        status = BANKED if state.banked else FARKLED if state.farkled else PLAYING
        return pack(state.turn_score, 0, status), rolls, hot_dice
