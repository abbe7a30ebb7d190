"""Single games played through `ShopState` with real dice: readable logs, and users' functions."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Words
from ...core.distribution import Distribution
from ...core.result import Method
from ...core.streams import dice_urns, roll_dice
from ...core.view import Grid, View, counted
from ..groups import spaced
from ..shop_rules import MAX_TURNS
from ..state import Action
from .economy import Economy
from .games import Tally
from .result import ShopResult
from .solver import ShopFunction
from .state import Buy, ShopAction, ShopState, Use, between_turns

MOST_ROLLS = 5000  # in a game


class Event(NamedTuple):
    turn: int  # from 1; a purchase belongs to the turn before it
    before: ShopState
    what: ShopAction | tuple[int, ...]
    after: ShopState


def events(economy: Economy, strategy: ShopFunction, rng: Words) -> Iterator[Event]:
    shop, weights = economy.shop, economy.rules.dice_set[0].whole_weights
    state = between_turns(economy, 0, shop.banks, shop.turns, economy.empty, "roll")
    turn = rolls = 0
    fresh = True
    while not state.done:
        what: ShopAction | tuple[int, ...]
        if state.phase == "roll":
            turn, rolls, fresh = turn + fresh, rolls + 1, False
            if turn > MAX_TURNS or rolls > MOST_ROLLS:
                return
            what = tuple(sorted(roll_dice(_dice(weights, state.dice), 1, rng)[0].tolist()))
        else:
            what = strategy(state)
            if isinstance(what, Buy) and what.perk is not None:
                what = Buy(economy.ware(what.perk).key)
        before, state = state, state.step(what)
        fresh |= _turn_ended(before, what, state)
        yield Event(turn, before, what, state)


@functools.lru_cache(maxsize=64)
def _dice(weights: tuple[int, ...], count: int) -> Any:
    return dice_urns([weights] * count)


def _turn_ended(before: ShopState, what: object, after: ShopState) -> bool:
    if before.phase == "shop" or after.phase in ("keep", "use"):
        return False
    rolls_on = isinstance(what, Action) or (before.phase == "use" and before._trigger == "hot_dice")
    return after.phase != "roll" or not rolls_on


def play_by_state(economy: Economy, strategy: ShopFunction, rng: Words, count: int) -> Tally:
    keys = [ware.key for ware in economy.wares]
    purchases = np.zeros((economy.turns or MAX_TURNS, len(keys)), np.int64)
    totals, buyers, turns = [], np.zeros(len(keys), np.int64), 0
    for _ in range(count):
        before = purchases.sum(axis=0)
        for event in events(economy, strategy, rng):
            if isinstance(event.what, Buy) and event.what.perk:
                purchases[event.turn - 1, keys.index(event.what.perk)] += 1
        buyers += purchases.sum(axis=0) > before
        turns += event.turn
        totals += [event.after.total] if event.after.done else []
    return Tally(count, Distribution.tally(np.array(totals, np.int64)), purchases, buyers, turns)


@dataclass(frozen=True, eq=False, repr=False)
class Replay(ShopResult):
    """One game, roll by roll. The same seed and strategy give the same game."""

    strategy: str
    seed: int
    _events: tuple[Event, ...]

    @property
    def method(self) -> Method:
        return "simulated"

    @property
    def total(self) -> int:
        return self._events[-1].after.total

    @property
    def finished(self) -> bool:
        return self._events[-1].after.done

    def _log(self) -> list[dict[str, Any]]:
        """A line for each roll with all that came of it, and one for each purchase."""
        log: list[dict[str, Any]] = []
        for event in self._events:
            turn, _, what, after = event
            if what == Buy(None):
                continue
            if not isinstance(what, Action | Use):
                log.append({"turn": turn, "roll": "" if isinstance(what, Buy) else spaced(what)})
            told = [*filter(None, [log[-1].get("play")]), *self._words(event)]
            now = {"turn_score": after.turn_score, "total": after.total, "banks": after.banks}
            log[-1] |= {"play": ", ".join(told)} | now
        return log

    def _words(self, event: Event) -> Iterator[str]:
        _, before, what, after = event
        shop = self.rules.shop
        if isinstance(what, Buy):
            yield f"buy {shop.title(str(what.perk))} for {shop.prices[str(what.perk)]:,}"
            return
        if isinstance(what, Action):
            if what.keep.faces:
                hot = " (hot dice)" if what.keep.hot else ""
                yield f"keep {spaced(what.keep.faces)} for {what.keep.points:,}{hot}"
            elif not what.bank:
                yield "roll again"
        elif before.phase == "roll" and (after.phase != "keep" or after.rescued):
            yield "farkle"
        told = 0 if before.phase == "roll" else len(before._acted)
        yield from (f"use {shop.title(key)}" for key in after._acted[told:])
        if _turn_ended(before, what, after):
            banked = what.bank if isinstance(what, Action) else before._banking
            if banked or after.total > before.total:
                yield f"{'bank' if banked else 'save'} {after.total - before.total:,}"

    def _data(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("total", "finished", "seed", "strategy")}
        return figures | {"log": self._log()}

    def _tables(self) -> dict[str, Any]:
        return {"replay": self._log()}

    def _view(self) -> View:
        rows, last = [], 0
        for line in self._log():
            turn = "" if line["turn"] == last else str(last := line["turn"])
            in_hand = f"{line['turn_score']:,}" if line["turn_score"] else ""
            figures = in_hand, f"{line['total']:,}", str(line["banks"])
            rows.append([turn, line["roll"], line["play"], *figures])
        ending = f"after {counted(last, 'turn')}" + ("" if self.finished else ", unfinished")
        columns = ["Turn", "Roll", "Play", "In hand", "Total", "Banks"]
        return View(
            self._title(f"One game of {self.strategy}"),
            [("Total", f"{self.total:,} {ending}"), ("Seed", str(self.seed))],
            [Grid("Log", columns, rows, labels=3)],
        )
