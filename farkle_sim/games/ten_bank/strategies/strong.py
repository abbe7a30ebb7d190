"""A strong strategy for games too large to solve.

Each stage gets a menu of ways to play its turn: best play for a bolder or a more careful player,
and for one who must reach some score. Each way's outcomes are sampled once. Backward induction
then picks a way and a basket for every state, as the exact solver does.
"""

import functools
import itertools

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.jit.streams import stream
from farkle_sim.engines.push_your_luck.asymptote import ENDLESS, EndlessError, safe_gain
from farkle_sim.engines.push_your_luck.backward import Payoffs, sweep, sweep_seconds
from farkle_sim.engines.push_your_luck.mdp import BANK, FARKLE, NEVER, Table, digest
from farkle_sim.engines.push_your_luck.optimal import optimum
from farkle_sim.engines.push_your_luck.packed_state import (
    PLAYING,
    ending_of,
    finished,
    pack,
    row_of,
)
from farkle_sim.engines.push_your_luck.policy import Lines, Policy, one_line, unlisted_policy
from farkle_sim.engines.push_your_luck.rollout import NO_GOALS, NO_LOG, Log, play_turns
from farkle_sim.games.farkle.exact.plan import greedy_with_effects
from farkle_sim.games.farkle.scoring.hands import Hands
from farkle_sim.games.farkle.tables.turn import GATE, LOST, WITHIN_ROLL

from ..exact.optimal import why_unbounded
from ..exact.turn import require_bounded
from ..rules import Economy
from ..tables.shared_turns import Stage, Stages, dice_table
from ..tables.values import Axis
from .fixed_policies import Ends, Menu

SWEEP_SECONDS = 1.0  # a stage that would take longer is played like a plain turn
ROLLS_TO_SAMPLE, FEWEST_TURNS = 200_000, 48

# (what a farkle is worth, the least score worth banking), as shares of the stage's typical gain.
_FIRST_WAYS = [(shift, 0.0) for shift in (0, -0.4, 0.25, 0.5, 0.8, 1.2, 1.8, 2.6)] + [
    (0.0, floor) for floor in (0.4, 0.6, 0.8, 1, 1.25, 1.5, 2, 2.5)
]
_MORE_WAYS = list(itertools.product((-1.0, 0.4), np.linspace(0.35, 2.6, LANES).tolist()))


