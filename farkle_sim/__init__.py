"""Exact odds, best play and very fast simulation for dice games.

The names in `__all__` are the public API. Each loads on first use, so that the command line
starts without numba.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .core.dice import Die
    from .core.distribution import Distribution
    from .core.errors import InputError, TooLargeError
    from .farkle.game import Farkle
    from .farkle.referee import Action, Change, Keep, Use
    from .farkle.rules import Rules
    from .farkle.shop.shopper import Shopper
    from .farkle.shop.state import Buy, ShopState
    from .farkle.shop_game import ShopGame
    from .farkle.state import State
    from .farkle.strategies import Thresholds
    from .report.page import write_report

_HOMES = {
    "Action": "farkle.referee",
    "Change": "farkle.referee",
    "Buy": "farkle.shop.state",
    "Die": "core.dice",
    "Distribution": "core.distribution",
    "Farkle": "farkle.game",
    "InputError": "core.errors",
    "Keep": "farkle.referee",
    "Rules": "farkle.rules",
    "ShopGame": "farkle.shop_game",
    "ShopState": "farkle.shop.state",
    "Shopper": "farkle.shop.shopper",
    "State": "farkle.state",
    "Thresholds": "farkle.strategies",
    "TooLargeError": "core.errors",
    "Use": "farkle.referee",
    "write_report": "report.page",
}

__all__ = [
    "Action",
    "Buy",
    "Change",
    "Die",
    "Distribution",
    "Farkle",
    "InputError",
    "Keep",
    "Rules",
    "ShopGame",
    "ShopState",
    "Shopper",
    "State",
    "Thresholds",
    "TooLargeError",
    "Use",
    "write_report",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
