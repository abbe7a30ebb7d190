"""The simulator of whole games. All games of a chunk take their turns together.

Games in the same state then play side by side, and the sweep behind their turn is done once.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Ints, Words
from ...core.batch import parallel
from ...core.distribution import Distribution
from ...core.errors import TooLargeError
from ...core.kernel import kernel
from ...core.progress import progress
from ...core.streams import stream
from ..play import NO_LOG, play_turns
from ..policy import Policy
from ..shop_rules import MAX_TURNS
from ..steps import BANKED, FARKLED, MAX_ROW, PLAYING, hand_of, pack, row_of, status_of
from ..table import BANK, Table
from ..tail import most_gain
from .ledger import LEAVE, Ahead, Axis, Offers, best_end, column_of
from .planner import Batch, Planner
from .stages import Endings, Stage

TOTAL, BANKS, HOLDING, FLAGS = range(4)  # the fields of a game
IN_SHOP = 1  # a flag; the one `ware + 1` places up says that the game has bought that ware
STUCK = -1  # as its banks: a turn of the game hit the cap on rolls

ROLLS_A_JOB = 2**19
POLICIES_AT_ONCE = 16
MOST_ROLLS, MOST_ROLLS_UNBOUNDED = 10**7, 1000


class Tally(NamedTuple):
    games: int
    totals: Distribution  # of the finished games
    purchases: Ints  # [turn, ware] made in the shop after that turn
    buyers: Ints  # [ware] games that bought it
    turns: int

    def merged(self, other: "Tally") -> "Tally":
        return Tally(
            self.games + other.games,
            self.totals.pooled(other.totals),
            self.purchases + other.purchases,
            self.buyers + other.buyers,
            self.turns + other.turns,
        )


def play_games(
    planner: Planner,
    workers: int,
    rng: Words,
    count: int,
    *,
    limit: int | None = None,
    watch: Callable[[int, Ints], None] | None = None,
) -> Tally:
    """`watch` sees the turns left and the games that stand in the shop, before they buy."""
    economy = planner.economy
    limit = limit or economy.turns
    games = np.zeros((count, 4), np.int64)
    games[:, BANKS] = economy.shop.banks
    purchases = np.zeros((limit or MAX_TURNS, len(economy.wares)), np.int64)
    streams = (stream(int(rng[0]), number) for number in itertools.count())
    totals, flags, turns = [], [], 0
    with progress("Playing", len(purchases)) as advance, parallel(workers) as each:
        for turn in range(len(purchases)):
            left = (limit or 2 * MAX_TURNS) - turn
            turns += len(games)
            games = _take_turns(planner, left, games, each, streams.__next__)
            if watch:
                watch(left - 1, games[(games[:, FLAGS] & IN_SHOP > 0) & (games[:, BANKS] > 0)])
            _shop(games, planner.guide(left - 1), planner.offers(left - 1), purchases[turn])
            over = games[:, BANKS] <= 0 if left > 1 else np.ones(len(games), np.bool_)
            if over.any():
                ended, games = games[over], games[~over]
                totals.append(ended[ended[:, BANKS] != STUCK, TOTAL])
                flags.append(ended[:, FLAGS])
            advance(1)
            if not len(games):
                break
    bought = np.concatenate([*flags, games[:, FLAGS]])
    buyers = np.array([np.count_nonzero(bought & (2 << n)) for n in range(len(economy.wares))], int)
    finished = Distribution.tally(np.concatenate([*totals, np.zeros(0, np.int64)]))
    return Tally(count, finished, purchases, buyers, turns)


def _take_turns(
    planner: Planner,
    left: int,
    games: Ints,
    each: Callable[[Sequence[Callable[[], Any]]], list[Any]],
    next_stream: Callable[[], Words],
) -> Ints:
    """One turn of every game. Streams are dealt to jobs in order, whatever the workers."""
    games, sizes = _by_plan(games, planner.plans(left), planner.axis)
    plans, later = np.flatnonzero(sizes), planner.guide(left - 1)
    batches, sizes, first = planner.batches(left, plans), sizes[plans], 0
    while wave := list(itertools.islice(batches, POLICIES_AT_ONCE)):
        jobs = []
        for batch, policy in zip(wave, each([batch.policy for batch in wave]), strict=True):
            lanes = np.repeat(batch.lanes.astype(np.int8), sizes[: len(batch.lanes)])
            sizes, at_once = sizes[len(batch.lanes) :], pace(batch.stage).turns_a_job
            for start in range(0, len(lanes), at_once):
                some = lanes[start : start + at_once]
                these = games[first + start : first + start + len(some)]
                job = planner, batch, policy, later, these, some, next_stream()
                jobs.append(functools.partial(_play, *job))
            first += len(lanes)
        each(jobs)
    return games


class Pace(NamedTuple):
    rolls_a_turn: float  # roughly, for a bold player
    turns_a_job: int
    most_rolls: int


@functools.lru_cache(maxsize=256)
def pace(stage: Stage) -> Pace:
    table = stage.table
    longest = int(np.max(table.move_rows, initial=1))
    most = MOST_ROLLS if (gain := most_gain(table)) < np.inf else MOST_ROLLS_UNBOUNDED
    rolls = min(4 + 2 * gain / (longest * table.step), most)
    return Pace(rolls, max(int(ROLLS_A_JOB / rolls), 1), min(most, MAX_ROW // longest // 2**10))


def _play(
    planner: Planner,
    batch: Batch,
    policy: Policy,
    later: Ahead,
    games: Ints,
    lanes: Ints,
    rng: Words,
) -> None:
    stage = batch.stage
    turns = pack(0, planner.stages.first_hand, PLAYING)[games[:, HOLDING]]
    play_turns(stage.table, stage.urns, policy, pace(stage).most_rolls, rng, turns, lanes, NO_LOG)
    ends = stage.endings
    if (row_of(int(turns.max())) * ends.step + int(ends.add.max())) * int(ends.times.max()) > 2**52:
        raise TooLargeError("a turn's points overflow 64 bits; use smaller points or multipliers")
    _settle(stage.table, ends, later, turns, games)


@kernel
def _by_plan(games: Ints, plans: Ints, axis: Axis) -> tuple[Ints, Ints]:
    """A counting sort. Returns the games, and how many follow each plan."""
    sizes, plan_of = np.zeros(plans.max() + 1, np.int64), np.empty(len(games), np.int32)
    for game in range(len(games)):
        banks = min(games[game, BANKS], len(plans) - 1)
        column = column_of(axis, games[game, TOTAL], plans.shape[2])
        plan_of[game] = plans[banks, games[game, HOLDING], column]
        sizes[plan_of[game]] += 1
    place, in_order = np.cumsum(sizes) - sizes, np.empty_like(games)
    for game, plan in enumerate(plan_of):
        for field in range(4):
            in_order[place[plan], field] = games[game, field]
        place[plan] += 1
    return in_order, sizes


@kernel
def _settle(table: Table, ends: Endings, later: Ahead, turns: Ints, games: Ints) -> None:
    for game, turn in enumerate(turns):
        hand, status = hand_of(turn), status_of(turn)
        ending = table.bank_ending[hand] if status == BANKED else table.farkle_ending[hand]
        score, banks = row_of(turn) * ends.step, games[game, BANKS]
        _, points, holding = best_end(ends, later, ending, score, banks, games[game, TOTAL])
        games[game, TOTAL] += points
        games[game, HOLDING] = holding
        ended = (status == BANKED) | (status == FARKLED)
        games[game, BANKS] = banks - ends.banks_spent[ending % 2] if ended else STUCK
        games[game, FLAGS] |= IN_SHOP * (ending % 2 == BANK)


@kernel
def _shop(games: Ints, guide: Ahead, offers: Offers, purchases: Ints) -> None:
    all_banks, _, width = guide.buy.shape
    for game in range(len(games)):
        while games[game, FLAGS] & IN_SHOP and games[game, BANKS] > 0:
            holding, column = games[game, HOLDING], column_of(guide.axis, games[game, TOTAL], width)
            offer = guide.buy[min(games[game, BANKS], all_banks - 1), holding, column]
            if offer == LEAVE:
                break
            games[game, TOTAL] -= offers.price[offer]
            games[game, BANKS] += offers.banks[offer]
            games[game, HOLDING] = offers.holding[offer, holding]
            games[game, FLAGS] |= 2 << offers.ware[offer]
            purchases[offers.ware[offer]] += 1
        games[game, FLAGS] &= ~IN_SHOP
