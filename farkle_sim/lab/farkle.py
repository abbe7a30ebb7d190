"""The measures of one turn of Farkle, of the ten-bank game and of a match."""

import functools
import math
from collections.abc import Collection
from typing import Any

from ..core.errors import TooLargeError
from ..core.estimate import NEVER_SEEN, Estimate
from ..core.once import once
from ..farkle.evaluation import Evaluation, evaluate_exactly
from ..farkle.game import Farkle
from ..farkle.match import simulation as matches
from ..farkle.match.game import Match
from ..farkle.match.simulation import MatchEvaluation, MatchSimulation, seated
from ..farkle.result import EndlessError
from ..farkle.shop.optimal import solve_seconds
from ..farkle.shop.shopper import Shopper, casual, evaluate_seconds
from ..farkle.shop.simulation import ShopSimulation
from ..farkle.shop_game import ShopGame
from ..farkle.simulation import DEFAULT_TURNS_BY_STATE, Simulation
from ..farkle.solver import RelicSolver
from ..farkle.strategies import normalised
from ..farkle.tabulate import MEMORY_REMARK, MemoryNoticedError
from .measures import BATCHES, Figure, Measure, Probe

TURN = "dice", "scoring", "turn", "relics"
FOLLOWING = 10  # times as long as solving a match, to follow its strategies forward
ENDLESS = "a score can grow for ever"
FUNCTION_SECONDS = 3  # to tabulate a usual one
PENALTY = "turn.third_farkle_penalty"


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

    def usual_measures(self, varied: Collection[str]) -> list[str]:
        if PENALTY in varied:
            return ["long_run", "expected"]
        return (
            ["expected", "long_run"] if self.game.rules.turn.third_farkle_penalty else ["expected"]
        )

    def first_release_erred(self, figure: Figure) -> bool:
        unseen = NEVER_SEEN * self.game.rules._largest_prize() / self.games
        jackpot = figure.method == "simulated" and figure.value > 1 and unseen > figure.margin
        return jackpot or super().first_release_erred(figure)

    def seconds(self, names: list[str]) -> float:
        solving = 0.01 * math.pow(1.55, self.game.rules.dice_count - 6)
        asking = FUNCTION_SECONDS if callable(self._strategy) else 0
        return solving * len(names) + asking + self.effort.simulate * self.games / 4e7

    @property
    def _strategy(self) -> Any:
        return self.effort.strategy or "optimal"

    @once
    def _evaluated(self) -> Evaluation | str:
        """Or else why it is simulated."""
        solver, strategy = self.game._solver, normalised(self._strategy)
        if self.effort.simulate or (callable(strategy) and isinstance(solver, RelicSolver)):
            return ""
        try:
            return evaluate_exactly(solver, strategy)
        except MemoryNoticedError:
            return MEMORY_REMARK
        except TooLargeError:
            return ""

    def _play(self, long_run: bool = False) -> Simulation:
        """A function that must be asked at every roll gets fewer turns by default."""
        asks = callable(self._strategy) and isinstance(self._evaluated, str)
        turns = self.effort.games or (10 * DEFAULT_TURNS_BY_STATE if asks else self.games)
        pure = not (asks and self._evaluated)
        return self.game.simulate(self._strategy, turns, long_run=long_run, pure=pure, **self.how)

    @once
    def _played(self) -> Simulation:
        return self._play()

    def _note(self, run: Simulation) -> str:
        asked = callable(self._strategy) and self._evaluated == MEMORY_REMARK
        return MEMORY_REMARK if asked else run._remark

    def _expected(self) -> Figure:
        if self._strategy == "optimal" and not self.effort.simulate:
            bounds = self.game.solve().bounds
            if bounds is None:
                return Figure.missing("unbounded", self.game._solver.why_unbounded)
            return Figure.between(*bounds, sum(bounds) / 2)
        found = self._evaluated
        if isinstance(found, str):
            return _mean(self._played, self._note(self._played))
        if found.expected is None:
            return Figure.missing("unbounded", ENDLESS)
        most = found.expected if found.method == "exact" else math.nan
        return Figure.between(found.expected, most, found.expected)

    def _farkle(self) -> Figure:
        found = self._evaluated
        if not isinstance(found, str) and found.farkle is not None:
            return Figure.exact(found.farkle)
        if self._played.method == "unbounded":
            return _mean(self._played)
        return Figure.simulated(self._played._farkles, self._note(self._played))

    def _long_run(self) -> Figure:
        solver = self.game._solver
        if self._strategy == "optimal" and not (self.effort.simulate or solver.unbounded):
            bounds = solver.long_run.bounds
            return Figure.between(*bounds, sum(bounds) / 2)
        found = self._evaluated
        if not isinstance(found, str) and found.method == "exact" and found.long_run is not None:
            return Figure.exact(found.long_run)
        run = self._play(long_run=True)
        return _mean(run, self._note(run))


def _mean(run: Simulation | ShopSimulation, note: str = "") -> Figure:
    if run.method == "unbounded":
        return Figure.missing("unbounded", run.to_dict().get("reason", ENDLESS))
    return Figure.simulated(run._estimate, note)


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

    def first_release_erred(self, figure: Figure) -> bool:
        cut_off = figure.method == "simulated" and self.game.rules.shop.turns is None
        return cut_off or super().first_release_erred(figure)

    def seconds(self, names: list[str]) -> float:
        strategy, economy = self._strategy, self.game._solver.economy
        turns = self.games * (economy.turns or 5 * economy.banks)
        if callable(strategy):
            return turns / 1e4
        try:
            if strategy == "casual" or isinstance(strategy, Shopper):
                shopper = casual(economy) if strategy == "casual" else strategy
                solving = evaluate_seconds(economy, shopper)
            else:
                solving = solve_seconds(economy) if strategy == "optimal" else 1
        except (EndlessError, TooLargeError):
            return 0.1
        playing = turns / 2e6 + (BATCHES * solving / 20 if strategy == "optimal" else 0)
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
        return self.of_batches(list(map(mean, self._runs)), self._note)


def _bought(key: str | None, probe: ShopProbe) -> Figure:
    return probe._over(
        lambda run: run.purchases.get(key, 0) if key else sum(run.purchases.values())
    )


def _buyers(key: str, probe: ShopProbe) -> Figure:
    run, stocked = probe._played, probe.game.rules.shop.stocked
    if run.reason:
        return Figure.missing("unbounded", run.reason)
    buyers = int(run._tally.buyers[stocked.index(key)]) if key in stocked else 0
    undecided = min(run.unfinished, run.games - buyers)
    return Figure.simulated(Estimate.of_share(buyers, run.games, undecided), probe._note)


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

    def first_release_erred(self, figure: Figure) -> bool:
        """It left out the poorer keeps that a final round can call for."""
        return self.game.rules.match.ending == "final-round" or super().first_release_erred(figure)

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

    @once
    def _evaluated(self) -> MatchEvaluation:
        return matches.evaluate_exactly(self.game._solver, self._strategy, self.effort.workers)

    def _win(self) -> Figure:
        if not self._exact:
            run = self._play(self.games, **self.how)
            return Figure.simulated(run._estimate, " ".join(run._how_played))
        if self._strategy == "optimal":
            return Figure.exact(self.game.solve(workers=self.effort.workers).first_player)
        return Figure.exact(self._evaluated.first_player)

    def _length(self) -> Figure:
        if not self._exact:
            return self.of_batches([run.turns for run in self.batches(self._play)])
        if math.isnan(self._evaluated.turns):
            return Figure.missing("unbounded", "a match may never end")
        return Figure.exact(self._evaluated.turns)
