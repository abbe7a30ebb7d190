"""Single games played through `ShopState` with real dice: readable logs, and users' functions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Words
from ...core.distribution import Distribution
from ...core.result import Method
from ...core.view import Grid, View, counted
from ..groups import spaced
from ..players import thrown
from ..referee import Action, Change
from ..shop_rules import MAX_TURNS
from .economy import Economy
from .games import MOST_TURNS_PLAYED, Tally
from .result import ShopResult
from .solver import ShopFunction
from .state import Buy, ShopAction, ShopState, new_game

MOST_ROLLS = (
    5000  # since the turns left, or with no limit the banks left, were last fewer than ever
)


class Event(NamedTuple):
    turn: int  # from 1; a purchase belongs to the turn before it
    before: ShopState
    what: ShopAction | tuple[int, ...]
    after: ShopState


def events(economy: Economy, strategy: ShopFunction, rng: Words) -> Iterator[Event]:
    """A game is cut off once it has gone on too long with no step towards its end."""
    state, turn, rolls = new_game(economy), 1, 0
    nearest, since = state.turns_left or state.banks, turn
    while not state.done and turn <= MOST_TURNS_PLAYED:
        if (left := state.turns_left or state.banks) < nearest:
            nearest, since, rolls = left, turn, 0
        if turn - since >= MAX_TURNS or rolls > MOST_ROLLS:
            return
        what: ShopAction | tuple[int, ...]
        if state.phase == "roll":
            what, rolls = thrown(state._turn, rng), rolls + 1
        else:
            what = strategy(state)
            if isinstance(what, Buy) and what.perk is not None:
                what = Buy(economy.ware(what.perk).key)
        before, state = state, state.step(what)
        yield Event(turn, before, what, state)
        turn += what == Buy(None) or bool(state._ended and not state._between)


def play_by_state(economy: Economy, strategy: ShopFunction, rng: Words, count: int) -> Tally:
    keys = [ware.key for ware in economy.wares]
    purchases = np.zeros((economy.turns or 1, len(keys)), np.int64)
    totals, buyers, turns = [], np.zeros(len(keys), np.int64), 0
    for _ in range(count):
        before = purchases.sum(axis=0)
        for event in events(economy, strategy, rng):
            if isinstance(event.what, Buy) and event.what.perk:
                purchases[min(event.turn, len(purchases)) - 1, keys.index(event.what.perk)] += 1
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
            if (
                isinstance(what, Buy)
                or event.before.phase == "roll"
                or not log
                or log[-1]["turn"] != turn
            ):
                rolled = () if isinstance(what, ShopAction) else (after._ended or after._turn).roll
                log.append({"turn": turn, "roll": spaced(rolled)})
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
        was, now = before._turn, after._ended or after._turn
        if isinstance(what, Action):
            if what.keep.faces:
                hot = " (hot dice)" if what.keep.hot else ""
                yield f"keep {spaced(what.keep.faces)} for {what.keep.points:,}{hot}"
            elif not what.bank:
                yield "roll again"
        elif isinstance(what, Change):
            dice = spaced(was.roll[place] for place in what.places)
            yield f"reroll {dice}" if what.to is None else f"turn {dice} to {what.to}"
        if not was._asking and (now.farkled or now.rescued or now._asking == "farkle"):
            yield "farkle"
        told = 0 if before.phase == "roll" and not was._rerolling else len(was._acted)
        yield from (f"use {shop.title(key)}" for key in now._acted[told:])
        if now.banked or now.score:
            yield f"{'bank' if now.banked else 'save'} {now.score:,}"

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
