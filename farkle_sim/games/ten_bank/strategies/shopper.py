"""The simplest strategy: fixed thresholds and a shopping list."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from farkle_sim.core.jit.arrays import Ints
from farkle_sim.engines.push_your_luck.asymptote import most_gain
from farkle_sim.engines.push_your_luck.forward import outcome
from farkle_sim.engines.push_your_luck.mdp import NEVER
from farkle_sim.engines.push_your_luck.policy import Policy
from farkle_sim.games.farkle.exact.plan import greedy_with_effects
from farkle_sim.games.farkle.strategies.named import Thresholds

from ..rules import Economy, perk_names
from ..tables.shared_turns import Stage, Stages, dice_table
from ..tables.values import Ahead, Axis, ahead
from .fixed_policies import MOST_WAYS, Ends, Menu

CASUAL_THRESHOLDS = (500, 500, 500, 500, 500, None)
CASUAL_BUDGET_TURNS = 30  # a casual player ignores a perk that costs more good turns than this


@dataclass(frozen=True)
class Shopper:
    """Keep the most points of each roll, bank from `bank_at`, and buy down a list.

    `bank_at` is one turn score, or one for each of 1, 2, ... dice left; the last also serves for
    more dice, and None is never. In the shop the player buys the first perk on the list that they
    lack and can afford, again and again. Name a perk twice to hold two. Banks are bought only on
    the last one.
    """

    bank_at: int | Sequence[int | None] | None
    buy: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "bank_at", Thresholds(self.bank_at).bank_at)
        object.__setattr__(self, "buy", tuple(perk_names(self.buy)))

    def __str__(self) -> str:
        runs = ((key, len(list(copies))) for key, copies in itertools.groupby(self.buy))
        wanted = ", ".join(key + f":{copies}" * (copies > 1) for key, copies in runs)
        return f"{Thresholds(self.bank_at)}, buying {wanted or 'nothing'}"


def casual(economy: Economy) -> Shopper:
    """Bank at 500 unless there are six dice to roll; hold one of each perk, banks first."""
    most = CASUAL_BUDGET_TURNS * most_gain(dice_table(economy, 0))
    wares = sorted(economy.wares, key=lambda ware: (not ware.banks, ware.price))
    return Shopper(CASUAL_THRESHOLDS, [ware.key for ware in wares if ware.price <= most])


def evaluate_seconds(economy: Economy, shopper: Shopper) -> float:
    """A rough cost of a shopping list's exact worth.

    A total matters while bad luck could still spend it, which grows as the root of the turns left.
    """
    turns, prices = economy.turns or 0, [economy.ware(key).price for key in shopper.buy]
    totals = 1 + 1.2 * math.sqrt(turns) * sum(prices) / math.gcd(
        dice_table(economy, 0).step, *prices
    )
    return len(economy.holdings) * (0.007 + 1.7e-7 * (economy.most_banks + 1) * totals * turns)


class ByList(Menu):
    """Playing it needs no table of worths, and so no turn limit."""

    def __init__(self, economy: Economy, shopper: Shopper) -> None:
        stages, wanted = Stages(economy, eager=True), list(map(economy.ware, shopper.buy))
        super().__init__(stages, Axis(stages.grain), 1e-7, wanted)
        self._scores = list(np.atleast_1d(np.array(shopper.bank_at, object)))
        self._prices = Axis(math.gcd(*(ware.price for ware in wanted)) or 1)
        self._policy = functools.cache(self._greedy)
        self._guide = functools.cache(self._buying)
        self._starts, self._latest = [float(economy.head_start)], self._worth[0]

    def start(self, left: int) -> float:
        """Play needs none of the tables, which can be large, so only the latest is kept."""
        while len(self._starts) <= left:
            later = ahead(self._latest, self.offers(len(self._starts) - 1), self.axis, self.tie)
            self._latest, _ = self._one_turn_more(later)
            self._starts.append(self._start(self._latest, self.economy.head_start))
        return self._starts[left]

    def _greedy(self, stage: Stage) -> Policy:
        minimum, step = self.economy.rules.turn.minimum, stage.table.step
        rows = [NEVER if s is None else -(-max(s, minimum) // step) for s in self._scores]
        by_dice = np.array([0, *rows])
        return greedy_with_effects(stage.turn, by_dice[np.minimum(stage.turn.dice, len(rows))])

    def ways(self, stage: Stage) -> int:
        return 1

    def policy(self, stage: Stage, way: int) -> tuple[Policy, int]:
        return self._policy(stage), 0

    def ends(self, stage: Stage, way: int, hand: int) -> Ends:
        ended = outcome(stage.table, self._policy(stage), stage.endings, hand, 20).ended
        rows, endings = np.nonzero(ended)
        return Ends(ended[rows, endings], endings.copy(), rows.copy())

    def plans(self, left: int) -> Ints:
        return self.stages.stage_of[None, :, None] * MOST_WAYS

    def _buying(self, left: int) -> Ahead:
        return ahead(self._worth[0], self.offers(left), self._prices, self.tie)

    def guide(self, left: int) -> Ahead:
        return self._guide(min(left, 2))  # the list looks no further ahead
