"""The simulators: fights with real dice, by best play, by a fixed way of holding, or in Python."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint32 as u

from farkle_sim.core.jit.alias_tables import AliasTables
from farkle_sim.core.jit.arrays import Floats, Ints, Words
from farkle_sim.core.jit.bits import count, lowest, rest
from farkle_sim.core.jit.kernel import inlined, lean_kernel
from farkle_sim.core.jit.streams import generator, uniform
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.engines.reroll.backward import TIE, play_turn, solve_turn
from farkle_sim.engines.reroll.pool import Lattice

from ..exact.backward import States, new_workspace, play_best
from ..exact.solved_fight import SolvedFight
from ..rules.parts import Enemy, Face
from ..rules.schema import Faces, Hero
from ..state import FightState, Places
from ..tables.attacks import RollOutcomes
from ..tables.state_space import hurt, struck

UNFINISHED = -1
NO_ROOM = np.zeros(0)
ROTATION, DECK, RANDOM = range(3)


class FightTally(NamedTuple):
    healths: Distribution  # at the end: 0 for a loss, or `UNFINISHED`
    turns: int

    def merged(self, other: "FightTally") -> "FightTally":
        return FightTally(self.healths.pooled(other.healths), self.turns + other.turns)


class FightSettings(NamedTuple):
    attacks: Ints
    at_random: bool
    draw: int
    enemy: int
    decay: int
    most: int  # health of the hero
    longest: int  # turns

    @staticmethod
    def of(hero: Hero, enemy: Enemy, attacks: Ints, longest: int) -> "FightSettings":
        draw = ("rotation", "deck", "random").index(hero.draw)
        return FightSettings(
            attacks, enemy.random, draw, enemy.health, enemy.poison_decay, hero.most_health, longest
        )


def play_to_win(
    solver: SolvedFight, states: States, longest: int, rng: Words, fights: int
) -> FightTally:
    """By the win chances in `states`."""
    pool, opening = solver.roll_outcomes.pool, solver.opening
    every = np.array(generator(rng).choices(list(opening), list(opening.values()), k=fights))
    workspace, turns, playing = (
        new_workspace(solver.roll_outcomes, solver.tables, np.zeros(1, np.int64)),
        0,
        every,
    )
    for _ in range(longest):
        playing.sort()
        playing = playing[np.searchsorted(playing, 0) :]
        if not len(playing):
            break
        play_best(solver.tables, pool.lattice, pool.throws, states, workspace, playing, rng)
        turns += len(playing)
    return FightTally(Distribution.tally(np.maximum(-1 - every, UNFINISHED)), turns)


class FixedHoldPlayer:
    """A way of holding that depends only on the tool.

    Its table goes in `room`, if that is large enough. Fresh memory costs more than filling it does.
    """

    def __init__(
        self, roll_outcomes: RollOutcomes, strategy: str, longest: int, room: Floats = NO_ROOM
    ) -> None:
        self.roll_outcomes, pool = roll_outcomes, roll_outcomes.pool
        shape = len(roll_outcomes.tools), 2 * roll_outcomes.rolls, pool.holds
        size = math.prod(shape)
        self.hold_values = (room[:size] if size <= len(room) else np.empty(size)).reshape(shape)
        _solve_each(pool.lattice, roll_outcomes.value(strategy), self.hold_values)
        self.settings = FightSettings.of(
            roll_outcomes.hero, roll_outcomes.enemy, roll_outcomes.attacks, longest
        )

    def fight(self, healths: Ints, rng: Words, longest: int | None = None) -> int:
        """Turn each health that a hero begins with into the one at the end. Returns the turns."""
        pool, strikes = self.roll_outcomes.pool, self.roll_outcomes.strikes
        settings = self.settings._replace(longest=longest) if longest else self.settings
        return _fight(pool.lattice, pool.throws, self.hold_values, strikes, settings, healths, rng)

    def play(self, rng: Words, fights: int, longest: int | None = None) -> FightTally:
        healths = np.full(fights, self.roll_outcomes.hero.health, np.int64)
        turns = self.fight(healths, rng, longest)
        return FightTally(Distribution.tally(healths), turns)


@lean_kernel
def _solve_each(lattice: Lattice, value: Floats, hold_values: Floats) -> None:
    for tool in range(len(hold_values)):
        for roll in range(value.shape[1]):
            hold_values[u(tool), 0, u(lattice.first_roll + roll)] = value[u(tool), u(roll)]
        solve_turn(lattice, hold_values[tool])


@lean_kernel
def _fight(
    lattice: Lattice,
    throws: AliasTables,
    hold_values: Floats,
    strikes: Ints,
    settings: FightSettings,
    healths: Ints,
    rng: Words,
) -> int:
    turns, tools = 0, len(hold_values)
    for fight in range(len(healths)):
        enemy, poison, health, deck, turn = settings.enemy, 0, healths[fight], 0, 0
        while enemy > 0 and health > 0 and turn < settings.longest:
            tool, deck = next_tool(settings, tools, deck, turn, rng)
            strike = strikes[
                tool, play_turn(lattice, throws, hold_values[tool], TIE, rng) - lattice.first_roll
            ]
            enemy, poison, health = exchange(settings, strike, enemy, poison, health, turn, rng)
            turn += 1
        healths[fight] = UNFINISHED if enemy > 0 and health else health
        turns += turn
    return turns


@inlined
def next_tool(
    settings: FightSettings, tools: int, deck: int, turn: int, rng: Words
) -> tuple[int, int]:
    """And the deck that is left, as bits."""
    tool = turn % tools
    if settings.draw != ROTATION:
        deck = deck if deck and settings.draw == DECK else (1 << tools) - 1
        tool = _any_of(deck, rng)
        deck ^= 1 << tool
    return tool, deck


@inlined
def exchange(
    settings: FightSettings,
    strike: Ints,
    enemy: int,
    poison: int,
    health: int,
    turn: int,
    rng: Words,
) -> tuple[int, int, int]:
    """As `struck`, but after the enemy's reply."""
    enemy, poison, health = struck(strike, enemy, poison, health, settings.most, settings.decay)
    if enemy > 0:
        attacks = len(settings.attacks)
        place = int(uniform(rng) * attacks) if settings.at_random else turn % attacks
        health = max(hurt(strike, health, settings.attacks[place]), 0)
    return enemy, poison, health


@inlined
def _any_of(deck: int, rng: Words) -> int:
    for _ in range(int(uniform(rng) * count(deck))):
        deck = rest(deck)
    return lowest(deck)


def is_high(shown: Face, die: Faces) -> bool:
    above = sum(face.share * (shown.pips - face.pips) for face in die) >= 0
    return above or bool(shown._effects()) or (shown.critical or 0) > 1


def high(state: FightState) -> Places:
    """Hold the dice that show more pips than they do on average, and faces with an effect."""
    dice = state.dice
    return tuple(place for place, shown in enumerate(state.roll) if is_high(shown, dice[place]))
