"""How fast a player scores, and what that says of a race."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.lanes import LANES
from ...core.limits import require_room
from ..effect_table import Turn, effect_table
from ..forward import outcome
from ..goals import goal_chances, rows_to_decide
from ..kit import Stock
from ..policy import capped_policy
from ..sweep import capped, sweep, sweep_seconds
from ..table import BANK
from .arming import armings
from .course import level_endings, level_starts
from .lineup import Player

CELLS, MOST_TURNS = 256, 2000
LONGEST_TURN = 12  # times the richest keep: a turn that long is rare enough to cut off


class Turns:
    """A player's tables, one for each standing and each arming."""

    def __init__(self, player: Player) -> None:
        self.player, self.armings = player, armings(player.outfit(0))
        self.turn = functools.cache(self._turn)

    def _turn(self, standing: int, arming: Stock) -> Turn:
        return effect_table(replace(self.player.outfit(standing), stock=arming), whole_game=True)


@dataclass(frozen=True, eq=False)
class Pace:
    """Of a player who plays each turn for points."""

    points: Ints  # [outcome] of a turn with no uses a game
    chances: Floats
    farkle: float
    longest: int  # points past which a turn need not be followed
    use_worth: Floats  # [effect] what one use a game adds to the turn that has it
    _turns: Turns

    @classmethod
    def of(cls, turns: Turns, target: int) -> "Pace":
        player = turns.player
        use_worth = np.zeros(len(player.game_uses))
        for arming in reversed(turns.armings):
            turn, uses = turns.turn(0, arming), arming[: len(use_worth)]
            table, ends, starts = turn.table, level_endings(turn, uses), level_starts(turn, uses)
            richest = table.step * int(table.move_rows.max(initial=1))
            longest = max(min(LONGEST_TURN * richest, 2 * target), 2 * player.opening)
            rows = int(rows_to_decide(turn, ends, player.minimum, np.array([longest]))[0])
            require_room(
                f"a turn over {rows:,} turn scores",
                size=rows * (len(table.can_bank) + 3 * len(ends.after)) * LANES * 8,
                seconds=100 * sweep_seconds(table, rows),
                fix="lower the target, or use rounder points or fewer relics",
            )
            ending = np.minimum(ends.by_row(rows)[0].max(axis=-1), longest).astype(np.float64)
            ending[BANK::2, : -(-player.minimum // table.step)] = -np.inf
            rolled = sweep(table, capped(ending))
            for effect in np.flatnonzero(uses):
                one = np.ravel_multi_index(tuple(np.arange(len(uses)) == effect), np.add(uses, 1))
                use_worth[effect] = max(rolled[0, starts[one]] - rolled[0, starts[0]], 0)
        if not rolled[0, starts[0]]:
            return cls(np.zeros(1, np.int64), np.ones(1), 1.0, longest, use_worth, turns)
        ended = outcome(table, capped_policy(rolled, ending), ends, int(starts[0]))
        spread = ended.distribution
        return cls(spread.values, spread.chances, ended.farkle, longest, use_worth, turns)

    @property
    def mean(self) -> float:
        """Never quite 0, so that it can divide."""
        return max(float(self.points @ self.chances), 1e-6)

    def finished(self, needs: Floats, turns: int) -> Floats:
        """[turn, need] the chance of having that many points after so many turns, from 0.

        The needs are evenly spaced from 0. A gain between two of them is shared between both.
        """
        cells = np.minimum(self.points / needs[1], len(needs) - 1)
        below, share = cells.astype(np.int64), cells % 1
        gain = np.bincount(below, self.chances * (1 - share), len(needs) + 1)
        gain += np.bincount(below + 1, self.chances * share, len(needs) + 1)
        short = np.zeros((turns + 1, len(needs)))  # the chance of being that far along
        short[0, 0] = 1
        for turn in range(turns):
            short[turn + 1] = np.convolve(short[turn], gain)[: len(needs)]
        done: Floats = 1 - np.cumsum(short, axis=1) + short
        return done

    @functools.cached_property
    def _reach(self) -> tuple[Ints, Floats]:
        arming, player = self._turns.armings[0], self._turns.player
        turn = self._turns.turn(player.felt(-1), arming)
        goals = np.ceil(np.linspace(0, 1, 2 * LANES + 1)[1:] ** 2 * self.longest).astype(np.int64)
        ends = level_endings(turn, arming[: len(player.game_uses)])
        return goals, goal_chances(turn, ends, player.minimum, goals)

    def catches(self, leads: Floats) -> Floats:
        """The chance of making up these leads in one turn."""
        found: Floats = np.interp(leads, *self._reach)
        return found


def race(own: Pace, rival: Pace, needs: Floats, rival_needs: Floats, rivals: float) -> Floats:
    """[need, rival's need] the chance of finishing first, when the rivals move next."""
    turns = int(min(3 * needs[-1] / max(own.mean, rival.mean) + 30, MOST_TURNS))
    first = np.diff(own.finished(needs, turns), axis=0, prepend=0)
    still_going = np.maximum(1 - rival.finished(needs, turns), 0) ** rivals
    at_needs = np.array([np.interp(rival_needs, needs, row) for row in still_going])
    chances: Floats = first.T @ at_needs
    return chances
