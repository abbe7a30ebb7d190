"""A model of a person in the ten-bank game: how they play, shop and quit.

They look `foresight` turns ahead, by backward induction over their own play. That tells them what
each purchase is worth, and they choose among those with their usual noise. It also tells them when
banks are scarce, and they then hold out for larger turns.
"""

import math
import random

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.parsing.names import look_up
from farkle_sim.core.people.model import PlayerModel
from farkle_sim.core.runtime.memo import remembered
from farkle_sim.engines.push_your_luck.policy import Policy
from farkle_sim.engines.push_your_luck.quantal import LEAST_NOISE
from farkle_sim.games.farkle.state.legal_moves import Action
from farkle_sim.games.farkle.strategies.following import first_use
from farkle_sim.games.farkle.strategies.people import drawn_action

from ..rules import Economy
from ..state import Buy, ShopAction, ShopState, runaway_purchase
from ..tables.planner import look_up_all
from ..tables.random_visits import purchase_chances, random_continuation
from ..tables.shared_turns import HoldingGroup, HoldingGroups
from ..tables.values import Continuation, ShopOffers, TotalAxis, continuation_from, offers, widened
from .fixed_policies import MOST_WAYS, FixedPolicyPlanner, Settled, TurnOutcomes, expect
from .people_turns import (
    exact_outcomes,
    foreseen_outcomes,
    plan_for,
    policy_for,
    turn_habits,
    ways_to_play,
)

ROLLS_A_TURN = 3  # under a turn limit a sitting is counted in turns, which keeps its worth exact
SHOP_NOISE = 2  # times that of a roll, since a purchase is harder to judge
FORESEEN_TOTALS = 140  # the most that a player tells apart, up to the price of a full basket
TIE = 2e-5  # of an average roll


class _OwnPlay(FixedPolicyPlanner):
    def __init__(self, groups: HoldingGroups, model: PlayerModel, grain: int, tie: float) -> None:
        super().__init__(groups, TotalAxis(grain), tie, None)
        self.model, self._habits = model, turn_habits(model)

    def ways(self, group: HoldingGroup) -> int:
        return ways_to_play(group.turn)

    def policy(self, group: HoldingGroup, way: int) -> tuple[Policy, int]:
        return policy_for(group.turn, self._habits, way), 0


class _Foresight(_OwnPlay):
    """What the next few turns seem worth to the player, with each holding."""

    def felt(self, left: int) -> Ints:
        """[offer] how dear it feels."""
        economy, hoarding = self.economy, self.model.hoarding
        if isinstance(hoarding, dict):
            by_key = {look_up("perk", k, economy.shop.perks): hoarding[k] for k in hoarding}
            shares = [by_key.get(ware.key, 0) for ware in economy.wares]
        else:
            shares = [hoarding] * len(economy.wares)
        return np.asarray(np.rint(self.offers(left).price * (1 + np.array(shares))), np.int64)

    def ends(self, group: HoldingGroup, way: int, node: int) -> TurnOutcomes:
        return foreseen_outcomes(group.turn, self._habits, way, node)

    def _continuation(self, left: int) -> Continuation:
        shop = self.offers(left), self.axis, self.tie, self.felt(left)
        return continuation_from(self.value(left), *shop)


class ModelPlanner(_OwnPlay):
    """Its values are what the player really gets. Playing needs none of them."""

    def __init__(self, economy: Economy, model: PlayerModel) -> None:
        groups = HoldingGroups(economy, eager=True)
        a_roll = groups.all[groups.group_of[economy.number[economy.empty]]].turn.roll_points
        super().__init__(groups, model, groups.grain, TIE * a_roll)
        self.sitting, self.most_turns = model.sitting, ceil_div(model.sitting, ROLLS_A_TURN)
        step = max(groups.grain, groups.base.step)
        coarse = step * max(ceil_div(self._most_spent(2), step * FORESEEN_TOTALS), 1)
        self._foresight = _Foresight(groups, model, coarse, coarse / 100)
        self._noise = max(model.noise * SHOP_NOISE * a_roll, LEAST_NOISE)
        self._chances = remembered(self._purchase_chances)

    def ends(self, group: HoldingGroup, way: int, node: int) -> TurnOutcomes:
        return exact_outcomes(group.turn, self._habits, way, node)

    def _ahead(self, left: int) -> int:
        return min(left, self.model.foresight)

    def _offers(self, left: int) -> ShopOffers:
        return offers(self.economy, self._ahead(left))

    def plans(self, left: int) -> Ints:
        """Its columns are those of the `guide`."""
        return self._foresight.plans(self._ahead(left))

    def _choose(
        self, ways: list[Settled], later: Continuation, holding: int, left: int
    ) -> tuple[Floats, Ints]:
        banks, totals = (
            np.arange(later.value.shape[1]),
            np.arange(later.value.shape[3]) * self.axis.grain,
        )
        way = (
            look_up_all(self.plans(left), self._foresight.axis, banks[:, None], holding, totals)
            % MOST_WAYS
        )
        chosen = [way == n for n in range(len(ways))]
        values = (
            expect(ends, later, np.flatnonzero(some[1:].any(axis=1)) + 1)
            for ends, some in zip(ways, chosen, strict=True)
        )
        return np.select(chosen, list(values)), way

    def guide(self, left: int) -> Continuation:
        return self._foresight.continuation(self._ahead(left))

    def purchase_chances(self, left: int) -> Floats:
        return self._chances(self._ahead(left))

    def _purchase_chances(self, ahead: int) -> Floats:
        felt = self._foresight.felt(ahead)
        return purchase_chances(self.guide(ahead), self.offers(ahead), felt, self._noise)

    def _continuation(self, left: int) -> Continuation:
        """It has a column for every total that the turn before it tells apart, too."""
        grain, value = self._foresight.axis.grain, self.value(left)
        value = widened(
            value, max(value.shape[2], self.plans(left + 1).shape[2] * grain // self.axis.grain)
        )
        shop = self.offers(left), self.purchase_chances(left), grain
        return random_continuation(value, self.axis, *shop, self._most_spent(left))

    def _most_spent(self, left: int) -> int:
        """In one visit."""
        economy, spent = self.economy, 0
        for ware, most_banks in zip(economy.wares, self.offers(left).most_banks, strict=True):
            dice = economy.most_extra // ware.dice if ware.dice else math.inf
            held = min(ware.limit if any(ware.charges) else dice, dice)
            spent += ware.price * int(most_banks if ware.only_banks else held)
        return spent

    def act(self, state: ShopState, left: int, tired: bool, luck: random.Random) -> ShopAction:
        """What the simulator's kernels might do here. `left` leaves out a turn under way."""
        economy = self.economy
        where = self._foresight.axis, state.banks, economy.number[state._holding], state.total
        if state.phase == "shop":
            buys = [Buy(ware.key) for ware in economy.wares]
            shares = look_up_all(self.purchase_chances(left), *where).tolist()
            (buy,) = luck.choices([*buys, Buy(None)], [*shares, max(1 - sum(shares), 0)])
            return buy if buy.perk and state.can_buy(buy.perk) else runaway_purchase(state)
        if state._turn._asking:
            return first_use(state._turn)
        banks = (action for action in state.actions if isinstance(action, Action) and action.bank)
        group, way = divmod(int(look_up_all(self.plans(left + 1), *where)), MOST_WAYS)
        plan = plan_for(self.holding_groups.all[group].turn, self._habits, way)
        return (tired and next(banks, None)) or drawn_action(plan, state._turn, luck)
