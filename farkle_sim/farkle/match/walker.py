"""Two strategies against each other: simulated, or followed exactly."""

import functools
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Words
from ...core.progress import progress
from ...core.streams import Urns, urns
from ..play import NO_LOG
from ..policy import Policy, capped_policy
from .course import Course
from .duel import Duel
from .habits import Habit
from .last_turn import LastTurn
from .lineup import BEHIND
from .race import Side, room
from .state import Position
from .tally import Tally
from .walk import TURNS, WINS, Mover, walk_states

MOST_LISTED = 2**14  # decisions; so few that blanking them for each state costs little
NO_DICE = np.zeros(0, np.uint64)


class Walker:
    """Each player has a `Habit`, or else plays as the `duel` says."""

    def __init__(
        self, course: Course, habits: Sequence[Habit | None], duel: Duel | None, start: Position
    ) -> None:
        self.course, self._habits, self._duel, self._start = course, habits, duel, start
        self._compiled = functools.cache(self._compile)
        self._last = functools.cache(
            lambda p: LastTurn(course.players[p], course.turn(p, course.players[p].felt(BEHIND)))
        )
        for p, player in enumerate(course.players):  # any refusal comes before the threads do
            for standing in player.standings:
                self._compiled(p, standing, int(player.must_open))

    def exact(self) -> Tally:
        """Of one match."""
        return self.play(NO_DICE, 1)

    def play(self, rng: Words, count: int) -> Tally:
        course, start = self.course, self._start
        waiting = [course.by_state(p) for p in (0, 1)]
        leading = [np.zeros(course.side(p, 0).holds.shape) for p in (0, 1)]
        tallies = np.zeros((2, 2))
        p = start.mover
        modes = [course.mode(q, start.stocks[q], start.opened[q]) for q in (p, 1 - p)]
        totals = [course.number(q, start.totals[q]) for q in (p, 1 - p)]
        waiting[p][*modes, *totals] = count

        @functools.cache
        def mover(p: int, standing: int, closed: int) -> Mover:
            return self._mover(
                p, standing, closed, waiting[p], leading[p], tallies[p], not len(rng)
            )

        sums, closed_up_to = (
            range(sum(totals), sum(course.count) - 1),
            course.closed_up_to(start.totals),
        )
        with progress("Playing", len(sums)) as advance:
            for total in sums:
                for run in reversed(list(course.runs(total, closed_up_to))):
                    one, two = (
                        mover(
                            p, course.players[p].felt(run.standing * (1 - 2 * p)), run.closed[p]
                        )._replace(totals=run.totals[p])
                        for p in (0, 1)
                    )
                    walk_states(one, two, rng, NO_LOG)
                advance(1)
        wins, turns = tallies[:, WINS].copy(), tallies[:, TURNS].sum()
        for p in (0, 1) if course.lineup.final_round else ():
            held = self._held(p, leading[p], rng)
            wins[[p, 1 - p]] += held, leading[p].sum() - held
            turns += leading[p].sum()
        return Tally(count, wins, float(turns))

    def _held(self, p: int, leading: Floats, rng: Words) -> float:
        """The wins of player `p`, among the matches in which the rival has a last turn."""
        course = self.course
        if not len(rng):
            return float((leading * course.side(p, 0).holds).sum())
        places = np.repeat(np.arange(leading.size), leading.ravel().astype(np.int64))
        modes, leads = np.divmod(places, leading.shape[1])
        closed, levels = np.divmod(modes, course.levels[1 - p])
        gaps = course.leads(p, leading.shape[1])[leads]
        points = self._last(1 - p).points(gaps, levels, closed > 0, rng)
        return float((points < gaps).sum() + (points == gaps).sum() / 2)

    def _compile(self, p: int, standing: int, closed: int) -> tuple[Side, Urns, Policy | None]:
        if habit := self._habits[p]:
            table, policy, turn = habit.plan(standing, bool(closed))
            side = self.course.side_of(p, standing, table, turn)
            return side, urns(table.chance, table.first_class), policy
        side = self.course.side(p, standing)
        return side, urns(side.table.chance, side.table.first_class), None

    def _mover(
        self,
        p: int,
        standing: int,
        closed: int,
        waiting: Floats,
        leading: Floats,
        tally: Floats,
        exact: bool,
    ) -> Mover:
        course, (side, dice, fixed) = self.course, self._compiled(p, standing, closed)
        rows, hands, classes = (
            int(side.rows.max()),
            len(side.table.can_bank),
            len(side.table.chance),
        )
        swept = room(side, rows=1 if fixed else rows)
        listed = np.arange(MOST_LISTED // classes) * classes
        best = capped_policy(swept.rolled[0], swept.ending[0])._replace(
            listing=np.repeat(listed, hands).reshape(-1, hands),
            decisions=np.zeros(len(listed) * classes, np.int64),
        )
        needs = course.lineup.target - course.points(p, np.arange(course.count[p]))
        return Mover(
            side,
            dice,
            fixed or best,
            not fixed,
            swept,
            self._duel.wins[1 - p] if self._duel else np.zeros((0, 0, 0, 0)),
            np.maximum(-(-needs // side.table.step), side.least_row[closed]),
            closed,
            needs,  # stands in for the totals of each run
            waiting,
            leading,
            tally,
            np.zeros((rows, len(side.gain))),
            np.zeros((rows * exact, hands)),
        )
