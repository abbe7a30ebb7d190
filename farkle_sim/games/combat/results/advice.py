"""What to hold in a fight."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.output.kinds import RankedAdvice
from farkle_sim.core.output.result import Method, columns
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import counted, number, percent
from farkle_sim.engines.reroll.turn import HoldPolicy

from ..exact.solved_fight import SolvedFight
from ..state import FightState, Places
from ..tables.attacks import RollOutcomes
from .base import CombatResult, held, typed

SHOWN = 10
MAX_CHOICES = 4096


class HoldChoice(NamedTuple):
    hold: str
    places: Places  # from 0
    win: float  # NaN if the fight is too large to solve
    damage: float  # with new poison, if the rest of this turn is played for that


@dataclass(frozen=True, eq=False, repr=False)
class FightAdvice(RankedAdvice[HoldChoice], CombatResult):
    """From `Combat.advise`.

    Attributes:
        win: The chance after the best hold.
        for_damage: The hold that deals the most damage.
        state: The moment that was asked about.
    """

    state: FightState
    choices: tuple[HoldChoice, ...]  # the best first
    for_damage: HoldChoice
    reason: str | None  # why the fight was not solved

    @property
    def method(self) -> Method:
        return "estimated" if self.reason else "exact"

    @property
    def action(self) -> Places:
        """The best, as `FightState.step` takes it."""
        return self.choices[0].places

    @property
    def win(self) -> float:
        return self.choices[0].win

    def _data(self) -> dict[str, Any]:
        return self.choices[0]._asdict() | {
            "action": "attack" if len(self.action) == len(self.state.roll) else "roll",
            "for_damage": self.for_damage._asdict(),
            "alternatives": [choice._asdict() for choice in self.alternatives],
        }

    def _tables(self) -> dict[str, Any]:
        return {"holds": columns(HoldChoice, self.choices)}

    def _notes(self) -> list[str]:
        unsolved = (
            f"The fight is too large to solve ({self.reason}), so this is the steady strategy."
        )
        return super()._notes() + ([unsolved] if self.reason else [])

    def _view(self) -> View:
        state, best, other = self.state, self.choices[0], self.for_damage
        poison = f", poison {state.poison:,}" if state.poison else ""
        healths = f"health {state.health:,} against {state.enemy_health:,}"
        facts = [
            ("Best", "attack" if best.hold == "all" else f"hold {best.hold}"),
            ("Win", percent(best.win)),
            (
                "For damage",
                "the same" if other is best else f"hold {other.hold}, to win {percent(other.win)}",
            ),
            ("Turn", f"{state.turn}, with {state.tool}; {healths}{poison}"),
        ]
        rows = [
            [
                each.hold,
                " ".join(str(p + 1) for p in each.places),
                percent(each.win),
                number(each.damage),
            ]
            for each in self.choices[:SHOWN]
        ]
        title = self._title(f"{typed(state.roll)}, with {counted(state.rolls_left, 'roll')} left")
        return View(
            title, facts, [Grid("Holds", ["Hold", "Dice", "Win", "Damage"], rows, labels=2)]
        )


def advise(
    roll_outcomes: RollOutcomes, known: SolvedFight | None, state: FightState
) -> FightAdvice:
    """`known` is the fight from its start, if that has been solved."""
    if state.phase != "hold":
        raise InputError("give the dice that were rolled")
    chances, reason = None, None
    try:
        solver = (
            known
            if known and known.find(state) is not None
            else SolvedFight(roll_outcomes, state).solve()
        )
        chances, choices = solver.plans(solver.find(state) or 0)
    except TooLargeError as error:
        choices, reason = (
            HoldPolicy(
                roll_outcomes.pool, roll_outcomes.rolls, roll_outcomes.value("steady")[state._tool]
            ),
            str(error),
        )
    roll, rerolls = (
        roll_outcomes.pool.number(roll_outcomes.dice.sides(state.roll)),
        state.rolls_left,
    )
    damage = roll_outcomes.for_damage[state._tool]
    best, greedy = choices.best(roll, rerolls), damage.best(roll, rerolls)
    every = np.array(roll_outcomes.pool.within(roll) if rerolls else [roll])
    ranked = every[np.argsort(-choices.held(every, rerolls), kind="stable")][:MAX_CHOICES]
    holds = list(dict.fromkeys([best, *ranked.tolist(), greedy]))
    wins = chances.held(holds, rerolls).clip(max=1) if chances else np.full(len(holds), np.nan)
    found = {}
    for hold, win, dealt in zip(
        holds, wins.tolist(), damage.held(holds, rerolls).tolist(), strict=True
    ):
        places = roll_outcomes.dice.places_of(hold, state.roll)
        found[hold] = HoldChoice(held(state.roll, places), places, win, dealt)
    return FightAdvice(state.rules, state, tuple(found.values()), found[greedy], reason)
