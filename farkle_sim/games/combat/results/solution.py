"""A fight worked out exactly, and where playing to win parts from playing for damage."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from farkle_sim.core.output.kinds import Solution
from farkle_sim.core.output.result import Plot, columns
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.people.model import PlayerMix
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.core.text import number, percent

from ..exact.backward import Occupancy
from ..exact.solved_fight import SolvedFight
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
    """From `Combat.solve` and `Combat.evaluate`.

    Attributes:
        win: The hero's chance.
        turns: The mean length of the fight.
        differences: The states in which playing for damage gives up the most wins.
    """

    _chosen: str | PlayerMix
    _solver: SolvedFight

    @property
    def strategy(self) -> str:
        """Its name."""
        return str(self._chosen)

    @functools.cached_property
    def _occupancy(self) -> Occupancy:
        return self._solver.occupancy(self._chosen)

    @functools.cached_property
    def _for_damage(self) -> Occupancy:
        return self._solver.occupancy("damage")

    @property
    def win(self) -> float:
        return self._solver.win if self._chosen == "optimal" else _won(self._occupancy)

    @property
    def win_for_damage(self) -> float:
        """Where every hold is for the most damage in that attack."""
        return _won(self._for_damage)

    @property
    def turns(self) -> float:
        return float(self._occupancy.visits.sum())

    @property
    def health(self) -> Distribution:
        """The `Distribution` of the hero's at the end; 0 is a loss."""
        healths, won = self._solver.tables.healths, self._occupancy.survivals
        lost = 1 - won.sum() if self._solver.can_lose else 0
        return Distribution.of(np.append(healths, 0), np.append(won, lost))

    @property
    def damage(self) -> Distribution:
        """The `Distribution` of an attack's: after armour, with overkill, without poison."""
        return Distribution.of(self._solver.tables.strikes[:, DAMAGE], self._occupancy.outcomes)

    @functools.cached_property
    def tools(self) -> list[dict[str, Any]]:
        """The mean damage of each, as played here and when played for damage."""
        roll_outcomes, tables, rows = self._solver.roll_outcomes, self._solver.tables, []
        owner = np.repeat(
            [roll_outcomes.tools.index(tool) for tool in roll_outcomes.tools],
            np.diff(tables.outcome_offsets),
        )
        for place in np.unique(owner).tolist():
            uses = self._occupancy.outcomes * (owner == place)
            dealt = float(uses @ tables.strikes[:, DAMAGE])
            rows.append(
                {
                    "tool": str(roll_outcomes.tools[place]),
                    "attacks": float(uses.sum()),
                    "damage": dealt / float(uses.sum()) if uses.any() else float("nan"),
                    "for_damage": float(
                        roll_outcomes.for_damage[place].chances
                        @ roll_outcomes.strikes[place, :, DAMAGE]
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
        roll_outcomes, (enemy, poison, tool, health) = (
            self._solver.roll_outcomes,
            self._solver.situation(state),
        )
        (chances, choices), pool = self._solver.plans(state), roll_outcomes.pool
        rolls, rerolls = np.arange(pool.first_roll, pool.holds), roll_outcomes.rolls - 1
        holds = [plan.bests(rolls, rerolls) for plan in (choices, roll_outcomes.for_damage[tool])]
        wins = [chances.held(each, rerolls) for each in holds]
        n = int(np.argmax((wins[0] - wins[1]) * pool.lattice.opening))
        roll = roll_outcomes.dice.roll(int(rolls[n]))
        to_win, for_damage = (
            held(roll, roll_outcomes.dice.places_of(each[n], roll)) for each in holds
        )
        where = health, enemy, poison, str(roll_outcomes.tools[tool])
        return Difference(
            *where, cost, typed(roll), to_win, for_damage, float(wins[0][n]), float(wins[1][n])
        )

    @functools.cached_property
    def openings(self) -> list[dict[str, Any]]:
        """What to hold of the likeliest first rolls, with each tool that can come first."""
        roll_outcomes, rows = self._solver.roll_outcomes, []
        likeliest = np.argsort(-roll_outcomes.pool.lattice.opening.round(15), kind="stable")[
            :OPENINGS
        ]
        for state in self._solver.opening if roll_outcomes.rolls > 1 else ():
            chances, choices = self._solver.plans(state)
            holds = choices.bests(
                likeliest + roll_outcomes.pool.first_roll, roll_outcomes.rolls - 1
            )
            wins = chances.held(holds, roll_outcomes.rolls - 1).tolist()
            tool = str(roll_outcomes.tools[self._solver.situation(state)[2]])
            for place, hold, win in zip(likeliest.tolist(), holds.tolist(), wins, strict=True):
                roll = roll_outcomes.dice.roll(roll_outcomes.pool.first_roll + place)
                kept = held(roll, roll_outcomes.dice.places_of(hold, roll))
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

        other = Distribution.of(self._solver.tables.strikes[:, DAMAGE], self._for_damage.outcomes)
        spreads = {
            "to win" if self._chosen == "optimal" else self.strategy: self.damage,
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
            "playing to win" if self._chosen == "optimal" else f"with the {self.strategy} strategy"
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
                + (f", poison {d.poison}" if d.poison else ""),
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


def _won(occupancy: Occupancy) -> float:
    return min(float(occupancy.survivals.sum()), 1.0)
