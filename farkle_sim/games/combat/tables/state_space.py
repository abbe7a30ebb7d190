"""A fight as arrays, and the states that it can reach.

A state is the enemy's health and poison, a phase and the hero's health, before the first roll of
a turn. A phase is the active tool, what is left of the deck, and the enemy's place in its cycle.

Any roll can be the last of a turn, however the hero holds. So which states can be reached, and
whether the fight can end, does not depend on the strategy.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints, offsets_of
from farkle_sim.core.jit.kernel import inlined, lean_kernel, shared

from ..state import FightState
from .attacks import BLOCK, DAMAGE, HEAL, POISON, RollOutcomes

MAX_CELLS = 2**27
MAX_PHASES = 20_000
SEEN = -1

Phase = tuple[int, tuple[int, ...], int]  # tool, deck, place in the cycle of attacks


class FightTables(NamedTuple):
    """An outcome is a strike that differs from the others of its tool."""

    outcome: Ints  # [tool, roll]
    outcome_offsets: Ints  # [tool]
    strikes: Ints  # [outcome]
    tool: Ints  # [phase]
    reply_offsets: Ints  # [phase] a reply is an attack of the enemy, and the phase that follows
    attack: Ints  # [reply]
    phase: Ints  # [reply]
    chance: Floats  # [reply]
    healths: Ints  # [level] that the hero can have
    level: Ints  # [health]
    poisons: int  # one more than the most that there can be
    decay: int


class Phases:
    """Numbered from those that a state can begin in. Tools that are the same are one."""

    def __init__(self, roll_outcomes: RollOutcomes, start: FightState) -> None:
        self._roll_outcomes, self._draw = roll_outcomes, roll_outcomes.hero.draw
        self._first = [roll_outcomes.tools.index(tool) for tool in roll_outcomes.tools]
        self.numbers: dict[Phase, int] = {}
        self.all: list[Phase] = []
        self.opening = {self._number(phase): p for phase, p in self.of(start).items()}
        self.replies = [self._replies(*phase) for phase in self.all]  # which grows meanwhile

    def of(self, state: FightState) -> dict[Phase, float]:
        place = (
            0
            if self._roll_outcomes.enemy.random
            else (state.turn - 1) % len(self._roll_outcomes.attacks)
        )
        deck = tuple(sorted(self._first[tool] for tool in state.deck))
        if state.phase == "draw":
            return self._drawn(deck, place)
        return {
            (
                state._tool if self._draw == "rotation" else self._first[state._tool],
                deck,
                place,
            ): 1.0
        }

    def _drawn(self, deck: tuple[int, ...], place: int) -> dict[Phase, float]:
        deck, found = deck or tuple(sorted(self._first)), {}
        for tool, copies in Counter(deck).items():
            rest = deck[: deck.index(tool)] + deck[deck.index(tool) + 1 :]
            found[tool, rest if self._draw == "deck" else (), place] = copies / len(deck)
        return found

    def _replies(
        self, tool: int, deck: tuple[int, ...], place: int
    ) -> list[tuple[int, int, float]]:
        every, at_random = self._roll_outcomes.attacks.tolist(), self._roll_outcomes.enemy.random
        attacks, place = (every, 0) if at_random else ([every[place]], (place + 1) % len(every))
        if self._draw == "rotation":
            phases = {((tool + 1) % len(self._first), deck, place): 1.0}
        else:
            phases = self._drawn(deck, place)
        return [
            (attack, self._number(phase), chance * copies / len(attacks))
            for attack, copies in Counter(attacks).items()
            for phase, chance in phases.items()
        ]

    def _number(self, phase: Phase) -> int:
        if len(self.numbers) > MAX_PHASES:
            raise TooLargeError(f"its tools and attacks can fall in over {MAX_PHASES:,} ways")
        if phase not in self.numbers:
            self.numbers[phase] = len(self.all)
            self.all.append(phase)
        return self.numbers[phase]


def build_tables(roll_outcomes: RollOutcomes, phases: Phases, start: FightState) -> FightTables:
    most, decay = roll_outcomes.hero.most_health, roll_outcomes.enemy.poison_decay
    # Damage is left as it is, for its distribution. More of the rest would change nothing.
    capped = np.minimum(
        roll_outcomes.strikes,
        [np.iinfo(np.int64).max, roll_outcomes.attacks.max(), most, start.enemy_health],
    )
    distinct, outcome = zip(*map(_distinct, capped), strict=True)
    strikes, outcome_offsets = np.vstack(distinct), offsets_of(list(map(len, distinct)))
    # The hero's health moves in steps, from where it starts or from its maximum.
    step = (
        int(np.gcd.reduce([*roll_outcomes.attacks, *np.unique(strikes[:, [BLOCK, HEAL]])])) or most
    )
    tops = {start.health, most} if strikes[:, HEAL].any() else {start.health}
    if max(tops) > MAX_CELLS // 8:
        raise TooLargeError(f"the hero's health is over {MAX_CELLS // 8:,}")
    healths = np.unique(
        np.concatenate([np.arange((top - 1) % step + 1, max(tops) + 1, step) for top in tops])
    )
    level = np.zeros(max(tops) + 1, np.int32)
    level[healths] = np.arange(len(healths))
    # To gather a stack, the enemy must have lived through all the smaller ones.
    gain = max(int(strikes[:, POISON].max()) - decay, 0)
    stack = start.poison + gain + math.isqrt(2 * gain * start.enemy_health)
    attack, phase, chance = zip(*(r for replies in phases.replies for r in replies), strict=True)
    return FightTables(
        (np.array(outcome) + outcome_offsets[:-1, None]).astype(np.int32),
        outcome_offsets,
        strikes,
        np.array([tool for tool, _, _ in phases.all]),
        offsets_of(list(map(len, phases.replies))),
        np.array(attack),
        np.array(phase),
        np.array(chance),
        healths,
        level,
        min(stack, start.enemy_health) + 1,
        decay,
    )


def _distinct(rows: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` along the first axis, which is far slower."""
    order = np.lexsort(rows.T)
    new = np.concatenate(([True], np.diff(rows[order], axis=0).any(axis=1)))
    place = np.empty(len(rows), np.int64)
    place[order] = np.cumsum(new) - 1
    return rows[order[new]], place


