"""Why a game with no cap runs away, and the smallest change that stops it."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from farkle_sim.core.errors import InputError
from farkle_sim.core.people.model import PlayerMix
from farkle_sim.core.runtime.heap import trim_heap
from farkle_sim.core.runtime.progress import still_working
from farkle_sim.games.farkle.rules.schema import Rules

from ..rules import SWITCHES
from ..solver import ShopSolver
from ..strategies.people_turns import forget_turns
from ..tables.shared_turns import dice_mdp
from .simulation import ShopSimulation, simulate

TOLERATED = 0.01  # of a player's games, that may run away
TOP, WIDEST_GAP = 0.95, 100  # that quantile of any player, over a usual game with no shop
CAPS = (10, 8, 6, 5, 4, 3, 2, 1)
DEARER = (2, 4, 10)
GAMES_TO_RULE_OUT = 300

MEANING = (
    f"A change cures the game if at most {TOLERATED:.0%} of each player's games run away, and "
    f"{TOP:.0%} of them end below {WIDEST_GAP} times the first player's median with no "
    "shop. The smallest cure is the one that leaves the first player the highest median."
)


class Cure(NamedTuple):
    changes: dict[str, Any]
    words: str  # as an order
    runs: list[ShopSimulation]  # by player


class Sittings:
    """Plays the same people, on the same seed, under one change after another.

    A player's tables for 20 dice are large, so each run has its own solver, which ends with it.
    """

    def __init__(
        self, rules: Rules, players: Sequence[PlayerMix], games: int, seed: int, workers: int
    ) -> None:
        self._players, self._games, self._how = players, games, (seed, workers)
        self.rules, self.runs = rules, [self._played(rules, who) for who in players]

    def _played(
        self, rules: Rules, who: PlayerMix, withheld: Sequence[str] = (), games: int = 0
    ) -> ShopSimulation:
        still_working()
        trim_heap()
        count = min(games or self._games, self._games)
        run = simulate(ShopSolver(rules, withheld), who, count, *self._how)
        if run.reason:
            raise InputError(f"no sitting can be played, since {run.reason}")
        return run

    def without_each_perk(self) -> dict[str, list[ShopSimulation]]:
        return {
            key: [self._played(self.rules, who, [key]) for who in self._players]
            for key in self.rules.shop.stocked
        }

    def cures(self) -> list[Cure]:
        """The mildest of each kind that works, the smallest first."""
        bare = self._played(self.rules, self._players[0], self.rules.shop.stocked)
        most = WIDEST_GAP * max(bare.median or 0, 1)
        found: list[Cure] = []
        for ever_stronger in self._candidates():
            cures = (self._tried(changes, words, most) for changes, words in ever_stronger)
            found += filter(None, [next(filter(None, cures), None)])
        return sorted(found, key=lambda cure: -(cure.runs[0].median or 0))

    def _candidates(self) -> Iterator[list[tuple[dict[str, Any], str]]]:
        shop, economy = self.rules.shop, ShopSolver(self.rules).economy
        caps = [cap for cap in CAPS if cap < economy.most_extra]
        yield [({"shop.max_extra_dice": cap}, f"cap the extra dice at {cap}") for cap in caps]
        step = dice_mdp(economy, 0).step
        for ware in (ware for ware in economy.wares if ware.dice):
            prices = [math.ceil(ware.price * times / step) * step for times in DEARER]
            yield [
                ({f"shop.prices.{ware.key}": price}, f"charge {price:,} for {shop.title(ware.key)}")
                for price in prices
            ]
        for key in ("dice_expire", "hot_dice_returns_six"):
            if not getattr(shop, key):
                forget_turns()  # a rule may need other turns, and two sets would double the memory
                yield [({f"shop.{key}": True}, f"rule that {SWITCHES[key]}")]

    def _tried(self, changes: dict[str, Any], words: str, most: int) -> Cure | None:
        def is_cured(run: ShopSimulation, slack: int = 1) -> bool:
            top = run._quantile(TOP)
            return run.ran_away <= slack * TOLERATED and top is not None and top <= slack * most

        with contextlib.suppress(InputError):  # such as a change that these rules do not allow
            rules = self.rules.set(changes)
            if is_cured(self._played(rules, self._players[-1], (), GAMES_TO_RULE_OUT), slack=2):
                runs = [self._played(rules, who) for who in self._players]
                return Cure(changes, words, runs) if all(map(is_cured, runs)) else None
        return None
