"""The exact outcome of a policy. With its choices fixed, a turn is an absorbing Markov chain.

One forward pass, from a score of 0 upward, moves chance along it (the Kolmogorov forward equation):

    visits[s', n'] += visits[s, n] * the chance of each class whose chosen move lands there

It stops once less than `NEGLIGIBLE` is still rolling, and bounds what that could add.
"""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints, offsets_of, segment_ids, sums
from farkle_sim.core.jit.kernel import inlined, kernel
from farkle_sim.core.limits import MAX_SECONDS, require_room
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.stats.distribution import Distribution

from .asymptote import most_gain
from .backward import backward_seconds
from .endings import Endings
from .mdp import FARKLE, MDP
from .packed_state import BANKED, FARKLED, PLAYING, node_of, score_index_of, status_of
from .policy import Policy, decide, is_random, list_decisions, slots_of, steady_index
from .quantal import MOST_SLOTS, SECONDS_A_SLOT, slot_count, with_list

NEGLIGIBLE = 1e-16  # the pass stops once no more than this chance is still rolling
DECIDING_COST = 3  # times the cost of backward induction on one turn score


@dataclass(frozen=True, eq=False)
class Outcome:
    ends: Endings
    ended: Floats  # [score index, ending] the chance of that end, with that score index in hand
    visits: Floats  # [score index, node] the chance of rolling from there
    error: float  # the most that turns left unplayed could add to the mean

    @functools.cached_property
    def distribution(self) -> Distribution:
        """Of the points that the turn brings, for a player who takes the most at its end."""
        score_indices, endings = np.nonzero(self.ended)
        points = self.ends.options(endings, score_indices)[0].max(axis=-1)
        return Distribution.of(points, self.ended[score_indices, endings])

    @property
    def farkle(self) -> float:
        return float(self.ended[:, FARKLE::2].sum() / self.ended.sum())


class _Flow(NamedTuple):
    visits: Floats  # [score index, node]
    ended: Floats  # [score index, ending]
    dropped: Floats  # [score index] where the policy is undecided


class _Steady(NamedTuple):
    """The distinct steps of each node, from the score index at which they no longer change."""

    score_index: int
    first: Ints  # [node]
    step: Ints
    chance: Floats


def outcome_seconds(mdp: MDP, policy: Policy) -> float:
    """A rough cost of `outcome` for a policy from a solver.

    A fixed strategy's is known only by trying.
    """
    if not (len(policy.roll_value) or len(policy.lines.first_index) > 1 or is_random(policy)):
        return 0
    # The chance of still rolling falls by about e for each `most_gain`.
    n_scores = -math.log(NEGLIGIBLE) * most_gain(mdp) / mdp.step
    return _seconds_a_score(mdp, policy) * min(n_scores, steady_index(mdp, policy))


def _seconds_a_score(mdp: MDP, policy: Policy) -> float:
    if is_random(policy):
        return SECONDS_A_SLOT * slot_count(mdp)
    return DECIDING_COST * backward_seconds(mdp, 1)


