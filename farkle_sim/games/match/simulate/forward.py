"""Two strategies against each other: simulated, or followed exactly."""

import functools
from collections.abc import Sequence

import numpy as np

from farkle_sim.core.jit.alias_tables import Urns, urns
from farkle_sim.core.jit.arrays import Floats, Words
from farkle_sim.core.limits import require_room
from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.mdp import Table
from farkle_sim.engines.push_your_luck.policy import Policy, capped_policy
from farkle_sim.engines.push_your_luck.rollout import (
    NO_GOALS,
    NO_LANES,
    NO_LOG,
    SIDE_BY_SIDE,
    Goals,
    richest_rolls,
    scratch,
)

from ..exact.equilibrium import Duel
from ..exact.fixed_point import Room, Side, room
from ..exact.state_space import Course
from ..rules import BEHIND
from ..state.match_state import Position
from ..strategies.turn_strategy import Habit
from .forward_kernel import TURNS, WINS, Crowd, Desk, Mover, walk_states
from .last_turn import LastTurn
from .tally import Tally

MOST_LISTED = 2**14  # decisions; so few that blanking them for each state costs little
FOLLOWING = 8  # the time to follow best play, against that to solve it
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
        seconds = FOLLOWING * self.course.seconds() * (self._duel is not None)
        require_room("following best play exactly", seconds=seconds, fix="simulate it instead")
        return self.play(NO_DICE, 1)

    def play(self, rng: Words, count: int) -> Tally:
        course, start = self.course, self._start
        mirrored = course.mirrored and self._habits[0] is self._habits[1]
        crowds = [self._crowd(0, 2)] * 2 if mirrored else [self._crowd(p, 1) for p in (0, 1)]
        seats = [[0, 1], [1, 0]] if mirrored else [[0], [0]]
        own = [Crowd._make(field[seats[p][0]] for field in crowds[p]) for p in (0, 1)]
        p = start.mover
        modes = [course.mode(q, start.stocks[q], start.opened[q]) for q in (p, 1 - p)]
        totals = [course.number(q, start.totals[q]) for q in (p, 1 - p)]
        own[p].waiting[*modes, *totals] = count

        @functools.cache
        def mover(p: int, standing: int, closed: int) -> Mover:
            return self._mover(p, standing, closed, seats[p], crowds[p], not len(rng))

        sums = range(sum(totals), sum(course.count) - 1)
        closed_up_to = course.closed_up_to(start.totals)
        with progress("Playing", len(sums)) as advance:
            for total in sums:
                for run in reversed(list(course.runs(total, closed_up_to, mirrored))):
                    one, two = (
                        mover(p, felt, run.closed[p])._replace(totals=run.totals[p])
                        for p, felt in enumerate(course.felt(run))
                    )
                    walk_states(one, two, rng)
                advance(1)
        wins = np.array([crowd.tally[WINS] for crowd in own])
        for p in (0, 1) if course.lineup.final_round else ():
            held = self._held(p, own[p].leading, rng)
            wins[[p, 1 - p]] += held, own[p].leading.sum() - held
        return Tally(count, wins, sum(float(c.tally[TURNS] + c.leading.sum()) for c in own))

    def _crowd(self, p: int, seats: int) -> Crowd:
        shapes = self.course.shape(p), self.course.side(p, 0).holds.shape, (2,)
        return Crowd._make(np.zeros((seats, *shape)) for shape in shapes)

    def _held(self, p: int, leading: Floats, rng: Words) -> float:
        """The wins of player `p`, among the matches in which the rival has a last turn."""
        course = self.course
        if not len(rng):
            return float((leading * course.side(p, 0).holds).sum())
        places = np.repeat(np.arange(leading.size), leading.ravel().astype(np.int64))
        modes, leads = np.divmod(places, leading.shape[1])
        closed, levels = np.divmod(modes, course.levels[1 - p])
        gaps = course.leads(p, leading.shape[1])[leads]
        uses = np.array(list(np.ndindex(*(n + 1 for n in course.players[1 - p].game_uses))))
        points = self._last(1 - p).points(gaps, uses[levels].T, closed > 0, rng)
        return float((points < gaps).sum() + (points == gaps).sum() / 2)

    def _compile(self, p: int, standing: int, closed: int) -> tuple[Side, Urns, Policy | None]:
        if habit := self._habits[p]:
            table, policy, turn = habit.plan(standing, bool(closed))
            side = self.course.side_of(p, standing, table, turn)
            return side, urns(table.chance, table.first_class), policy
        side = self.course.side(p, standing)
        return side, urns(side.table.chance, side.table.first_class), None

    def _mover(
        self, p: int, standing: int, closed: int, seats: list[int], crowd: Crowd, exact: bool
    ) -> Mover:
        course, (side, dice, fixed) = self.course, self._compiled(p, standing, closed)
        swept = room(side, rows=1 if fixed else 0)
        needs = course.lineup.target - course.points(p, np.arange(course.count[p]))
        return Mover(
            side,
            dice,
            fixed or _to_be_listed(side.table, swept),
            not fixed,
            swept,
            self._duel.wins[1 - p] if self._duel else np.zeros((0, 0, 0, 0)),
            np.maximum(-(-needs // side.table.step), side.least_row[closed]),
            closed,
            needs,  # stands in for the totals of each run
            np.array(seats),
            crowd,
            _desk(side, bool(fixed), exact),
        )


def _to_be_listed(table: Table, swept: Room) -> Policy:
    hands, classes = len(table.can_bank), len(table.chance)
    listed = np.arange(MOST_LISTED // classes) * classes
    return capped_policy(swept.rolled[0], swept.ending[0])._replace(
        listing=np.repeat(listed, hands).reshape(-1, hands),
        decisions=np.zeros(len(listed) * classes, np.int64),
    )


def _desk(side: Side, fixed: bool, exact: bool) -> Desk:
    rows, turns = int(side.rows.max()), np.zeros(SIDE_BY_SIDE, np.int64)
    slots = len(side.start) * len(side.rows) if fixed and exact else 1
    size = 8 * slots * rows * len(side.gain)
    require_room("following this match exactly", size=2 * size, fix="simulate it instead")
    return Desk(
        scratch(),
        turns,
        NO_LANES if fixed else turns.astype(np.int8),
        Goals(turns.copy(), richest_rolls(side.table)) if fixed else NO_GOALS,
        NO_LOG,
        np.zeros((slots, rows, len(side.gain))),
        np.zeros(slots, np.int64),
        np.zeros((rows * exact, len(side.table.can_bank))),
        np.zeros(2, np.int64),
    )
