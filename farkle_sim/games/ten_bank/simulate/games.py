"""The simulator of whole games. All games of a chunk take their turns together.

Games in the same state then play side by side, and the backward pass behind their turn is done
once.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import uintp

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Ints, Words
from farkle_sim.core.jit.kernel import kernel
from farkle_sim.core.jit.streams import stream
from farkle_sim.core.runtime.batch import parallel
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.engines.push_your_luck.endings import Endings, end
from farkle_sim.engines.push_your_luck.mdp import BANK, MDP
from farkle_sim.engines.push_your_luck.packed_state import (
    PLAYING,
    UNDECIDED,
    ending_at,
    pack,
    score_index_of,
    status_of,
)
from farkle_sim.engines.push_your_luck.policy import Policy, one_lane
from farkle_sim.engines.push_your_luck.rollout import NO_COUNTS, NO_GOALS, play_turns
from farkle_sim.games.farkle.rules.shop import MAX_TURNS

from ..tables.planner import PlanBatch, Planner
from ..tables.shared_turns import HoldingGroup
from ..tables.values import LEAVE, Continuation, ShopOffers, TotalAxis, best_end, column_of

TOTAL, BANKS, HOLDING, FLAGS = range(4)  # the fields of a game
IN_SHOP = 1  # a flag; the one `ware + 1` places up says that the game has bought that ware
STUCK = -1  # as its banks: a turn of the game hit the cap on rolls

ROLLS_A_JOB = 2**19
ROLLS_WORTH_A_LIST = 30_000
POLICIES_AT_ONCE = 8

# With no turn limit, play goes on past each of these turns only if the games are nearing an end.
CHECKPOINTS = [1000 * 2**n for n in range(7)]
MOST_TURNS_PLAYED = 100_000


class ShopTally(NamedTuple):
    games: int
    totals: Distribution  # of the finished games
    purchases: Ints  # [turn, ware] made in the shop after that turn
    buyers: Ints  # [ware] games that bought it
    turns: int

    def merged(self, other: "ShopTally") -> "ShopTally":
        return ShopTally(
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
) -> ShopTally:
    """`watch` sees the turns left and the games that stand in the shop, before they buy."""
    economy = planner.economy
    limit = limit or economy.turns
    games, spare = np.zeros((2, count, 4), np.int64)
    games[:, :FLAGS] = economy.head_start, economy.banks, economy.number[economy.empty]
    purchases: list[Ints] = []
    streams = (stream(int(rng[0]), number) for number in itertools.count())
    totals, flags, turns, banks_before = [], [], 0, count * economy.banks
    with progress("Playing", limit) as advance, parallel(workers) as each:
        for turn in range(limit or MOST_TURNS_PLAYED):
            if not limit and turn in CHECKPOINTS:
                if not _will_end(turn, banks_before, banks := int(games[:, BANKS].sum())):
                    break
                banks_before = banks
            left = limit - turn if limit else MAX_TURNS
            purchases.append(np.zeros(len(economy.wares), np.int64))
            turns += len(games)
            sizes = _by_plan(games, planner.plans(left), planner.axis, spare)
            games, spare = spare[: len(games)], games
            _take_turns(planner, left, games, sizes, each, streams.__next__)
            if watch:
                watch(left - 1, games[(games[:, FLAGS] & IN_SHOP > 0) & (games[:, BANKS] > 0)])
            _shop(games, planner.guide(left - 1), planner.offers(left - 1), purchases[turn])
            over = games[:, BANKS] <= 0 if left > 1 else np.ones(len(games), np.bool_)
            if over.any():
                ended, games = games.compress(over, axis=0), games.compress(~over, axis=0)
                totals.append(ended[ended[:, BANKS] != STUCK, TOTAL])
                flags.append(ended[:, FLAGS])
            advance(1)
            if not len(games):
                break
    bought = np.concatenate([*flags, games[:, FLAGS]])
    buyers = np.array([np.count_nonzero(bought & (2 << n)) for n in range(len(economy.wares))], int)
    finished = Distribution.tally(np.concatenate([*totals, np.zeros(0, np.int64)]))
    return ShopTally(count, finished, _by_turn(np.array(purchases), limit), buyers, turns)


def _will_end(turn: int, banks_before: int, banks: int) -> bool:
    """Whether the banks that all games have left would run out in time, at their latest pace."""
    since = turn if turn == CHECKPOINTS[0] else turn // 2
    return (banks_before - banks) * (MOST_TURNS_PLAYED - turn) > banks * since


def _by_turn(purchases: Ints, limit: int | None) -> Ints:
    """[turn, ware] with a row for each turn of the limit. With no limit, one row holds them all."""
    if not limit:
        total: Ints = purchases.sum(axis=0, keepdims=True)
        return total
    return np.pad(purchases, ((0, limit - len(purchases)), (0, 0)))


def _take_turns(
    planner: Planner,
    left: int,
    games: Ints,
    sizes: Ints,
    each: Callable[[Sequence[Callable[[], Any]]], list[Any]],
    next_stream: Callable[[], Words],
) -> None:
    """One turn of each of the sorted games. Streams are dealt to jobs in order."""
    plans, later = np.flatnonzero(sizes), planner.guide(left - 1)
    batches, sizes, first = planner.batches(left, plans), sizes[plans], 0
    while wave := list(itertools.islice(batches, POLICIES_AT_ONCE)):
        jobs = []
        for batch, shared in zip(wave, each([batch.policy for batch in wave]), strict=True):
            these, sizes = np.split(sizes, [len(batch.lanes)])
            for policy, lanes in _parts(batch, shared, these):
                some, first = games[first : first + len(lanes)], first + len(lanes)
                job = planner, batch.group, policy, later, some, lanes, next_stream()
                jobs.append(functools.partial(_play, *job))
        each(jobs)


def _parts(batch: PlanBatch, policy: Policy, sizes: Ints) -> Iterator[tuple[Policy, Ints]]:
    """A batch's games as jobs, each with its games' lanes. A busy lane gets a list of its own."""
    at_once = max(int(ROLLS_A_JOB / batch.group.rolls_a_turn), 1)
    busy = sizes * batch.group.rolls_a_turn >= ROLLS_WORTH_A_LIST
    busy &= len(policy.listing) == 0
    for run in np.split(np.arange(len(sizes)), np.flatnonzero(busy[1:] | busy[:-1]) + 1):
        own = one_lane(batch.group.mdp, policy, batch.lanes[run[0]]) if busy[run[0]] else policy
        lanes = np.repeat((batch.lanes[run] * (own is policy)).astype(np.int8), sizes[run])
        yield from (
            (own, lanes[start : start + at_once]) for start in range(0, len(lanes), at_once)
        )


def _play(
    planner: Planner,
    group: HoldingGroup,
    policy: Policy,
    later: Continuation,
    games: Ints,
    lanes: Ints,
    rng: Words,
) -> None:
    turns = pack(0, planner.holding_groups.start_node, PLAYING)[games[:, HOLDING]]
    play_turns(
        group.mdp,
        group.alias_tables,
        policy,
        group.most_rolls,
        rng,
        turns,
        lanes,
        NO_COUNTS,
        NO_GOALS,
    )
    ends = group.endings
    if (score_index_of(int(turns.max())) * ends.step + int(ends.add.max())) * int(
        ends.times.max()
    ) > 2**52:
        raise TooLargeError("a turn's points overflow 64 bits; use smaller points or multipliers")
    _settle(group.mdp, ends, later, turns, games)


@kernel
def _by_plan(games: Ints, plans: Ints, axis: TotalAxis, in_order: Ints) -> Ints:
    """A counting sort of `games` into `in_order`. Returns how many follow each plan."""
    sizes, plan_of = np.zeros(plans.max() + 1, np.int64), np.empty(len(games), np.uint32)
    for game in range(len(games)):
        banks, holding = min(games[game, BANKS], len(plans) - 1), games[game, HOLDING]
        column = column_of(axis, games[game, TOTAL], plans.shape[2])
        plan_of[game] = plans[uintp(banks), uintp(holding), uintp(column)]
        sizes[plan_of[game]] += 1
    places = np.zeros(len(sizes), np.int64)
    for plan in range(1, len(sizes)):  # numpy's functions take a second to compile
        places[plan] = places[plan - 1] + sizes[plan - 1]
    for game in range(len(games)):
        place = uintp(places[plan_of[game]])
        places[plan_of[game]] += 1
        for field in range(4):
            in_order[place, field] = games[game, field]
    return sizes


@kernel
def _settle(mdp: MDP, ends: Endings, later: Continuation, turns: Ints, games: Ints) -> None:
    no_choice = ends.after.shape[2] == 1
    for game in range(len(turns)):
        ending, status = ending_at(mdp, turns[game]), status_of(turns[game])
        score, banks = score_index_of(turns[game]) * ends.step, games[game, BANKS]
        if no_choice:
            points, holding = end(ends, ending, score, 0)
        else:
            _, points, holding = best_end(ends, later, ending, score, banks, games[game, TOTAL])
        games[game, TOTAL] += points
        games[game, HOLDING] = holding
        banks -= later.banks_spent[uintp(ending & 1)]
        games[game, BANKS] = STUCK if status in (PLAYING, UNDECIDED) else banks
        games[game, FLAGS] |= IN_SHOP * (ending & 1 == BANK)


@kernel
def _shop(games: Ints, guide: Continuation, offers: ShopOffers, purchases: Ints) -> None:
    all_banks, _, width = guide.buy.shape
    for game in range(len(games)):
        total, banks = games[game, TOTAL], games[game, BANKS]
        holding, flags = uintp(games[game, HOLDING]), games[game, FLAGS]
        while flags & IN_SHOP and banks > 0:
            column = uintp(column_of(guide.axis, total, width))
            choice = guide.buy[uintp(min(banks, all_banks - 1)), holding, column]
            if choice == LEAVE:
                break
            offer = uintp(choice)
            total, banks = total - offers.price[offer], banks + offers.banks[offer]
            holding = uintp(offers.holding[offer, holding])
            flags |= 2 << offers.ware[offer]
            purchases[uintp(offers.ware[offer])] += 1
        games[game, TOTAL], games[game, BANKS] = total, banks
        games[game, HOLDING], games[game, FLAGS] = holding, flags & ~IN_SHOP
