"""64-bit hashes, to tell rows of numbers apart without sorting them."""

from typing import Any

import numpy as np
from numpy import uint64

from .arrays import Ints
from .kernel import shared


@shared
def scramble(word: Any) -> Any:
    """The SplitMix64 finaliser: one to one, and each bit in moves every bit out."""
    word = (word ^ (word >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> uint64(27))) * uint64(0x94D049BB133111EB)
    return word ^ (word >> uint64(31))


def distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct rows, and the place of each row among them. They are told apart by a hash."""
    prints = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        prints = scramble(prints + column.astype(np.uint64) + np.uint64(1))
    _, examples, place = np.unique(prints, return_index=True, return_inverse=True)
    return rows[examples], place
