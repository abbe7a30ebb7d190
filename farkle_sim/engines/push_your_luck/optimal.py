"""Best play for points in one turn: the sweep below, joined to the tail above."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from farkle_sim.core.jit.arrays import Array, Floats, Ints
from farkle_sim.core.jit.cache import stored

from .asymptote import Tail, tail
from .backward import Payoffs, sweep, sweep_seconds
from .bounds import SECONDS_TO_SPEND, Posts, solve_posts, tail_post
from .mdp import NEVER, Table, digest, forbid_banks_below
from .policy import TIE, Lines, Policy, weighing_policy

# Past either of these, the answer is a pair of bounds instead.
EXACT_SECONDS = 40
EXACT_BYTES = 2**28


@dataclass(frozen=True, eq=False)
class Optimum:
    """What rolling each hand is worth at any turn score, under bounded rules."""

    table: Table
    minimum: int
    rolled: Floats  # [row, hand] swept rows; none where the answer is bounded
    posts: Posts  # from where those end; only the tail where the answer is exact

    @property
    def exact(self) -> bool:
        return len(self.posts.score) == 1

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and most that a turn can be worth. They are equal where it is exact."""
        return self.node_bounds(len(self.table.can_bank) - 1, 0)

    @property
    def expected(self) -> float:
        return sum(self.bounds) / 2

    @property
    def error(self) -> float:
        """How far apart the bounds are."""
        return self.bounds[1] - self.bounds[0]

    @property
    def bank_ranges(self) -> list[list[tuple[int, int]]]:
        """[hand] the rows from which banking is best, each with the row at which that ends."""
        return [[(row, NEVER)] if row < NEVER else [] for row in self.bank_row.tolist()]

    def node_bounds(self, hand: int, row: int) -> tuple[float, float]:
        if row < len(self.rolled):
            return float(self.rolled[row, hand]), float(self.rolled[row, hand])
        score, posts = row * self.table.step, self.posts
        post = np.searchsorted(posts.score, score, side="right") - 1
        floor = posts.floor[post, hand] - posts.risk[post, hand] * (score - posts.score[post])
        if post == len(posts.score) - 1:
            return score + float(floor), score + float(floor)
        ceiling = np.interp(score, posts.score, posts.ceiling[:, hand])
        return score + float(min(floor, ceiling)), score + float(ceiling)

    def gain(self, hand: int, row: int) -> float:
        """What rolling gains over banking."""
        return sum(self.node_bounds(hand, row)) / 2 - row * self.table.step

    def again(self, loss: float) -> "Optimum":
        return optimum(self.table, self.minimum, loss)

    def exact_worth(self, hands: Ints, rows: Ints) -> Floats:
        """`node_bounds` for whole arrays, where the answer is exact."""
        hands, rows = np.broadcast_arrays(hands, rows)
        scores, posts = rows * float(self.table.step), self.posts
        worth: Floats = scores + posts.floor[0, hands]
        worth -= posts.risk[0, hands] * (scores - posts.score[0])
        swept = rows < len(self.rolled)
        worth[swept] = self.rolled[rows[swept], hands[swept]]
        return worth

    @functools.cached_property
    def bank_rows(self) -> tuple[Ints, Ints]:
        """[hand] bounds on the first row at which banking is allowed and as good as rolling.

        One row says it all: a point more in hand adds a point to banking, and at most a point to
        rolling.
        """
        step, posts = self.table.step, self.posts
        least = max(-(-self.minimum // step), 0)
        low, high = np.full((2, len(self.table.can_bank)), NEVER)
        for hand in np.flatnonzero(self.table.can_bank & (posts.risk[-1] > 0)).tolist():
            scores = np.arange(least, len(self.rolled)) * float(step)
            banks = np.flatnonzero(self.rolled[least:, hand] <= scores * (1 + TIE))
            if len(banks):
                low[hand] = high[hand] = least + banks[0]
                continue
            for bound, score in zip((low, high), self._crossing(hand), strict=True):
                bound[hand] = max(math.ceil(score / step * (1 - TIE)), least, len(self.rolled))
        return low, high

    def _crossing(self, hand: int) -> tuple[float, float]:
        """The turn scores at which the floor and the ceiling of rolling fall to nothing gained."""
        allowed = self.posts.score >= self.minimum
        score = self.posts.score[allowed]
        floor, risk, ceiling = (figure[allowed, hand] for figure in self.posts[1:])
        low = float(np.max(score + floor / risk))
        if ceiling[-1] >= 0 or self.exact:
            return low, low
        return low, max(low, float(np.interp(0, -ceiling, score)))

    @property
    def bank_row(self) -> Ints:
        """[hand] the row from which to bank; the middle of the bounds where they differ."""
        low, high = self.bank_rows
        return low + (high - low) // 2

    @property
    def lines(self) -> Lines:
        step, posts = self.table.step, self.posts
        return Lines(
            first_row=(posts.score // step).astype(np.int64),
            slope=(1 - posts.risk[..., None]) * step,
            offset=(posts.floor + posts.risk * posts.score[:, None])[..., None],
        )

    def policy(self, bank_row: Ints | None = None) -> Policy:
        """Best play, or the best keeps for a player who banks from these rows instead."""
        rows = self.bank_row if bank_row is None else bank_row
        return weighing_policy(self.table, rows, self.rolled, self.lines)


def optimum(table: Table, minimum: int, loss: float = 0, *, hurry: bool = False) -> Optimum:
    """Solve a turn in which banking needs `minimum` and a farkle costs a further `loss`.

    In a `hurry`, settle for bounds wherever they are the quicker.
    """
    lines = tail(table, loss)
    rows = math.ceil(max(lines.start, minimum) / table.step)
    seconds = sweep_seconds(table, rows)
    quick = seconds <= (SECONDS_TO_SPEND if hurry else EXACT_SECONDS)
    exact = quick and rows * len(table.can_bank) * 8 <= EXACT_BYTES

    def solve() -> dict[str, Array]:
        if exact:
            rolled = _swept(table, lines, rows, minimum, loss)
            posts = tail_post(lines, rows * table.step)
        else:
            rolled = np.zeros((0, len(table.can_bank)))
            posts = solve_posts(table, lines, minimum, loss)
        return {"rolled": rolled, **posts._asdict()}

    if exact and seconds < 2:
        arrays = solve()
    else:
        arrays = stored(__name__, f"{digest(table)} {minimum} {loss!r} {exact}", solve)
    return Optimum(table, minimum, arrays.pop("rolled"), Posts(**arrays))


def _swept(table: Table, lines: Tail, rows: int, minimum: int, loss: float) -> Floats:
    scores = np.arange(rows) * float(table.step)
    ending = np.array([scores, np.full(rows, 0.0 - loss)])
    forbid_banks_below(minimum, ending, table.step)
    payoffs = Payoffs(
        ending,
        slope=(1 - lines.risk * lines.rolls_on) * table.step,
        offset=lines.gain * lines.rolls_on,
    )
    return sweep(table, payoffs)
