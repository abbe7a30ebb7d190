"""A strategy's final scores: exact, or simulated."""

import functools
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Words
from ..core.batch import MAX_SAMPLES, choose_seed, choose_workers, run_batch
from ..core.cluster import Rebuilt
from ..core.distribution import Distribution
from ..core.errors import InputError
from ..core.estimate import Estimate, Sampled, stop_at
from ..core.limits import whole
from ..core.names import name_of
from ..core.result import Method, Plot
from ..core.streams import generator
from ..core.view import Grid, View, counted, interval_text, number, percent, spaced
from .games import Tally, play_games
from .result import YahtzeeResult, in_words
from .rules import YahtzeeRules
from .solver import Solver, solver_for, strategy_name
from .state import Faces, YahtzeeState, new_game
from .table import Card

Strategy = str | Callable[[YahtzeeState], Faces | str]

CHUNK, DEFAULT_GAMES = 2**19, 1_000_000
CHUNK_BY_STATE, DEFAULT_GAMES_BY_STATE = 50, 1000
QUANTILES = 0.05, 0.25, 0.5, 0.75, 0.95


@dataclass(frozen=True, eq=False, repr=False)
class Scored(YahtzeeResult):
    strategy: str
    _solver: Solver

    @property
    @abstractmethod
    def _tally(self) -> Tally: ...

    @property
    def distribution(self) -> Distribution:
        """Of the final score."""
        return self._tally.scores

    @property
    def boxes(self) -> list[dict[str, Any]]:
        """For each box, its mean score and the chance that it holds 0."""
        card, chances = self._solver.card, self._tally.entries / self.distribution.weights.sum()
        box, points = np.array(card.entries).T
        means, zeros = (np.bincount(box, chances * each).tolist() for each in (points, points == 0))
        rows = zip(card.names, means, zeros, strict=True)
        return [{"box": name, "mean": mean, "zero": zero} for name, mean, zero in rows]

    def _spread(self) -> dict[str, Any]:
        scores = self.distribution
        quantiles = {str(share): scores.quantile(share) for share in QUANTILES}
        return {
            "sd": scores.sd,
            "median": quantiles["0.5"],
            "quantiles": quantiles,
            "boxes": self.boxes,
        }

    def _spread_fact(self) -> tuple[str, str]:
        low, median, high = map(self.distribution.quantile, (0.05, 0.5, 0.95))
        deviation = f"standard deviation {number(self.distribution.sd, 4)}"
        return "Spread", f"5% below {low:,}, median {median:,}, 5% above {high:,}; {deviation}"

    def _box_grid(self) -> Grid:
        rows = [[row["box"], number(row["mean"]), percent(row["zero"])] for row in self.boxes]
        bonuses = self.distribution.mean - sum(row["mean"] for row in self.boxes)
        return Grid("Boxes", ["Box", "Mean", "Zero"], [*rows, ["bonuses", number(bonuses), ""]])

    def _tables(self) -> dict[str, Any]:
        return {"final-scores": self.distribution.to_frame(), "boxes": self.boxes}

    def _plots(self) -> dict[str, Plot]:
        from ..core.plotting import histogram

        both = (self.distribution, None) if self.method == "exact" else (None, self.distribution)
        title = self._title(f"Final scores of {self.strategy} play")
        return {"final-scores": lambda ax: histogram(ax, *both, title=title)}


@dataclass(frozen=True, eq=False, repr=False)
class YahtzeeSolution(Scored):
    """The distribution takes some seconds more, and is worked out when it is first asked for."""

    expected: float
    _in_full: bool  # whether the distribution is shown

    @property
    def _tally(self) -> Tally:
        return self._solver.exact(self.strategy)

    @functools.cached_property
    def openings(self) -> list[dict[str, Any]]:
        """For each first roll of the game, the likeliest first, what to do with it."""
        judge, start = self._solver.judge(self.strategy), new_game(self._solver.card)
        return [
            {
                "roll": spaced(roll),
                "chance": chance,
                "action": in_words(judge.best(start.step(roll))),
            }
            for roll, chance in sorted(start.outcomes, key=lambda outcome: -round(outcome[1], 12))
        ]

    def _data(self) -> dict[str, Any]:
        data = {"expected": self.expected, "strategy": self.strategy}
        return data | (self._spread() if self._in_full else {})

    def _tables(self) -> dict[str, Any]:
        return super()._tables() | {"openings": self.openings}

    def _view(self) -> View:
        title = self._title(f"{self.strategy.capitalize()} play")
        facts = [("Expected", f"{number(self.expected, 4)} points"), ("Method", self.method)]
        if self._in_full:
            return View(title, [facts[0], self._spread_fact(), facts[1]], [self._box_grid()])
        rows = [[row["roll"], row["action"]] for row in self.openings[:12]]
        grid = Grid("The likeliest first rolls", ["Roll", "Best"], rows, labels=2)
        return View(title, facts, [grid], ["Ask for the distribution to see the spread of scores."])


