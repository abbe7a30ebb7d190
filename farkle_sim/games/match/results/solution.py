"""Best play on both sides of a match: who wins, what would be fair, and when to bank."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.limits import whole
from farkle_sim.core.output.kinds import Solution
from farkle_sim.core.output.result import Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.text import counted, percent
from farkle_sim.games.farkle.exact.ranges import Ranges, ranges_text

from ..exact.bank_maps import Banking, banking
from ..exact.equilibrium import Equilibrium
from ..solver import MatchSolver
from ..state.match_state import MatchPosition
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
    """From `Match.solve`, where the match can be solved exactly."""

    _solver: MatchSolver
    _equilibrium: Equilibrium

    @property
    def first_player(self) -> float:
        """Their chance of winning. A tie counts as half a win."""
        return self._equilibrium.chance(self._solver.start)

    @property
    def edge(self) -> float:
        """How far that is above one half."""
        return self.first_player - 0.5

    @property
    def error(self) -> float:
        """The most that any chance can be off."""
        return self._equilibrium.error

    @functools.cached_property
    def _head_starts(self) -> HeadStarts:
        return head_starts(self._solver)

    @property
    def fair_head_start(self) -> int:
        """The second player's that comes nearest to an even match. Below 0, it is the first's."""
        return self._head_starts.fairest[0]

    def win_chance(self, me: int, rival: int, seat: int = 0) -> float:
        """Your chance under best play, as you begin a turn with all your uses.

        A player whose total is above their head start has opened.

        Args:
            me: Your total.
            rival: The rival's total.
            seat: Yours: 0 or 1.

        Example:
            >>> round(fs.Match("kcd").solve().win_chance(2000, 3000), 3)
            0.278
        """
        position = self._position(me, rival, seat)
        return self._solver.equilibrium(position).chance(position)

    def bank_ranges(self, me: int, rival: int, seat: int = 0) -> tuple[Ranges, ...]:
        """For 1, 2, ... dice left to roll, the ranges of the turn score in which to bank.

        The arguments are those of `win_chance`, and both players have opened. A range that ends in
        None has no end. With mixed dice it holds the scores that are right whichever are left.

        Example:
            >>> fs.Match("kcd").solve().bank_ranges(2000, 3000)[2]
            ((900, 1850), (2000, None))
        """
        position = self._position(me, rival, seat)
        own, other = np.array([[me], [rival]], np.int64)
        return tuple(
            banking(self._solver.equilibrium(position), position.mover, own, other).of_state(0)
        )

    def bank_at(self, me: int, rival: int, seat: int = 0) -> tuple[int | None, ...]:
        """For 1, 2, ... dice left to roll, the least turn score at which to bank.

        Best play may roll on at a higher one. The arguments are those of `win_chance`.

        Example:
            >>> fs.Match("kcd").solve().bank_at(2000, 3000)
            (550, 450, 900, 1600, 2000, 2000)
        """
        return tuple(each[0][0] if each else None for each in self.bank_ranges(me, rival, seat))

    def _position(self, me: int, rival: int, seat: int) -> MatchPosition:
        short = [whole("a total", total, 0, self._lineup.target - 1) for total in (me, rival)]
        return Situation(short[0], short[1], seat).position(self._lineup)

    @property
    def _seats(self) -> range:
        return seats_shown(self._equilibrium)

    def _totals(self, p: int) -> Ints:
        """Those that the maps show: round ones if there are any."""
        space = self._equilibrium.space
        least = space.count[p] / MAP_TOTALS * space.grain[p]
        steps = (n * 10**power for power in range(12) for n in (1, 2, 5))
        stride = ceil_div(next(step for step in steps if step >= least), space.grain[p])
        return space.points(p, np.arange(0, space.count[p], stride))

    @functools.cached_property
    def _maps(self) -> list[tuple[Floats, Banking]]:
        """For each seat, [total, rival's total] its chance, and when it banks in those states."""
        space, maps = self._equilibrium.space, []
        for p in self._seats:
            own, rival = np.meshgrid(self._totals(p), self._totals(1 - p), indexing="ij")
            wins = self._equilibrium.wins[p][space.levels[p] - 1, space.levels[1 - p] - 1]
            banks = banking(self._equilibrium, p, own.ravel(), rival.ravel())
            chances = wins[space.total_index(p, own), space.total_index(1 - p, rival)]
            maps.append((chances, banks))
        return maps

    def _data(self) -> dict[str, Any]:
        points, chance = self._head_starts.fairest
        data = {"first_player": self.first_player, "edge": self.edge, "error": self.error}
        return data | {"fair_head_start": points, "first_player_if_fair": chance} | self._players()

    @functools.cached_property
    def _strategy(self) -> dict[str, Any]:
        return dict(strategy_tables(self._equilibrium))

    def _tables(self) -> dict[str, Any]:
        curve = {"head_start": self._head_starts.points, "first_player": self._head_starts.chances}
        return self._strategy | {"head-starts": curve}

    def _notes(self) -> list[str]:
        every = thinning(self._equilibrium)
        thinned = f"The states are too many to list, so the tables take one total in {every}."
        return super()._notes() + ([thinned] if every > 1 else [])

    def plot_banks(self, dice: int = 3, seat: int = 0, ax: "Axes | None" = None) -> "Axes":
        """Draw a map of when to bank, by both totals, and return its axes.

        Args:
            dice: The dice left to roll.
            seat: The player: 0 or 1.
            ax: The matplotlib axes to draw on; by default a new figure.

        Example:
            >>> axes = fs.Match("kcd").solve().plot_banks(3)
        """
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
                name = f"bank-map-{dice}" + ("-second" if p else "")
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
        space = self._equilibrium.space
        own, rival = (
            np.unique(space.points(q, (np.array(SHOWN_SHARES) * space.count[q]).astype(int)))
            for q in (p, 1 - p)
        )
        pairs = [axis.ravel() for axis in np.meshgrid(own, rival, indexing="ij")]
        banks = banking(self._equilibrium, p, pairs[0], pairs[1])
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
