"""The measures of one turn of Farkle, of the ten-bank game and of a match."""

import functools
import math
from typing import Any

from ..core.errors import TooLargeError
from ..core.estimate import Estimate
from ..core.once import once
from ..farkle.game import Farkle
from ..farkle.match.game import Match
from ..farkle.match.simulation import MatchSimulation, seated
from ..farkle.result import EndlessError
from ..farkle.shop.optimal import solve_seconds
from ..farkle.shop.simulation import ShopSimulation
from ..farkle.shop_game import ShopGame
from ..farkle.simulation import Simulation
from ..farkle.strategies import normalised
from .measures import BATCHES, Figure, Measure, Probe, of_batches

TURN = "dice", "scoring", "turn", "relics"
FOLLOWING = 10  # times as long as solving a match, to follow its strategies forward
ENDLESS = "a score can grow for ever"


class TurnProbe(Probe[Farkle]):
    name, kind, tables, usual_games, grain = "farkle", Farkle, TURN, 1_000_000, 50

    def measures(self) -> list[Measure]:
        return [
            Measure(
                "expected",
                "the mean score of a turn",
                TurnProbe._expected,
                aliases=("score", "mean"),
            ),
            Measure("farkle", "the share of turns that farkle", TurnProbe._farkle, True),
            Measure("long_run", "points a turn, with the penalty paid", TurnProbe._long_run),
        ]

    def check(self) -> object:
        return normalised(self._strategy)

    def seconds(self, names: list[str]) -> float:
        solving = 0.01 * math.pow(1.55, self.game.rules.dice_count - 6)
        return solving * len(names) + self.effort.simulate * self.games / 4e7

    @property
    def _strategy(self) -> Any:
        return self.effort.strategy or "optimal"

    def _play(self, long_run: bool = False) -> Simulation:
        return self.game.simulate(self._strategy, self.games, long_run=long_run, **self.how)

    @once
    def _played(self) -> Simulation:
        return self._play()

    def _expected(self) -> Figure:
        if self.effort.simulate:
            return _mean(self._played)
        if self._strategy != "optimal":
            expected = self.game.evaluate(self._strategy).expected
            return (
                Figure.missing("unbounded", ENDLESS) if expected is None else Figure.exact(expected)
            )
        bounds = self.game.solve().bounds
        if bounds is None:
            return Figure.missing("unbounded", self.game._solver.why_unbounded)
        return Figure.between(*bounds, sum(bounds) / 2)

    def _farkle(self) -> Figure:
        try:
            exact = None if self.effort.simulate else self.game.evaluate(self._strategy).farkle
        except TooLargeError:
            exact = None
        if exact is not None:
            return Figure.exact(exact)
        run = self._played
        return Figure.simulated(Estimate.of_share(run._tally.farkles, run.turns - run.unfinished))

    def _long_run(self) -> Figure:
        if self.effort.simulate or self._strategy != "optimal" or self.game._solver.unbounded:
            return _mean(self._play(long_run=True))
        bounds = self.game._solver.long_run.bounds
        return Figure.between(*bounds, sum(bounds) / 2)


def _mean(run: Simulation | ShopSimulation, note: str = "") -> Figure:
    if run.method == "unbounded":
        return Figure.missing("unbounded", run.to_dict().get("reason", ENDLESS))
    return Figure.simulated(run._estimate, note or "some never ended" * bool(run.unfinished))


