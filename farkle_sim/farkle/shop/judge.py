"""What each choice in a `ShopState` is worth to a compiled strategy."""

import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.kernel import kernel
from ..policy import TIE, Policy, worth_at
from ..state import Action
from ..table import BANK, FARKLE, Table
from .ledger import LEAVE
from .optimal import Optimal
from .planner import Planner, look_up
from .state import Buy, ShopAction, ShopState, Use
from .turn import TurnSolver


class Line(NamedTuple):
    """The decisions up to the next roll or the end of the turn, and their worth."""

    actions: tuple[ShopAction, ...]
    worth: float


def lines(state: ShopState, taken: tuple[ShopAction, ...] = ()) -> Iterator[tuple[Line, ShopState]]:
    if state.phase not in ("keep", "use"):
        yield Line(taken, math.nan), state
        return
    for action in state.actions:
        yield from lines(state.step(action), (*taken, action))


def ranked(found: list[Line], tie: float = 0) -> list[Line]:
    """Best first. Among equal lines: bank, spend and buy least, keep the fewest dice."""
    top = max(line.worth for line in found)

    def rank(line: Line) -> tuple[object, ...]:
        keeps = [action for action in line.actions if isinstance(action, Action)]
        best = line.worth >= top - tie - TIE * abs(top)
        spent = sum(len(a.perks) if isinstance(a, Use) else 1 for a in line.actions)
        dice = sum(len(action.keep.faces) for action in keeps)
        return -math.inf if best else -line.worth, not any(a.bank for a in keeps), spent, dice

    return sorted(found, key=rank)


def best_lines(best: Optimal, state: ShopState, now: ShopState) -> list[Line]:
    """Each way to go on from `now`, in the turn of `state`, with the expected final total."""
    economy, left = best.economy, _left(best, state)
    solver = best.solvers[best.stages.stage_of[economy.number[state._holding]]]
    later, stage, step = best.ahead(left - 1), solver.stage, best.stages.step
    found = list(lines(now))
    further = max(after.turn_score for _, after in found) // step
    rolled = _rolled(best, solver, left, state.banks, state.total, -(-further // 256) * 256)

    def worth(after: ShopState) -> float:
        if (after.turns_left, after.banks) == (state.turns_left, state.banks):  # still this turn
            hand = stage.hand(after._uses, after.dice)
            return state.total + float(rolled[after.turn_score // step, hand])
        table = later.worth[BANK if after.phase == "shop" else FARKLE]
        holding = economy.number[after._holding]
        return after.total + look_up(table, best.axis, after.banks, holding, after.total)

    return ranked([line._replace(worth=worth(after)) for line, after in found])


@functools.lru_cache(maxsize=4)
def _rolled(
    best: Optimal, solver: TurnSolver, left: int, banks: int, total: int, further: int
) -> Floats:
    policy = solver.policy(best.ahead(left - 1), np.array([banks]), np.array([total]), further)
    return policy.rolled[:, :, 0].copy()


def baskets(best: Optimal, state: ShopState) -> list[Line]:
    """Each set of purchases, with the expected final total."""
    economy, worth = best.economy, best.worth(_left(best, state))

    def fill(now: ShopState, bought: tuple[Buy, ...], first: int) -> Iterator[Line]:
        later = look_up(worth, best.axis, now.banks, economy.number[now._holding], now.total)
        yield Line(bought, now.total + later)
        for place, ware in enumerate(economy.wares[first:], first):
            known = min(now.banks + ware.banks, _left(best, now)) < len(worth)
            if now.can_buy(ware.key) and (known or not ware.only_banks):
                yield from fill(now.step(Buy(ware.key)), (*bought, Buy(ware.key)), place)

    return ranked(list(fill(state, (), 0)), best.tie)


def _left(planner: Planner, state: ShopState) -> int:
    """With no limit, a game that can be solved ends with its banks; a list looks two turns on."""
    if state.turns_left is not None:
        return state.turns_left
    return state.banks if planner.economy.turns else 2


def act(planner: Planner, state: ShopState) -> ShopAction:
    """What the simulator's kernels would do here."""
    economy, left = planner.economy, _left(planner, state)
    holding = economy.number[state._holding]
    if state.phase == "shop":
        guide = planner.guide(left)
        offer = int(look_up(guide.buy, guide.axis, state.banks, holding, state.total))
        key = None if offer == LEAVE else economy.wares[planner.offers(left).ware[offer]].key
        return Buy(key if key and state.can_buy(key) else None)
    if isinstance(planner, Optimal):
        return best_lines(planner, state, state)[0].actions[0]
    if state.phase == "use":
        return _eager(state)
    plan = int(look_up(planner.plans(left), planner.axis, state.banks, holding, state.total))
    ((stage, (lane,), make_policy),) = planner.batches(left, np.array([plan]))
    policy, found = make_policy(), []
    for keep in state.keeps:
        after = state.step(keep.roll())
        after = after.step(_eager(after)) if after.phase == "use" else after
        row, hand = after.turn_score // stage.table.step, stage.hand(after._uses, after.dice)
        worth, banks = _worth(stage.table, policy, row, hand, lane, state.can_bank(keep))
        found.append(Line((Action(keep, banks),), worth))
    return ranked(found)[0].actions[0]


def _eager(state: ShopState) -> ShopAction:
    kit = dataclasses.replace(state._economy.kit, eager=True)
    (firing,) = kit.firings(state._trigger, state._uses, state.turn_score)
    return state.actions[state._firings().index(firing)]


@kernel
def _worth(
    table: Table, policy: Policy, row: int, hand: int, lane: int, may_bank: bool
) -> tuple[float, bool]:
    return worth_at(table, policy, 0, row, hand, lane, may_bank)
