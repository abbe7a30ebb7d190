"""Names for the array types that kernels pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Words = NDArray[np.uint64]


def sums(places: Ints, weights: Array, length: int = 0) -> Floats:
    """The total weight at each place."""
    return np.bincount(places, weights, length).astype(np.float64)


def runs(first: Ints, which: Ints) -> Ints:
    """The places of all the items of these runs, in order. `first` is from `starts`."""
    lengths = np.diff(first)[which]
    begun = np.repeat(first[which] - starts(lengths)[:-1], lengths)
    places: Ints = begun + np.arange(len(begun))
    return places


def starts(lengths: Array | list[int]) -> Ints:
    """Where each run begins when runs of these lengths are laid end to end, and where they end."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))
