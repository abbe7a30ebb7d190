"""Exact odds, best play and very fast simulation for dice games.

The names in `__all__` are the public API. Each loads on first use, so that the command line
starts without numba.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .core.dice import Die
    from .core.errors import InputError, TooLargeError
    from .core.runtime.cluster import running_on
    from .core.stats.distribution import Distribution
    from .engines.reroll.holding import best_holds
    from .games.combat.game import Combat
    from .games.combat.state import FightState
    from .games.farkle.game import Farkle
    from .games.farkle.rules.catalog import Catalog
    from .games.farkle.rules.effects import Effect
    from .games.farkle.rules.relics import Relic, shipped_relics
    from .games.farkle.rules.schema import Rules
    from .games.farkle.state.legal_moves import Action, Change, Keep, Use
    from .games.farkle.state.turn_state import State
    from .games.farkle.strategies.named import Thresholds
    from .games.loadouts.game import Loadouts
    from .games.loadouts.relics import value_relics
    from .games.lux.game import Lux
    from .games.lux.state.position import Position
    from .games.lux.strategies import Search
    from .games.match.game import Match
    from .games.match.state.match_state import MatchState
    from .games.ten_bank.game import ShopGame
    from .games.ten_bank.state import Buy, ShopState
    from .games.ten_bank.strategies.shopper import Shopper
    from .games.yahtzee.game import Yahtzee
    from .games.yahtzee.state.game_state import YahtzeeState
    from .lab.audit import audit
    from .lab.compare import compare
    from .lab.menu import menu
    from .lab.sweep import sweep
    from .lab.tune import tune
    from .report.page import write_report

_HOMES = {
    "Action": "games.farkle.state.legal_moves",
    "Buy": "games.ten_bank.state",
    "Catalog": "games.farkle.rules.catalog",
    "Change": "games.farkle.state.legal_moves",
    "Combat": "games.combat.game",
    "Die": "core.dice",
    "Distribution": "core.stats.distribution",
    "Effect": "games.farkle.rules.effects",
    "Farkle": "games.farkle.game",
    "FightState": "games.combat.state",
    "InputError": "core.errors",
    "Keep": "games.farkle.state.legal_moves",
    "Loadouts": "games.loadouts.game",
    "Lux": "games.lux.game",
    "Match": "games.match.game",
    "MatchState": "games.match.state.match_state",
    "Position": "games.lux.state.position",
    "Relic": "games.farkle.rules.relics",
    "Rules": "games.farkle.rules.schema",
    "Search": "games.lux.strategies",
    "ShopGame": "games.ten_bank.game",
    "ShopState": "games.ten_bank.state",
    "Shopper": "games.ten_bank.strategies.shopper",
    "State": "games.farkle.state.turn_state",
    "Thresholds": "games.farkle.strategies.named",
    "TooLargeError": "core.errors",
    "Use": "games.farkle.state.legal_moves",
    "Yahtzee": "games.yahtzee.game",
    "YahtzeeState": "games.yahtzee.state.game_state",
    "audit": "lab.audit",
    "best_holds": "engines.reroll.holding",
    "compare": "lab.compare",
    "menu": "lab.menu",
    "running_on": "core.runtime.cluster",
    "shipped_relics": "games.farkle.rules.relics",
    "sweep": "lab.sweep",
    "tune": "lab.tune",
    "value_relics": "games.loadouts.relics",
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
