"""The ranges of the turn score in which banking is best."""

import itertools

import numpy as np

from farkle_sim.core.jit.arrays import Bools

Ranges = tuple[tuple[int, int | None], ...]  # lowest and highest score; the last may have no end


def bank_ranges(banks: Bools, step: int) -> Ranges:
    """The runs of score indices at which banking is best.

    The last score index stands for every higher one.
    """
    edges = np.flatnonzero(np.diff(banks, prepend=False, append=False)).tolist()
    return tuple(
        (low * step, None if end == len(banks) else (end - 1) * step)
        for low, end in zip(edges[::2], edges[1::2], strict=True)
    )


def ranges_text(ranges: Ranges) -> str:
    """`600-750; 1,400+`"""

    def text(low: int, high: int | None) -> str:
        return f"{low:,}+" if high is None else f"{low:,}" + (f"-{high:,}" if high > low else "")

    return "; ".join(itertools.starmap(text, ranges)) or "never"
