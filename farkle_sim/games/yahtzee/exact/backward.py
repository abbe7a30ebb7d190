"""The kernels that settle the turns of sixteen cards with the same open boxes, and the solver."""

from typing import NamedTuple

import numpy as np
from numpy import uint32 as u

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.bits import lowest
from farkle_sim.core.jit.kernel import inlined, lean_kernel, outlined
from farkle_sim.core.jit.lanes import LANES, add_times, aligned, filled, larger, load, store
from farkle_sim.engines.reroll.backward import new_desk, settle
from farkle_sim.engines.reroll.pool import Lattice

from ..tables.card import Card, Table
from ..tables.scoring import allowed


class Tables(NamedTuple):
    """A strategy. It fills the box that gives the most points and the most valued card."""

    values: Floats  # [lower, upper]
    liking: Floats  # [roll] if given, it holds for the most of this, whatever the card


class Bench(NamedTuple):
    """One thread's room to work in."""

    uppers: Ints  # [lane]
    after: Floats  # [entry, lane] its points, and the worth of the card that it leaves
    best: Floats  # [roll, lane] the most of those that it may take
    desk: Floats


def new_bench(card: Card) -> Bench:
    after, best = aligned(len(card.entries), LANES), aligned(len(card.pool.rolls), LANES)
    return Bench(np.zeros(LANES, np.int64), after, best, new_desk(card.pool, card.rules.rolls))


@inlined
def bonus_for(table: Table, lower: int, roll: int) -> int:
    return table.jokers.bonus if table.yahtzee[u(roll)] and lower & table.earning else 0


@outlined
def settle_turns(
    table: Table, lattice: Lattice, strategy: Tables, lower: int, bench: Bench
) -> None:
    """For the cards in `bench.uppers`."""
    uppers, after, desk = bench.uppers, bench.after, bench.desk
    boxes = table.lower_filled[lower] | table.upper_filled[uppers[0]]
    for box in range(len(table.first_entry) - 1):
        if not boxes >> box & 1:
            for entry in range(table.first_entry[box], table.first_entry[box + 1]):
                later = strategy.values[u(lower | table.lower_bits[entry])]
                for lane in range(LANES):
                    step = u(entry), u(uppers[lane])
                    after[u(entry), lane] = table.gain[step] + later[u(table.next_upper[step])]
    one, habit = filled(load(desk, (0, 0)), 1.0), len(strategy.liking) > 0
    for roll in range(len(table.own)):
        free, joker = allowed(table.jokers, boxes, table.yahtzee[u(roll)], table.own[u(roll)])
        best = filled(one, -np.inf)
        while free:
            best = larger(best, load(after, (table.entry[u(joker), u(roll), u(lowest(free))],)))
            free &= free - 1
        store(bench.best, (roll,), best)
        bonus = float(bonus_for(table, lower, roll))
        worth = filled(one, strategy.liking[roll]) if habit else add_times(best, bonus, one)
        store(desk, (0, lattice.first_roll + roll), worth)
    settle(lattice, desk)


@lean_kernel
def solve_lower(table: Table, lattice: Lattice, strategy: Tables, lower: int, bench: Bench) -> None:
    """Fill `values[lower]`, given those of the lower numbers with more boxes."""
    end = len(table.upper_filled)
    while end:
        boxes, start = table.upper_filled[end - 1], end - 1
        while start and end - start < LANES and table.upper_filled[start - 1] == boxes:
            start -= 1
        if boxes | table.lower_filled[lower] != table.jokers.every:
            for lane in range(LANES):
                bench.uppers[lane] = min(start + lane, end - 1)
            settle_turns(table, lattice, strategy, lower, bench)
            for upper in range(start, end):
                strategy.values[lower, upper] = bench.desk[-1, 0, upper - start]
        end = start
