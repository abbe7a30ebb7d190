"""Games played through `ShopState` with real dice, for replays and for users' functions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Words
from farkle_sim.core.stats.distribution import Distribution
from farkle_sim.games.farkle.rules.shop import MAX_TURNS
from farkle_sim.games.farkle.simulate.players import thrown

from ..rules import Economy
from ..state import Buy, ShopAction, ShopFunction, ShopState, new_game
from .games import MOST_TURNS_PLAYED, Tally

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
