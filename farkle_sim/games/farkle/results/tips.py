"""Rules of thumb for keeping: the rolls from which best play leaves scoring dice behind."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints, owners
from farkle_sim.engines.push_your_luck.mdp import Table, richest_only
from farkle_sim.engines.push_your_luck.optimal import Optimum
from farkle_sim.engines.push_your_luck.packed_state import hand_of, row_of
from farkle_sim.engines.push_your_luck.policy import list_decisions

from ..exact.plan import Plan
from ..exact.turn_solver import TurnSolver
from ..scoring.roll_classes import plain_offers
from ..state.legal_moves import referee
from ..state.turn_state import State

MOST_TIPS = 24
MOST_SECONDS = 20


@dataclass(frozen=True)
class Tip:
    dice: int  # rolled
    scoring: tuple[int, ...]  # the dice of the roll that could be kept
    keep: tuple[int, ...]
    low: int  # the turn scores, before this roll, at which that is right
    high: int


def tips(solver: TurnSolver) -> list[Tip]:
    """The tips that gain most, in the order that a player looks them up. Plain turns only.

    Under a third-farkle penalty they are for the long run, with no farkle in a row so far.
    """
    best = solver.long_run.plays[0] if solver.rules.turn.third_farkle_penalty else solver.best
    unlike = len(referee(solver.rules).hands.kinds) > 1
    if unlike or not (isinstance(best, Optimum) and best.exact):
        return []
    table, policy, _ = plan = Plan(best.table, best.policy(), solver.turn)
    if plan.outcome_seconds > MOST_SECONDS:
        return []
    try:
        visits = (solver.best_outcome if best is solver.best else plan.outcome()).visits
    except TooLargeError:
        return []
    steps = list_decisions(table, policy, 0, min(len(policy.listing), len(visits)))
    edge = _edge(richest_only(table), best, steps)
    gain = visits[: len(steps), owners(table.first_class)] * table.chance * edge
    found = [
        tip
        for roll in np.argsort(-gain.sum(axis=0))[: 2 * MOST_TIPS]
        for tip in _tips_for_class(solver, roll, steps[:, roll], gain[:, roll])
    ]
    chosen = [tip for _, tip in sorted(found, key=lambda pair: -pair[0])[:MOST_TIPS]]
    return sorted(chosen, key=lambda tip: (-tip.dice, len(tip.scoring), tip.scoring, tip.low))


def _edge(greedy: Table, best: Optimum, steps: Ints) -> Floats:
    """[row, class] how much best play gains over taking the richest keep."""
    scores = np.diff(greedy.first_choice) > 0

    def worth(gained: Ints, hand: Ints) -> Floats:
        to = np.arange(len(steps))[:, None] + gained
        return np.where(to >= best.bank_row[hand], to * greedy.step, best.exact_worth(hand, to))

    edge = np.zeros(steps.shape)
    richest = worth(greedy.move_rows[greedy.choice], greedy.move_hand[greedy.choice])
    edge[:, scores] = worth(row_of(steps[:, scores]), hand_of(steps[:, scores])) - richest
    return edge * (edge > 1e-9)


def _tips_for_class(
    solver: TurnSolver, roll: int, steps: Ints, gain: Floats
) -> Iterator[tuple[float, Tip]]:
    """A class may be several rolls to the eye, and its best keep may change with the score.

    Each tip comes with its gain.
    """
    table, judge = solver.table, referee(solver.rules)
    hand = int(owners(table.first_class)[roll])
    faces, chances = judge.hands.rolls(hand)
    classes = plain_offers(judge.outfit.tariff, judge.hands, hand)[0].of_roll
    members = classes == roll - table.first_class[hand]
    examples, shares = {}, defaultdict[tuple[int, ...], float](float)
    for example, chance in zip(faces[members].tolist(), chances[members], strict=True):
        keeps = State(judge, hand, roll=tuple(example)).keeps
        places = sorted({place for keep in keeps for place in keep.places})
        scoring = tuple(example[place] for place in places)
        examples[scoring] = {(k.points, judge.hand_after(hand, k)): k.faces for k in keeps}
        shares[scoring] += chance / table.chance[roll]
    for step, run in itertools.groupby(range(len(steps)), lambda row: int(steps[row])):
        rows = [row for row in run if gain[row] > 0]
        for scoring, keeps_by_move in examples.items() if rows else ():
            keep = keeps_by_move[row_of(step) * table.step, hand_of(step)]
            worth = float(gain[rows].sum() * shares[scoring])
            yield worth, Tip(hand, scoring, keep, rows[0] * table.step, rows[-1] * table.step)