def evaluate(solver: Solver, strategy: Strategy) -> YahtzeeSolution:
    if callable(strategy):
        raise InputError("only a built-in strategy has an exact score; simulate a function")
    name = strategy_name(strategy)
    expected = solver.expected if name == "optimal" else solver.exact(name).scores.mean
    return YahtzeeSolution(solver.rules, name, solver, expected, True)


@dataclass(frozen=True, eq=False, repr=False)
class YahtzeeSimulation(Scored, Sampled):
    seed: int
    _counts: Tally
    _built_in: bool  # the strategy is

    @property
    def method(self) -> Method:
        return "simulated"

    @property
    def _tally(self) -> Tally:
        return self._counts

    @functools.cached_property
    def _estimate(self) -> Estimate:
        """The exact spread takes seconds to find, so it serves only where the sample cannot."""
        found = _mean(self._solver.card, self._counts)
        if found.has_interval or not self._built_in:
            return found
        return Estimate.of_known(self.distribution, self._solver.exact(self.strategy).scores)

    @property
    def games(self) -> int:
        return int(self.distribution.weights.sum())

    @property
    def mean(self) -> float:
        return self._estimate.value

    def _data(self) -> dict[str, Any]:
        return self._figures("mean stderr interval seed games strategy") | self._spread()

    def _view(self) -> View:
        facts = [
            ("Mean", f"{number(self.mean)} points (standard error {number(self.stderr)})"),
            ("95% interval", interval_text(self._estimate)),
            self._spread_fact(),
            ("Method", f"simulated, seed {self.seed}"),
        ]
        title = self._title(f"{counted(self.games, 'game')} of {self.strategy} play")
        return View(title, facts, [self._box_grid()])


def simulate(
    solver: Solver,
    strategy: Strategy,
    games: float | None,
    seed: int | None,
    workers: int | None,
    precision: float | None,
) -> YahtzeeSimulation:
    count = None if games is None else whole("games", games, 1, MAX_SAMPLES)
    precise, seed, workers = stop_at(precision), choose_seed(seed), choose_workers(workers)
    if callable(strategy):
        chunk, default, workers = CHUNK_BY_STATE, DEFAULT_GAMES_BY_STATE, 1
    else:
        strategy = strategy_name(strategy)
        solver.tables(strategy, workers)
        chunk, default = CHUNK, DEFAULT_GAMES
    tally = run_batch(
        Rebuilt(_player, solver.rules, strategy),
        Tally.merged,
        samples=count or default * (1000 if precise else 1),
        chunk=chunk,
        seed=seed,
        workers=workers,
        enough=precise and (lambda tally: precise(tally.scores, _mean(solver.card, tally))),
    )
    return YahtzeeSimulation(
        solver.rules, name_of(strategy), solver, seed, tally, not callable(strategy)
    )


def largest_prize(card: Card) -> int:
    """The most that one roll can add to the final score."""
    return int(card.scores.points.max()) + max(card.jokers.bonus, card.rules.upper.bonus)


def _mean(card: Card, tally: Tally) -> Estimate:
    return Estimate.of_mean(tally.scores, largest_prize(card))


def _player(rules: YahtzeeRules, strategy: Strategy) -> Callable[[Words, int], Tally]:
    solver = solver_for(rules)
    if callable(strategy):
        return functools.partial(_play_by_state, solver.card, strategy)
    return functools.partial(play_games, solver.card, solver.tables(strategy))


def _play_by_state(
    card: Card, strategy: Callable[[YahtzeeState], Faces | str], rng: Words, count: int
) -> Tally:
    dice, totals = generator(rng), []
    entries = dict.fromkeys(card.entries, 0)
    for _ in range(count):
        state = new_game(card)
        while not state.done:
            thrown = dice.choices(
                range(1, 7), card.rules.weights, k=card.rules.dice - len(state.held)
            )
            state = state.step(thrown)
            state = state.step(strategy(state))
        totals.append(state.total)
        for entry in enumerate(state.scores.values()):
            entries[entry] += 1
    return Tally(Distribution.tally(np.array(totals)), np.array(list(entries.values())))
