"""The exact outcome of a policy, found by pushing chance up the score axis."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints, owners, starts, sums
from farkle_sim.core.jit.kernel import inlined, kernel
from farkle_sim.core.limits import MAX_SECONDS, require_room
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.stats.distribution import Distribution

from .asymptote import most_gain
from .backward import sweep_seconds
from .endings import Endings
from .mdp import FARKLE, Table
from .packed_state import BANKED, FARKLED, PLAYING, hand_of, row_of, status_of
from .policy import Policy, decide, list_decisions, steady_row

NEGLIGIBLE = 1e-16  # the pass stops once no more than this chance is still rolling
WEIGHING_COST = 3  # times that of a row of the sweep


@dataclass(frozen=True, eq=False)
class Outcome:
    ends: Endings
    ended: Floats  # [row, ending] the chance of that end, with that row in hand
    visits: Floats  # [row, hand] the chance of rolling from there
    error: float  # the most that turns left unplayed could add to the mean

    @functools.cached_property
    def distribution(self) -> Distribution:
        """Of the points that the turn brings, for a player who takes the most at its end."""
        rows, endings = np.nonzero(self.ended)
        points = self.ends.options(endings, rows)[0].max(axis=-1)
        return Distribution.of(points, self.ended[rows, endings])

    @property
    def farkle(self) -> float:
        return float(self.ended[:, FARKLE::2].sum() / self.ended.sum())


class _Flow(NamedTuple):
    visits: Floats  # [row, hand]
    ended: Floats  # [row, ending]
    dropped: Floats  # [row] where the policy is undecided


class _Steady(NamedTuple):
    """The distinct steps of each hand, from the row at which they no longer change."""

    row: int
    first: Ints  # [hand]
    step: Ints
    chance: Floats


def outcome_seconds(table: Table, policy: Policy) -> float:
    """A rough cost of `outcome` for a policy from a solver. A habit's is known only by trying."""
    if not len(policy.rolled) and len(policy.lines.first_row) <= 1:
        return 0
    # The chance of still rolling falls by about e for each `most_gain`.
    rows = -math.log(NEGLIGIBLE) * most_gain(table) / table.step
    return WEIGHING_COST * sweep_seconds(table, min(rows, steady_row(table, policy)))


def outcome(
    table: Table, policy: Policy, ends: Endings, hand: int, most_seconds: float = MAX_SECONDS
) -> Outcome:
    """Of a turn that begins with `hand`."""
    steady, hands = _steady(table, policy), len(table.can_bank)
    longest = int(max(np.max(table.move_rows, initial=0), row_of(policy.decisions).max(initial=0)))
    flow = _Flow(np.zeros((1, hands)), np.zeros((1, len(ends.after))), np.zeros(1))
    flow.visits[0, hand] = 1
    row, rolling, seconds = 0, 1.0, 0.0
    with progress("Following every turn", -math.log(NEGLIGIBLE)) as advance:
        while rolling > NEGLIGIBLE:
            cost = WEIGHING_COST * sweep_seconds(table, 1)
            cost = cost if row < steady.row else 2e-9 * (len(steady.step) + hands)
            end = row + max(1, min(int(0.1 / cost), max(row // 2, 256)))
            if seconds > most_seconds or (row > 2**25 // hands and rolling > 1e-6):
                raise TooLargeError(
                    f"this strategy is still rolling {rolling:.2%} of its turns at a turn score "
                    f"of {row * table.step:,}, too far to follow exactly; simulate it instead"
                )
            top = math.ceil((end + longest) * np.max(table.move_times / table.move_over, initial=1))
            flow = _with_room(flow, top)
            seconds += cost * _push(table, policy, steady, flow, row, end) / hands
            row, before, rolling = end, rolling, float(flow.visits[end:top].sum())
            advance(math.log(before / max(rolling, NEGLIGIBLE)))

    unplayed = flow.dropped
    unplayed[row:top] += flow.visits[row:top].sum(axis=1)
    rows = np.flatnonzero(unplayed)
    error = unplayed[rows] @ (rows * float(table.step) + most_gain(table)) if len(rows) else 0
    return Outcome(ends, flow.ended[:top], flow.visits[:row], float(error * ends.slopes.max()))


def _with_room(flow: _Flow, rows: int) -> _Flow:
    have = len(flow.visits)
    if rows <= have:
        return flow
    rows = max(rows, have + have // 2)
    require_room(
        f"following turns over {rows:,} turn scores",
        size=rows * sum(part[0].nbytes for part in flow),
        fix="use rounder points or fewer dice, or simulate instead",
    )
    larger = _Flow(*(np.zeros((rows, *part.shape[1:])) for part in flow))
    for new, old in zip(larger, flow, strict=True):
        new[:have] = old
    return larger


def _steady(table: Table, policy: Policy) -> _Steady:
    row = steady_row(table, policy)
    if row * table.step >= 2**61:  # no pass gets that far
        return _Steady(row, np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    steps = list_decisions(table, policy, row, row + 1)[0]
    (hands, steps), place = np.unique(
        np.array([owners(table.first_class), steps]), axis=1, return_inverse=True
    )
    first = starts(np.bincount(hands, minlength=len(table.can_bank)))
    return _Steady(row, first, steps.copy(), sums(place.ravel(), table.chance))


@kernel
def _push(table: Table, policy: Policy, steady: _Steady, flow: _Flow, low: int, high: int) -> int:
    """Roll every hand that is reached in these rows. Returns how many there were."""
    reached, pushed = 0, np.zeros(len(table.can_bank))
    for row in range(low, high):
        pushed[:] = 0
        again = True
        while again:
            again = False
            for hand in range(len(pushed) - 1, -1, -1):  # a use leads to an earlier hand
                chance, flow.visits[row, hand] = flow.visits[row, hand], 0
                if chance == 0:
                    continue
                pushed[hand], reached = pushed[hand] + chance, reached + 1
                again |= table.loops and chance > NEGLIGIBLE * pushed[hand]
                if row >= steady.row:
                    for i in range(steady.first[hand], steady.first[hand + 1]):
                        _take(table, flow, row, steady.step[i], chance * steady.chance[i])
                else:
                    for roll in range(table.first_class[hand], table.first_class[hand + 1]):
                        step = decide(table, policy, row, hand, roll)
                        _take(table, flow, row, step, chance * table.chance[roll])
        flow.visits[row] = pushed
    return reached


@inlined
def _take(table: Table, flow: _Flow, row: int, step: int, chance: float) -> None:
    to, status = row + row_of(step), status_of(step)
    if status == PLAYING:
        flow.visits[to, hand_of(step)] += chance
    elif status == BANKED:
        flow.ended[to, table.bank_ending[hand_of(step)]] += chance
    elif status == FARKLED:
        flow.ended[row, table.farkle_ending[hand_of(step)]] += chance
    else:
        flow.dropped[row] += chance
