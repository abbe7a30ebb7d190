"""Remembering the results of a method."""

import functools
import weakref
from collections.abc import Callable
from types import MethodType
from typing import TypeVar, cast

T = TypeVar("T")


def remembered(method: Callable[..., T], most: int | None = None) -> Callable[..., T]:
    """A bound method that keeps its last results, for its own object to store.

    A plain `lru_cache` would refer back to that object, which with all its tables would then stay
    in memory until the garbage collector next looked for cycles.
    """
    bound = cast(MethodType, method)
    return functools.lru_cache(most)(MethodType(bound.__func__, weakref.proxy(bound.__self__)))
