"""How fast a player scores, and what that says of a race."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Array, Floats, Ints
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.limits import require_room
from farkle_sim.engines.push_your_luck.backward import capped, sweep, sweep_seconds
from farkle_sim.engines.push_your_luck.forward import outcome
from farkle_sim.engines.push_your_luck.mdp import forbid_banks_below
from farkle_sim.engines.push_your_luck.policy import capped_policy
from farkle_sim.games.farkle.exact.target import goal_chances, rows_to_decide
from farkle_sim.games.farkle.scoring.effect_set import Stock
from farkle_sim.games.farkle.tables.effect_turn import compiled
from farkle_sim.games.farkle.tables.turn import Turn

from ..rules import Player
from ..tables import level_endings, level_starts
from .charge_budget import armings

CELLS, MOST_TURNS = 256, 2000
PLANNED_TURNS = 16  # with more to come, a use a game is worth no more than with so many
LONGEST_TURN = 12  # times the richest keep: a turn that long is rare enough to cut off


class Turns:
    """A player's tables, one for each standing and each arming."""

    def __init__(self, player: Player) -> None:
        self.player, self.armings = player, armings(player.outfit(0))
        self.turn = functools.cache(self._turn)

    def _turn(self, standing: int, arming: Stock) -> Turn:
        return compiled(replace(self.player.outfit(standing), stock=arming), True)


@dataclass(frozen=True, eq=False)
class Pace:
    """Of a player who plays each turn for points."""

    points: Ints  # [outcome] of a turn with no uses a game
    chances: Floats
    farkle: float
    longest: int  # points past which a turn need not be followed
    earned: dict[Stock, Floats]  # for each arming, [level, n] the points of n turns
    turns: Turns

    @classmethod
    def of(cls, turns: Turns, target: int) -> "Pace":
        player, earned = turns.player, dict[Stock, Floats]()
        for arming in reversed(turns.armings):
            turn, uses = turns.turn(0, arming), arming[: len(player.game_uses)]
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
            points, after = ends.by_row(rows)
            so_far = [np.zeros(len(starts))]
            for _ in range(PLANNED_TURNS if any(uses) else 1):
                later = so_far[-1] - so_far[-1][0]
                worth = np.where(after < 0, -1, np.minimum(points, longest) + later[after])
                ending = worth.max(axis=-1)
                forbid_banks_below(player.minimum, ending, table.step)
                rolled = sweep(table, capped(ending))
                so_far.append(so_far[-1][0] + rolled[0, starts])
                if so_far[-1][0] > target:
                    break
            earned[arming] = np.transpose(so_far)
        if not rolled[0, starts[0]]:
            return cls(np.zeros(1, np.int64), np.ones(1), 1.0, longest, earned, turns)
        ended = outcome(table, capped_policy(rolled, ending), ends, int(starts[0]))
        spread = ended.distribution
        return cls(spread.values, spread.chances, ended.farkle, longest, earned, turns)

    @property
    def can_score(self) -> bool:
        return any(points.any() for points in self.earned.values())

    def felt(self, arming: Stock, needs: Array, levels: Ints) -> Floats:
        """The needs that would take as many turns with no uses a game."""
        earned, felt = self.earned[arming], needs.astype(np.float64)
        for level in range(1, len(earned)):
            held = levels == level
            felt[held] -= np.interp(felt[held], earned[level], earned[level] - earned[0])
        return felt

    @property
    def mean(self) -> float:
        """Never quite 0, so that it can divide."""
        return max(float(self.points @ self.chances), 1e-6)

    def along(self, cells: Floats, turns: int) -> Floats:
        """[turn, cell] the chance of having just so many points after so many turns.

        The cells are evenly spaced from 0. A gain between two of them is shared between both.
        """
        places = np.minimum(self.points / cells[1], len(cells) - 1)
        below, share = places.astype(np.int64), places % 1
        gain = np.bincount(below, self.chances * (1 - share), len(cells) + 1)
        gain += np.bincount(below + 1, self.chances * share, len(cells) + 1)
        along = np.zeros((turns + 1, len(cells)))
        along[0, 0] = 1
        for turn in range(turns):
            along[turn + 1] = np.convolve(along[turn], gain)[: len(cells)]
        return along

    @functools.cached_property
    def _reach(self) -> tuple[Ints, Floats]:
        arming, player = self.turns.armings[0], self.turns.player
        turn = self.turns.turn(player.felt(-1), arming)
        goals = np.ceil(np.linspace(0, 1, 2 * LANES + 1)[1:] ** 2 * self.longest).astype(np.int64)
        ends = level_endings(turn, arming[: len(player.game_uses)])
        return goals, goal_chances(turn, ends, player.minimum, goals)

    def catches(self, leads: Floats) -> Floats:
        """The chance of making up these leads in one turn."""
        found: Floats = np.interp(leads, *self._reach)
        return found


class Rival(NamedTuple):
    pace: Pace
    needs: Floats  # [state]
    weight: float = 1  # how many players it stands for


def holds(rivals: Sequence[Rival], state: int, past: Array) -> Floats:
    """The chance that a total so far past the target lasts through their last turns."""
    chances = ((1 - r.pace.catches(r.needs[state] + past)) ** r.weight for r in rivals)
    return math.prod(chances, start=np.ones(past.shape))


def race(own: Pace, rivals: Sequence[Rival], cells: Floats, final_round: bool) -> Floats:
    """[cell of need, state] the chance of winning, if the rivals move next and all play for points.

    In a final round, whoever finishes first is taken to pass the target by a typical margin.
    """
    fastest = max(own.mean, *(rival.pace.mean for rival in rivals))
    turns = int(min(3 * cells[-1] / fastest + 30, MOST_TURNS))

    def short(pace: Pace) -> tuple[Floats, Floats]:
        """[turn, need] the chance of not having finished; and of that and a last turn that wins."""
        along, margins = pace.along(cells, turns), np.linspace(0.1, 2, 8)[:, None] * fastest
        wins = pace.catches(cells + margins).mean(axis=0) * (cells > 0) * final_round
        catching = np.array([np.convolve(row, wins)[: len(cells)] for row in along])
        return np.cumsum(along, axis=1) - along, catching

    beaten, ended = [], []
    for pace, needs, _ in rivals:
        going, catching = (
            np.array([np.interp(needs, cells, row) for row in part]) for part in short(pace)
        )
        beaten.append(np.maximum(going - catching, 0)[1:])
        ended.append(-np.diff(going, axis=0))
    going, catching = short(own)

    def all_beaten(but: int = -1) -> Floats:
        weights = (rival.weight - (n == but) for n, rival in enumerate(rivals))
        return math.prod(map(np.power, beaten, weights), start=np.ones(beaten[0].shape))

    others_first = sum(r.weight * ended[n] * all_beaten(n) for n, r in enumerate(rivals))
    chances: Floats = -np.diff(going, axis=0).T @ all_beaten() + catching[:-1].T @ others_first
    return chances
