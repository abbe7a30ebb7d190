"""Best play on both sides of a match: who wins, what would be fair, and when to bank."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.limits import whole
from farkle_sim.core.output.kinds import Solution
from farkle_sim.core.output.result import Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import counted, percent
from farkle_sim.games.farkle.exact.ranges import Ranges, ranges_text

from ..exact.bank_maps import Banking, banking
from ..exact.equilibrium import Duel
from ..solver import MatchSolver
from ..state.match_state import Position
from ..state.situation import Situation
from .base import MatchResult
from .head_starts import HeadStarts, head_starts
from .strategy_table import seats_shown, strategy_tables, thinning

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAP_TOTALS = 50  # on each axis
SHOWN_SHARES = (0, 0.25, 0.5, 0.75, 0.9)  # of the target


@dataclass(frozen=True, eq=False, repr=False)
class MatchSolution(Solution, MatchResult):
    """A `seat` is 0 for the first player and 1 for the second."""

    _solver: MatchSolver
    _duel: Duel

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

    def bank_ranges(self, me: int, rival: int, seat: int = 0) -> tuple[Ranges, ...]:
        """For 1, 2, ... dice to roll, the turn scores at which to bank, once both have opened.

        A range is its lowest and highest score, with None where it has no end.
        """
        position = self._position(me, rival, seat)
        own, other = np.array([[me], [rival]], np.int64)
        return tuple(banking(self._solver.duel(position), position.mover, own, other).of_state(0))

    def bank_at(self, me: int, rival: int, seat: int = 0) -> tuple[int | None, ...]:
        """The least score of each of those ranges. Best play may roll on at a higher one."""
        return tuple(each[0][0] if each else None for each in self.bank_ranges(me, rival, seat))

    def _position(self, me: int, rival: int, seat: int) -> Position:
        short = [whole("a total", total, 0, self._lineup.target - 1) for total in (me, rival)]
        return Situation(short[0], short[1], seat).position(self._lineup)

    @property
    def _seats(self) -> range:
        return seats_shown(self._duel)

    def _totals(self, p: int) -> Ints:
        """Those that the maps show: round ones if there are any."""
        course = self._duel.course
        least = course.count[p] / MAP_TOTALS * course.grain[p]
        steps = (n * 10**power for power in range(12) for n in (1, 2, 5))
        stride = -(-next(step for step in steps if step >= least) // course.grain[p])
        return course.points(p, np.arange(0, course.count[p], stride))

    @functools.cached_property
    def _maps(self) -> list[tuple[Floats, Banking]]:
        """For each seat, [total, rival's total] its chance, and when it banks in those states."""
        course, maps = self._duel.course, []
        for p in self._seats:
            own, rival = np.meshgrid(self._totals(p), self._totals(1 - p), indexing="ij")
            wins = self._duel.wins[p][course.levels[p] - 1, course.levels[1 - p] - 1]
            banks = banking(self._duel, p, own.ravel(), rival.ravel())
            chances = wins[course.number(p, own), course.number(1 - p, rival)]
            maps.append((chances, banks))
        return maps

    def _data(self) -> dict[str, Any]:
        points, chance = self._head_starts.fairest
        data = {"first_player": self.first_player, "edge": self.edge, "error": self.error}
        return data | {"fair_head_start": points, "first_player_if_fair": chance} | self._players()

    @functools.cached_property
    def _strategy(self) -> dict[str, Any]:
        return dict(strategy_tables(self._duel))

    def _tables(self) -> dict[str, Any]:
        curve = {"head_start": self._head_starts.points, "first_player": self._head_starts.chances}
        return self._strategy | {"head-starts": curve}

    def _notes(self) -> list[str]:
        every = thinning(self._duel)
        thinned = f"The states are too many to list, so the tables take one total in {every}."
        return super()._notes() + ([thinned] if every > 1 else [])

    def plot_banks(self, dice: int = 3, seat: int = 0, ax: "Axes | None" = None) -> "Axes":
        """The map of when to bank with that many dice to roll."""
        from .plots import bank_map

        p = whole("the seat", seat, 0, 1) % len(self._seats)
        chances, banks = self._maps[p]
        dice = whole("the number of dice", dice, 1, len(banks.place))
        maps = (
            each[dice - 1].reshape(chances.shape) for each in (banks.least, banks.rolls_on_higher)
        )
        title = self._title(f"When {self._who(p)} with {counted(dice, 'die', 'dice')} to roll")
        return bank_map(ax, self._totals(p), self._totals(1 - p), next(maps), next(maps), title)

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
        banks = banking(self._duel, p, pairs[0], pairs[1])
        dice = min(3, len(banks.place))
        places = banks.place[dice - 1].reshape(len(own), len(rival))
        rows = [
            [f"{me:,}", *(ranges_text(banks.ranges[place]) for place in row)]
            for me, row in zip(own, places, strict=True)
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
            self._method_fact(self.error),
        ]
        grids = [self._bank_grid(p) for p in self._seats]
        return View(self._title("Best play on both sides"), facts, grids)
