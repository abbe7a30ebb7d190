"""Best play on both sides of a match: who wins, what would be fair, and when to bank."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.limits import whole
from ...core.result import Method, Plot
from ...core.view import Grid, View, counted, percent
from .bank_maps import bank_scores
from .duel import Duel
from .head_starts import HeadStarts, head_starts
from .result import MatchResult
from .situation import Situation
from .solver import MatchSolver
from .state import Position

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAP_TOTALS = 50  # on each axis
SHOWN_SHARES = (0, 0.25, 0.5, 0.75, 0.9)  # of the target


@dataclass(frozen=True, eq=False, repr=False)
class MatchSolution(MatchResult):
    """A `seat` is 0 for the first player and 1 for the second."""

    _solver: MatchSolver
    _duel: Duel

    @property
    def method(self) -> Method:
        return "exact"

    @property
    def first_player(self) -> float:
        """Their chance of winning. A tie counts as half a win."""
        return self._duel.chance(self._solver.start)

    @property
    def edge(self) -> float:
        """How far that is above one half."""
        return self.first_player - 0.5

    @property
    def error(self) -> float:
        """The most that any chance can be off."""
        return self._duel.error

    @functools.cached_property
    def _head_starts(self) -> HeadStarts:
        return head_starts(self._solver)

    @property
    def fair_head_start(self) -> int:
        """The second player's that comes nearest to an even match. Below 0, it is the first's."""
        return self._head_starts.fairest[0]

    def win_chance(self, me: int, rival: int, seat: int = 0) -> float:
        """As that seat begins a turn with all its uses. A total above a head start has opened."""
        position = self._position(me, rival, seat)
        return self._solver.duel(position).chance(position)

    def bank_at(self, me: int, rival: int, seat: int = 0) -> tuple[int | None, ...]:
        """For 1, 2, ... dice to roll, the least turn score to bank, once both have opened."""
        position = self._position(me, rival, seat)
        own, other = np.array([[me], [rival]], np.int64)
        scores = bank_scores(self._solver.duel(position), position.mover, own, other)
        return tuple(_whole(scores[:, 0]))

    def _position(self, me: int, rival: int, seat: int) -> Position:
        short = [whole("a total", total, 0, self._lineup.target - 1) for total in (me, rival)]
        return Situation(short[0], short[1], seat).position(self._lineup)

    @property
    def _seats(self) -> range:
        return range(1 if self._duel.course.mirrored else 2)

    def _totals(self, p: int) -> Ints:
        """Those that the maps show: round ones if there are any."""
        course = self._duel.course
        least = course.count[p] / MAP_TOTALS * course.grain[p]
        steps = (n * 10**power for power in range(12) for n in (1, 2, 5))
        stride = -(-next(step for step in steps if step >= least) // course.grain[p])
        return course.points(p, np.arange(0, course.count[p], stride))

    @functools.cached_property
    def _maps(self) -> list[tuple[Floats, Floats]]:
        """For each seat, [total, rival's total] its chance, and [dice - 1, the same] its banks."""
        course, maps = self._duel.course, []
        for p in self._seats:
            own, rival = np.meshgrid(self._totals(p), self._totals(1 - p), indexing="ij")
            wins = self._duel.wins[p][course.levels[p] - 1, course.levels[1 - p] - 1]
            banks = bank_scores(self._duel, p, own.ravel(), rival.ravel())
            chances = wins[course.number(p, own), course.number(1 - p, rival)]
            maps.append((chances, banks.reshape(-1, *own.shape)))
        return maps

    def _data(self) -> dict[str, Any]:
        points, chance = self._head_starts.fairest
        data = {"first_player": self.first_player, "edge": self.edge, "error": self.error}
        return data | {"fair_head_start": points, "first_player_if_fair": chance} | self._players()

    def _tables(self) -> dict[str, Any]:
        import pandas as pd

        frames = []
        for p, (chances, banks) in enumerate(self._maps):
            own, rival = np.meshgrid(self._totals(p), self._totals(1 - p), indexing="ij")
            columns: dict[str, Any] = {"player": self._lineup.players[p].name, "me": own.ravel()}
            columns |= {"rival": rival.ravel(), "win_chance": chances.ravel()}
            for dice, scores in enumerate(banks, 1):
                columns[f"bank_at_{dice}"] = pd.array(_whole(scores.ravel()), "Int64")
            frames.append(pd.DataFrame(columns))
        curve = {"head_start": self._head_starts.points, "first_player": self._head_starts.chances}
        return {"strategy": pd.concat(frames, ignore_index=True), "head-starts": curve}

    def plot_banks(self, dice: int = 3, seat: int = 0, ax: "Axes | None" = None) -> "Axes":
        """The map of when to bank with that many dice to roll."""
        from .plots import bank_map

        p = whole("the seat", seat, 0, 1) % len(self._seats)
        banks = self._maps[p][1]
        dice = whole("the number of dice", dice, 1, len(banks))
        title = self._title(f"When {self._who(p)} with {counted(dice, 'die', 'dice')} to roll")
        return bank_map(ax, self._totals(p), self._totals(1 - p), banks[dice - 1], title)

    def _who(self, p: int) -> str:
        return f"{self._lineup.players[p].name} banks" if len(self._seats) > 1 else "to bank"

    def _plots(self) -> dict[str, Plot]:
        from .plots import chance_map, head_start_plot

        plots: dict[str, Plot] = {}
        for p in self._seats:
            counts = range(1, self._lineup.players[p].rules.dice_count + 1)
            for dice in sorted(counts, key=lambda dice: dice != 3):
                name = f"bank-map-{dice}" + "-second" * p
                plots[name] = functools.partial(self.plot_banks, dice, p)
        mover = "the player" if len(self._seats) == 1 else self._lineup.players[0].name
        chances = self._totals(0), self._totals(1), self._maps[0][0]
        plots["win-chance"] = lambda ax: chance_map(
            ax, *chances, self._title(f"Win chance of {mover} about to roll")
        )
        plots["head-starts"] = lambda ax: head_start_plot(
            ax, self._head_starts, self._title("What a head start does")
        )
        return plots

    def _bank_grid(self, p: int) -> Grid:
        course = self._duel.course
        own, rival = (
            np.unique(course.points(q, (np.array(SHOWN_SHARES) * course.count[q]).astype(int)))
            for q in (p, 1 - p)
        )
        pairs = [axis.ravel() for axis in np.meshgrid(own, rival, indexing="ij")]
        banks = bank_scores(self._duel, p, *pairs).reshape(-1, len(own), len(rival))
        dice = min(3, len(banks))
        rows = [
            [f"{me:,}", *("never" if score is None else f"{score:,}" for score in _whole(scores))]
            for me, scores in zip(own, banks[dice - 1], strict=True)
        ]
        title = f"When {self._who(p)} with {counted(dice, 'die', 'dice')} to roll"
        return Grid(title, ["Own total", *(f"Rival {total:,}" for total in rival)], rows, labels=0)

    def _view(self) -> View:
        points, chance = self._head_starts.fairest
        fair = f"{abs(points):,} for the {'second' if points > 0 else 'first'} player"
        facts = [
            *self._lineup.facts,
            ("First player wins", percent(self.first_player)),
            ("Edge", f"{100 * self.edge:+.2f} percentage points"),
            ("Fair head start", f"{fair if points else 'none'}; the first then wins {chance:.2%}"),
            ("Method", f"exact, to within {self.error:.0e}"),
        ]
        grids = [self._bank_grid(p) for p in self._seats]
        return View(self._title("Best play on both sides"), facts, grids)


def _whole(scores: Floats) -> list[int | None]:
    return [None if np.isinf(score) else int(score) for score in scores]
