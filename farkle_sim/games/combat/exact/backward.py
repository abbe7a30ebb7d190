"""A fight as a Markov decision process: backward for the win chance, and forward for the rest.

With `W` the hero's chance of winning from a state, the Bellman equation is

    W(state) = the value of a turn of holds and rerolls, whose final roll is worth
               1 if it kills, and otherwise the mean of W(next state) over the enemy's replies

and a dead hero has `W = 0`. The enemy's health never rises, so backward induction solves the states
in layers of equal health. Where a strike can do no harm, a layer leads to itself, and value
iteration repeats it until no chance moves by more than `SETTLED`.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32 as u

from farkle_sim.core.jit.alias_tables import AliasTables
from farkle_sim.core.jit.arrays import Floats, Ints, Words
from farkle_sim.core.jit.kernel import inlined, lean_kernel, outlined
from farkle_sim.core.jit.lanes import LANES, aligned
from farkle_sim.core.jit.streams import uniform
from farkle_sim.engines.reroll.backward import FINAL, follow, new_hold_values, play_turn, solve_turn
from farkle_sim.engines.reroll.pool import Lattice

from ..tables.attacks import DAMAGE, POISON, RollOutcomes
from ..tables.state_space import FightTables, cell_of, hurt, layer_size, state_in, struck

SETTLED = 1e-14
# Where holds win equally often, the hero goes for damage. So a roll is worth this much more for it.
NUDGE, LEAST_NUDGE = 1e-10, 1e-200


class States(NamedTuple):
    cells: Ints  # [state] the enemy's health falls
    number: Ints  # [cell] its state, from 1
    wins: Floats  # [state]
    stalls: bool  # whether a layer can lead to itself


class FightWorkspace(NamedTuple):
    """The arrays that one thread works in."""

    states: Ints  # [lane]
    after: Floats  # [outcome] the win chance after it
    hold_values: Floats
    budget: Ints  # of turns to settle; work stops when it is spent


class Occupancy(NamedTuple):
    """How often a strategy reaches each state and each outcome."""

    waiting: Floats  # [state] the chance of being there, not yet passed on
    visits: Floats  # [state] the mean number
    regret: Floats  # [state] the win chance that a turn there gives up
    outcomes: Floats  # [outcome] the mean number
    survivals: Floats  # [level] the chance of winning with that health


def new_workspace(roll_outcomes: RollOutcomes, tables: FightTables, budget: Ints) -> FightWorkspace:
    after = aligned(len(tables.strikes))
    return FightWorkspace(
        np.zeros(LANES, np.int64),
        after,
        new_hold_values(roll_outcomes.pool, roll_outcomes.rolls),
        budget,
    )


@outlined
def outcome_values(
    tables: FightTables, states: States, state: int, nudge: float, after: Floats
) -> None:
    """The win chance after each outcome of a state's tool."""
    enemy, poison, phase, health = state_in(tables, states.cells[state])
    tool, most = tables.tool[phase], len(tables.level) - 1
    for outcome in range(tables.outcome_offsets[tool], tables.outcome_offsets[tool + 1]):
        strike = tables.strikes[u(outcome)]
        left, stack, healed = struck(strike, enemy, poison, health, most, tables.decay)
        win = 1.0 if left <= 0 else 0.0
        for reply in range(
            tables.reply_offsets[phase], tables.reply_offsets[phase + 1] if left > 0 else 0
        ):
            later = hurt(strike, healed, tables.attack[u(reply)])
            if later > 0:
                cell = cell_of(tables, left, stack, tables.phase[u(reply)], later)
                win += tables.chance[u(reply)] * states.wins[u(states.number[u(cell)] - 1)]
        harm = strike[DAMAGE] + strike[POISON]
        if nudge and harm:
            win += nudge * (win + LEAST_NUDGE) * (0.5 + 0.5 * harm / (harm + enemy))
        after[u(outcome)] = win


@lean_kernel
def outcome_values_of(
    tables: FightTables, states: States, state: int, nudge: float, after: Floats
) -> None:
    outcome_values(tables, states, state, nudge, after)


@outlined
def _solve_lanes(
    tables: FightTables,
    lattice: Lattice,
    states: States,
    lanes: int,
    nudge: float,
    workspace: FightWorkspace,
) -> None:
    for lane in range(lanes):
        outcome_values(tables, states, workspace.states[lane], nudge, workspace.after)
        outcome = tables.outcome[
            tables.tool[state_in(tables, states.cells[workspace.states[lane]])[2]]
        ]
        for roll in range(len(outcome)):
            workspace.hold_values[0, u(lattice.first_roll + roll), u(lane)] = workspace.after[
                u(outcome[u(roll)])
            ]
    solve_turn(lattice, workspace.hold_values)
    workspace.budget[0] -= LANES


@inlined
def _layer_end(tables: FightTables, states: States, state: int, step: int) -> int:
    """The first state, in that direction, that is not in this one's layer."""
    layer = states.cells[state] // layer_size(tables)
    while 0 <= state < len(states.cells) and states.cells[state] // layer_size(tables) == layer:
        state += step
    return state


