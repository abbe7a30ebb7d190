"""Bringing a fitted model's points and farkles into line with its player's.

A person may have habits that no model has. The likeliest model can then be worth more or less than
they are. Two estimates need no model, and have the luck of the dice taken out: a turn is worth best
play's less what its choices lost, and it farkles as often as its rolls could have. Where the model
strays from those, Broyden's method moves its numbers, as little as it can, until it does not.
"""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Bools, Floats, Ints, sums
from farkle_sim.core.people.model import PlayerModel
from farkle_sim.core.stats.estimate import Estimate
from farkle_sim.engines.push_your_luck.forward import outcome
from farkle_sim.engines.push_your_luck.mdp import farkle_chance
from farkle_sim.games.farkle.exact.plan import ValuedTurn
from farkle_sim.games.farkle.strategies.people import model_plan

from .judging import judge
from .likelihood import CAUTION, bounded, numbers_of
from .per_turn import SLIP, means
from .playtest import Playtest
from .yardsticks import for_points, unopened

FAR_FROM_TARGET = 4  # turns
STRAYS = 1.5  # standard errors
CLOSE = 0.005  # as a share of the points, and as a farkle rate
STRIDES = 1.0, 1.0, 1.5, 0.1  # of each kind of parameter, that count as equally far
PROBE, MOST_STEPS = 0.25, 6
NEGLIGIBLE, ROUGHLY_NEGLIGIBLE = 1e-8, 1e-4


class Seen(NamedTuple):
    expected: Estimate
    farkle: Estimate


class TurnsSeen(NamedTuple):
    """[turn] those two estimates, from the turns with no perk and no end of a match in reach."""

    counts: Bools
    points: Floats
    farkles: Floats
    slip: float

    @classmethod
    def of(cls, log: Playtest) -> "TurnsSeen":
        lost = sums(log.turn, judge(log, for_points(log, with_penalty=False)).loss)
        found, best = log.decisions, log.solver.best.expected
        risk, counts = np.zeros(len(found.node)), np.ones(len(lost), np.bool_)
        for group, turn in enumerate(log.compiled):
            risk[found.group == group] = farkle_chance(turn.mdp)[found.node[found.group == group]]
        if log.shop:
            counts = log.turns.holding == log.shop.economy.number[log.shop.economy.empty]
        if log.kind == "match":
            far = log.rules.match.target - FAR_FROM_TARGET * best
            counts = (np.maximum(log.turns.total, log.turns.rival) < far) & ~unopened(log)
        farkles = sums(log.turn, risk[log.decision])
        return cls(counts, best - lost, farkles, SLIP * log.solver.turn.roll_points)

    def by_player(self, owner: Ints, players: int) -> list[Seen]:
        some = self.counts & (owner >= 0)
        points = means(owner[some], self.points[some], players, self.slip)
        return list(map(Seen, points, means(owner[some], self.farkles[some], players, SLIP / 2)))


def worth(valued: ValuedTurn, parameters: Floats, negligible: float = NEGLIGIBLE) -> Floats:
    """The mean points and the farkle rate of a turn."""
    plan = model_plan(valued, PlayerModel.read(numbers_of(parameters)))
    turn = outcome(plan.mdp, plan.policy, plan.ends, plan.turn.start(), negligible=negligible)
    return np.array([turn.distribution.mean, turn.farkle])


def calibrated(valued: ValuedTurn, parameters: Floats, seen: Seen) -> tuple[Floats, Floats]:
    """The parameters, and their `worth`."""
    now, (value, stderr, _, _) = worth(valued, parameters), np.array(seen).T
    unit = np.fmax(stderr, CLOSE * np.array([max(now[0], 1), 1]))
    gap = (value - now) / unit
    if np.isnan(stderr).any() or np.abs(gap).max() <= STRAYS:
        return parameters, now
    aim = now + unit * gap * (1 - 1 / np.maximum(gap**2, 1))  # shrunk, since both are estimates
    kinds = np.minimum(np.arange(len(parameters)), CAUTION)

    def moved(shift: Floats) -> Floats:
        return bounded(parameters + (shift * STRIDES)[kinds])

    def miss(shift: Floats) -> Floats:
        return np.asarray((worth(valued, moved(shift), ROUGHLY_NEGLIGIBLE) - aim) / unit)

    shift, missed = np.zeros(len(STRIDES)), (now - aim) / unit
    slopes = np.array([miss(probe) - missed for probe in PROBE * np.eye(len(STRIDES))]).T / PROBE
    best = shift, missed
    for _ in range(MOST_STEPS):
        step = -slopes.T @ np.linalg.solve(slopes @ slopes.T + 0.05 * np.eye(2), missed)
        step /= max(np.abs(step).max(), 1)
        shift, before, missed = shift + step, missed, miss(shift + step)
        slopes += np.outer(missed - before - slopes @ step, step) / max(step @ step, 1e-12)
        best = min(best, (shift, missed), key=lambda tried: tried[1] @ tried[1])
        if np.abs(missed).max() < 0.5:
            break
    return moved(best[0]), worth(valued, moved(best[0]))
