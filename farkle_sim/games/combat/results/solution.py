"""A fight worked out exactly, and where playing to win parts from playing for damage."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from farkle_sim.core.output.kinds import Solution
from farkle_sim.core.output.result import Plot, columns
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.core.text import number, percent

from ..exact.backward import Course
from ..exact.solved_fight import Solver
from ..tables.attacks import DAMAGE
from .base import CombatResult, held, typed

DIFFERENCES, OPENINGS = 8, 252
NOTICED = 1e-9


class Difference(NamedTuple):
    """A state that costs a player for damage, and the first roll there that costs most."""

    health: int
    enemy_health: int
    poison: int
    tool: str
    cost: float  # its part of the whole gap between the two ways to play
    roll: str
    to_win: str
    for_damage: str
    win: float
    win_for_damage: float  # after that one hold, with best play from then on


@dataclass(frozen=True, eq=False, repr=False)
class FightSolution(Solution, CombatResult):
    """Only the win chance is worked out at once; the rest when it is first asked for."""

    strategy: str
    _solver: Solver

    @functools.cached_property
    def _course(self) -> Course:
        return self._solver.course(self.strategy)

    @functools.cached_property
    def _for_damage(self) -> Course:
        return self._solver.course("damage")

    @property
    def win(self) -> float:
        return self._solver.win if self.strategy == "optimal" else _won(self._course)

    @property
    def win_for_damage(self) -> float:
        """Where every hold is for the most damage in that attack."""
        return _won(self._for_damage)

    @property
    def turns(self) -> float:
        return float(self._course.visits.sum())

    @property
    def health(self) -> Distribution:
        """The hero's at the end; 0 is a loss."""
        healths, won = self._solver.field.healths, self._course.survivals
        lost = 1 - won.sum() if self._solver.can_lose else 0
        return Distribution.of(np.append(healths, 0), np.append(won, lost))

    @property
    def damage(self) -> Distribution:
        """Of an attack, over the whole fight: after armour, with overkill, without poison."""
        return Distribution.of(self._solver.field.strikes[:, DAMAGE], self._course.outcomes)

    @functools.cached_property
    def tools(self) -> list[dict[str, Any]]:
        """The mean damage of each, as played here and when played for damage."""
        arms, field, rows = self._solver.arms, self._solver.field, []
        owner = np.repeat(
            [arms.tools.index(tool) for tool in arms.tools], np.diff(field.first_outcome)
        )
        for place in np.unique(owner).tolist():
            uses = self._course.outcomes * (owner == place)
            dealt = float(uses @ field.strikes[:, DAMAGE])
            rows.append(
                {
                    "tool": str(arms.tools[place]),
                    "attacks": float(uses.sum()),
                    "damage": dealt / float(uses.sum()) if uses.any() else float("nan"),
                    "for_damage": float(
                        arms.for_damage[place].chances @ arms.strikes[place, :, DAMAGE]
                    ),
                }
            )
        return rows

    @functools.cached_property
    def differences(self) -> tuple[Difference, ...]:
        costs = self._for_damage.visits * self._for_damage.regret
        worst = np.argsort(-costs, kind="stable")[:DIFFERENCES]
        return tuple(self._difference(int(s), float(costs[s])) for s in worst if costs[s] > NOTICED)

    def _difference(self, state: int, cost: float) -> Difference:
        arms, (enemy, poison, tool, health) = self._solver.arms, self._solver.situation(state)
        (chances, choices), pool = self._solver.plans(state), arms.pool
        rolls, rerolls = np.arange(pool.first_roll, pool.holds), arms.rolls - 1
        holds = [plan.bests(rolls, rerolls) for plan in (choices, arms.for_damage[tool])]
        wins = [chances.held(each, rerolls) for each in holds]
        n = int(np.argmax((wins[0] - wins[1]) * pool.lattice.opening))
        roll = arms.dice.roll(int(rolls[n]))
        to_win, for_damage = (held(roll, arms.dice.places_of(each[n], roll)) for each in holds)
        where = health, enemy, poison, str(arms.tools[tool])
        return Difference(
            *where, cost, typed(roll), to_win, for_damage, float(wins[0][n]), float(wins[1][n])
        )

    @functools.cached_property
    def openings(self) -> list[dict[str, Any]]:
        """What to hold of the likeliest first rolls, with each tool that can come first."""
        arms, rows = self._solver.arms, []
        likeliest = np.argsort(-arms.pool.lattice.opening.round(15), kind="stable")[:OPENINGS]
        for state in self._solver.opening if arms.rolls > 1 else ():
            chances, choices = self._solver.plans(state)
            holds = choices.bests(likeliest + arms.pool.first_roll, arms.rolls - 1)
            wins = chances.held(holds, arms.rolls - 1).tolist()
            tool = str(arms.tools[self._solver.situation(state)[2]])
            for place, hold, win in zip(likeliest.tolist(), holds.tolist(), wins, strict=True):
                roll = arms.dice.roll(arms.pool.first_roll + place)
                kept = held(roll, arms.dice.places_of(hold, roll))
                rows.append({"tool": tool, "roll": typed(roll), "hold": kept, "win": win})
        return rows

    def _data(self) -> dict[str, Any]:
        spreads = {"damage": self.damage, "health": self.health}
        return self._figures("win win_for_damage strategy turns tools openings") | {
            "mean_damage": self.damage.mean,
            **{
                k: dict(zip(map(str, d.values), d.chances.tolist(), strict=True))
                for k, d in spreads.items()
            },
            "differences": [each._asdict() for each in self.differences],
            "states": self._solver.count,
        }

    def _tables(self) -> dict[str, Any]:
        return {
            "damage": self.damage.to_frame().rename(columns={"points": "damage"}),
            "health": self.health.to_frame().rename(columns={"points": "health"}),
            "tools": self.tools,
            "differences": columns(Difference, self.differences),
            "openings": self.openings,
        }

    def _plots(self) -> dict[str, Plot]:
        from .plots import damages, healths, regrets

        other = Distribution.of(self._solver.field.strikes[:, DAMAGE], self._for_damage.outcomes)
        spreads = {
            "to win" if self.strategy == "optimal" else self.strategy: self.damage,
            "for damage": other,
        }
        ends, title = (
            self._title("The hero's health at the end"),
            self._title("Damage of an attack"),
        )
        gap = self._title("Where playing for damage loses fights")
        plots: dict[str, Plot] = {
            "damage": lambda ax: damages(ax, spreads, title),
            "health": lambda ax: healths(ax, self.health, ends),
        }
        if self.differences:
            plots["differences"] = lambda ax: regrets(ax, self._solver, self._for_damage, gap)
        return plots

    def _view(self) -> View:
        low, high = self.damage.quantile(0.05), self.damage.quantile(0.95)
        how = (
            "playing to win" if self.strategy == "optimal" else f"with the {self.strategy} strategy"
        )
        facts = [
            (
                "Win",
                f"{percent(self.win)} {how}; {percent(self.win_for_damage)} playing for damage",
            ),
            (
                "Damage",
                f"{number(self.damage.mean)} an attack; 5% below {low:,}, 5% above {high:,}",
            ),
            ("Length", f"{number(self.turns)} turns"),
            *self._sides(),
            ("Method", f"exact, over {self._solver.count:,} states"),
        ]
        tools = [[row["tool"], *map(number, list(row.values())[1:])] for row in self.tools]
        differences = [
            [
                f"{d.health:,} against {d.enemy_health:,}"
                + f", poison {d.poison}" * bool(d.poison),
                d.tool,
                d.roll,
                f"{d.to_win} ({percent(d.win)})",
                f"{d.for_damage} ({percent(d.win_for_damage)})",
            ]
            for d in self.differences
        ]
        openings = [[*list(row.values())[:3], percent(row["win"])] for row in self.openings[:8]]
        heads = ["Health", "Tool", "First roll", "To win, hold", "For damage, hold"]
        grids = [
            Grid("Tools", ["Tool", "Attacks", "Mean damage", "Played for damage"], tools),
            Grid("Best play of likely first rolls", ["Tool", "Roll", "Hold", "Win"], openings, 3),
            Grid("Where playing for damage costs most", heads, differences, labels=5),
        ]
        return View(self._title("The fight"), facts, [grid for grid in grids if grid.rows])


def _won(course: Course) -> float:
    return min(float(course.survivals.sum()), 1.0)
