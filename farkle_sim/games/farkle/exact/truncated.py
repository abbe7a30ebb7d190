"""Best play for points in a turn with effects.

The turn is swept twice up to a horizon, once with a floor on what lies past it and once with a
ceiling. The horizon moves out until the two agree. Both are straight lines in the turn score:

- The floor is the worth of always choosing as one would at the horizon.
- The ceiling starts from the most that can be had there, and rises as fast as any strategy can.
"""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Bools, Floats, Ints
from farkle_sim.core.jit.kernel import inlined, kernel
from farkle_sim.core.limits import require_room
from farkle_sim.engines.push_your_luck.asymptote import (
    ENDLESS,
    EndlessError,
    unbounded_hands,
    without_nodes,
)
from farkle_sim.engines.push_your_luck.backward import Payoffs, sweep, sweep_seconds
from farkle_sim.engines.push_your_luck.mdp import FARKLE, NEVER, Table, forbid_banks_below
from farkle_sim.engines.push_your_luck.optimal import Optimum
from farkle_sim.engines.push_your_luck.policy import (
    TIE,
    Policy,
    one_lane,
    one_line,
    unlisted_policy,
    weighing_policy,
)

from ..tables.endings import endings
from ..tables.turn import Turn

COMPOUNDING = "hot dice multiply the turn score faster than farkles lose it"

AIM, EXACT = 1e-11, 1e-7  # gaps between floor and ceiling, as shares of the worth
ROUNDING = 2  # points by which rounding down can part the two at the horizon
SPARE_SECONDS, MOST_SECONDS, MOST_BYTES = 0.3, 30, 2**30
PASSES_AT_ONCE, MOST_LOOKS = 64, 24


class Line(NamedTuple):
    """A worth at the horizon, and what each further row adds."""

    worth: Floats
    slope: Floats