def outcome(
    mdp: MDP,
    policy: Policy,
    ends: Endings,
    node: int,
    most_seconds: float = MAX_SECONDS,
    negligible: float = NEGLIGIBLE,
) -> Outcome:
    """Of a turn that begins with `node`."""
    steady, n_nodes = _steady(mdp, policy), len(mdp.can_bank)
    longest = int(
        max(np.max(mdp.move_steps, initial=0), score_index_of(policy.decisions).max(initial=0))
    )
    flow = _Flow(np.zeros((1, n_nodes)), np.zeros((1, len(ends.after))), np.zeros(1))
    flow.visits[0, node] = 1
    score_index, rolling, seconds = 0, 1.0, 0.0
    with progress("Computing the exact distribution", -math.log(negligible)) as advance:
        while rolling > negligible:
            cost = _seconds_a_score(mdp, policy)
            cost = cost if score_index < steady.score_index else 2e-9 * (len(steady.step) + n_nodes)
            end = score_index + max(1, min(int(0.1 / cost), max(score_index // 2, 256)))
            if seconds > most_seconds or (score_index > 2**25 // n_nodes and rolling > 1e-6):
                raise TooLargeError(
                    f"this strategy is still rolling {rolling:.2%} of its turns at a turn score "
                    f"of {score_index * mdp.step:,}, too far to follow exactly; simulate it instead"
                )
            if is_random(policy):
                end = score_index + min(end - score_index, MOST_SLOTS // 4 // slot_count(mdp) + 1)
                policy = with_list(mdp, policy, score_index, end)
            top = math.ceil((end + longest) * np.max(mdp.move_times / mdp.move_over, initial=1))
            flow = _with_room(flow, top)
            seconds += cost * _push(mdp, policy, steady, flow, score_index, end) / n_nodes
            score_index, before, rolling = end, rolling, float(flow.visits[end:top].sum())
            advance(math.log(before / max(rolling, negligible)))

    unplayed = flow.dropped
    unplayed[score_index:top] += flow.visits[score_index:top].sum(axis=1)
    score_indices = np.flatnonzero(unplayed)
    error = (
        unplayed[score_indices] @ (score_indices * float(mdp.step) + most_gain(mdp))
        if len(score_indices)
        else 0
    )
    return Outcome(
        ends, flow.ended[:top], flow.visits[:score_index], float(error * ends.slopes.max())
    )


def _with_room(flow: _Flow, n_scores: int) -> _Flow:
    have = len(flow.visits)
    if n_scores <= have:
        return flow
    n_scores = max(n_scores, have + have // 2)
    require_room(
        f"following turns over {n_scores:,} turn scores",
        size=n_scores * sum(part[0].nbytes for part in flow),
        fix="use rounder points or fewer dice, or simulate instead",
    )
    larger = _Flow(*(np.zeros((n_scores, *part.shape[1:])) for part in flow))
    for new, old in zip(larger, flow, strict=True):
        new[:have] = old
    return larger


def _steady(mdp: MDP, policy: Policy) -> _Steady:
    score_index = steady_index(mdp, policy)
    if score_index * mdp.step >= 2**61:  # no pass gets that far
        return _Steady(score_index, np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    steps = list_decisions(mdp, policy, score_index, score_index + 1)[0]
    (nodes, steps), place = np.unique(
        np.array([segment_ids(mdp.class_offsets), steps]), axis=1, return_inverse=True
    )
    first = offsets_of(np.bincount(nodes, minlength=len(mdp.can_bank)))
    return _Steady(score_index, first, steps.copy(), sums(place.ravel(), mdp.chance))


@kernel
def _push(mdp: MDP, policy: Policy, steady: _Steady, flow: _Flow, low: int, high: int) -> int:
    """Roll every node that is reached in these score indices. Returns how many there were."""
    reached, pushed = 0, np.zeros(len(mdp.can_bank))
    for score_index in range(low, high):
        pushed[:] = 0
        again = True
        while again:
            again = False
            for node in range(len(pushed) - 1, -1, -1):  # a use leads to an earlier node
                chance, flow.visits[score_index, node] = flow.visits[score_index, node], 0
                if chance == 0:
                    continue
                pushed[node], reached = pushed[node] + chance, reached + 1
                again |= mdp.loops and chance > NEGLIGIBLE * pushed[node]
                if score_index >= steady.score_index:
                    for i in range(steady.first[node], steady.first[node + 1]):
                        _take(mdp, flow, score_index, steady.step[i], chance * steady.chance[i])
                elif is_random(policy):
                    habits, row = policy.habits, score_index - policy.habits.first_listed
                    for roll in range(mdp.class_offsets[node], mdp.class_offsets[node + 1]):
                        first, past = slots_of(mdp, roll)
                        for slot in range(first, past):
                            share = mdp.chance[roll] * habits.chances[row, slot]
                            _take(
                                mdp, flow, score_index, habits.decisions[row, slot], chance * share
                            )
                else:
                    for roll in range(mdp.class_offsets[node], mdp.class_offsets[node + 1]):
                        step = decide(mdp, policy, score_index, node, roll)
                        _take(mdp, flow, score_index, step, chance * mdp.chance[roll])
        for node in range(len(pushed)):  # a slice would take three seconds to compile
            flow.visits[score_index, node] = pushed[node]
    return reached


@inlined
def _take(mdp: MDP, flow: _Flow, score_index: int, step: int, chance: float) -> None:
    to, status = score_index + score_index_of(step), status_of(step)
    if status == PLAYING:
        flow.visits[to, node_of(step)] += chance
    elif status == BANKED:
        flow.ended[to, mdp.bank_ending[node_of(step)]] += chance
    elif status == FARKLED:
        flow.ended[score_index, mdp.farkle_ending[node_of(step)]] += chance
    else:
        flow.dropped[score_index] += chance
