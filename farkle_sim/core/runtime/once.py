"""A cached property that threads do not queue for."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class once(Generic[T]):  # noqa: N801 - it stands where `property` would
    """In Python 3.11, `functools.cached_property` has one lock for all the objects of a class."""

    def __init__(self, find: Callable[[Any], T]) -> None:
        self._find, self.__doc__ = find, find.__doc__

    def __get__(self, owner: object, kind: object = None) -> T:
        if owner is None:
            return self  # type: ignore[return-value]
        found: T = vars(owner).setdefault(self._find.__name__, self._find(owner))
        return found
