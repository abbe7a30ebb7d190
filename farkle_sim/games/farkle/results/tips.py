"""Rules of thumb for keeping: the rolls from which best play leaves scoring dice behind."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints, segment_ids
from farkle_sim.engines.push_your_luck.mdp import MDP, richest_only
from farkle_sim.engines.push_your_luck.optimal import OptimalValues
from farkle_sim.engines.push_your_luck.packed_state import node_of, score_index_of
from farkle_sim.engines.push_your_luck.policy import list_decisions

from ..exact.plan import TurnPlan
from ..exact.turn_solver import TurnSolver
from ..scoring.roll_classes import plain_roll_classes
from ..state.legal_moves import legal_moves_for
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
    unlike = len(legal_moves_for(solver.rules).hands.kinds) > 1
    if unlike or not (isinstance(best, OptimalValues) and best.exact):
        return []
    mdp, policy, _ = plan = TurnPlan(best.mdp, best.policy(), solver.turn)
    if plan.outcome_seconds > MOST_SECONDS:
        return []
    try:
        visits = (solver.best_outcome if best is solver.best else plan.outcome()).visits
    except TooLargeError:
        return []
    steps = list_decisions(mdp, policy, 0, min(len(policy.listing), len(visits)))
    edge = _edge(richest_only(mdp), best, steps)
    gain = visits[: len(steps), segment_ids(mdp.class_offsets)] * mdp.chance * edge
    found = [
        tip
        for roll in np.argsort(-gain.sum(axis=0))[: 2 * MOST_TIPS]
        for tip in _tips_for_class(solver, roll, steps[:, roll], gain[:, roll])
    ]
    chosen = [tip for _, tip in sorted(found, key=lambda pair: -pair[0])[:MOST_TIPS]]
    return sorted(chosen, key=lambda tip: (-tip.dice, len(tip.scoring), tip.scoring, tip.low))


def _edge(greedy: MDP, best: OptimalValues, steps: Ints) -> Floats:
    """[row, class] how much best play gains over taking the richest keep."""
    scores = np.diff(greedy.choice_offsets) > 0

    def worth(gained: Ints, hand: Ints) -> Floats:
        to = np.arange(len(steps))[:, None] + gained
        return np.where(to >= best.bank_index[hand], to * greedy.step, best.exact_values(hand, to))

    edge = np.zeros(steps.shape)
    richest = worth(greedy.move_steps[greedy.choice], greedy.move_node[greedy.choice])
    edge[:, scores] = worth(score_index_of(steps[:, scores]), node_of(steps[:, scores])) - richest
    return edge * (edge > 1e-9)


def _tips_for_class(
    solver: TurnSolver, roll: int, steps: Ints, gain: Floats
) -> Iterator[tuple[float, Tip]]:
    """A class may be several rolls to the eye, and its best keep may change with the score.

    Each tip comes with its gain.
    """
    mdp, legal = solver.mdp, legal_moves_for(solver.rules)
    hand = int(segment_ids(mdp.class_offsets)[roll])
    faces, chances = legal.hands.rolls(hand)
    classes = plain_roll_classes(legal.config.scoring_table, legal.hands, hand)[0].of_roll
    members = classes == roll - mdp.class_offsets[hand]
    examples, shares = {}, defaultdict[tuple[int, ...], float](float)
    for example, chance in zip(faces[members].tolist(), chances[members], strict=True):
        keeps = State(legal, hand, roll=tuple(example)).keeps
        places = sorted({place for keep in keeps for place in keep.places})
        scoring = tuple(example[place] for place in places)
        examples[scoring] = {(k.points, legal.hand_after(hand, k)): k.faces for k in keeps}
        shares[scoring] += chance / mdp.chance[roll]
    for step, run in itertools.groupby(range(len(steps)), lambda row: int(steps[row])):
        rows = [row for row in run if gain[row] > 0]
        for scoring, keeps_by_move in examples.items() if rows else ():
            keep = keeps_by_move[score_index_of(step) * mdp.step, node_of(step)]
            worth = float(gain[rows].sum() * shares[scoring])
            yield worth, Tip(hand, scoring, keep, rows[0] * mdp.step, rows[-1] * mdp.step)
