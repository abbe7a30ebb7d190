"""Searching one position: its best turns, and the exact chance of a forced win."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.limits import MAX_SECONDS, require_room
from farkle_sim.core.output.result import Method
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.runtime.batch import interruptible
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.text import counted, percent

from ..rules.notation import ROLLS, write_turn
from ..search.expectiminimax import (
    MOST_DEPTH,
    MOST_LISTED,
    NODES,
    Searcher,
    search_board,
    search_turns,
)
from ..search.weights import load_weights
from ..state.position import Position, workspace_for
from ..strategies import SECONDS_A_NODE, Search
from .base import PositionResult

MOST_WITHIN = MOST_DEPTH + 1
FINEST = 2**40  # the largest denominator that a float's chance can be rounded back to
MOST_NODES, FEW_NODES = int(MAX_SECONDS / SECONDS_A_NODE), 10**5

T = TypeVar("T")


def _deepened(
    what: str,
    searcher: Searcher,
    search: Callable[[int], T],
    depths: range,
    settled: Callable[[T], bool],
    foretell: bool = True,
) -> T:
    """Search at each depth in turn, since the nodes so far foretell those of the last."""
    nodes = [1, 1]
    with progress("Searching", None):
        for depth in depths:
            if foretell and nodes[-1] > FEW_NODES:
                growth = max(math.sqrt(nodes[-1] / nodes[-3]), 1)
                seconds = SECONDS_A_NODE * nodes[-1] * growth ** (depths[-1] - depth + 1)
                require_room(what, seconds=seconds, fix="look fewer turns ahead")
            found = interruptible(functools.partial(search, depth), lambda: searcher.stop.fill(1))
            nodes.append(max(int(searcher.counts[NODES]), 1))
            if nodes[-1] > MOST_NODES:
                raise TooLargeError(
                    f"{what} needs over {MOST_NODES:,} boards; look fewer turns ahead"
                )
            if settled(found):
                break
    return found


@dataclass(frozen=True, eq=False, repr=False)
class ForcedWin(PositionResult):
    """From `Lux.odds`.

    Attributes:
        chance: Of forcing a win `within` so many turns.
        win: The same as a fraction, or None if that is too fine to recover.
    """

    within: int
    chance: float
    win: Fraction | None  # the same, unless the dice's odds make it too fine to recover

    def _data(self) -> dict[str, Any]:
        figures = {
            "win": None if self.win is None else str(self.win),
            "chance": self.chance,
            "within": self.within,
        }
        return figures | {"position": self.position.fen}

    def _tables(self) -> dict[str, Any]:
        return {"odds": [self._data()]}

    def _view(self) -> View:
        who = f"{self.position.side.title()} wins within {counted(self.within, 'turn')}"
        exactly = f"{self.chance:.12g}" if self.win is None else self.win
        facts = [(who, f"{exactly} ({percent(self.chance)})"), ("Method", "exact")]
        return View(self._title("A forced win"), facts, diagram=self.position._diagram())


def forced_win(position: Position, within: int) -> ForcedWin:
    """The evaluation sees the last turn's wins. A game still open counts against the attacker."""
    rules, stop = position.rules, np.zeros(1, np.int64)
    whole = math.lcm(*(chance.denominator for chance in rules.chances)) ** within
    searcher = Searcher.of(
        workspace_for(rules), load_weights(None).whole, max(within, 1), MOST_LISTED, stop
    )

    def chance(turns: int) -> float:
        attacking = searcher._replace(open_roll=float(turns % 2 == 0))
        return search_board(attacking, position._board, turns - 1, MOST_NODES) if turns else 0

    what = f"a search of {within} turns"
    found = _deepened(what, searcher, chance, range(within + 1), lambda found: found == 1)
    win = Fraction(round(found * whole), whole) if whole <= FINEST else None
    return ForcedWin(rules, position, within, float(found if win is None else win), win)


