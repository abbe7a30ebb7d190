"""Searching for prices and a rule under which every perk is a real choice."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ...core.model import Labelled
from ...farkle.rules import Rules
from ...farkle.shop.economy import Economy
from ...farkle.shop.stages import dice_table
from ..measures import Effort
from .items import Item
from .perks import Shopping, shopping

LEAST, MOST = 0.25, 0.75  # of its chances, in which a real choice is taken
ROUNDS = 6
STRIDE = 0.6  # a whole step overshoots, since each perk's worth depends on the others' prices
RULE = {"shop.farkle_costs_bank": True}  # which ends the reward for patience


class Proposal(NamedTuple):
    """`changes` are for `set`. `works` says whether every perk is then a real choice."""

    changes: dict[str, Any]
    works: bool
    expected: float
    items: list[Item]
    rules: Labelled

    def to_dict(self) -> dict[str, Any]:
        found = {"changes": self.changes, "works": self.works, "expected": self.expected}
        return found | {"items": [item.row() for item in self.items]}


def is_a_choice(item: Item) -> bool:
    return LEAST <= item.taken <= MOST and not (item.never or item.beaten_by)


def _faults(found: Shopping) -> tuple[int, float]:
    """To be made small."""
    lopsided = (abs(item.taken - 0.5) if item.taken >= 0 else 1 for item in found.items)
    return sum(not is_a_choice(item) for item in found.items), max(lopsided)


def _repriced(found: Shopping) -> dict[str, int]:
    """Each price moves, on a log scale, towards that at which it would be taken half the time."""
    step, prices = dice_table(Economy(found.rules), 0).step, {}
    for key, even in zip(found.rules.shop.stocked, found.even_prices, strict=True):
        old = max(found.rules.shop.prices[key], step)
        new = old if math.isnan(even) else old * max(even / old, 0.1) ** STRIDE
        prices[f"shop.prices.{key}"] = max(round(new / step), 1) * step
    return prices


def propose(given: Rules, now: Shopping, effort: Effort, tried: Callable[[], object]) -> Proposal:
    """`now` is the audit of the given rules, or of a smaller game, in which the search is made."""
    rule = {} if given.shop.farkle_costs_bank else RULE
    seen: list[tuple[Shopping, dict[str, Any]]] = []
    found = now
    while len(seen) < ROUNDS and not (seen and _faults(found)[0] == 0):
        changes = rule | _repriced(found)
        if any(changes == before for _, before in seen):
            break
        found = shopping(now.rules.set(changes), effort)
        seen.append((found, changes))
        tried()
    found, changes = min(seen, key=lambda pair: _faults(pair[0]))
    proposed = given.set(changes | {"name": f"{given.name[:180]}, repriced"})
    return Proposal(changes, not _faults(found)[0], found.expected, found.items, proposed)