@lean_kernel
def solve(tables: FightTables, lattice: Lattice, states: States, workspace: FightWorkspace) -> None:
    """Fill `states.wins`, from the first guesses that it holds."""
    end = len(states.cells)
    while end:
        start = _layer_end(tables, states, end - 1, -1) + 1
        again, change = False, 1.0
        while change > SETTLED and workspace.budget[0] > 0:
            change, lanes = 0.0, 0
            for state in range(start, end):
                if not (again and state_in(tables, states.cells[state])[1]):  # poison does harm
                    workspace.states[lanes] = state
                    lanes += 1
                if lanes == LANES or (lanes and state == end - 1):
                    _solve_lanes(tables, lattice, states, lanes, 0.0, workspace)
                    for lane in range(lanes):
                        win = min(workspace.hold_values[-1, 0, lane], 1.0)
                        change = max(change, abs(win - states.wins[workspace.states[lane]]))
                        states.wins[workspace.states[lane]] = win
                    lanes = 0
                    if workspace.budget[0] <= 0:
                        return
            again, change = True, change if states.stalls else 0.0
        end = start


@lean_kernel
def go_forward(
    tables: FightTables,
    lattice: Lattice,
    states: States,
    workspace: FightWorkspace,
    flow: Floats,
    fixed: bool,
    chances: Floats,
    occupancy: Occupancy,
) -> None:
    """Pass on what is `waiting`: by best play, or by the `fixed` chances of the outcomes."""
    start = 0
    while start < len(states.cells):
        end, moved = _layer_end(tables, states, start, 1), 1.0
        while moved > SETTLED / 100:
            moved, lanes = 0.0, 0
            for state in range(start, end):
                if occupancy.waiting[state]:
                    workspace.states[lanes] = state
                    lanes += 1
                if lanes == LANES or (lanes and state == end - 1):
                    if fixed:
                        workspace.budget[0] -= 1
                    else:
                        _solve_lanes(tables, lattice, states, lanes, NUDGE, workspace)
                        follow(lattice, workspace.hold_values, 0.0, flow)
                    for lane in range(lanes):
                        if not fixed:
                            _gather(
                                tables,
                                states,
                                workspace.states[lane],
                                flow[FINAL, lattice.first_roll :, lane],
                                chances,
                            )
                        moved += occupancy.waiting[workspace.states[lane]]
                        _pass_on(tables, states, workspace.states[lane], chances, occupancy)
                    lanes = 0
                    if workspace.budget[0] <= 0:
                        return
        start = end


@outlined
def _gather(
    tables: FightTables, states: States, state: int, rolls: Floats, chances: Floats
) -> None:
    tool = tables.tool[state_in(tables, states.cells[state])[2]]
    for outcome in range(tables.outcome_offsets[tool], tables.outcome_offsets[tool + 1]):
        chances[u(outcome)] = 0
    for roll in range(len(rolls)):
        chances[u(tables.outcome[tool, u(roll)])] += rolls[u(roll)]


@outlined
def _pass_on(
    tables: FightTables, states: States, state: int, chances: Floats, occupancy: Occupancy
) -> None:
    enemy, poison, phase, health = state_in(tables, states.cells[state])
    tool, most, here, win = tables.tool[phase], len(tables.level) - 1, occupancy.waiting[state], 0.0
    occupancy.waiting[state] = 0
    occupancy.visits[state] += here
    for outcome in range(tables.outcome_offsets[tool], tables.outcome_offsets[tool + 1]):
        strike, chance = tables.strikes[u(outcome)], chances[u(outcome)]
        left, stack, healed = struck(strike, enemy, poison, health, most, tables.decay)
        occupancy.outcomes[u(outcome)] += here * chance
        if left <= 0:
            occupancy.survivals[tables.level[healed]] += here * chance
            win += chance
            continue
        for reply in range(tables.reply_offsets[phase], tables.reply_offsets[phase + 1]):
            later = hurt(strike, healed, tables.attack[u(reply)])
            if later > 0:
                cell = cell_of(tables, left, stack, tables.phase[u(reply)], later)
                occupancy.waiting[u(states.number[u(cell)] - 1)] += (
                    here * chance * tables.chance[u(reply)]
                )
                win += chance * tables.chance[u(reply)] * states.wins[u(states.number[u(cell)] - 1)]
    occupancy.regret[state] = states.wins[state] - win


@lean_kernel
def play_best(
    tables: FightTables,
    lattice: Lattice,
    throws: AliasTables,
    states: States,
    workspace: FightWorkspace,
    fights: Ints,
    rng: Words,
) -> None:
    """One turn, with real dice, of fights that are sorted by state.

    Each becomes its next state, or -1 less the health that the hero ends with.
    """
    start, most = 0, len(tables.level) - 1
    while start < len(fights):
        end, lanes = start, 0
        while end < len(fights) and (lanes < LANES or fights[end] == workspace.states[LANES - 1]):
            if not lanes or fights[end] != workspace.states[lanes - 1]:
                workspace.states[lanes] = fights[end]
                lanes += 1
            end += 1
        _solve_lanes(tables, lattice, states, lanes, NUDGE, workspace)
        lane = 0
        for fight in range(start, end):
            lane += fights[fight] != workspace.states[lane]
            enemy, poison, phase, health = state_in(tables, states.cells[fights[fight]])
            roll = (
                play_turn(lattice, throws, workspace.hold_values[:, :, lane], 0.0, rng)
                - lattice.first_roll
            )
            strike = tables.strikes[tables.outcome[tables.tool[phase], roll]]
            enemy, poison, health = struck(strike, enemy, poison, health, most, tables.decay)
            reply, luck = tables.reply_offsets[phase], uniform(rng)
            while luck >= tables.chance[reply] and reply + 1 < tables.reply_offsets[phase + 1]:
                reply, luck = reply + 1, luck - tables.chance[reply]
            if enemy > 0:
                health = max(hurt(strike, health, tables.attack[reply]), 0)
            if enemy > 0 and health:
                fights[fight] = (
                    states.number[cell_of(tables, enemy, poison, tables.phase[reply], health)] - 1
                )
            else:
                fights[fight] = -1 - health
        start = end
