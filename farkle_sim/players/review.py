"""What each player of a playtest loses against best play, how, and how lucky they were."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints, sums
from farkle_sim.core.output.result import Method, Plot, RuledResult
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import counted, number, plus_minus
from farkle_sim.games.farkle.rules.schema import Rules

from .judging import HABITS, NO_PURCHASE, WRONG_PURCHASE, judge
from .per_turn import SLIP, means
from .playtest import Source, read_playtest
from .rolls import FARKLED
from .yardsticks import best_yardstick

SHOWN_PLAYERS, SHOWN_HABITS = 30, 3


@dataclass(frozen=True, eq=False, repr=False)
class PlaytestReview(RuledResult[Rules]):
    """From `review`. Losses and luck are in points, for the rolls in the log.

    Attributes:
        players: For each, their `name`, `turns`, `points_per_turn`, `loss_per_turn` with its 95%
            `interval`, `luck_per_turn`, share of turns that `farkle`, and costliest `habits`.
        log: The name of the file.
        yardstick: What best play is for, in words.
    """

    log: str
    yardstick: str
    players: list[dict[str, Any]]
    _remarks: list[str]
    _exact: bool

    @property
    def method(self) -> Method:
        return "exact" if self._exact else "estimated"

    def _data(self) -> dict[str, Any]:
        return self._figures("players log yardstick")

    def _tables(self) -> dict[str, Any]:
        players = [
            {key: value for key, value in row.items() if key not in ("habits", "interval")}
            | dict(zip(("loss_low", "loss_high"), row["interval"], strict=True))
            for row in self.players
        ]
        habits = [{"name": row["name"]} | habit for row in self.players for habit in row["habits"]]
        keys = "name", "habit", "loss_per_turn", "times", "worst_line"
        return {"review": players, "habits": {key: [row[key] for row in habits] for key in keys}}

    @property
    def _busiest(self) -> list[dict[str, Any]]:
        many = len(self.players) > SHOWN_PLAYERS
        rows = sorted(self.players, key=lambda row: -row["turns"]) if many else self.players
        return rows[:SHOWN_PLAYERS]

    def _plots(self) -> dict[str, Plot]:
        from .plots import skill_and_luck

        title = self._title(f"Skill and luck in {self.log}")
        return {"skill-and-luck": lambda ax: skill_and_luck(ax, self._busiest, title)}

    def _notes(self) -> list[str]:
        hidden = len(self.players) - len(self._busiest)
        shorter = [f"{counted(hidden, 'player')} with fewer turns: see --json or --out."]
        return self._remarks + (shorter if hidden else [])

    def _view(self) -> View:
        players = [
            [
                row["name"],
                f"{row['turns']:,}",
                number(row["points_per_turn"], 0),
                plus_minus(row["loss_per_turn"], row["interval"][1] - row["loss_per_turn"], 1),
                f"{round(row['luck_per_turn'], 1) + 0.0:+,.1f}",
                f"{row['farkle']:.0%}",
            ]
            for row in self._busiest
        ]
        habits = [
            [
                "" if place else row["name"],
                habit["habit"],
                number(habit["loss_per_turn"], 1),
                f"{habit['times']:,}",
                f"{habit['worst_line']}",
            ]
            for row in self._busiest
            for place, habit in enumerate(row["habits"][:SHOWN_HABITS])
        ]
        grids = [
            Grid(
                "Points a turn", ["Player", "Turns", "Scored", "Lost", "Luck", "Farkles"], players
            ),
            Grid("Costliest habits", ["Player", "Habit", "Lost", "Times", "Worst line"], habits, 2),
        ]
        how = (
            "exact for these rolls"
            if self._exact
            else "estimated, as very large turns have only rough values"
        )
        facts = [
            ("Lost", f"what their choices gave up against best play {self.yardstick}"),
            ("Luck", "what their dice gave them beyond the average"),
            ("Method", f"{how}; ± is a 95% interval for their usual play"),
        ]
        return View(self._title(f"A review of {self.log}"), facts, [g for g in grids if g.rows])


def review(
    log: str | PathLike[str], rules: Source = None, *, workers: int | None = None
) -> PlaytestReview:
    """What each player of a Farkle log loses a turn, their costliest habits, and their luck.

    Args:
        log: A CSV or JSON Lines file with a row for each roll: `player`, `turn`, `roll`, `kept` and
            `action`.
        rules: As for `Farkle`, or a game. A `ShopGame` says that the log is of the ten-bank game,
            even if nobody buys anything.
        workers: How many cores to use; by default all. It never changes the result.

    Example:
        >>> [round(player["loss_per_turn"]) for player in fs.review(fs.sample_log()).players]
        [83, 103, 21]
    """
    played = read_playtest(log, rules)
    yardstick, turns, count = best_yardstick(played, workers), played.turns, len(played.players)
    judged, owner = judge(played, yardstick), turns.player[played.turn]
    mistakes: tuple[Any, ...] = owner, judged.habit, judged.loss, played.line
    by_turn = sums(played.turn, judged.loss)
    if yardstick.visit_losses is not None:
        visits, lost = played.visits, yardstick.visit_losses
        habit = np.where(visits.total == visits.total_after, NO_PURCHASE, WRONG_PURCHASE)
        shopping = visits.player, habit, lost, visits.line
        mistakes = tuple(map(np.concatenate, zip(mistakes, shopping, strict=True)))
        by_line = np.argsort(played.line)
        by_turn[played.turn[by_line[np.searchsorted(played.line[by_line], visits.line)]]] += lost
    losses = means(turns.player, by_turn, count, SLIP * played.solver.turn.roll_points)
    n_turns = np.bincount(turns.player)
    farkles = owner, played.decisions.chosen[played.decision] == FARKLED
    points, luck, farkle = (
        (sums(*pair) / n_turns).tolist()
        for pair in ((turns.player, turns.points), (owner, judged.luck), farkles)
    )
    habits = _habits(n_turns, *mistakes)
    players = [
        {
            "name": name,
            "turns": int(n_turns[n]),
            "points_per_turn": points[n],
            "loss_per_turn": losses[n].value,
            "interval": (float(np.maximum(losses[n].low, 0)), losses[n].high),
            "luck_per_turn": luck[n],
            "farkle": farkle[n],
            "habits": habits[n],
        }
        for n, name in enumerate(played.players)
    ]
    return PlaytestReview(
        played.rules, played.name, yardstick.about, players, played.notes, yardstick.is_exact
    )


def _habits(
    turns: Ints, player: Ints, habit: Ints, loss: Floats, line: Ints
) -> list[list[dict[str, Any]]]:
    """[player] the costliest first."""
    worst_first = np.argsort(-loss, kind="stable")[: np.count_nonzero(loss)]
    keys, worst, which, times = np.unique(
        (player * len(HABITS) + habit)[worst_first],
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    lost = sums(which, loss[worst_first])
    found: list[list[dict[str, Any]]] = [[] for _ in turns]
    for place in np.argsort(-lost, kind="stable").tolist():
        own, kind = divmod(int(keys[place]), len(HABITS))
        found[own].append(
            {
                "habit": HABITS[kind],
                "loss_per_turn": float(lost[place] / turns[own]),
                "times": int(times[place]),
                "worst_line": int(line[worst_first[worst[place]]]),
            }
        )
    return found