@dataclass(frozen=True)
class RankedTurn:
    roll: str
    turn: str
    win: float  # the chance of the player who makes it
    cost: float  # against the best for that roll


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(PositionResult):
    """From `Lux.analyse`.

    Attributes:
        turns: The best ones, each with its estimated win chance.
    """

    search: str
    turns: tuple[RankedTurn, ...]
    _shipped: bool  # the evaluation is

    @property
    def method(self) -> Method:
        return "estimated"

    @property
    def by_roll(self) -> dict[str, float]:
        """The chance after the best turn; 0 for a roll with no move."""
        rolls = [self.position.roll] if self.position.roll else ROLLS
        return {r: max((t.win for t in self.turns if t.roll == r), default=0.0) for r in rolls}

    @property
    def win(self) -> float:
        """Of the side to move."""
        chances = self.position.outcomes or ((str(self.position.roll), 1.0),)
        return sum(chance * self.by_roll[roll] for roll, chance in chances)

    @property
    def best(self) -> str | None:
        """For a roll that was given, and has a move."""
        return self.turns[0].turn if self.position.roll and self.turns else None

    def _notes(self) -> list[str]:
        refit = "The evaluation was fitted to even dice; `lux fit` makes one for these rules."
        uneven = self.rules.chances[0] != self.rules.chances[-1]
        return super()._notes() + ([refit] if self._shipped and uneven else [])

    def _data(self) -> dict[str, Any]:
        figures = {"best": self.best, "win": self.win, "by_roll": self.by_roll}
        asked = {"search": self.search, "position": self.position.fen, "roll": self.position.roll}
        return figures | {"turns": list(map(vars, self.turns))} | asked

    def _tables(self) -> dict[str, Any]:
        return {
            "turns": {
                key: [getattr(t, key) for t in self.turns]
                for key in ("roll", "turn", "win", "cost")
            }
        }

    def _view(self) -> View:
        facts = [("Best", self.best)] if self.best else []
        facts += [(f"{self.position.side.title()} wins", percent(self.win))]
        facts += [("Method", f"estimated by {self.search}")]
        rows = {
            roll: [[t.turn, percent(t.win), f"{t.cost:.2%}"] for t in self.turns if t.roll == roll]
            for roll in self.by_roll
        }
        grids = [
            Grid(f"Rolling {roll}", ["Turn", "Wins", "Cost"], some)
            for roll, some in rows.items()
            if some
        ]
        notes = [f"{roll} leaves no move, and loses." for roll, some in rows.items() if not some]
        return View(self._title("The best turns"), facts, grids, notes, self.position._diagram())


def analyse(position: Position, search: Search, top: int) -> Analysis:
    """Unlike a player, it searches each turn that it lists to its own value."""
    stop, ranked = np.zeros(1, np.int64), []
    weights, width = search._weights.whole, search.width
    searcher = Searcher.of(
        workspace_for(position.rules), weights, search._depth, search._later_width, stop
    )
    rolls = range(len(ROLLS)) if position._roll is None else [position._roll]
    done: list[list[tuple[Ints, Floats]]] = []

    def searched(depth: int) -> bool:
        """Returns whether the nodes ran out."""
        found, nodes, limit = [], 0, search.nodes or MOST_NODES
        for roll in rolls:
            found.append(search_turns(searcher, position._board, roll, depth, width, limit - nodes))
            nodes += int(searcher.counts[NODES])
        searcher.counts[NODES] = nodes
        void = any(np.isnan(values).any() for _, values in found)
        done.extend([] if void else [found])
        return void

    depths = range(1, search._depth + 1)
    if search.nodes:
        require_room(str(search), seconds=search.nodes * SECONDS_A_NODE, fix="give fewer nodes")
    _deepened(str(search), searcher, searched, depths, bool, foretell=not search.nodes)
    for roll, (turns, values) in zip(rolls, done[-1], strict=True):
        for place in np.argsort(-values.round(12), kind="stable")[:top]:
            turn, win = write_turn(int(turns[place]), position.side), float(values[place])
            ranked.append(RankedTurn(ROLLS[roll], turn, win, float(values.max()) - win))
    reached = f", to depth {len(done)}" if search.nodes else ""
    shipped = search.evaluation is None
    return Analysis(position.rules, position, f"{search}{reached}", tuple(ranked), shipped)
