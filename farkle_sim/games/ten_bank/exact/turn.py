"""Best play within one turn of the game, given what the rest of the game is worth."""

import functools
import math

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.limits import require_room
from farkle_sim.engines.push_your_luck.asymptote import (
    ENDLESS,
    EndlessError,
    safe_gain,
    unbounded_hands,
)
from farkle_sim.engines.push_your_luck.backward import Payoffs, sweep, sweep_seconds
from farkle_sim.engines.push_your_luck.mdp import BANK, NEVER, forbid_banks_below
from farkle_sim.engines.push_your_luck.policy import Policy, one_line, unlisted_policy
from farkle_sim.games.farkle.exact.truncated import Horizon, horizon

from ..tables.shared_turns import Stage
from ..tables.values import PLENTY, Ahead, end_worths


def require_bounded(stage: Stage) -> Horizon | None:
    """Returns the turn solved for points, if only that can tell."""
    held = zip(stage.kit.effects, stage.most.stock, strict=True)
    if any(n and effect.compounds for effect, n in held):
        return horizon(stage.turn, stage.table)
    if unbounded_hands(stage.table)[stage.turn.start()]:
        extra = stage.most.extra_dice
        raise EndlessError(f"with {extra} extra dice, {ENDLESS}" if extra else ENDLESS)
    return None


class SharedTurnSolver:
    """Sweeps a stage up to a row that no strategy passes with more than the chance `rare`.

    Past it, the player rolls what cannot farkle and banks the rest.
    """

    def __init__(self, stage: Stage, rare: float) -> None:
        self.stage, self._rare = stage, rare
        self._compounding = require_bounded(stage)

    @functools.cached_property
    def horizon(self) -> tuple[int, float]:
        """That number of rows, and the best chance of passing them."""
        table = self.stage.table
        hands = len(table.can_bank)
        rows = 32
        while True:
            self._check(rows)
            passed = Payoffs(
                np.zeros((len(self.stage.endings.slopes), rows)), np.zeros(hands), np.ones(hands)
            )
            chance = float(sweep(table, passed)[0].max())
            if chance <= self._rare:
                return rows, chance
            # The chance falls off about geometrically.
            rows = math.ceil(rows * min(math.log(self._rare) / math.log(min(chance, 0.9)), 4) + 2)

    def _check(self, rows: int) -> None:
        require_room(
            f"a turn of {self.stage.dice} dice over {rows:,} turn scores",
            size=4
            * rows
            * (len(self.stage.table.can_bank) + len(self.stage.endings.slopes))
            * LANES
            * 8,
            seconds=sweep_seconds(self.stage.table, rows),
            fix="use rounder points, fewer dice or a lower turn score",
        )

    @functools.cached_property
    def _gain(self) -> Floats:
        return safe_gain(self.stage.table, self.stage.safe)

    def policy(self, ahead: Ahead, banks: Ints, totals: Ints, further: int = 0) -> Policy:
        """Solve up to `LANES` states at once, over `further` rows than the horizon."""
        stage, table, rows = self.stage, self.stage.table, self.horizon[0] + further
        self._check(rows)
        lanes = np.resize(banks, LANES), np.resize(totals, LANES)
        ending = end_worths(stage.endings, ahead, np.arange(rows), *lanes)
        slope = np.repeat(stage.endings.slopes[table.bank_ending, None], LANES, axis=1)
        last = ending[table.bank_ending, -1]
        offset = last + slope * (self._gain[:, None] - (rows - 1) * table.step)
        least = -(-stage.economy.rules.turn.minimum // table.step)
        forbid_banks_below(stage.economy.rules.turn.minimum, ending, table.step)
        if least > rows:  # the minimum is out of reach, so the last row is no guide
            slope, offset = 0 * slope, ending[table.farkle_ending, -1]
        payoffs = Payoffs(ending, slope * table.step, offset)
        bank_row = np.where(stage.safe, NEVER, least)
        lines = one_line(payoffs.slope, payoffs.offset)
        return unlisted_policy(bank_row, sweep(table, payoffs), lines, ending)

    def error(self, ahead: Ahead) -> float:
        """The most that the horizon can move any state's worth.

        Just past it, the truth and the line that stands in for it both lie between stopping at
        once with no money, and ending in the best way, with plenty, after all possible gain.
        """
        stage, table, (rows, chance) = self.stage, self.stage.table, self.horizon
        longest = int(np.max(table.move_rows, initial=0))
        landing = (rows + longest) * math.ceil(
            np.max(table.move_times / table.move_over, initial=1)
        )
        held = zip(stage.kit.effects, stage.most.stock, strict=True)
        times = math.ceil(math.prod(e.meaning.times**n for e, n in held if e.on == "hot_dice"))
        furthest = (landing + math.ceil(stage.most_gain / table.step)) * times
        if best := self._compounding:  # it counts a bank's effects too, which only adds
            most_points = max(
                best.node_bounds(node, landing)[1] for node in range(len(table.can_bank))
            )
            furthest = math.ceil(
                most_points / table.step / min(stage.endings.slopes[BANK::2].min(), 1)
            )
        banks = np.arange(1, ahead.worth.shape[1])
        least = end_worths(stage.endings, ahead, np.array([rows - 1]), banks, 0 * banks)[:, 0]
        most = end_worths(stage.endings, ahead, np.array([furthest]), banks, 0 * banks + PLENTY)
        rules = stage.economy.rules.turn
        may_stop = not rules.must_roll_hot_dice and rules.minimum <= (rows - 1) * table.step
        floor = (least[BANK::2] if may_stop else least).min(axis=0)
        return chance * float((most[:, 0].max(axis=0) - floor).max())
