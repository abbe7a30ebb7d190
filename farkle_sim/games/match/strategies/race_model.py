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
from farkle_sim.engines.push_your_luck.backward import backward_induction, backward_seconds, capped
from farkle_sim.engines.push_your_luck.forward import outcome
from farkle_sim.engines.push_your_luck.mdp import forbid_banks_below
from farkle_sim.engines.push_your_luck.policy import capped_policy
from farkle_sim.games.farkle.exact.target import goal_chances, scores_to_decide
from farkle_sim.games.farkle.scoring.effect_set import Charges
from farkle_sim.games.farkle.tables.effect_turn import cached_turn
from farkle_sim.games.farkle.tables.turn import CompiledTurn

from ..rules import MatchPlayer
from ..tables import level_endings, level_starts
from .charge_budget import charge_budgets

CELLS, MOST_TURNS = 256, 2000
PLANNED_TURNS = 16  # with more to come, a per-game use is worth no more than with so many
LONGEST_TURN = 12  # times the richest keep: a turn that long is rare enough to cut off


class BudgetedTurns:
    """A player's tables, one for each standing and each charge budget."""

    def __init__(self, player: MatchPlayer) -> None:
        self.player, self.budgets = player, charge_budgets(player.config(0))
        self.turn = functools.cache(self._turn)

    def _turn(self, standing: int, budget: Charges) -> CompiledTurn:
        return cached_turn(replace(self.player.config(standing), charges=budget), True)


@dataclass(frozen=True, eq=False)
class RaceModel:
    """Of a player who plays each turn for points."""

    points: Ints  # [outcome] of a turn with no per-game uses
    chances: Floats
    farkle: float
    longest: int  # points past which a turn need not be followed
    earned: dict[Charges, Floats]  # for each charge budget, [level, n] the points of n turns
    turns: BudgetedTurns

    @classmethod
    def of(cls, turns: BudgetedTurns, target: int) -> "RaceModel":
        player, earned = turns.player, dict[Charges, Floats]()
        for budget in reversed(turns.budgets):
            turn, uses = turns.turn(0, budget), budget[: len(player.game_uses)]
            mdp, ends, starts = turn.mdp, level_endings(turn, uses), level_starts(turn, uses)
            richest = mdp.step * int(mdp.move_steps.max(initial=1))
            longest = max(min(LONGEST_TURN * richest, 2 * target), 2 * player.opening)
            n_scores = int(scores_to_decide(turn, ends, player.minimum, np.array([longest]))[0])
            require_room(
                f"a turn over {n_scores:,} turn scores",
                size=n_scores * (len(mdp.can_bank) + 3 * len(ends.after)) * LANES * 8,
                seconds=100 * backward_seconds(mdp, n_scores),
                fix="lower the target, or use rounder points or fewer relics",
            )
            points, after = ends.by_score(n_scores)
            so_far = [np.zeros(len(starts))]
            for _ in range(PLANNED_TURNS if any(uses) else 1):
                later = so_far[-1] - so_far[-1][0]
                value = np.where(after < 0, -1, np.minimum(points, longest) + later[after])
                ending = value.max(axis=-1)
                forbid_banks_below(player.minimum, ending, mdp.step)
                roll_value = backward_induction(mdp, capped(ending))
                so_far.append(so_far[-1][0] + roll_value[0, starts])
                if so_far[-1][0] > target:
                    break
            earned[budget] = np.transpose(so_far)
        if not roll_value[0, starts[0]]:
            return cls(np.zeros(1, np.int64), np.ones(1), 1.0, longest, earned, turns)
        ended = outcome(mdp, capped_policy(roll_value, ending), ends, int(starts[0]))
        spread = ended.distribution
        return cls(spread.values, spread.chances, ended.farkle, longest, earned, turns)

    @property
    def can_score(self) -> bool:
        return any(points.any() for points in self.earned.values())

    def effective_needs(self, budget: Charges, needs: Array, levels: Ints) -> Floats:
        """The needs that would take as many turns with no per-game uses."""
        earned, effective = self.earned[budget], needs.astype(np.float64)
        for level in range(1, len(earned)):
            held = levels == level
            effective[held] -= np.interp(effective[held], earned[level], earned[level] - earned[0])
        return effective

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
        budget, player = self.turns.budgets[0], self.turns.player
        turn = self.turns.turn(player.effective_standing(-1), budget)
        goals = np.ceil(np.linspace(0, 1, 2 * LANES + 1)[1:] ** 2 * self.longest).astype(np.int64)
        ends = level_endings(turn, budget[: len(player.game_uses)])
        return goals, goal_chances(turn, ends, player.minimum, goals)

    def catches(self, leads: Floats) -> Floats:
        """The chance of making up these leads in one turn."""
        found: Floats = np.interp(leads, *self._reach)
        return found


class Rival(NamedTuple):
    race_model: RaceModel
    needs: Floats  # [state]
    weight: float = 1  # how many players it stands for


def holds(rivals: Sequence[Rival], state: int, past: Array) -> Floats:
    """The chance that a total so far past the target lasts through their last turns."""
    chances = ((1 - r.race_model.catches(r.needs[state] + past)) ** r.weight for r in rivals)
    return math.prod(chances, start=np.ones(past.shape))


def race_chances(
    own: RaceModel, rivals: Sequence[Rival], cells: Floats, final_round: bool
) -> Floats:
    """[cell of need, state] the chance of winning, if the rivals move next and all play for points.

    In a final round, whoever finishes first is taken to pass the target by a typical margin.
    """
    fastest = max(own.mean, *(rival.race_model.mean for rival in rivals))
    turns = int(min(3 * cells[-1] / fastest + 30, MOST_TURNS))

    def short(race_model: RaceModel) -> tuple[Floats, Floats]:
        """[turn, need] the chance of not having finished; and of that and a last turn that wins."""
        along, margins = race_model.along(cells, turns), np.linspace(0.1, 2, 8)[:, None] * fastest
        wins = race_model.catches(cells + margins).mean(axis=0) * (cells > 0) * final_round
        catching = np.array(
            [np.convolve(chances_after, wins)[: len(cells)] for chances_after in along]
        )
        return np.cumsum(along, axis=1) - along, catching

    beaten, ended = [], []
    for race_model, needs, _ in rivals:
        going, catching = (
            np.array([np.interp(needs, cells, chances_after) for chances_after in part])
            for part in short(race_model)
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
