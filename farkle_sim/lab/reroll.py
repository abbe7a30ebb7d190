"""The measures of Yahtzee and of dice combat."""

import math
from collections.abc import Collection
from typing import Any

from ..combat.game import Combat
from ..combat.simulation import STRATEGIES, FightSimulation
from ..combat.solution import FightSolution
from ..core.distribution import Distribution
from ..core.errors import InputError
from ..core.estimate import Estimate
from ..core.model import one_of
from ..core.once import once
from ..yahtzee.game import Yahtzee
from ..yahtzee.solution import YahtzeeSimulation
from ..yahtzee.solver import strategy_name
from .measures import Figure, Measure, Probe

RUNS = 1000


class YahtzeeProbe(Probe[Yahtzee]):
    name, kind = "yahtzee", Yahtzee

    def measures(self) -> list[Measure]:
        return [
            Measure(
                "expected", "the final score", YahtzeeProbe._expected, aliases=("score", "mean")
            ),
            Measure("sd", "the score's standard deviation", YahtzeeProbe._sd),
        ]

    def check(self) -> object:
        return self._strategy

    def seconds(self, names: list[str]) -> float:
        solving, plain = self.game._solver.card.seconds, self._strategy == "optimal"
        playing = self.games * (1e-2 if callable(self._strategy) else 3e-6) * (not self._exact)
        return solving * (1 if plain and names == ["expected"] else 5) + playing

    @property
    def _strategy(self) -> Any:
        given = self.effort.strategy or "optimal"
        return given if callable(given) else strategy_name(given)

    @property
    def _exact(self) -> bool:
        return not (self.effort.simulate or callable(self._strategy))

    @once
    def _played(self) -> YahtzeeSimulation:
        return self.game.simulate(self._strategy, self.games, **self.how)

    def _expected(self) -> Figure:
        if not self._exact:
            return Figure.simulated(self._played._estimate)
        self.game._solver.tables(self._strategy, self.effort.workers)
        return Figure.exact(self.game.evaluate(self._strategy).expected)

    def _sd(self) -> Figure:
        if self._exact:
            return Figure.exact(self.game.evaluate(self._strategy).distribution.sd)
        return Figure.simulated(_deviation(self._played.distribution))


def _deviation(counts: Distribution) -> Estimate:
    """The root of the mean squared distance from the mean, and of that mean's interval."""
    games = int(counts.weights.sum())
    squares = Distribution.of((counts.values - round(counts.mean)) ** 2, counts.weights)
    variance, value = Estimate.of_mean(squares), counts.sd * math.sqrt(games / (games - 1))
    stderr, margin = (x / (2 * value or math.nan) for x in (variance.stderr, variance.margin))
    return Estimate(value, stderr, value - margin, value + margin)


class CombatProbe(Probe[Combat]):
    name, kind = "combat", Combat

    def measures(self) -> list[Measure]:
        return [
            Measure(
                "win", "the chance of winning the fight", CombatProbe._win, True, ("win_chance",)
            ),
            Measure("length", "the mean number of turns", CombatProbe._length, aliases=("turns",)),
            Measure("health", "the hero's health at the end", CombatProbe._health),
            Measure(
                "damage",
                "the mean damage of an attack",
                CombatProbe._damage,
                aliases=("score",),
            ),
            Measure(
                "run_win", "the share of runs won, choosing by outlook", CombatProbe._run, True
            ),
        ]

    def check(self) -> object:
        return self._strategy

    def usual_measures(self, varied: Collection[str]) -> list[str]:
        of_a_run = any(key.partition(".")[0] == "run" for key in varied)
        return ["run_win", "win"] if of_a_run else ["win"]

    def seconds(self, names: list[str]) -> float:
        holds = self.game._fight.arms.pool.holds if self._strategy != "high" else 10**6
        fight = self.game.rules.foe.health * holds * 1e-7 + self.effort.simulate * self.games * 2e-6
        return fight * len(names) + ("run_win" in names) * (self.effort.games or RUNS) * 3e-3

    @property
    def _strategy(self) -> Any:
        given = self.effort.strategy or "best"
        return given if callable(given) else one_of("strategy", given, STRATEGIES)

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
        return Figure.simulated(
            self.game.run("outlook", self.effort.games or RUNS, **self.how)._estimate
        )


def _stand_in(run: FightSimulation) -> str:
    return f"too large to solve, so played by {run.strategy}" * bool(run.reason)
