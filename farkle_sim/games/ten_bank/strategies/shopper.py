"""The simplest strategy: fixed thresholds and a shopping list."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Ints
from farkle_sim.core.runtime.memo import remembered
from farkle_sim.engines.push_your_luck.asymptote import most_gain
from farkle_sim.engines.push_your_luck.forward import outcome
from farkle_sim.engines.push_your_luck.mdp import NEVER
from farkle_sim.engines.push_your_luck.policy import Policy
from farkle_sim.games.farkle.exact.plan import greedy_with_effects
from farkle_sim.games.farkle.strategies.named import Thresholds
from farkle_sim.games.farkle.tables.endings import endings
from farkle_sim.games.farkle.tables.turn import CompiledTurn

from ..rules import Economy, perk_names
from ..tables.shared_turns import HoldingGroup, HoldingGroups, dice_mdp
from ..tables.values import Continuation, TotalAxis, continuation_from
from .fixed_policies import MOST_WAYS, FixedPolicyPlanner, TurnOutcomes

CASUAL_THRESHOLDS = (500, 500, 500, 500, 500, None)
CASUAL_BUDGET_TURNS = 30  # a casual player ignores a perk that costs more good turns than this


@dataclass(frozen=True)
class Shopper:
    """A fixed strategy: keep the most points, bank by thresholds, and buy down a list.

    Args:
        bank_at: One turn score, or one for each of 1, 2, ... dice left. The last also serves for
            more dice, and None is never.
        buy: Perks. The player buys the first that they lack and can afford, again and again. Name
            one twice to hold two. Banks are bought only on the last one.

    Example:
        >>> game = fs.ShopGame({"shop": {"banks": 2, "turn_limit": 4, "max_extra_dice": 1}})
        >>> round(game.evaluate(fs.Shopper(bank_at=400, buy=["multiplier"])).expected)
        1363
    """

    bank_at: int | Sequence[int | None] | None
    buy: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "bank_at", Thresholds(self.bank_at).bank_at)
        object.__setattr__(self, "buy", tuple(perk_names(self.buy)))

    def __str__(self) -> str:
        runs = ((key, len(list(copies))) for key, copies in itertools.groupby(self.buy))
        wanted = ", ".join(key + (f":{copies}" if copies > 1 else "") for key, copies in runs)
        return f"{Thresholds(self.bank_at)}, buying {wanted or 'nothing'}"


def casual(economy: Economy) -> Shopper:
    """Bank at 500 unless there are six dice to roll; hold one of each perk, banks first."""
    most = CASUAL_BUDGET_TURNS * most_gain(dice_mdp(economy, 0))
    wares = sorted(economy.wares, key=lambda ware: (not ware.banks, ware.price))
    return Shopper(CASUAL_THRESHOLDS, [ware.key for ware in wares if ware.price <= most])


def evaluate_seconds(economy: Economy, shopper: Shopper) -> float:
    """A rough cost of a shopping list's exact value.

    A total matters while bad luck could still spend it, which grows as the root of the turns left.
    """
    turns, prices = economy.turns or 0, [economy.ware(key).price for key in shopper.buy]
    totals = 1 + 1.2 * math.sqrt(turns) * sum(prices) / math.gcd(dice_mdp(economy, 0).step, *prices)
    return len(economy.holdings) * (0.007 + 1.7e-7 * (economy.most_banks + 1) * totals * turns)


def _by_thresholds(turn: CompiledTurn, scores: tuple[int | None, ...]) -> Policy:
    minimum, step = turn.config.rules.turn.minimum, turn.mdp.step
    thresholds = [NEVER if s is None else ceil_div(max(s, minimum), step) for s in scores]
    by_dice = np.array([0, *thresholds])
    return greedy_with_effects(turn, by_dice[np.minimum(turn.dice, len(thresholds))])


@functools.lru_cache(maxsize=32)
def _outcomes(turn: CompiledTurn, scores: tuple[int | None, ...], node: int) -> TurnOutcomes:
    """They do not depend on prices, so a search of those finds them here."""
    return TurnOutcomes.of(outcome(turn.mdp, _by_thresholds(turn, scores), endings(turn), node, 20))


class ShoppingListPlanner(FixedPolicyPlanner):
    """Playing it needs no table of values, and so no turn limit."""

    def __init__(self, economy: Economy, shopper: Shopper) -> None:
        holding_groups, wanted = (
            HoldingGroups(economy, eager=True),
            list(map(economy.ware, shopper.buy)),
        )
        super().__init__(holding_groups, TotalAxis(holding_groups.grain), 1e-7, wanted)
        self._policy = remembered(self._greedy)
        self.wants_more_dice = sum(ware.dice for ware in wanted) > economy.most_extra
        self._scores = tuple(np.atleast_1d(np.array(shopper.bank_at, object)))
        self._prices = TotalAxis(math.gcd(*(ware.price for ware in wanted)) or 1)
        self._guide = remembered(self._buying)
        self._starts, self._latest = [float(economy.head_start)], self._value[0]

    def start(self, left: int) -> float:
        """Play needs none of the tables, which can be large, so only the latest is kept."""
        while len(self._starts) <= left:
            later = continuation_from(
                self._latest, self.offers(len(self._starts) - 1), self.axis, self.tie
            )
            self._latest, _ = self._one_turn_more(later, len(self._starts))
            self._starts.append(self._start(self._latest, self.economy.head_start))
        return self._starts[left]

    def _greedy(self, group: HoldingGroup) -> Policy:
        return _by_thresholds(group.turn, self._scores)

    def ways(self, group: HoldingGroup) -> int:
        return 1

    def policy(self, group: HoldingGroup, way: int) -> tuple[Policy, int]:
        return self._policy(group), 0

    def ends(self, group: HoldingGroup, way: int, node: int) -> TurnOutcomes:
        return _outcomes(group.turn, self._scores, node)

    def plans(self, left: int) -> Ints:
        return self.holding_groups.group_of[None, :, None] * MOST_WAYS

    def _buying(self, left: int) -> Continuation:
        return continuation_from(self._value[0], self.offers(left), self._prices, self.tie)

    def guide(self, left: int) -> Continuation:
        return self._guide(min(left, 2))  # the list looks no further ahead
