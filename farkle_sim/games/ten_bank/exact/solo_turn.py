"""Sharing the high turn scores of many states, which is most of the work of solving the game.

The total matters only while it limits what can be bought. From the turn score at which any bank
leaves enough money, a bank of `t` points pays `k * t + C` and a farkle pays `F`. The rest of the
turn is then the *solo turn*, which is played for its points alone, entered at a shifted score:

    roll_value(t, node) = F + solo(t + (C - F) / k, node)

So the solo turn is solved once, at sixteen fractions of each step of score, and interpolated. Only
the low scores of a state need their own backward induction. There is one solo turn for each value
of the charges that a bank leaves unspent, and few of those differ. Its value is convex in the
score, so its second differences bound the error of interpolating. They are large only where a
choice changes, which is mostly at low scores, so a state solves those for itself too.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Floats, Ints, groups, segment_ids
from farkle_sim.core.jit.kernel import inlined, lean_kernel, outlined
from farkle_sim.core.jit.lanes import LANES, aligned
from farkle_sim.core.runtime.memo import remembered
from farkle_sim.engines.push_your_luck.backward import (
    Payoffs,
    Region,
    backward_induction,
    move_workspace,
    solve_below,
    solve_region,
)
from farkle_sim.engines.push_your_luck.endings import Endings
from farkle_sim.engines.push_your_luck.mdp import BANK, FARKLE, MDP
from farkle_sim.engines.push_your_luck.policy import Policy
from farkle_sim.games.farkle.rules.effects import Effect

from ..rules import Economy
from ..tables.shared_turns import HoldingGroup
from ..tables.values import UNLIMITED_MONEY, Continuation, best_end, end_values
from .turn import SharedTurnSolver

KEPT_BYTES = 2**24  # of one holding group's solo turns, or else the last two
ALLOWED_TIES = 4  # the error of interpolating that a turn aims for


class SoloTurn(NamedTuple):
    lowest: float  # the score of its first value
    values: Floats  # [sixteenth of a step, node] of rolling
    error: Floats  # [score index] the most that interpolating can be off


class _Turn(NamedTuple):
    """What the kernel needs of one turn, with some number of banks left."""

    banks: int
    slope: float  # k
    bank_values: Floats  # [ending] C, which is `bank_values[BANK]`, and its like for other charges
    farkle_ending: int
    own: Ints  # [column] how many of the lowest scores that total must solve for itself
    least_index: int  # to bank
    longest_move: int
    starts: Ints  # [member] the node that begins its turn
    reach: Floats  # [score index] the best chance of getting that far


def can_share(group: HoldingGroup) -> bool:
    """Whether a higher turn score changes nothing but what a bank pays, in a straight line."""
    ends = group.endings
    if group.mdp.has_special_moves or ends.after.shape[1:] != (1, 1):
        return False
    times, over, add = (field[BANK::2, 0, 0] for field in (ends.times, ends.over, ends.add))
    rounds = (ends.step * times % over).any() or (add * times % over).any()
    one_slope = np.ptp(ends.slopes[BANK::2]) == 0 and ends.slopes[BANK] > 0
    return bool(one_slope and not (rounds or ends.slopes[FARKLE::2].any())) and (
        len(_farkle_endings(group.mdp)) == 1
    )


def likely_to_share(economy: Economy) -> bool:
    """A guess at `can_share` for every holding, from the effects alone."""

    def allows(effect: Effect) -> bool:
        if effect.on == "bank" or effect.meaning.rescue:
            return bool(effect.forced or not effect.uses)
        return not (effect.uses_per_game or effect.share or effect.meaning.times != 1)

    effects = [effect for effect in economy.effect_set.effects if effect.in_turn]
    return all(allows(effect) and not effect.min_turn_score for effect in effects)


def _farkle_endings(mdp: MDP) -> Ints:
    """Those that play can reach."""
    farkles = np.diff(mdp.choice_offsets) == 0
    return np.unique(mdp.farkle_ending[segment_ids(mdp.class_offsets)[farkles]])


class SoloTurnSolver:
    """Solves the turn of a holding group that `can_share`."""

    def __init__(self, solver: SharedTurnSolver, tie: float) -> None:
        self._solver, self._tie, group = solver, tie, solver.group
        self._mdp, self._ends, self._horizon = group.mdp, group.endings, solver.horizon[0]
        self._turn = _Turn(
            banks=0,
            slope=float(self._ends.slopes[BANK]),
            bank_values=np.zeros(0),
            farkle_ending=int(_farkle_endings(self._mdp)[0]),
            own=np.zeros(0, np.int64),
            least_index=ceil_div(group.economy.rules.turn.minimum, self._mdp.step),
            longest_move=int(self._mdp.move_steps.max()),
            starts=np.array([group.turn.start(holding.charges) for holding in group.members]),
            reach=np.ascontiguousarray(solver.reach),
        )
        kept = KEPT_BYTES // (2 * self._horizon * len(self._mdp.can_bank) * LANES * 8)
        self._solo_turn = remembered(self._solve_solo_turn, max(kept, 2))

    def values(self, later: Continuation, banks: int) -> tuple[Floats, float]:
        """[total, member] the values of starting the turn; and their error of interpolation.

        Unlimited money is first. Then come totals from 0, up to the first that is within a tie.
        """
        mdp, (turn, solo) = self._mdp, self._turn_before(later, banks)
        n_scores = int(turn.own[0]) + turn.longest_move + 1
        found = np.empty((later.value.shape[3], len(turn.starts)))
        no_lines = np.zeros((0, LANES))
        payoffs = Payoffs(aligned(len(self._ends.after), n_scores, LANES), no_lines, no_lines)
        values = aligned(n_scores, len(mdp.can_bank), LANES), move_workspace(mdp, LANES)
        count, error = _climb(
            mdp, self._ends, later, turn, solo, self._tie, payoffs, *values, found
        )
        # A shortfall is the difference of two values. `own` allows a tie, and `extras` are rounded.
        return found[:count], 2 * error + 1.5 * self._tie

    def policy(self, later: Continuation, banks: Ints, totals: Ints) -> Policy:
        """As that of `SharedTurnSolver`, for the simulator."""
        mdp, n_scores = self._mdp, self._horizon
        banks, totals = np.resize(banks, LANES), np.resize(totals, LANES)
        turns = [(*self._turn_before(later, left), lanes) for left, lanes in groups(banks)]
        columns = np.minimum(totals // later.axis.grain, later.value.shape[3] - 1)
        own = max(int(turn.own[columns[lanes].min()]) for turn, _, lanes in turns)
        if own > n_scores // 2:
            return self._solver.policy(later, banks, totals)
        ending = aligned(len(self._ends.after), n_scores, LANES)
        roll_value = aligned(n_scores, len(mdp.can_bank), LANES)
        for turn, solo, lanes in turns:
            _fill_lanes(self._ends, later, turn, solo, lanes, totals, own, ending, roll_value)
        payoffs = self._solver.payoffs(ending)
        solve_below(mdp, payoffs, roll_value, own)
        return self._solver.policy_of(payoffs, roll_value)

    def _turn_before(self, later: Continuation, banks: int) -> tuple[_Turn, SoloTurn]:
        """With a solo turn that covers every total."""
        turn = self._with_payoffs(later, banks)
        farkles = later.value[FARKLE, banks - later.banks_spent[FARKLE]]
        farkle = farkles[self._ends.after[turn.farkle_ending, 0, 0]]
        shifts = (turn.bank_values[BANK] - farkle) / turn.slope / self._mdp.step
        least, most = math.floor(shifts.min()), math.ceil(shifts.max())
        landings = int(turn.own[0]) + turn.longest_move + 1
        half = self._horizon // 2
        n_scores = max(self._horizon, landings, half + turn.longest_move + 1)
        # Ranges are rounded outward, and values to well within a tie, so that states share them.
        width, unit = self._horizon // 4 + 1, self._tie / 2
        low, high = least // width * width, ceil_div(most, width) * width + n_scores + 2
        extras = np.rint((turn.bank_values[BANK::2] - turn.bank_values[BANK]) / unit) * unit
        solo = self._solo_turn(low, high, tuple(extras.tolist()))

        # An error counts only as often as a turn gets that far.
        errors = solo.error[least - low :][:half] * turn.reach[:half]
        too_large = np.flatnonzero(errors > ALLOWED_TIES * self._tie)
        return turn._replace(own=np.maximum(turn.own, too_large.max(initial=0) + 1)), solo

    def _with_payoffs(self, later: Continuation, banks: int) -> _Turn:
        at_zero = np.zeros(1, np.int64)
        values = end_values(self._ends, later, at_zero, at_zero + banks, at_zero + UNLIMITED_MONEY)
        own = np.maximum(self._scores_short_of_money(later, banks), self._turn.least_index)
        return self._turn._replace(banks=banks, bank_values=values.ravel(), own=own)

    def _scores_short_of_money(self, later: Continuation, banks: int) -> Ints:
        """[column] how many turn scores leave that total short of money after a bank.

        From there on, the most that is lost, times the chance of getting that far, is under a tie.
        """
        turn, grain = self._turn, later.axis.grain
        after_bank = later.value[BANK, banks - later.banks_spent[BANK]]
        by_total = after_bank[self._ends.after[BANK::2, 0, 0]]
        lost = np.maximum.accumulate(np.abs(by_total[:, -1:] - by_total).max(axis=0)[::-1])
        points = turn.slope * self._mdp.step
        scores = np.arange(math.ceil(len(lost) * grain / points) + 1)
        chances = np.maximum(turn.reach[np.minimum(scores, self._horizon)], 1e-300)
        enough = len(lost) - np.searchsorted(lost, self._tie / chances, "right")  # [score index]
        return np.searchsorted(scores * points - enough * grain, -np.arange(len(lost)) * grain)

    def _solve_solo_turn(self, low: int, high: int, extras: tuple[float, ...]) -> SoloTurn:
        """From one score index up to another. `extras` are added to each ending of a bank."""
        scores = (low + np.arange((high - low) * LANES).reshape(-1, LANES) / LANES) * self._mdp.step
        ending = np.zeros((len(self._ends.after), *scores.shape))
        ending[BANK::2] = self._turn.slope * scores + np.array(extras)[:, None, None]
        by_lane = backward_induction(self._mdp, self._solver.payoffs(ending))
        values = np.nan_to_num(by_lane.swapaxes(1, 2).reshape(scores.size, -1), False, neginf=0)
        bends = np.pad(np.abs(np.diff(values, 2, axis=0)).max(axis=1), (1, 2), "edge")
        error = np.maximum(bends[:-1], bends[1:]).reshape(-1, LANES).max(axis=1) / 2
        return SoloTurn(float(scores[0, 0]), values, error)


@lean_kernel
def _climb(
    mdp: MDP,
    ends: Endings,
    later: Continuation,
    turn: _Turn,
    solo: SoloTurn,
    tie: float,
    payoffs: Payoffs,
    roll_value: Floats,
    move_values: Floats,
    found: Floats,
) -> tuple[int, float]:
    """Fill `found` for `SoloTurnSolver.values`. Returns how many totals it has, and their error.

    The last lane always has unlimited money. Each total is measured by how far it falls short of
    that lane, so that one which is as good has just the same value.
    """
    error = 0.0
    for first in range(0, len(found) - 1, LANES - 1):
        own = turn.own[first]
        n_scores = own + turn.longest_move + 1
        for lane in range(LANES):
            total = (first + lane) * later.axis.grain if lane < LANES - 1 else UNLIMITED_MONEY
            place = _fill(
                ends, later, turn, solo, lane, total, own, n_scores, payoffs.ending, roll_value
            )
            error = max(error, _mean_error(turn, solo.error[place // LANES :], own, n_scores))
        region = Region(n_scores, 0, own, 0, len(mdp.can_bank))
        solve_region(mdp, payoffs, region, roll_value, move_values)
        for member in range(len(turn.starts) if first == 0 else 0):
            found[0, member] = roll_value[0, turn.starts[member], LANES - 1]
        for column in range(first, min(first + LANES - 1, len(found) - 1)):
            most = 0.0
            for member, node in enumerate(turn.starts):
                gap = roll_value[0, node, LANES - 1] - roll_value[0, node, column - first]
                found[1 + column, member], most = found[0, member] - max(gap, 0.0), max(most, gap)
            if most <= tie:
                return column + 2, error
    return len(found), error


@inlined
def _mean_error(turn: _Turn, errors: Floats, own: int, n_scores: int) -> float:
    """A bound, for any strategy: an error counts only as often as a turn gets as far as it."""
    mean = worst = 0.0
    for score_index in range(own, n_scores):
        if errors[score_index] > worst:
            chance = turn.reach[min(score_index, len(turn.reach) - 1)]
            mean, worst = mean + chance * (errors[score_index] - worst), errors[score_index]
    return mean


@lean_kernel
def _fill_lanes(
    ends: Endings,
    later: Continuation,
    turn: _Turn,
    solo: SoloTurn,
    lanes: Ints,
    totals: Ints,
    own: int,
    ending_values: Floats,
    roll_value: Floats,
) -> None:
    n_scores = len(roll_value)
    for lane in lanes:
        _fill(ends, later, turn, solo, lane, totals[lane], own, n_scores, ending_values, roll_value)


@outlined
def _fill(
    ends: Endings,
    later: Continuation,
    turn: _Turn,
    solo: SoloTurn,
    lane: int,
    total: int,
    own: int,
    n_scores: int,
    ending_values: Floats,
    roll_value: Floats,
) -> int:
    """One lane's payoffs, and from the solo turn its values above its `own` scores.

    Returns the place among the solo turn's values at which the lane's score is 0.
    """
    farkle = best_end(ends, later, turn.farkle_ending, 0, turn.banks, total)[0]
    for ending in range(len(ends.after)):
        for score_index in range(n_scores):
            score = score_index * ends.step
            if ending & 1 == FARKLE:
                value = farkle
            elif score_index >= own:
                value = turn.bank_values[ending] + turn.slope * score
            elif score_index >= turn.least_index:
                value = best_end(ends, later, ending, score, turn.banks, total)[0]
            else:
                value = -np.inf
            ending_values[uintp(ending), uintp(score_index), uintp(lane)] = value

    place = ((turn.bank_values[BANK] - farkle) / turn.slope - solo.lowest) * LANES / ends.step
    below, share = int(place), place - int(place)
    for score_index in range(own, n_scores):
        at = uintp(below + score_index * LANES)
        for node in range(roll_value.shape[1]):
            low, high = solo.values[at, uintp(node)], solo.values[at + uintp(1), uintp(node)]
            value = farkle + low + share * (high - low)
            roll_value[uintp(score_index), uintp(node), uintp(lane)] = value
    return below
