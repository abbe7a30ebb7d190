"""Sets of squares or boxes as the bits of signed 64-bit integers. These work only inside kernels.

numba's own `>>` would smear the top bit, and its `-` may not overflow.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _instruction(emit: Callable[..., Any]) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *values)

    def one(typing: Any, a: Any) -> Any:
        return types.int64(types.int64), code

    def two(typing: Any, a: Any, b: Any) -> Any:
        return types.int64(types.int64, types.int64), code

    return intrinsic(one if emit.__code__.co_argcount == 2 else two)


if TYPE_CHECKING:

    def count(bits: int) -> int: ...

    def lowest(bits: int) -> int: ...

    def highest(bits: int) -> int: ...

    def rest(bits: int) -> int:
        """Without the lowest."""

    def mirrored(bits: int) -> int:
        """With the bytes, or the ranks of a board, in the other order."""

    def rotated(bits: int, places: int) -> int:
        """Towards the top bit."""

    def times(a: int, b: int) -> int:
        """The low 64 bits of the product."""
else:
    _DEFINED_AT_ZERO = ir.IntType(1)(0)
    count = _instruction(lambda b, x: b.ctpop(x))
    lowest = _instruction(lambda b, x: b.cttz(x, _DEFINED_AT_ZERO))
    highest = _instruction(lambda b, x: b.sub(x.type(63), b.ctlz(x, _DEFINED_AT_ZERO)))
    rest = _instruction(lambda b, x: b.and_(x, b.sub(x, x.type(1))))
    mirrored = _instruction(lambda b, x: b.bswap(x))
    rotated = _instruction(
        lambda b, x, n: b.or_(
            b.shl(x, b.and_(n, n.type(63))), b.lshr(x, b.and_(b.neg(n), n.type(63)))
        )
    )
    times = _instruction(lambda b, x, y: b.mul(x, y))