class ShopProbe(Probe[ShopGame]):
    name, kind, tables, usual_games, grain = "shop", ShopGame, (*TURN, "shop"), 20_000, 50

    def measures(self) -> list[Measure]:
        found = [
            Measure("expected", "the final total", ShopProbe._expected, aliases=("score", "mean")),
            Measure(
                "length",
                "the mean number of turns",
                lambda p: p._over(lambda run: run.turns),
                aliases=("turns",),
            ),
            Measure(
                "purchase_rate",
                "perks bought a game",
                functools.partial(_bought, None),
                aliases=("bought",),
            ),
        ]
        for key in self.game.rules.shop.stocked:
            title, bought = self.game.rules.shop.title(key), functools.partial(_bought, key)
            found += [
                Measure(
                    f"purchase_rate.{key}",
                    f"copies of {title} bought a game",
                    bought,
                    aliases=(f"bought.{key}",),
                ),
                Measure(
                    f"buyers.{key}",
                    f"the share of games that buy {title}",
                    functools.partial(_buyers, key),
                    True,
                ),
            ]
        return found

    def check(self) -> object:
        return self._strategy

    def seconds(self, names: list[str]) -> float:
        try:
            solving = solve_seconds(self.game._solver.economy) if self._strategy == "optimal" else 1
        except (EndlessError, TooLargeError):
            return 0.1
        playing = self.games / 1e5 + BATCHES * solving / 20
        return solving + playing * (self.effort.simulate or names != ["expected"])

    @once
    def _strategy(self) -> Any:
        return self.game._solver.resolve(self.effort.strategy or "best")

    @once
    def _played(self) -> ShopSimulation:
        return self.game.simulate(self._strategy, self.games, **self.how)

    @once
    def _runs(self) -> list[ShopSimulation]:
        return self.batches(functools.partial(self.game.simulate, self._strategy))

    @property
    def _note(self) -> str:
        stands_in: bool = self._strategy == "strong" and self.effort.strategy != "strong"
        return "too large to solve, so played by strong" * stands_in

    def _expected(self) -> Figure:
        strategy, game = self._strategy, self.game
        endless = game.rules.shop.turns is None and strategy != "optimal"
        if self.effort.simulate or strategy == "strong" or callable(strategy) or endless:
            return _mean(self._played, self._note)
        found = (
            game.solve(workers=self.effort.workers)
            if strategy == "optimal"
            else game.evaluate(strategy)
        )
        if found.bounds is None:
            return Figure.missing("unbounded", found.reason)
        return Figure.between(*found.bounds, found.bounds[0])

    def _over(self, mean: Any) -> Figure:
        if self._runs[0].reason:
            return Figure.missing("unbounded", self._runs[0].reason)
        return of_batches(list(map(mean, self._runs)))._replace(note=self._note)


def _bought(key: str | None, probe: ShopProbe) -> Figure:
    return probe._over(
        lambda run: run.purchases.get(key, 0) if key else sum(run.purchases.values())
    )


def _buyers(key: str, probe: ShopProbe) -> Figure:
    run, stocked = probe._played, probe.game.rules.shop.stocked
    if run.reason:
        return Figure.missing("unbounded", run.reason)
    buyers = int(run._tally.buyers[stocked.index(key)]) if key in stocked else 0
    return Figure.simulated(Estimate.of_share(buyers, run.games), probe._note)


class MatchProbe(Probe[Match]):
    name, kind, tables, grain = "match", Match, (*TURN, "match"), 50

    def measures(self) -> list[Measure]:
        return [
            Measure(
                "first_player",
                "the first player's chance of winning",
                MatchProbe._win,
                True,
                ("win", "win_chance"),
            ),
            Measure(
                "length", "the mean number of turns in all", MatchProbe._length, aliases=("turns",)
            ),
        ]

    def check(self) -> object:
        return seated(self.game._solver, self._strategy)

    def seconds(self, names: list[str]) -> float:
        solver = self.game._solver
        solving = solver.course(solver.start.totals).seconds() if self._exact else self.games / 5e4
        follows = "length" in names or self._strategy != "optimal"
        return solving * (FOLLOWING if follows and self._exact else len(names))

    @property
    def _strategy(self) -> Any:
        return self.effort.strategy or "optimal"

    @property
    def _exact(self) -> bool:
        solver = self.game._solver
        asks = any(callable(each) or each == "strong" for each in seated(solver, self._strategy))
        return not (asks or self.effort.simulate or solver.why_not_exact)

    def _play(self, games: int, **how: Any) -> MatchSimulation:
        return self.game.simulate(self._strategy, games, **how)

    def _win(self) -> Figure:
        if not self._exact:
            run = self._play(self.games, **self.how)
            return Figure.simulated(run._estimate, " ".join(run._remarks))
        if self._strategy == "optimal":
            return Figure.exact(self.game.solve(workers=self.effort.workers).first_player)
        return Figure.exact(self.game.evaluate(self._strategy).first_player)

    def _length(self) -> Figure:
        if self._exact:
            return Figure.exact(
                self.game.evaluate(self._strategy, workers=self.effort.workers).turns
            )
        return of_batches([run.turns for run in self.batches(self._play)])
