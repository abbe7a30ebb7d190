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
from farkle_sim.core.jit.arrays import Bools, Floats, Ints, Words
from farkle_sim.core.jit.kernel import kernel
from farkle_sim.core.jit.streams import stream, uniform
from farkle_sim.core.runtime.batch import mixed, parallel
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
from farkle_sim.engines.push_your_luck.policy import Policy, is_random, one_lane
from farkle_sim.engines.push_your_luck.rollout import NO_COUNTS, NO_GOALS, play_turns
from farkle_sim.games.farkle.rules.shop import MAX_TURNS

from ..strategies.people_turns import roll_counts
from ..tables.planner import PlanBatch, Planner
from ..tables.shared_turns import HoldingGroup
from ..tables.values import LEAVE, Continuation, ShopOffers, TotalAxis, best_end, column_of

TOTAL, BANKS, HOLDING, FLAGS, ROLLS = range(FIELDS := 5)  # of a game
IN_SHOP = 1  # a flag; the one `ware + 1` places up says that the game has bought that ware
JUST_BOUGHT = 2**32  # a flag; the one `ware` places up says that the last visit bought it
STUCK = -1  # as its banks: a turn of the game hit the cap on rolls
RAN_AWAY = -2  # the same

ROLLS_A_JOB = 2**19
ROLLS_WORTH_A_LIST = 30_000
POLICIES_AT_ONCE = 8

# With no turn limit, play goes on past each of these turns only if the games are nearing an end.
CHECKPOINTS = [1000 * 2**n for n in range(7)]
MOST_TURNS_PLAYED = 100_000

NOTHING = Distribution(*np.zeros((2, 0), np.int64))


class ShopTally(NamedTuple):
    games: int
    totals: Distribution  # of the finished games
    purchases: Ints  # [turn, ware] made in the shop after that turn
    buyers: Ints  # [ware] games that bought it
    turns: int
    runaway_turns: Distribution = NOTHING  # of the games that ran away, as they did so
    runaway_rolls: Distribution = NOTHING

    @property
    def ran_away(self) -> int:
        return int(self.runaway_turns.weights.sum())

    def merged(self, other: "ShopTally") -> "ShopTally":
        return ShopTally(
            self.games + other.games,
            self.totals.pooled(other.totals),
            self.purchases + other.purchases,
            self.buyers + other.buyers,
            self.turns + other.turns,
            self.runaway_turns.pooled(other.runaway_turns),
            self.runaway_rolls.pooled(other.runaway_rolls),
        )


def play_games(
    planner: Planner,
    workers: int,
    rng: Words,
    count: int,
    *,
    limit: int | None = None,
    watch: Callable[[Planner, int, Ints, Ints], None] | None = None,
) -> ShopTally:
    """`watch` sees the turns left, the games as they entered the shop, and their flags after it."""
    economy = planner.economy
    rows = limit or economy.turns
    limit, sitting = (min(rows, planner.most_turns), None) if rows else (None, planner.sitting)
    games, spare = np.zeros((2, count, FIELDS), np.int64)
    games[:, :FLAGS] = economy.head_start, economy.banks, economy.number[economy.empty]
    purchases: list[Ints] = []
    streams = (stream(int(rng[0]), number) for number in itertools.count())
    ended, last_turns, turns, banks_before = [games[:0]], [], 0, count * economy.banks
    with progress("Playing", limit) as advance, parallel(workers) as each:
        for turn in range(limit or MOST_TURNS_PLAYED):
            if not (limit or sitting) and turn in CHECKPOINTS:
                if not _will_end(turn, banks_before, banks := int(games[:, BANKS].sum())):
                    break
                banks_before = banks
            left = limit - turn if limit else MAX_TURNS
            purchases.append(np.zeros(len(economy.wares), np.int64))
            turns += len(games)
            sizes = _by_plan(games, planner.plans(left), planner.guide(left - 1).axis, spare)
            games, spare = spare[: len(games)], games
            _take_turns(planner, left, sitting, games, sizes, each, streams.__next__)
            if sitting:
                games[(games[:, ROLLS] >= sitting) & (games[:, BANKS] > 0), BANKS] = 0
            visits = np.flatnonzero(_in_shop(games)) if watch else NOTHING.values
            entering = games[visits]
            _go_shopping(planner, left - 1, games, purchases[turn], rng)
            if watch:
                watch(planner, left - 1, entering, games[visits, FLAGS])
            over = games[:, BANKS] <= 0 if left > 1 else np.ones(len(games), np.bool_)
            if over.any():
                ended.append(games.compress(over, axis=0))
                games = games.compress(~over, axis=0)
                last_turns.append(
                    np.full(np.count_nonzero(ended[-1][:, BANKS] == RAN_AWAY), turn + 1)
                )
            advance(1)
            if not len(games):
                break
    totals, banks_left, _, flags, rolls = np.concatenate(ended).T
    bought = np.append(flags, games[:, FLAGS])
    buyers = np.array([np.count_nonzero(bought & (2 << n)) for n in range(len(economy.wares))], int)
    return ShopTally(
        count,
        Distribution.tally(totals[banks_left >= 0]),
        _by_turn(np.array(purchases), rows),
        buyers,
        turns,
        Distribution.tally(np.concatenate([NOTHING.values, *last_turns])),
        Distribution.tally(rolls[banks_left == RAN_AWAY]),
    )


