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


def segment_items(first: Ints, which: Ints) -> Ints:
    """The places of all the items of these runs, in order. `first` is from `starts`."""
    lengths = np.diff(first)[which]
    begun = np.repeat(first[which] - offsets_of(lengths)[:-1], lengths)
    places: Ints = begun + np.arange(len(begun))
    return places


def offsets_of(lengths: Array | list[int]) -> Ints:
    """Where each run begins when runs of these lengths are laid end to end, and where they end."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def groups(keys: Ints) -> list[tuple[int, Ints]]:
    """Each key that occurs, rising, with its places."""
    low, high = (int(keys.min()), int(keys.max())) if len(keys) else (0, -1)
    if low == high:
        return [(low, np.arange(len(keys)))]
    order = np.argsort((keys - low).astype(np.min_scalar_type(high - low)), kind="stable")
    edges = np.flatnonzero(np.diff(keys[order])) + 1
    return [(int(keys[some[0]]), some) for some in np.split(order, edges) if len(some)]


def segment_ids(first: Ints) -> Ints:
    """For each item of runs laid end to end, the run that it belongs to."""
    return np.repeat(np.arange(len(first) - 1), np.diff(first))
