"""The kernels that work through a fight's states: back for the win chance, forward for the rest.

The enemy's health never rises, so states go in layers of equal health. Where a strike can do no
harm, a layer leads to itself, and is gone over until it settles.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32 as u

from farkle_sim.core.jit.alias_tables import Urns
from farkle_sim.core.jit.arrays import Floats, Ints, Words
from farkle_sim.core.jit.kernel import inlined, lean_kernel, outlined
from farkle_sim.core.jit.lanes import LANES, aligned
from farkle_sim.core.jit.streams import uniform
from farkle_sim.engines.reroll.backward import FINAL, follow, new_desk, play_turn, settle
from farkle_sim.engines.reroll.pool import Lattice

from ..tables.attacks import DAMAGE, POISON, Arms
from ..tables.state_space import Field, cell_of, hurt, layer_size, state_in, struck

SETTLED = 1e-14
# Where holds win equally often, the hero goes for damage. So a roll is worth this much more for it.
NUDGE, LEAST_NUDGE = 1e-10, 1e-200


class States(NamedTuple):
    cells: Ints  # [state] the enemy's health falls
    number: Ints  # [cell] its state, from 1
    wins: Floats  # [state]
    stalls: bool  # whether a layer can lead to itself


class Bench(NamedTuple):
    """One thread's room to work in."""

    states: Ints  # [lane]
    after: Floats  # [outcome] the win chance after it
    desk: Floats
    budget: Ints  # of turns to settle; work stops when it is spent


class Course(NamedTuple):
    """Where a strategy leads."""

    waiting: Floats  # [state] the chance of being there, not yet passed on
    visits: Floats  # [state] the mean number
    regret: Floats  # [state] the win chance that a turn there gives up
    outcomes: Floats  # [outcome] the mean number
    survivals: Floats  # [level] the chance of winning with that health


def new_bench(arms: Arms, field: Field, budget: Ints) -> Bench:
    after = aligned(len(field.strikes))
    return Bench(np.zeros(LANES, np.int64), after, new_desk(arms.pool, arms.rolls), budget)


@outlined
def weigh(field: Field, states: States, state: int, nudge: float, after: Floats) -> None:
    """The win chance after each outcome of a state's tool."""
    enemy, poison, phase, health = state_in(field, states.cells[state])
    tool, most = field.tool[phase], len(field.level) - 1
    for outcome in range(field.first_outcome[tool], field.first_outcome[tool + 1]):
        strike = field.strikes[u(outcome)]
        left, stack, healed = struck(strike, enemy, poison, health, most, field.decay)
        win = 1.0 if left <= 0 else 0.0
        for reply in range(
            field.first_reply[phase], field.first_reply[phase + 1] if left > 0 else 0
        ):
            later = hurt(strike, healed, field.attack[u(reply)])
            if later > 0:
                cell = cell_of(field, left, stack, field.phase[u(reply)], later)
                win += field.chance[u(reply)] * states.wins[u(states.number[u(cell)] - 1)]
        harm = strike[DAMAGE] + strike[POISON]
        if nudge and harm:
            win += nudge * (win + LEAST_NUDGE) * (0.5 + 0.5 * harm / (harm + enemy))
        after[u(outcome)] = win


@lean_kernel
def weigh_one(field: Field, states: States, state: int, nudge: float, after: Floats) -> None:
    weigh(field, states, state, nudge, after)


@outlined
def _settle_lanes(
    field: Field, lattice: Lattice, states: States, lanes: int, nudge: float, bench: Bench
) -> None:
    for lane in range(lanes):
        weigh(field, states, bench.states[lane], nudge, bench.after)
        outcome = field.outcome[field.tool[state_in(field, states.cells[bench.states[lane]])[2]]]
        for roll in range(len(outcome)):
            bench.desk[0, u(lattice.first_roll + roll), u(lane)] = bench.after[u(outcome[u(roll)])]
    settle(lattice, bench.desk)
    bench.budget[0] -= LANES


@inlined
def _layer_end(field: Field, states: States, state: int, step: int) -> int:
    """The first state, in that direction, that is not in this one's layer."""
    layer = states.cells[state] // layer_size(field)
    while 0 <= state < len(states.cells) and states.cells[state] // layer_size(field) == layer:
        state += step
    return state


@lean_kernel
def solve(field: Field, lattice: Lattice, states: States, bench: Bench) -> None:
    """Fill `states.wins`, from the first guesses that it holds."""
    end = len(states.cells)
    while end:
        start = _layer_end(field, states, end - 1, -1) + 1
        again, change = False, 1.0
        while change > SETTLED and bench.budget[0] > 0:
            change, lanes = 0.0, 0
            for state in range(start, end):
                if not (again and state_in(field, states.cells[state])[1]):  # poison does harm
                    bench.states[lanes] = state
                    lanes += 1
                if lanes == LANES or (lanes and state == end - 1):
                    _settle_lanes(field, lattice, states, lanes, 0.0, bench)
                    for lane in range(lanes):
                        win = min(bench.desk[-1, 0, lane], 1.0)
                        change = max(change, abs(win - states.wins[bench.states[lane]]))
                        states.wins[bench.states[lane]] = win
                    lanes = 0
                    if bench.budget[0] <= 0:
                        return
            again, change = True, change if states.stalls else 0.0
        end = start


