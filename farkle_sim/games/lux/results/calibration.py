"""An evaluation on fresh games: whether its chances come true, and what pieces are worth."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints, sums
from farkle_sim.core.output.folder import Copy, Saved
from farkle_sim.core.output.result import Method, Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.stats.estimate import Estimate, cycle_moments, share
from farkle_sim.core.text import counted, number, percent

from ..rules.schema import LuxRules
from ..search.evaluation import evaluations, features_of
from ..search.weights import Weights
from ..simulate.fitting import RANDOM_OPENING, Sample, self_play
from ..state.position import workspace_for
from ..strategies import Search
from ..tables.board import Board
from .base import LuxResult

BINS = 10
FEWEST_UPSETS = 10
MOST_BOARDS = 50_000
FILE = "evaluation.toml"


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(LuxResult):
    """From `Lux.calibrate` and `Lux.fit`.

    Attributes:
        evaluation: The weights, which `Search` takes.
        brier: The mean squared error of its win chances.
        bins: Its win chances beside how often those boards were won.
        pieces: What each piece is worth.
    """

    evaluation: Weights
    games: int
    seed: int
    brier: float  # the mean squared error of its chances; a coin's is 0.25
    bins: tuple[dict[str, float], ...]
    pieces: tuple[dict[str, Any], ...]
    unfinished: int  # games, which have no result to judge by
    _new: bool = False  # the evaluation was just fitted, and is in no file yet

    @property
    def method(self) -> Method:
        return "simulated"

    @property
    def error(self) -> float:
        """The mean gap between the chance given and the share won, over all boards."""
        gaps = [abs(row["predicted"] - row["won"]) for row in self.bins]
        return float(np.average(gaps, weights=[row["boards"] for row in self.bins]))

    def _data(self) -> dict[str, Any]:
        figures = self._figures("brier error bins pieces games seed unfinished")
        return figures | {"weights": dict(self.evaluation.weights)}

    def _notes(self) -> list[str]:
        left_out = f"{counted(self.unfinished, 'game')} had no winner, so the figures lack them."
        return super()._notes() + ([left_out] if self.unfinished else [])

    def _tables(self) -> dict[str, Any]:
        return {"calibration": list(self.bins), "pieces": list(self.pieces)}

    def _files(self) -> dict[str, str | None]:
        return {FILE: (Saved if self._new else Copy)(self.evaluation.to_toml())}

    def _plots(self) -> dict[str, Plot]:
        from .plots import calibration_plot

        title = self._title("The evaluation on fresh games")
        return {"calibration": lambda ax: calibration_plot(ax, self.bins, title)}

    def _view(self) -> View:
        facts = [("Fitted to", self.evaluation.about)] if self.evaluation.about else []
        facts += [
            ("Mean gap", f"{100 * self.error:.1f} percentage points, between predicted and won"),
            ("Brier score", f"{self.brier:.4f}, where a coin has 0.25"),
            (
                "Method",
                f"{self.games:,} fresh games of search, with 95% intervals, seed {self.seed}",
            ),
        ]
        bins = [
            [
                percent(r["predicted"]),
                share(Estimate(r["won"], r["stderr"], r["low"], r["high"])),
                f"{r['boards']:,}",
            ]
            for r in self.bins
        ]
        pieces = [[r["piece"], number(r["pawns"], 1), percent(r["win"])] for r in self.pieces]
        grids = [
            Grid("What the pieces are worth", ["Piece", "In pawns", "Wins, from even"], pieces),
            Grid("Calibration", ["Predicted", "Won", "Boards"], bins, labels=0),
        ]
        return View(self._title("The evaluation"), facts, grids)


def calibrate(
    rules: LuxRules, weights: Weights, games: int, seed: int, workers: int | None
) -> Calibration:
    sample = self_play(rules, Search(evaluation=weights), games, RANDOM_OPENING, seed, workers)
    chances = evaluations(sample.boards, workspace_for(rules), weights.whole)
    brier = float(np.mean((chances - sample.won) ** 2))
    found = _bins(sample, chances), _pieces(rules, weights, sample)
    return Calibration(rules, weights, games, seed, brier, *found, games - len(sample.lengths))


def _bins(sample: Sample, chances: Floats) -> tuple[dict[str, float], ...]:
    """The boards of one game share its result, so the games are what is independent."""
    games, rows = np.repeat(np.arange(len(sample.lengths)), sample.lengths), []
    places = np.minimum(chances * BINS, BINS - 1).astype(np.int64)
    for inside in (places == place for place in np.unique(places)):
        won = Estimate.of_rate(cycle_moments(sums(games, sample.won * inside), sums(games, inside)))
        seen = len(np.unique(games[inside]))
        if seen * won.value * (1 - won.value) < FEWEST_UPSETS:  # too few for a normal interval
            won = Estimate.of_share(won.value * seen, seen)
        within = {"low": max(won.low, 0), "high": min(won.high, 1), "boards": int(inside.sum())}
        rows.append({"predicted": float(chances[inside].mean())} | won.row("won") | within)
    return tuple(rows)


def _pieces(rules: LuxRules, weights: Weights, sample: Sample) -> tuple[dict[str, Any], ...]:
    """What taking a piece off a board does to the log odds, with all that it covers and attacks."""
    boards, rolls, workspace = (
        sample.boards[:MOST_BOARDS],
        sample.rolls[:MOST_BOARDS],
        workspace_for(rules),
    )
    fields = Board._make(boards.T)
    queens = fields.diagonal & fields.straight
    kinds = {"pawn": fields.pawns, "knight": fields.knights, "bishop": fields.diagonal & ~queens}
    kinds |= {"rook": fields.straight & ~queens, "queen": queens}
    before, undecided = features_of(boards, rolls, workspace)
    worth = {}
    for name, kind in kinds.items():
        losses = []
        for side, sign in ((fields.own, 1), (fields.foe, -1)):
            piece = _one_of(np.asarray(kind & side)) * (
                np.bitwise_count(np.asarray(side).view(np.uint64)) > 2
            )
            without = boards & ~piece[:, None]
            without[:, -1] = fields.light
            after, still = features_of(without, rolls, workspace)
            losses.append(
                sign * (before - after)[(piece != 0) & (undecided & still > 0)] @ weights.values
            )
        worth[name] = float(np.concatenate(losses).mean()) if sum(map(len, losses)) else np.nan
    pawn = worth["pawn"] or np.nan
    return tuple(
        {
            "piece": name,
            "log_odds": odds,
            "pawns": odds / pawn,
            "win": (1 + math.tanh(odds / 2)) / 2,
        }
        for name, odds in worth.items()
    )


def _one_of(pieces: Ints) -> Ints:
    """Of each set of squares, a different one from board to board; 0 for none."""
    present = pieces[:, None] >> np.arange(64) & 1
    wanted = np.arange(len(pieces)) % np.maximum(present.sum(axis=1), 1)
    found: Ints = pieces & 1 << (np.cumsum(present, axis=1) > wanted[:, None]).argmax(axis=1)
    return found
