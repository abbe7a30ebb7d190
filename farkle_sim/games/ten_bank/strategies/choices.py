"""What each choice in a `ShopState` is worth to a compiled strategy."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats
from farkle_sim.engines.push_your_luck.mdp import BANK, FARKLE
from farkle_sim.engines.push_your_luck.policy import TIE
from farkle_sim.games.farkle.state.legal_moves import Action, Use
from farkle_sim.games.farkle.state.turn_state import State, lines
from farkle_sim.games.farkle.strategies.following import follow

from ..exact.optimal import Optimal
from ..exact.turn import SharedTurnSolver
from ..state import Buy, ShopAction, ShopState
from ..tables.planner import Planner, look_up
from ..tables.values import LEAVE


class Line(NamedTuple):
    """The decisions up to the next roll or the end of the turn, and their worth."""

    actions: tuple[ShopAction, ...]
    worth: float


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


def turn_worth(best: Optimal, state: ShopState, now: State) -> Callable[[State], float]:
    """The expected final total, wherever a line from `now` leads in the turn of `state`."""
    economy, left = best.economy, _left(best, state)
    solver = best.solvers[best.stages.stage_of[economy.number[state._holding]]]
    later, turn = best.ahead(left - 1), solver.stage.turn
    further = max(turn.row_at(after) for _, after in lines(now))
    rolled = _rolled(best, solver, left, state.banks, state.total, -(-further // 256) * 256)

    def worth(after: State) -> float:
        if not after.done:
            return state.total + float(rolled[turn.row_at(after), turn.node_of(after)])
        game, table = state._with(after), later.worth[BANK if after.banked else FARKLE]
        holding = economy.number[game._holding]
        return game.total + look_up(table, best.axis, game.banks, holding, game.total)

    return worth


@functools.lru_cache(maxsize=4)
def _rolled(
    best: Optimal, solver: SharedTurnSolver, left: int, banks: int, total: int, further: int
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
        worth = turn_worth(planner, state, state._turn)
        found = [Line(tuple(a for _, a in steps), worth(to)) for steps, to in lines(state._turn)]
        return ranked(found)[0].actions[0]
    plan = int(look_up(planner.plans(left), planner.axis, state.banks, holding, state.total))
    ((stage, (lane,), make_policy),) = planner.batches(left, np.array([plan]))
    return follow(stage.turn, make_policy(), lane, state._turn)