@lean_kernel
def go_forward(
    field: Field,
    lattice: Lattice,
    states: States,
    bench: Bench,
    flow: Floats,
    fixed: bool,
    chances: Floats,
    course: Course,
) -> None:
    """Pass on what is `waiting`: by best play, or by the `fixed` chances of the outcomes."""
    start = 0
    while start < len(states.cells):
        end, moved = _layer_end(field, states, start, 1), 1.0
        while moved > SETTLED / 100:
            moved, lanes = 0.0, 0
            for state in range(start, end):
                if course.waiting[state]:
                    bench.states[lanes] = state
                    lanes += 1
                if lanes == LANES or (lanes and state == end - 1):
                    if fixed:
                        bench.budget[0] -= 1
                    else:
                        _settle_lanes(field, lattice, states, lanes, NUDGE, bench)
                        follow(lattice, bench.desk, 0.0, flow)
                    for lane in range(lanes):
                        if not fixed:
                            _gather(
                                field,
                                states,
                                bench.states[lane],
                                flow[FINAL, lattice.first_roll :, lane],
                                chances,
                            )
                        moved += course.waiting[bench.states[lane]]
                        _pass_on(field, states, bench.states[lane], chances, course)
                    lanes = 0
                    if bench.budget[0] <= 0:
                        return
        start = end


@outlined
def _gather(field: Field, states: States, state: int, rolls: Floats, chances: Floats) -> None:
    tool = field.tool[state_in(field, states.cells[state])[2]]
    for outcome in range(field.first_outcome[tool], field.first_outcome[tool + 1]):
        chances[u(outcome)] = 0
    for roll in range(len(rolls)):
        chances[u(field.outcome[tool, u(roll)])] += rolls[u(roll)]


@outlined
def _pass_on(field: Field, states: States, state: int, chances: Floats, course: Course) -> None:
    enemy, poison, phase, health = state_in(field, states.cells[state])
    tool, most, here, win = field.tool[phase], len(field.level) - 1, course.waiting[state], 0.0
    course.waiting[state] = 0
    course.visits[state] += here
    for outcome in range(field.first_outcome[tool], field.first_outcome[tool + 1]):
        strike, chance = field.strikes[u(outcome)], chances[u(outcome)]
        left, stack, healed = struck(strike, enemy, poison, health, most, field.decay)
        course.outcomes[u(outcome)] += here * chance
        if left <= 0:
            course.survivals[field.level[healed]] += here * chance
            win += chance
            continue
        for reply in range(field.first_reply[phase], field.first_reply[phase + 1]):
            later = hurt(strike, healed, field.attack[u(reply)])
            if later > 0:
                cell = cell_of(field, left, stack, field.phase[u(reply)], later)
                course.waiting[u(states.number[u(cell)] - 1)] += (
                    here * chance * field.chance[u(reply)]
                )
                win += chance * field.chance[u(reply)] * states.wins[u(states.number[u(cell)] - 1)]
    course.regret[state] = states.wins[state] - win


@lean_kernel
def play_best(
    field: Field,
    lattice: Lattice,
    throws: Urns,
    states: States,
    bench: Bench,
    fights: Ints,
    rng: Words,
) -> None:
    """One turn, with real dice, of fights that are sorted by state.

    Each becomes its next state, or -1 less the health that the hero ends with.
    """
    start, most = 0, len(field.level) - 1
    while start < len(fights):
        end, lanes = start, 0
        while end < len(fights) and (lanes < LANES or fights[end] == bench.states[LANES - 1]):
            if not lanes or fights[end] != bench.states[lanes - 1]:
                bench.states[lanes] = fights[end]
                lanes += 1
            end += 1
        _settle_lanes(field, lattice, states, lanes, NUDGE, bench)
        lane = 0
        for fight in range(start, end):
            lane += fights[fight] != bench.states[lane]
            enemy, poison, phase, health = state_in(field, states.cells[fights[fight]])
            roll = play_turn(lattice, throws, bench.desk[:, :, lane], 0.0, rng) - lattice.first_roll
            strike = field.strikes[field.outcome[field.tool[phase], roll]]
            enemy, poison, health = struck(strike, enemy, poison, health, most, field.decay)
            reply, luck = field.first_reply[phase], uniform(rng)
            while luck >= field.chance[reply] and reply + 1 < field.first_reply[phase + 1]:
                reply, luck = reply + 1, luck - field.chance[reply]
            if enemy > 0:
                health = max(hurt(strike, health, field.attack[reply]), 0)
            if enemy > 0 and health:
                fights[fight] = (
                    states.number[cell_of(field, enemy, poison, field.phase[reply], health)] - 1
                )
            else:
                fights[fight] = -1 - health
        start = end