@shared
def layer_size(tables: FightTables) -> int:
    """The cells for one health of the enemy."""
    return tables.poisons * len(tables.tool) * len(tables.healths)


@shared
def cell_of(tables: FightTables, enemy: int, poison: int, phase: int, health: int) -> int:
    """Every state has a cell, whether or not it can be reached."""
    row = (enemy * tables.poisons + poison) * len(tables.tool) + phase
    return int(row * len(tables.healths) + tables.level[health])


@shared
def state_in(tables: FightTables, cell: int) -> tuple[int, int, int, int]:
    rest, level = divmod(cell, len(tables.healths))
    rest, phase = divmod(rest, len(tables.tool))
    enemy, poison = divmod(rest, tables.poisons)
    return enemy, poison, phase, tables.healths[level]


@inlined
def struck(
    strike: Ints, enemy: int, poison: int, health: int, most: int, decay: int
) -> tuple[int, int, int]:
    """The enemy's health and poison, and the hero's health, before the enemy replies."""
    poison += strike[POISON]
    enemy -= strike[DAMAGE] + poison
    return enemy, min(max(poison - decay, 0), enemy), min(health + strike[HEAL], most)


@inlined
def hurt(strike: Ints, health: int, attack: int) -> int:
    return int(health - max(attack - strike[BLOCK], 0))


@lean_kernel
def explore(tables: FightTables, number: Ints, cells: Ints, stop: Ints) -> tuple[int, bool]:
    """List the cells that those marked `SEEN` lead to, the enemy's health falling, and number them.

    Returns how many they are, or more than `cells` has room for; and whether the hero can lose.
    """
    size, count, can_lose = layer_size(tables), 0, False
    for layer in range(len(number) - size, 0, -size):
        done = count
        for cell in range(layer, layer + size):
            if number[cell] == SEEN:
                count = _listed(number, cells, cell, count)
        while done < count < len(cells) and not stop[0]:
            enemy, poison, phase, health = state_in(tables, cells[done])
            tool, done = tables.tool[phase], done + 1
            for strike in tables.strikes[
                tables.outcome_offsets[tool] : tables.outcome_offsets[tool + 1]
            ]:
                left, stack, healed = struck(
                    strike, enemy, poison, health, len(tables.level) - 1, tables.decay
                )
                for reply in range(
                    tables.reply_offsets[phase], tables.reply_offsets[phase + 1] if left > 0 else 0
                ):
                    after = hurt(strike, healed, tables.attack[reply])
                    can_lose |= after <= 0
                    cell = cell_of(tables, left, stack, tables.phase[reply], max(after, 0))
                    if after > 0 and left < enemy:
                        number[cell] = SEEN
                    elif after > 0 and not number[cell]:
                        count = _listed(number, cells, cell, count)
    return count, can_lose


@inlined
def _listed(number: Ints, cells: Ints, cell: int, count: int) -> int:
    if count < len(cells):
        cells[count], number[cell] = cell, count + 1
    return count + 1
