"""The simulators: fights with real dice, by best play, by a fixed way of holding, or in Python."""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.alias_tables import Urns
from farkle_sim.core.jit.arrays import Floats, Ints, Words
from farkle_sim.core.jit.bits import count, lowest, rest
from farkle_sim.core.jit.kernel import inlined, lean_kernel
from farkle_sim.core.jit.streams import generator, uniform
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.engines.reroll.backward import TIE, play_turn, settle
from farkle_sim.engines.reroll.pool import Lattice

from ..exact.backward import new_bench, play_best
from ..exact.solved_fight import Solver
from ..rules.parts import Enemy, Face
from ..rules.schema import Faces, Hero
from ..state import FightState, Places
from ..tables.attacks import Arms
from ..tables.state_space import hurt, struck

UNFINISHED = -1
ROTATION, DECK, RANDOM = range(3)


class Tally(NamedTuple):
    healths: Distribution  # at the end: 0 for a loss, or `UNFINISHED`
    turns: int

    def merged(self, other: "Tally") -> "Tally":
        return Tally(self.healths.pooled(other.healths), self.turns + other.turns)


class Bout(NamedTuple):
    attacks: Ints
    at_random: bool
    draw: int
    enemy: int
    decay: int
    most: int  # health of the hero
    longest: int  # turns

    @staticmethod
    def of(hero: Hero, enemy: Enemy, attacks: Ints, longest: int) -> "Bout":
        draw = ("rotation", "deck", "random").index(hero.draw)
        return Bout(
            attacks, enemy.random, draw, enemy.health, enemy.poison_decay, hero.most_health, longest
        )


def play_optimal(solver: Solver, longest: int, rng: Words, fights: int) -> Tally:
    pool, opening = solver.arms.pool, solver.opening
    every = np.array(generator(rng).choices(list(opening), list(opening.values()), k=fights))
    bench, turns, playing = new_bench(solver.arms, solver.field, np.zeros(1, np.int64)), 0, every
    for _ in range(longest):
        playing.sort()
        playing = playing[np.searchsorted(playing, 0) :]
        if not len(playing):
            break
        play_best(solver.field, pool.lattice, pool.throws, solver.states, bench, playing, rng)
        turns += len(playing)
    return Tally(Distribution.tally(np.maximum(-1 - every, UNFINISHED)), turns)


class Fixed:
    """A way of holding that depends only on the tool."""

    def __init__(self, arms: Arms, strategy: str, longest: int) -> None:
        self.arms = arms
        self.desks = np.empty((len(arms.tools), 2 * arms.rolls, arms.pool.holds))
        self.desks[:, 0, arms.pool.first_roll :] = arms.worth(strategy)
        _settle_each(arms.pool.lattice, self.desks)
        self.bout = Bout.of(arms.hero, arms.enemy, arms.attacks, longest)

    def fight(self, healths: Ints, rng: Words, longest: int | None = None) -> int:
        """Turn each health that a hero begins with into the one at the end. Returns the turns."""
        pool, bout = self.arms.pool, self.bout._replace(longest=longest or self.bout.longest)
        return _fight(pool.lattice, pool.throws, self.desks, self.arms.strikes, bout, healths, rng)

    def play(self, rng: Words, fights: int, longest: int | None = None) -> Tally:
        healths = np.full(fights, self.arms.hero.health, np.int64)
        turns = self.fight(healths, rng, longest)
        return Tally(Distribution.tally(healths), turns)


@lean_kernel
def _settle_each(lattice: Lattice, desks: Floats) -> None:
    for tool in range(len(desks)):
        settle(lattice, desks[tool])


@lean_kernel
def _fight(
    lattice: Lattice,
    throws: Urns,
    desks: Floats,
    strikes: Ints,
    bout: Bout,
    healths: Ints,
    rng: Words,
) -> int:
    turns, tools = 0, len(desks)
    for fight in range(len(healths)):
        enemy, poison, health, deck, turn = bout.enemy, 0, healths[fight], 0, 0
        while enemy > 0 and health > 0 and turn < bout.longest:
            tool, deck = next_tool(bout, tools, deck, turn, rng)
            strike = strikes[
                tool, play_turn(lattice, throws, desks[tool], TIE, rng) - lattice.first_roll
            ]
            enemy, poison, health = exchange(bout, strike, enemy, poison, health, turn, rng)
            turn += 1
        healths[fight] = UNFINISHED if enemy > 0 and health else health
        turns += turn
    return turns


@inlined
def next_tool(bout: Bout, tools: int, deck: int, turn: int, rng: Words) -> tuple[int, int]:
    """And the deck that is left, as bits."""
    tool = turn % tools
    if bout.draw != ROTATION:
        deck = deck if deck and bout.draw == DECK else (1 << tools) - 1
        tool = _any_of(deck, rng)
        deck ^= 1 << tool
    return tool, deck


@inlined
def exchange(
    bout: Bout, strike: Ints, enemy: int, poison: int, health: int, turn: int, rng: Words
) -> tuple[int, int, int]:
    """As `struck`, but after the enemy's reply."""
    enemy, poison, health = struck(strike, enemy, poison, health, bout.most, bout.decay)
    if enemy > 0:
        attacks = len(bout.attacks)
        place = int(uniform(rng) * attacks) if bout.at_random else turn % attacks
        health = max(hurt(strike, health, bout.attacks[place]), 0)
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
