"""Whole-number arithmetic that Python has no operator for."""

from typing import Any, TypeVar, cast

N = TypeVar("N")


def ceil_div(dividend: N, divisor: int) -> N:
    """Divide and round up, with no float on the way. It takes an integer or an array of them."""
    return cast(N, -(-cast(Any, dividend) // divisor))
