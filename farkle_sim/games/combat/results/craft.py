"""Which face to craft next, and in place of which."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from farkle_sim.core.errors import InputError, TooLargeError, prefixed
from farkle_sim.core.limits import MAX_SECONDS
from farkle_sim.core.output.result import Method, Plot, columns
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.runtime.batch import choose_seed, choose_workers, in_order
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.text import number, percent

from ..exact.solved_fight import USUAL_SECONDS
from ..rules.parts import CombatDie, Face
from ..rules.schema import CombatRules
from ..simulate.length import EndlessFightError
from ..solver import FightSolver
from ..tables.attacks import RollOutcomes
from .base import CombatResult
from .simulation import simulate_within

MAX_CRAFTS = 5000
FIGHTS = 50_000  # at most, for each craft, where they are simulated


class _Figures(NamedTuple):
    win: float
    stderr: float
    damage: float
    endless: EndlessFightError | None = None


class Craft(NamedTuple):
    face: str
    die: int  # from 1; of dice that are alike, the first
    replaces: str
    win: float
    gain: float
    stderr: float
    damage: float  # a turn's, with new poison, when played for that


@dataclass(frozen=True, eq=False, repr=False)
class Crafts(CombatResult):
    """From `Combat.craft`.

    Attributes:
        win: The chance with the dice as they are.
        crafts: Each face in each place, with its win chance.
        best: The first of those.
    """

    win: float  # as the dice are
    crafts: tuple[Craft, ...]  # the best first; damage breaks ties
    seed: int | None  # if simulated
    endless: tuple[str, ...] = ()  # the dice with which the fight cannot end

    @property
    def method(self) -> Method:
        return "exact" if self.seed is None else "simulated"

    @property
    def best(self) -> Craft:
        return self.crafts[0]

    @property
    def by_face(self) -> list[Craft]:
        """Each face in its best place."""
        first = {craft.face: craft for craft in reversed(self.crafts)}
        return [craft for craft in self.crafts if first[craft.face] is craft]

    def _data(self) -> dict[str, Any]:
        crafts = [craft._asdict() for craft in self.crafts]
        return self._figures("win seed") | {"best": crafts[0], "crafts": crafts}

    def _tables(self) -> dict[str, Any]:
        return {"crafts": columns(Craft, self.crafts)}

    def _plots(self) -> dict[str, Plot]:
        from farkle_sim.core.plots.bars import ranking

        names = [f"{craft.face}, for {craft.replaces} on die {craft.die}" for craft in self.by_face]
        gains = 100 * np.array([craft.gain for craft in self.by_face])
        title, unit = self._title("What one crafted face adds"), "Percentage points of win chance"
        return {"crafts": lambda ax: ranking(ax, names, gains, title, unit, "{:+.1f}")}

    def _notes(self) -> list[str]:
        more = f"; and {len(self.endless) - 3:,} more" if len(self.endless) > 3 else ""
        note = f"The fight cannot end, and counts as not won, {'; '.join(self.endless[:3])}{more}."
        return super()._notes() + ([note] if self.endless else [])

    def _view(self) -> View:
        best = self.best
        advice = f"{best.face}, in place of {best.replaces} on die {best.die}"
        margin = f"standard errors up to {percent(max(craft.stderr for craft in self.crafts))}"
        method = f"simulated with the steady strategy, seed {self.seed}; {margin}"
        facts = [
            ("Craft", advice if best.gain > -1e-9 else "nothing: each of these is worse"),
            ("Win", f"{percent(best.win)} with {best.face}; {percent(self.win)} now"),
            *self._sides(),
            ("Method", self.method if self.seed is None else method),
        ]
        rows = [
            [
                c.face,
                f"{c.replaces} on die {c.die}",
                percent(c.win),
                number(100 * c.gain),
                number(c.damage),
            ]
            for c in self.by_face
        ]
        heads = ["Face", "In place of", "Win", "Points gained", "Damage"]
        grid = Grid("Each face in its best place", heads, rows, labels=2)
        return View(self._title("The next face to craft"), facts, [grid])


def _slots(rules: CombatRules) -> Iterator[tuple[int, int]]:
    """(die, side), once for each that differs."""
    dice = rules.hero.own_dice
    for die in dict.fromkeys(dice):
        yield from ((dice.index(die), die.index(face)) for face in dict.fromkeys(die))


def _crafted(rules: CombatRules, face: Face, die: int, side: int) -> CombatRules:
    dice = [list(faces) for faces in rules.hero.own_dice]
    dice[die][side] = face.crafted_on(dice[die], side)
    with prefixed(f"with {face} on die {die + 1}"):
        return rules.set({"hero.dice": [CombatDie.read({"faces": faces}) for faces in dice]})


def _figures(rules: CombatRules, seconds: float, seed: int | None) -> _Figures:
    """Exact, unless there is a seed."""
    try:
        fight = FightSolver(rules, seconds)
        damage = _damage(fight.roll_outcomes)
        if seed is None:
            return _Figures(fight.solver.win, 0.0, damage)
        played = simulate_within(fight, "steady", None, FIGHTS, seed, 1)
        return _Figures(played.win, played.stderr, damage)
    except EndlessFightError as error:
        # A new error, since the traceback would keep this fight's tables alive.
        return _Figures(
            0.0, 0.0, _damage(RollOutcomes.of(rules.hero, rules.foe)), EndlessFightError(str(error))
        )


def _damage(roll_outcomes: RollOutcomes) -> float:
    return float(np.mean([plan.expected for plan in roll_outcomes.for_damage]))


def craft(
    rules: CombatRules, faces: Sequence[Face], seed: int | None, workers: int | None
) -> Crafts:
    tried = [(face, *slot) for face in dict.fromkeys(faces) for slot in _slots(rules)]
    if not faces:
        raise InputError("there are no faces to try")
    if len(tried) > MAX_CRAFTS:
        raise TooLargeError(f"there are {len(tried):,} ways to craft (limit {MAX_CRAFTS:,})")
    every = [rules, *(_crafted(rules, *each) for each in tried)]
    seconds, seed, workers = (
        min(USUAL_SECONDS, MAX_SECONDS / len(every)),
        choose_seed(seed),
        choose_workers(workers),
    )

    dice = rules.hero.own_dice
    names = ["with no new face"]
    names += [f"with {face} for {dice[die][side]} on die {die + 1}" for face, die, side in tried]

    def figures(each: CombatRules, name: str, exact: bool) -> _Figures:
        with prefixed(name):
            return _figures(each, seconds, None if exact else seed)

    def of_all(exact: bool) -> list[_Figures]:
        found = []
        with progress("Trying each face", len(every)) as advance:
            for result in in_order(figures, zip(every, names, itertools.repeat(exact)), workers):
                found.append(result)
                advance(1)
        return found

    try:
        found, used = of_all(True), None
    except TooLargeError:  # then none is solved, or the others would look better than they are
        found, used = of_all(False), seed
    endless = tuple(name for name, each in zip(names, found, strict=True) if each.endless)
    if found[0].endless and len(endless) == len(found):
        raise found[0].endless
    now = found[0].win
    crafts = [
        Craft(
            face.name or face.about, die + 1, str(dice[die][side]), win, win - now, stderr, damage
        )
        for (face, die, side), (win, stderr, damage, _) in zip(tried, found[1:], strict=True)
    ]
    crafts.sort(key=lambda each: (-round(each.win, 10), -round(each.damage, 10)))
    return Crafts(rules, now, tuple(crafts), used, endless)