def play_mix(
    planners: Sequence[tuple[Planner, float]], workers: int, rng: Words, count: int, **how: Any
) -> ShopTally:
    """`play_games`, where each game falls to one of several players by their shares."""
    plays = [
        (functools.partial(_on_own_stream, n, planner, workers, **how), share)
        for n, (planner, share) in enumerate(planners)
    ]
    return mixed(plays, ShopTally.merged, rng, count)


def _on_own_stream(
    number: int, planner: Planner, workers: int, rng: Words, count: int, **how: Any
) -> ShopTally:
    own = stream(int(rng[1]), number) if number else rng.copy()
    return play_games(planner, workers, own, count, **how)


def _in_shop(games: Ints) -> Bools:
    found: Bools = (games[:, FLAGS] & IN_SHOP > 0) & (games[:, BANKS] > 0)
    return found


def _go_shopping(planner: Planner, left: int, games: Ints, purchases: Ints, rng: Words) -> None:
    """A player who holds all the dice that fit, and can pay for more, runs away."""
    economy = planner.economy
    may_run_away = left and economy.can_run_away and planner.wants_more_dice
    shoppers = np.flatnonzero(_in_shop(games)) if may_run_away else None
    chances = planner.purchase_chances(left)
    _shop(games, planner.guide(left), chances, planner.offers(left), purchases, rng)
    if shoppers is not None:
        prices = economy.runaway_prices[games[shoppers, HOLDING]]
        games[shoppers[games[shoppers, TOTAL] >= prices], BANKS] = RAN_AWAY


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
    sitting: int | None,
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
                job = planner, batch.group, policy, later, sitting, some, lanes, next_stream()
                jobs.append(functools.partial(_play, *job))
        each(jobs)


def _parts(batch: PlanBatch, policy: Policy, sizes: Ints) -> Iterator[tuple[Policy, Ints]]:
    """A batch's games as jobs, each with its games' lanes. A busy lane gets a list of its own."""
    at_once = max(int(ROLLS_A_JOB / batch.group.rolls_a_turn), 1)
    if is_random(policy):  # it has one lane, and a list of its own
        lanes = np.full(sizes[0], batch.lanes[0], np.int8)
        yield from ((policy, lanes[at : at + at_once]) for at in range(0, len(lanes), at_once))
        return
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
    sitting: int | None,
    games: Ints,
    lanes: Ints,
    rng: Words,
) -> None:
    turns = pack(0, planner.holding_groups.start_node, PLAYING)[games[:, HOLDING]]
    counted = sitting or planner.economy.can_run_away
    allowed = sitting - games[:, ROLLS] if sitting else None
    counts = roll_counts(group.turn, len(games), allowed) if counted else NO_COUNTS
    play_turns(
        group.mdp,
        group.turn.alias_tables,
        policy,
        group.most_rolls,
        rng,
        turns,
        lanes,
        counts,
        NO_GOALS,
    )
    if counted:
        games[:, ROLLS] += counts.counts[:, 0]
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
        for field in range(FIELDS):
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
def _shop(
    games: Ints,
    guide: Continuation,
    chances: Floats,
    offers: ShopOffers,
    purchases: Ints,
    rng: Words,
) -> None:
    """With no `chances`, the guide decides."""
    all_banks, width = len(guide.buy), chances.shape[2] or guide.buy.shape[2]
    for game in range(len(games)):
        total, banks = games[game, TOTAL], games[game, BANKS]
        holding, flags = uintp(games[game, HOLDING]), games[game, FLAGS] & JUST_BOUGHT - 1
        while flags & IN_SHOP and banks > 0:
            column = uintp(column_of(guide.axis, total, width))
            row, choice = uintp(min(banks, all_banks - 1)), LEAVE
            luck = uniform(rng) if len(chances) else 0.0
            for place in range(chances.shape[3]):
                before, luck = luck, luck - chances[row, holding, column, place]
                choice = place if before >= 0 > luck else choice
            choice = choice if len(chances) else guide.buy[row, holding, column]
            if choice == LEAVE:
                break
            offer = uintp(choice)
            total, banks = total - offers.price[offer], banks + offers.banks[offer]
            holding = uintp(offers.holding[offer, holding])
            flags |= (2 | JUST_BOUGHT) << offers.ware[offer]
            purchases[uintp(offers.ware[offer])] += 1
        games[game, TOTAL], games[game, BANKS] = total, banks
        games[game, HOLDING], games[game, FLAGS] = holding, flags & ~IN_SHOP
