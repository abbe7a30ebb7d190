"""Exact odds, best play and very fast simulation for dice games.

The names in `__all__` are the public API. Each loads on first use, so that the command line
starts without numba.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .combat.game import Combat
    from .combat.state import FightState
    from .core.cluster import running_on
    from .core.dice import Die
    from .core.distribution import Distribution
    from .core.errors import InputError, TooLargeError
    from .farkle.catalog import Catalog
    from .farkle.effects import Effect
    from .farkle.game import Farkle
    from .farkle.match.game import Match
    from .farkle.match.state import MatchState
    from .farkle.referee import Action, Change, Keep, Use
    from .farkle.relics import Relic, shipped_relics
    from .farkle.rules import Rules
    from .farkle.shop.shopper import Shopper
    from .farkle.shop.state import Buy, ShopState
    from .farkle.shop_game import ShopGame
    from .farkle.state import State
    from .farkle.strategies import Thresholds
    from .farkle.valuation.loadouts import Loadouts
    from .farkle.valuation.relics import value_relics
    from .lab.audit import audit
    from .lab.compare import compare
    from .lab.menu import menu
    from .lab.sweep import sweep
    from .lab.tune import tune
    from .lux.game import Lux
    from .lux.players import Search
    from .lux.position import Position
    from .report.page import write_report
    from .reroll.holding import best_holds
    from .yahtzee.game import Yahtzee
    from .yahtzee.state import YahtzeeState

_HOMES = {
    "Action": "farkle.referee",
    "Buy": "farkle.shop.state",
    "Catalog": "farkle.catalog",
    "Change": "farkle.referee",
    "Combat": "combat.game",
    "Die": "core.dice",
    "Distribution": "core.distribution",
    "Effect": "farkle.effects",
    "Farkle": "farkle.game",
    "FightState": "combat.state",
    "InputError": "core.errors",
    "Keep": "farkle.referee",
    "Loadouts": "farkle.valuation.loadouts",
    "Lux": "lux.game",
    "Match": "farkle.match.game",
    "MatchState": "farkle.match.state",
    "Position": "lux.position",
    "Relic": "farkle.relics",
    "Rules": "farkle.rules",
    "Search": "lux.players",
    "ShopGame": "farkle.shop_game",
    "ShopState": "farkle.shop.state",
    "Shopper": "farkle.shop.shopper",
    "State": "farkle.state",
    "Thresholds": "farkle.strategies",
    "TooLargeError": "core.errors",
    "Use": "farkle.referee",
    "Yahtzee": "yahtzee.game",
    "YahtzeeState": "yahtzee.state",
    "audit": "lab.audit",
    "best_holds": "reroll.holding",
    "compare": "lab.compare",
    "menu": "lab.menu",
    "running_on": "core.cluster",
    "shipped_relics": "farkle.relics",
    "sweep": "lab.sweep",
    "tune": "lab.tune",
    "value_relics": "farkle.valuation.relics",
    "write_report": "report.page",
}

__all__ = [
    "Action",
    "Buy",
    "Catalog",
    "Change",
    "Combat",
    "Die",
    "Distribution",
    "Effect",
    "Farkle",
    "FightState",
    "InputError",
    "Keep",
    "Loadouts",
    "Lux",
    "Match",
    "MatchState",
    "Position",
    "Relic",
    "Rules",
    "Search",
    "ShopGame",
    "ShopState",
    "Shopper",
    "State",
    "Thresholds",
    "TooLargeError",
    "Use",
    "Yahtzee",
    "YahtzeeState",
    "audit",
    "best_holds",
    "compare",
    "menu",
    "running_on",
    "shipped_relics",
    "sweep",
    "tune",
    "value_relics",
    "write_report",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
