"""A game, with its luck apart from its mistakes."""

import functools
import math
from dataclasses import dataclass
from typing import Any

from farkle_sim.core.output.folder import GameLog
from farkle_sim.core.output.result import Plot, columns
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import counted, number, spaced

from ..logs.daily import Day
from ..logs.log import YahtzeeLog
from ..logs.replay import LogReplay, replay
from ..solver import solver_for
from ..state.game_state import YahtzeeState
from .base import YahtzeeResult, in_words
from .rows import Decision

NOTICED = 1e-9
SLIGHT = 2  # points lost in a round


@dataclass(frozen=True, eq=False, repr=False)
class Review(YahtzeeResult):
    """From `Yahtzee.review` and `Yahtzee.daily`.

    Attributes:
        score: The points of the game.
        expected, luck, mistakes: The first plus the second less the third is the final score.
        projected: That sum, for a game that is unfinished.
        decisions: Each, with its `cost`.
        rounds: The same figures for each round.
        log: The game as text.
    """

    expected: float  # at the start
    projected: float
    luck: float
    decisions: tuple[Decision, ...]
    _replay: LogReplay

    @property
    def state(self) -> YahtzeeState:
        return self._replay.states[-1]

    @property
    def score(self) -> int:
        return self.state.total

    @property
    def mistakes(self) -> float:
        return math.fsum(decision.cost for decision in self.decisions)

    @property
    def log(self) -> str:
        return self._replay.log.text()

    @property
    def best_play(self) -> int | None:
        """In a daily game, what best play without foresight scores with the same dice."""
        return self._rivals[0]

    @property
    def foresight(self) -> int | None:
        """In a daily game, the most that can be scored."""
        return self._rivals[1]

    @functools.cached_property
    def _rivals(self) -> tuple[int, int] | tuple[None, None]:
        log, solver = self._replay.log, solver_for(self.rules)
        if log.date is None:
            return None, None
        day = Day(solver.card, log.date, log.salt)
        return day.play(solver.advisor().best)[1], day.foresight()

    @property
    def share(self) -> str | None:
        """A finished daily game in three lines, which give away no dice."""
        log = self._replay.log
        if not (log.date and self.state.done):
            return None
        lost = (row["mistakes"] for row in self.rounds)
        squares = "".join("🟦" if not cost else "🟨" if cost < SLIGHT else "⬛" for cost in lost)
        name = self.rules.label.title() + (f" ({log.salt})" if log.salt else "")
        return (
            f"Daily {name} {log.date}: {self.score:,}\n{squares}\n"
            f"Best play {self.best_play:,}, with foresight {self.foresight:,}; "
            f"{number(self.mistakes, 1)} lost to mistakes"
        )

    @functools.cached_property
    def rounds(self) -> list[dict[str, Any]]:
        rows = []
        for place, event in enumerate(e for e in self._replay.log.events if e.kind == "box"):
            own = [decision for decision in self.decisions if decision.round == place + 1]
            row = {
                "round": place + 1,
                "dice": own[-1].roll,
                "box": event.box,
                "points": event.points,
            }
            luck, lost = math.fsum(d.luck for d in own), math.fsum(d.cost for d in own)
            rows.append(row | {"luck": luck, "mistakes": lost, "expected": own[-1].expected})
        return rows

    def _data(self) -> dict[str, Any]:
        figures = "expected luck mistakes projected score best_play foresight share rounds"
        log = self._replay.log
        return self._figures(figures) | {
            "done": self.state.done,
            "date": log.date and str(log.date),
            "salt": log.salt,
            "decisions": [decision._asdict() for decision in self.decisions],
        }

    def _tables(self) -> dict[str, Any]:
        return {"decisions": columns(Decision, self.decisions), "rounds": self.rounds}

    def _files(self) -> dict[str, str | None]:
        date = self._replay.log.date
        return {f"log-{date}.txt": GameLog(self.log)} if date else {}

    def _plots(self) -> dict[str, Plot]:
        from .plots import expected_by_decision

        title = self._title("The expected final score through the game")
        return (
            {"course": lambda ax: expected_by_decision(ax, self.expected, self.decisions, title)}
            if self.decisions
            else {}
        )

    def _view(self) -> View:
        date, done = self._replay.log.date, self.state.done
        left = "" if done else f", with {counted(len(self.state.open), 'box', 'boxes')} still open"
        luck = f"{'+' if self.luck >= 0 else '-'} {number(abs(self.luck))} luck"
        split = f"{number(self.expected)} at the start {luck} - {number(self.mistakes)} mistakes"
        facts = [
            ("Score", f"{self.score:,}{left}"),
            ("Made of" if done else "Expected", f"{split} = {number(self.projected)}"),
        ]
        if date:
            facts.append(("Best play", f"{self.best_play:,}; with foresight {self.foresight:,}"))
        rounds = [
            [str(row["round"]), row["dice"], row["box"], str(row["points"])]
            + [number(row[figure]) for figure in ("luck", "mistakes", "expected")]
            for row in self.rounds
        ]
        wrong = sorted((each for each in self.decisions if each.cost), key=lambda each: -each.cost)
        mistakes = [[str(d.round), d.roll, d.played, d.best, number(d.cost)] for d in wrong]
        heads = ["Round", "Dice", "Box", "Points", "Luck", "Mistakes", "Expected"]
        grids = [
            Grid("Rounds", heads, rounds, labels=3),
            Grid("Mistakes", ["Round", "Roll", "Played", "Best", "Cost"], mistakes, labels=4),
        ]
        title = self._title(f"The daily game of {date}" if date else "Review")
        return View(
            title, facts, [grid for grid in grids if grid.rows], [self.share] if self.share else []
        )


def review(log: YahtzeeLog) -> Review:
    game, advisor = replay(log), solver_for(log.rules).advisor()
    values, decisions = [advisor.expected(game.states[0])], []
    for event, before, after in zip(game.log.events, game.states, game.states[1:], strict=False):
        best = advisor.best(before) if before.roll else None
        values.append(advisor.expected(after))
        if best is not None:
            waiting, rolled, chosen = values[-3:]
            cost = rolled - chosen if rolled - chosen > NOTICED else 0.0
            played = event.box or event.faces or ()
            decisions.append(
                Decision(
                    len(before.scores) + 1,
                    event.line,
                    spaced(before.roll),
                    rolled - waiting,
                    in_words(played),
                    in_words(best if cost else played),
                    cost,
                    chosen,
                )
            )
    # Rolls and decisions take turns, so every other change is luck.
    luck = math.fsum(b - a for a, b in zip(values[::2], values[1::2], strict=False))
    return Review(log.rules, values[0], values[-1], luck, tuple(decisions), game)