@dataclass(frozen=True, eq=False)
class Horizon:
    """Like `Optimum`. A `hand` is one of the set's own, with every use still to spend."""

    turn: Turn
    table: Table  # the turn's, or one with fewer choices
    minimum: int
    loss: float
    unbounded: Bools  # [node] only ones that the turn's start cannot reach
    ending: Floats  # [ending, row]
    rolled: Floats  # [row, node] the floor
    slack: Floats  # [row] the most that the ceiling lies above it
    floor: Line  # [node] of rolling
    ceiling: Line

    @property
    def error(self) -> float:
        return float(self.slack[0])

    @property
    def exact(self) -> bool:
        return self.error <= EXACT * abs(float(self.rolled[0, self.turn.start()]))

    @property
    def bounds(self) -> tuple[float, float]:
        low = float(self.rolled[0, self.turn.start()])
        return low, low if self.exact else low + self.error

    @property
    def expected(self) -> float:
        return sum(self.bounds) / 2

    def again(self, loss: float, row: int = 0) -> "Horizon":
        """With another cost of a farkle, or sharp up to a higher row."""
        if loss == self.loss and row < len(self.slack) and self.slack[row] <= self.error:
            return self
        return horizon(self.turn, self.table, loss, row)

    def node_bounds(self, node: int, row: int) -> tuple[float, float]:
        """On the worth of rolling."""
        if self.unbounded[node]:
            return math.inf, math.inf
        if row < len(self.rolled):
            low, gap = self.rolled[row, node], self.slack[row]
        else:
            past = row - len(self.rolled)
            low, high = (
                worth[node] + slope[node] * past for worth, slope in (self.floor, self.ceiling)
            )
            gap = high - low
        return float(low), float(low + gap * (gap > EXACT * abs(low)))

    @functools.cached_property
    def _nodes(self) -> Ints:
        """[hand]"""
        nodes: Ints = self.turn.ready[-1, self.turn.outfit.own_hands]
        return nodes

    def gain(self, hand: int, row: int) -> float:
        """What rolling gains over banking, whether or not banking is allowed."""
        node = self._nodes[hand]
        points, _ = endings(self.turn).options(self.table.bank_ending[node], np.array(row))
        return sum(self.node_bounds(node, row)) / 2 - int(points.max())

    @functools.cached_property
    def _bank_past(self) -> Ints:
        """[node] the row from which to bank, past the horizon.

        A floor meets banking too early, if at all, so it is drawn again from where it does.
        """
        row, floor = len(self.rolled), self.floor
        found = self._crossings(row, floor)
        for _ in range(min(MOST_LOOKS, int(0.01 / sweep_seconds(self.table, 1)))):
            further = found[self._nodes[1:]]
            if (row := int(further[further > row].min(initial=NEVER))) >= NEVER // 2:
                break
            again = _lines(self.turn, self.table, row, self.loss, False) or floor
            found = np.where(found >= row, self._crossings(row, again), found)
        return found

    def _crossings(self, row: int, rolling: Line) -> Ints:
        ends = _end_lines(self.turn, row, self.loss, True)
        banked, rises = (part[self.table.bank_ending] for part in ends)
        ahead, closes = rolling.worth * (1 - TIE) - banked, rises - rolling.slope
        catches_up = closes > 1e-12 * rises
        wait = np.ceil(np.divide(ahead, closes, out=np.zeros_like(ahead), where=catches_up))
        later = row + np.clip(wait, 0, NEVER // 2).astype(np.int64)
        return np.where((ahead <= 0) | catches_up, later, NEVER)

    @functools.cached_property
    def bank_ranges(self) -> list[list[tuple[int, int]]]:
        """[hand] the rows from which banking is best, each with the row at which that ends."""
        rows, past, found = len(self.rolled), self._bank_past, []
        for hand, node in enumerate(self._nodes.tolist()):
            banked = self.ending[self.table.bank_ending[node]]
            banks = np.append(banked * (1 + TIE) >= self.rolled[:, node], past[node] == rows)
            edges = np.flatnonzero(np.diff(banks, prepend=False)).tolist()
            edges += [int(past[node])] if rows < past[node] < NEVER else []
            hot = hand == len(self._nodes) - 1 and self.turn.outfit.rules.turn.must_roll_hot_dice
            spans = list(zip(edges[::2], [*edges[1::2], NEVER], strict=False))
            found.append([] if hot or not hand or self.unbounded[node] else spans)
        return found

    @property
    def bank_row(self) -> Ints:
        """[hand] the first row at which banking is best."""
        return np.array([ranges[0][0] if ranges else NEVER for ranges in self.bank_ranges])

    @property
    def bank_rows(self) -> tuple[Ints, Ints]:
        return self.bank_row, self.bank_row

    def policy(self, bank_row: Ints | None = None) -> Policy:
        """Best play, or the best choices for one who banks from these rows at each node instead."""
        rows = len(self.rolled)
        if bank_row is not None:
            lines = one_line(self.floor.slope, self.floor.worth - rows * self.floor.slope)
            return weighing_policy(self.table, bank_row, self.rolled, lines)
        ends = _end_lines(self.turn, rows, self.loss, False)
        lines = one_line(*_past(self.table, rows, self.floor, ends, False))
        lanes = self.rolled[..., None], lines, self.ending[..., None]
        return one_lane(self.table, unlisted_policy(self._bank_past, *lanes), 0)


OptimalPlay = Optimum | Horizon  # they answer the same questions


def horizon(turn: Turn, table: Table, loss: float = 0, row: int = 0) -> Horizon:
    """Solve a turn in which a farkle costs a further `loss`, sharply up to that row if it fits."""
    unbounded = unbounded_hands(table)
    if unbounded[turn.start()]:
        raise EndlessError(ENDLESS)
    if unbounded.any():
        table = without_nodes(table, unbounded)
    kit, minimum = turn.outfit.kit, turn.outfit.rules.turn.minimum
    least = max(minimum, *kit.cuts(*(effect.on for effect in kit.effects))) // table.step + 1
    span = max(2 * int(np.max(table.move_rows, initial=0)), 64)
    row *= _affordable(table, row + span, MOST_SECONDS)
    rows = max(least, row) + span
    while rows > least + 1 and not _affordable(table, rows, MOST_SECONDS):
        rows = (rows + least + 1) // 2
    require_room(
        f"a table of {rows:,} turn scores",
        size=rows * (len(table.can_bank) + 8 * len(turn.ends)) * 8,
        seconds=2 * sweep_seconds(table, rows),
        fix="lower the minimum to bank and min_turn_score, or use rounder points and multipliers",
    )
    while True:
        found = _solve(turn, table, minimum, loss, unbounded, rows)
        worth = abs(found.rolled[row, turn.start()]) + loss
        sharp = found.slack[row] <= AIM * worth
        settled = sharp and found.slack[-1] <= ROUNDING + AIM * rows * table.step
        # A settled horizon also fixes where to bank, which is worth only a little more time.
        if settled or not _affordable(table, 2 * rows, SPARE_SECONDS if sharp else MOST_SECONDS):
            break
        rows *= 2
    if not np.isfinite(found.error):
        raise TooLargeError(
            "with these effects a turn is so rarely lost that best play has no end in reach; "
            "use fewer dice, milder weights or milder effects"
        )
    return found


def _affordable(table: Table, rows: int, seconds: float) -> bool:
    size = 2 * rows * (len(table.can_bank) + 4 * int(table.farkle_ending.max())) * 8
    return 2 * sweep_seconds(table, rows) <= seconds and size <= MOST_BYTES * min(seconds / 3, 1)


def _solve(
    turn: Turn, table: Table, minimum: int, loss: float, unbounded: Bools, rows: int
) -> Horizon:
    ending = endings(turn).by_row(rows)[0].max(axis=-1).astype(np.float64)
    ending[FARKLE::2] -= loss
    forbid_banks_below(minimum, ending, table.step)
    ceiling, floor = (_lines(turn, table, rows, loss, above) for above in (True, False))
    assert floor

    def swept(line: Line, above: bool) -> Floats:
        past = _past(table, rows, line, _end_lines(turn, rows, loss, above), above)
        return sweep(table, Payoffs(ending, *past))

    rolled = swept(floor, False)
    if ceiling:
        gaps = swept(ceiling, True)
        slack = np.subtract(gaps, rolled, out=gaps).max(axis=1, initial=0)
    else:
        ceiling, slack = floor._replace(worth=floor.worth + np.inf), np.full(rows, np.inf)
    return Horizon(turn, table, minimum, loss, unbounded, ending, rolled, slack, floor, ceiling)


def _end_lines(turn: Turn, row: int, loss: float, ceiling: bool) -> Line:
    """[ending] Rounding down costs under a point."""
    ends = endings(turn)
    real, rate = ends.after[:, -1] >= 0, ends.times[:, -1] / ends.over[:, -1]
    worth = (row * ends.step + ends.add[:, -1]) * rate - (ends.over[:, -1] > 1) * (not ceiling)
    worth, slope = np.where(real, worth, -np.inf), real * rate * ends.step
    worth[FARKLE::2] -= loss
    own = np.take_along_axis(slope, worth.argmax(axis=1)[:, None], axis=1)[:, 0]
    return Line(worth.max(axis=1), slope.max(axis=1) if ceiling else own.copy())


def _past(
    table: Table, row: int, rolling: Line, ends: Line, ceiling: bool
) -> tuple[Floats, Floats]:
    """[node] the slope and offset of landing there."""
    banked, rises = (part[table.bank_ending] for part in ends)
    may_bank = table.can_bank.copy()
    may_bank[table.move_hand[table.move_banks & ceiling]] = True
    banks = may_bank & (banked >= rolling.worth)
    slope = np.where(banks, rises, rolling.slope)
    slope = np.maximum(rolling.slope, rises * may_bank) if ceiling else slope
    return slope, np.where(banks, banked, rolling.worth) - slope * row


def _lines(turn: Turn, table: Table, row: int, loss: float, ceiling: bool) -> Line | None:
    """[node] of rolling, by value iteration. Every pass is a floor, but a ceiling must settle."""
    ends, nodes = _end_lines(turn, row, loss, ceiling), len(table.can_bank)
    line = Line(np.full(nodes, -float(loss)), np.zeros(nodes))
    compounds = any(effect.compounds for effect in turn.outfit.kit.effects)
    rounds = int(np.clip(2 / sweep_seconds(table._replace(loops=False), PASSES_AT_ONCE), 16, 4000))
    slopes = [0.0]
    for _ in range(rounds):
        if _iterate(table, row, ends, line, ceiling):
            return line
        slopes.append(float(line.slope.max()))
        if not slopes[-1] < 1e100:
            break
    grown = np.diff(slopes[-3:])
    growing = not slopes[-1] < 1e100 or grown[-1] >= max(grown[0], 1e-9 * slopes[-1])
    if ceiling and compounds and growing:
        raise EndlessError(COMPOUNDING)
    return None if ceiling else line


@kernel
def _iterate(table: Table, row: int, ends: Line, line: Line, ceiling: bool) -> bool:
    """Returns whether the lines have settled."""
    for _ in range(PASSES_AT_ONCE):
        settled = True
        for node in range(len(table.can_bank)):
            worth = slope = 0.0
            for roll in range(table.first_class[node], table.first_class[node + 1]):
                best, rises = _best(table, row, ends, line, node, roll, ceiling)
                worth += table.chance[roll] * best
                slope += table.chance[roll] * rises
            settled &= abs(worth - line.worth[node]) <= 1e-14 * abs(worth)
            settled &= abs(slope - line.slope[node]) <= 1e-14 * slope
            line.worth[node], line.slope[node] = worth, slope
        if settled or not line.slope.max() < 1e100:
            return settled and line.slope.max() < 1e100
    return False


@inlined
def _best(
    table: Table, row: int, ends: Line, line: Line, node: int, roll: int, ceiling: bool
) -> tuple[float, float]:
    first, end = table.first_choice[roll], table.first_choice[roll + 1]
    if first == end:
        return ends.worth[table.farkle_ending[node]], ends.slope[table.farkle_ending[node]]
    best, its_slope, steepest = -np.inf, 0.0, 0.0
    for choice in range(first, end):
        move = table.choice[choice]
        if table.move_until[move] < NEVER:
            continue
        times, left = table.move_times[move] / table.move_over[move], table.move_hand[move]
        rounding = table.move_over[move] > 1 and not ceiling
        past = max((row + table.move_rows[move]) * times - rounding - row, 0)
        for banks in range(1 + table.move_banks[move]):
            then, at = (ends, table.bank_ending[left]) if banks else (line, left)
            worth, slope = then.worth[at] + then.slope[at] * past, then.slope[at] * times
            best, its_slope = (worth, slope) if worth > best else (best, its_slope)
            steepest = max(steepest, slope)
    return best, steepest if ceiling else its_slope