class Strong(Menu):
    def __init__(self, economy: Economy) -> None:
        if reason := why_unbounded(economy):
            raise EndlessError(reason)
        stages = Stages(economy, eager=True)
        grain = max(stages.grain, stages.base.step)
        super().__init__(stages, Axis(grain), 1e-3 * grain, None)
        self._menu = functools.cache(self._policies)

    def ways(self, stage: Stage) -> int:
        return sum(policy.lines.slope.shape[2] for policy in self._menu(stage).policies)

    def policy(self, stage: Stage, way: int) -> tuple[Policy, int]:
        return self._menu(stage).policies[way // LANES], way % LANES

    def ends(self, stage: Stage, way: int, hand: int) -> Ends:
        sampled = self._menu(stage).sampled
        if (way, hand) not in sampled:
            sampled[way, hand] = _sample(stage, *self.policy(stage, way), hand)
        return sampled[way, hand]

    def _policies(self, stage: Stage) -> "_StageMenu":
        """Stages that differ only in how they end share a table, and so a menu."""
        key = digest(stage.table), self.economy.rules.turn.minimum
        if key not in _MENUS:
            if len(_MENUS) >= 32:
                _MENUS.clear()
            _MENUS[key] = _StageMenu(_menu(stage, dice_table(self.economy, stage.most.extra_dice)))
        return _MENUS[key]


class _StageMenu:
    def __init__(self, policies: list[Policy]) -> None:
        self.policies = policies
        self.sampled: dict[tuple[int, int], Ends] = {}


_MENUS: dict[tuple[str, int], _StageMenu] = {}


def _menu(stage: Stage, plain: Table) -> list[Policy]:
    table, minimum = stage.table, stage.economy.rules.turn.minimum
    require_bounded(stage)
    gain = max(stage.most_gain, table.step)
    if gain == np.inf:
        raise EndlessError(f"with {stage.most.extra_dice} extra dice, {ENDLESS}")
    rows = int((minimum + 6 * gain) / table.step) + 1
    seconds = sweep_seconds(table, rows)
    if seconds > SWEEP_SECONDS:
        return [_like_a_plain_turn(stage, plain, minimum)]
    ways = np.array(_FIRST_WAYS + _MORE_WAYS * (seconds < SWEEP_SECONDS / 30)) * gain
    return [_swept(stage, rows, minimum, *some.T) for some in ways.reshape(-1, LANES, 2)]


def _swept(stage: Stage, rows: int, minimum: int, farkle: Floats, floor: Floats) -> Policy:
    table = stage.table
    scores = np.arange(rows)[:, None] * float(table.step)
    ending = np.empty((len(stage.endings.slopes), rows, LANES))
    ending[BANK::2] = np.where(scores >= np.maximum(floor, minimum), scores, -np.inf)
    ending[FARKLE::2] = farkle
    rolls = stage.turn.role[:, None] != LOST
    slope = np.repeat(rolls * float(table.step), LANES, axis=1)
    offset = np.where(rolls, safe_gain(table, stage.safe)[:, None], farkle)
    rolled = sweep(table, Payoffs(ending, slope, offset))
    return unlisted_policy(np.where(stage.safe, NEVER, 0), rolled, one_line(slope, offset), ending)


def _like_a_plain_turn(stage: Stage, plain: Table, minimum: int) -> Policy:
    """Best play for points, except that a player with a rescue in hand rolls on."""
    best, turn = optimum(plain, minimum, hurry=True), stage.turn
    hands, dice = stage.outfit.hands, np.minimum(turn.dice, stage.dice)
    finer = plain.step / stage.table.step
    rescues = [effect.meaning.rescue and not effect.min_turn_score for effect in stage.kit.effects]
    covered = np.array([any(itertools.compress(s, rescues)) for s in turn.stocks])[turn.stock_of]
    by_dice = best.bank_row[
        [Hands.of(stage.outfit.dice).holding(stage.outfit.dice[:n]) for n in range(stage.dice + 1)]
    ]
    never = covered | (by_dice[dice] == NEVER)
    bank_row = np.where(never, NEVER, np.ceil(by_dice[dice] % NEVER * finer).astype(np.int64))
    if (
        len(hands.kinds) > 1
        or not finer.is_integer()
        or np.isin(turn.role, (GATE, WITHIN_ROLL)).any()
    ):
        return greedy_with_effects(turn, bank_row)
    finer = int(finer)
    first_row, slope, offset = best.lines
    lines = Lines(first_row * finer, *(part.take(dice, axis=1) for part in (slope / finer, offset)))
    rolled = np.repeat(best.rolled.take(dice, axis=1), finer, axis=0)[:, :, None].copy()
    return unlisted_policy(bank_row, rolled, lines, np.zeros((0, 0, 1)))


def _sample(stage: Stage, policy: Policy, lane: int, hand: int) -> Ends:
    """Always from one seed, so that the strategy is the same on every run."""
    table = stage.table

    def play(count: int, log: Log) -> Ints:
        turns, lanes = np.full(count, pack(0, hand, PLAYING)), np.full(count, lane, np.int8)
        play_turns(
            table, stage.urns, policy, stage.most_rolls, stream(0, 0), turns, lanes, log, NO_GOALS
        )
        return turns

    every = np.ones(len(table.can_bank), np.bool_)
    log = Log(np.zeros((FEWEST_TURNS, 2), np.int64), every, every)
    turns = play(FEWEST_TURNS, log)
    if (count := int(ROLLS_TO_SAMPLE / log.counts[:, 0].mean())) > FEWEST_TURNS:
        turns = play(count, NO_LOG)
    if len(finished(turns)) < len(turns):
        raise InputError(f"a turn of {stage.dice} dice runs past {stage.most_rolls:,} rolls")
    endings = ending_of(table, turns)
    ends, counts = np.unique(
        row_of(turns) * len(stage.endings.slopes) + endings, return_counts=True
    )
    rows, endings = np.divmod(ends, len(stage.endings.slopes))
    return Ends(counts / len(turns), endings, rows)
