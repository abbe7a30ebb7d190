"""Searching several settings at once, by the evolution strategy CMA-ES of the library `cmaes`.

It needs no gradient, copes with steps and plateaus, and asks for a whole generation of points at a
time, which can be measured side by side. It starts again elsewhere when it stops making progress.
"""

from collections.abc import Callable, Sequence

import numpy as np

from farkle_sim.core.jit.arrays import Floats

from .spans import Span

POPULATION = 8  # at least; a multiple of the usual numbers of cores
FIRST_SPREAD, NEAR_SPREAD = 0.25, 0.1  # as a share of each range
PATIENCE = 6  # generations with no gain
GAIN = 0.98  # a loss must fall to this share to count

Point = tuple[int, ...]  # a place in each span
Losses = Callable[[list[Point]], list[float]]


def minimised(
    spans: Sequence[Span],
    losses: Losses,
    start: Sequence[float],
    budget: int,
    seed: int,
    spread: float = FIRST_SPREAD,
) -> Point:
    """The best point found, from the values `start`. It stops at a loss of 0, or after about
    `budget` distinct points.
    """
    from cmaes import CMA

    dimensions, luck = max(len(spans), 2), np.random.default_rng(seed)  # the library needs two
    size = max(POPULATION, 4 + int(3 * np.log(dimensions)))
    mean = np.resize(
        [span.share_of(value) for span, value in zip(spans, start, strict=True)], dimensions
    )
    known: dict[Point, float] = {}

    def point_at(shares: Floats) -> Point:
        return tuple(
            span.place_of(float(share))
            for span, share in zip(spans, shares.clip(0, 1), strict=False)
        )

    def measured(points: list[Point]) -> list[float]:
        new = [point for point in dict.fromkeys(points) if point not in known]
        known.update(zip(new, losses(new), strict=True))
        return [known[point] for point in points]

    measured([point_at(mean)])
    for _ in range(budget):  # a small grid runs out of new points
        bounds = np.tile([-0.05, 1.05], (dimensions, 1))  # so that the ends are often tried
        search = CMA(mean, spread, bounds, seed=int(luck.integers(2**31)), population_size=size)
        best, idle = np.inf, 0
        while idle < PATIENCE and not search.should_stop():
            if min(known.values()) == 0 or len(known) >= budget:
                return min(known, key=known.__getitem__)
            asked = [search.ask() for _ in range(size)]
            found = measured(list(map(point_at, asked)))
            search.tell(list(zip(asked, found, strict=True)))
            best, idle = (min(found), 0) if min(found) < GAIN * best else (best, idle + 1)
        mean, spread = luck.random(dimensions), FIRST_SPREAD
    return min(known, key=known.__getitem__)
