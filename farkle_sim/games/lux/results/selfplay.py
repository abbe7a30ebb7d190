"""Many games between two players."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.jit.arrays import Ints
from farkle_sim.core.limits import whole
from farkle_sim.core.output.folder import Saved
from farkle_sim.core.output.kinds import Simulation
from farkle_sim.core.output.result import Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.runtime.batch import MAX_SAMPLES, choose_seed
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.core.stats.estimate import Estimate, share
from farkle_sim.core.text import counted, number, percent

from ..rules.notation import ROLLS, SIDES, write_turn
from ..rules.schema import LuxRules
from ..simulate.games import LuxTally, play, usual_games
from ..state.position import Position
from ..strategies import Player, resolved
from ..tables.moves import ENDINGS, UNFINISHED
from .base import LuxResult
from .records import FILE, MOST_RECORDS, LuxReplay, Record, to_json


@dataclass(frozen=True, eq=False, repr=False)
class SelfPlay(Simulation, LuxResult):
    """From `Lux.selfplay`.

    Attributes:
        seed: It gives the same result again.
        white_wins, black_wins, unfinished: The share of the `games` that ended each way.
        endings: How the games were won.
        records: The first games.
    """

    white: str
    black: str
    seed: int
    _tally: LuxTally

    @property
    def games(self) -> int:
        return int(self._tally.counts.sum())

    @functools.cached_property
    def _start(self) -> Position:
        return Position(rules=self.rules)

    @property
    def _won(self) -> Ints:
        """[first roll, White or Black, ending]"""
        finished = self._tally.counts[:, :, :UNFINISHED]
        return finished if self._start.side == "white" else finished[:, ::-1]

    @property
    def _estimate(self) -> Estimate:
        return Estimate.of_share(int(self._won[:, 0].sum()), self.games)

    @property
    def white_wins(self) -> float:
        return self._estimate.value

    @property
    def black_wins(self) -> float:
        return int(self._won[:, 1].sum()) / self.games

    @property
    def unfinished(self) -> float:
        return (self.games - int(self._won.sum())) / self.games

    @property
    def endings(self) -> dict[str, float]:
        shares = self._tally.counts.sum(axis=(0, 1)) / self.games
        return dict(zip(ENDINGS, shares.tolist(), strict=True))

    @property
    def lengths(self) -> Distribution:
        """The `Distribution` of finished games, in turns. A last roll with no move is one."""
        return self._tally.lengths

    @property
    def turns(self) -> float:
        """The mean length of all the games. The rules stop an unfinished one at `max_turns`."""
        return self._length.value

    @property
    def _length(self) -> Estimate:
        most, stopped = self.rules.max_turns, self.games - int(self._won.sum())
        every = self.lengths.pooled(Distribution.of(np.array([most]), np.array([stopped])))
        return Estimate.of_mean(every) if not stopped else Estimate.of_bounded_mean(every, 1, most)

    @functools.cached_property
    def records(self) -> tuple[Record, ...]:
        names = self.white, self.black
        return tuple(Record.of(names, self._start.side, moves) for moves in self._tally.records)

    def replay(self, game: int = 1) -> LuxReplay:
        """One of the `records`, turn by turn.

        Args:
            game: Which, from 1.

        Example:
            >>> fs.Lux().selfplay("greedy", "random", games=2, seed=1).replay(1).ending
            'king captured'
        """
        return LuxReplay.of(
            self.rules, self.records[whole("the game", game, 1, len(self.records)) - 1]
        )

    @functools.cached_property
    def first_turns(self) -> list[dict[str, Any]]:
        """For each first roll: its legal turns, the one most played, and White's wins."""
        rows = []
        for roll, name in enumerate(ROLLS):
            games = int(self._tally.counts[roll].sum())
            played = [(n, turn) for (r, turn), n in self._tally.openings.items() if r == roll]
            times, usual = max(played, default=(0, 0))
            rows.append(
                {"roll": name, "games": games, "legal_turns": len(self._start.turns(name))}
                | {
                    "usual_turn": write_turn(usual, self._start.side),
                    "usual_share": times / max(games, 1),
                }
                | Estimate.of_share(int(self._won[roll, 0].sum()), games).row("white_wins")
            )
        return rows

    def _data(self) -> dict[str, Any]:
        figures = "white_wins black_wins unfinished stderr interval endings turns first_turns"
        return self._figures(f"{figures} white black games seed")

    def _tables(self) -> dict[str, Any]:
        won = self._won.sum(axis=0)
        endings = [
            {"winner": side, "ending": ENDINGS[ending]}
            | Estimate.of_share(int(n), self.games).row("share")
            for side, by_ending in zip(SIDES, won, strict=True)
            for ending, n in enumerate(by_ending)
        ]
        lengths = {"turns": self.lengths.values, "games": self.lengths.weights}
        return {"endings": endings, "first-turns": self.first_turns, "lengths": lengths}

    def _files(self) -> dict[str, str | None]:
        return {FILE: Saved(to_json(self.rules, self.records)) if self.records else None}

    def _plots(self) -> dict[str, Plot]:
        from farkle_sim.core.plots.histogram import histogram

        title = self._title(f"Game lengths of {self.white} against {self.black}")
        plots: dict[str, Plot] = {
            "lengths": lambda ax: histogram(ax, None, self.lengths, title=title, x="Turns")
        }
        return plots if self.unfinished < 1 else {}

    def _view(self) -> View:
        black = Estimate.of_share(int(self._won[:, 1].sum()), self.games)
        ended = [f"{name} {percent(part)}" for name, part in self.endings.items() if part]
        facts = [
            (f"White ({self.white})", share(self._estimate)),
            (f"Black ({self.black})", share(black)),
            (
                "Unfinished",
                f"{percent(self.unfinished)}, after {counted(self.rules.max_turns, 'turn')}",
            ),
            ("Endings", ", ".join(ended)),
            ("Turns a game", number(self.turns)),
            ("Method", f"simulated with 95% intervals, seed {self.seed}"),
        ]
        rows = [
            [
                row["roll"],
                f"{row['usual_turn'] or 'no move'} ({row['usual_share']:.0%})",
                f"{row['legal_turns']:,}",
                f"{row['games']:,}",
                share(Estimate(row["white_wins"], row["stderr"], row["low"], row["high"])),
            ]
            for row in self.first_turns
            if row["games"]
        ]
        columns = ["Roll", "Most played", "Legal turns", "Games", "White wins"]
        grid = Grid("By the first roll", columns, rows, labels=2)
        return View(self._title(counted(self.games, "game")), facts, [grid])


def selfplay(
    rules: LuxRules,
    white: Player,
    black: Player,
    games: float | None,
    seed: int | None,
    workers: int | None,
    records: int = 0,
) -> SelfPlay:
    players, seed = [resolved(white), resolved(black)], choose_seed(seed)
    count = usual_games(players) if games is None else whole("games", games, 1, MAX_SAMPLES)
    order = players if Position(rules=rules).side == "white" else players[::-1]
    tally = play(rules, order, count, seed, workers, whole("records", records, 0, MOST_RECORDS))
    return SelfPlay(rules, name_of(players[0]), name_of(players[1]), seed, tally)
