"""Searching for prices and a rule under which every perk is a real choice."""

from collections.abc import Callable
from typing import Any

import numpy as np

from farkle_sim.core.jit.arrays import Floats
from farkle_sim.core.stats.verdicts import LEAST, MOST
from farkle_sim.games.farkle.rules.schema import Rules
from farkle_sim.games.ten_bank.exact.optimal import solve_seconds
from farkle_sim.games.ten_bank.rules import Economy
from farkle_sim.games.ten_bank.tables.shared_turns import dice_mdp

from ..measures.base import Effort
from .items import Item, Proposal
from .perks import Shopping, shopping

ROUNDS, GAMES = 8, 5000
EXACT_SECONDS, ROUGH = 2, 4  # a slower game is searched with totals rounded to so many steps
STRIDE, NUDGE = 0.19, 0.1  # of a log price, for each unit of log odds
RULE = {"shop.farkle_costs_bank": True}  # which ends the reward for patience


def is_a_choice(item: Item) -> bool:
    return LEAST <= item.taken <= MOST and not (item.never or item.beaten_by)


def _faults(found: Shopping) -> tuple[int, float]:
    """To be made small."""
    lopsided = (abs(item.taken - 0.5) if item.taken >= 0 else 1 for item in found.items)
    return sum(not is_a_choice(item) for item in found.items), max(lopsided)


def _leanings(found: Shopping) -> Floats:
    """The log odds of each perk's being taken. One that nobody can afford counts as refused."""
    taken = np.clip(np.nan_to_num([item.taken for item in found.items]), 0.02, 0.98)
    leanings: Floats = np.log(taken / (1 - taken))
    return leanings


def _log_prices(found: Shopping) -> Floats:
    return np.log([max(item.price or 1, 1) for item in found.items])


def _next_log_prices(seen: list[Shopping]) -> Floats:
    """Perks pay for one another, so that all of them turn from cheap to dear within a narrow band.

    Until two tries lie on either side of it, each price moves the way that its perk leans. Then
    the next try is between those two. Once half the perks are real choices, only the others move,
    and by less each time that they turn round.
    """
    last, leans = seen[-1], _leanings(seen[-1])
    other = next((s for s in seen[::-1] if _leanings(s).mean() * leans.mean() < 0), None)
    prices, faulty = _log_prices(last), np.array([not is_a_choice(item) for item in last.items])
    if other is None or 2 * faulty.sum() <= len(faulty):
        worth = np.log(np.maximum([item.worth for item in last.items], 1))  # NaN sets no bound
        turned = np.abs(np.diff(np.sign([_leanings(s) for s in seen]), axis=0)).sum(axis=0) / 2
        step = STRIDE * (leans - np.sign(leans) / 2) / (1 + turned)
        moved = np.fmin(np.fmax(prices + step, worth - 1.5), worth + 0.7)
        return np.where(faulty, moved, prices)
    share = leans.mean() / (leans.mean() - _leanings(other).mean())
    prices += share * (_log_prices(other) - prices)
    prices += NUDGE * (leans + share * (_leanings(other) - leans))
    return prices


def propose(given: Rules, now: Shopping, effort: Effort, tried: Callable[[], object]) -> Proposal:
    """`now` is the audit of the given rules, or of a smaller game, in which the search is made."""
    rule = {} if given.shop.farkle_costs_bank else RULE
    economy, keys = Economy(now.rules.set(rule)), now.rules.shop.stocked
    step = dice_mdp(economy, 0).step
    fine = min(ware.price for ware in economy.wares) < 2 * ROUGH * step
    rough = 0 if fine or solve_seconds(economy) < EXACT_SECONDS else ROUGH
    grain, effort = step * max(rough, 1), effort._replace(games=effort.games or GAMES)
    seen: list[Shopping] = []
    changes: list[dict[str, Any]] = []
    while len(seen) < ROUNDS and not (seen and _faults(seen[-1])[0] == 0):
        wanted = _next_log_prices(seen or [now])
        prices = (np.maximum(np.round(np.exp(wanted) / grain), 1) * grain).astype(int)
        if changes and (prices == [item.price for item in seen[-1].items]).all():
            faulty = [not is_a_choice(item) for item in seen[-1].items]
            prices = np.maximum(prices + grain * np.sign(_leanings(seen[-1])) * faulty, grain)
        change = rule | {f"shop.prices.{k}": int(p) for k, p in zip(keys, prices, strict=True)}
        if change in changes:
            break
        changes.append(change)
        seen.append(shopping(now.rules.set(change), effort, rough))
        tried()
    found, change = min(zip(seen, changes, strict=True), key=lambda pair: _faults(pair[0]))
    proposed = given.set(change | {"name": f"{given.name[:180]}, repriced"})
    works = not _faults(found)[0]
    return Proposal(change, works, found.expected, rough * step, found.items, proposed)
