"""The measures of dice combat."""

from collections.abc import Collection
from typing import Any

from farkle_sim.core.errors import InputError
from farkle_sim.core.people.files import people_or_one_of
from farkle_sim.core.people.model import PlayerMix
from farkle_sim.core.runtime.once import once
from farkle_sim.core.stats.estimate import Estimate
from farkle_sim.games.combat.game import Combat
from farkle_sim.games.combat.results.simulation import STRATEGIES, FightSimulation
from farkle_sim.games.combat.results.solution import FightSolution

from .base import Figure, GameAdapter, Measure

RUNS = 1000


class CombatAdapter(GameAdapter[Combat]):
    def measures(self) -> list[Measure]:
        return [
            Measure(
                "win", "the chance of winning the fight", CombatAdapter._win, True, ("win_chance",)
            ),
            Measure(
                "length", "the mean number of turns", CombatAdapter._length, aliases=("turns",)
            ),
            Measure("health", "the hero's health at the end", CombatAdapter._health),
            Measure(
                "damage", "the mean damage of an attack", CombatAdapter._damage, aliases=("score",)
            ),
            Measure(
                "run_win", "the share of runs won, choosing by outlook", CombatAdapter._run, True
            ),
        ]

    def check(self) -> object:
        return self._strategy

    def usual_measures(self, varied: Collection[str]) -> list[str]:
        of_a_run = any(key.partition(".")[0] == "run" for key in varied)
        return ["run_win", "win"] if of_a_run else ["win"]

    def seconds(self, names: list[str]) -> float:
        holds = self.game._fight.roll_outcomes.pool.holds if self._strategy != "high" else 10**6
        fight = self.game.rules.foe.health * holds * 1e-7 + self.effort.simulate * self.games * 2e-6
        return fight * len(names) + ("run_win" in names) * (self.effort.games or RUNS) * 3e-3

    @property
    def _strategy(self) -> Any:
        given = self.effort.strategy or "best"
        return given if callable(given) else people_or_one_of(given, STRATEGIES)

    @once
    def _solved(self) -> FightSolution | None:
        name = "optimal" if self._strategy == "best" else self._strategy
        if (
            self.effort.simulate
            or callable(name)
            or name == "high"
            or not self.game._fight.solved()
        ):
            return None
        return self.game.evaluate(name)

    def _play(self, games: int, **how: Any) -> FightSimulation:
        return self.game.simulate(self._strategy, games, **how)

    @once
    def _played(self) -> FightSimulation:
        return self._play(self.games, **self.how)

    def _win(self) -> Figure:
        if self._solved:
            return Figure.exact(self._solved.win)
        return Figure.simulated(self._played._estimate, _stand_in(self._played))

    def _length(self) -> Figure:
        if self._solved:
            return Figure.exact(self._solved.turns)
        runs = self.batches(self._play)
        return self.of_batches([run.turns for run in runs], _stand_in(runs[0]))

    def _health(self) -> Figure:
        if self._solved:
            return Figure.exact(self._solved.health.mean)
        run, found = self._played, Estimate.unknown()
        if not run.unfinished:
            found = Estimate.of_bounded_mean(run.health, 0, self.game.rules.hero.health)
        return Figure.simulated(found, _stand_in(run))

    def _damage(self) -> Figure:
        name = "optimal" if self._strategy == "best" else self._strategy
        if callable(name) or name == "high":
            raise InputError("damage is only worked out exactly, for optimal, steady or damage")
        return Figure.exact(self.game.evaluate(name).damage.mean)

    def _run(self) -> Figure:
        if isinstance(self._strategy, PlayerMix):
            return Figure.missing("simulated", "models of people play single fights, not runs")
        return Figure.simulated(
            self.game.run("outlook", self.effort.games or RUNS, **self.how)._estimate
        )


def _stand_in(run: FightSimulation) -> str:
    return f"too large to solve, so played by {run.strategy}" if run.reason else ""
