"""Searching the whole numbers from 0 to `last` for one at which a function is about 0.

The function need not be monotonic or continuous, and may be NaN where it is not known.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence

FIRST_PARTS = 8


class RootSearch:
    """Bisects each change of sign, and looks ever closer until one of them is a root.

    `is_near` says whether a place beside a change of sign will do. The search keeps to multiples of
    the first of the `strides`, and takes the others only to look inside a step that is too large.
    """

    def __init__(
        self,
        gap: Callable[[int], float],
        last: int,
        is_near: Callable[[int], bool],
        strides: Sequence[int] = (1,),
    ) -> None:
        self._gap, self._last, self._is_near, self._strides = gap, last, is_near, strides
        self.gaps: dict[int, float] = {}
        self.jumps: list[tuple[int, int]] = []  # changes of sign with no root beside them

    def root(self, parts: int, dips: int) -> tuple[int, ...]:
        """A root, with any neighbour on the other side of 0; or nothing.

        It ends by dividing the range into so many `parts`, and descending the deepest `dips`.
        """
        for places in itertools.chain(self._grids(parts), self._descents(dips)):
            for place in places:
                if self._at(place) == 0:
                    return (place,)
            if found := self._bisect_crossings():
                return found
        return ()

    def _at(self, place: int) -> float:
        if place not in self.gaps:
            self.gaps[place] = self._gap(place)
        return self.gaps[place]

    def _known(self) -> list[int]:
        return sorted(place for place, gap in self.gaps.items() if not math.isnan(gap))

    def _snapped(self, places: Iterable[float]) -> list[int]:
        stride = self._strides[0]
        return sorted({min(round(place / stride) * stride, self._last) for place in places})

    def _grids(self, parts: int) -> Iterator[list[int]]:
        """Weights and multipliers act most at small values, so one grid halves towards 0."""
        last = self._last
        yield [0, last]
        yield self._snapped(last * n / FIRST_PARTS for n in range(FIRST_PARTS))
        halves = range(4, min(last.bit_length(), parts // 2) + 1)
        yield self._snapped(last / 2**n for n in halves)
        yield self._snapped(last * n / parts for n in range(parts))

    def _descents(self, dips: int) -> Iterator[list[int]]:
        """Close in on the places that come nearer to 0 than their neighbours do."""
        for start in sorted(self._dips(), key=lambda place: abs(self.gaps[place]))[:dips]:
            best = start
            while halves := self._halfway_to_neighbours(best):
                yield halves
                known = (p for p in (best, *halves) if not math.isnan(self.gaps[p]))
                best = min(known, key=lambda place: abs(self.gaps[place]))

    def _dips(self) -> Iterator[int]:
        known = self._known()
        for at, place in enumerate(known):
            around = known[max(at - 1, 0) : at + 2]
            if abs(self.gaps[place]) <= min(abs(self.gaps[each]) for each in around):
                yield place

    def _halfway_to_neighbours(self, place: int) -> list[int]:
        tried = sorted(self.gaps)
        at = tried.index(place)
        halves = ((place + other) / 2 for other in tried[max(at - 1, 0) : at + 2])
        return [half for half in self._snapped(halves) if half not in self.gaps]

    def _bisect_crossings(self) -> tuple[int, ...]:
        for low, high in list(itertools.pairwise(self._known())):
            if self._differ(low, high) and (low, high) not in self.jumps:
                for stride in self._strides:
                    low, high = self._bisected(low, high, stride)
                    ends = sorted((low, high), key=lambda place: abs(self.gaps[place]))
                    if self.gaps[ends[0]] == 0:
                        return (ends[0],)
                    if self._is_near(ends[0]):
                        return tuple(ends)
                self.jumps.append((low, high))
        return ()

    def _differ(self, one: int, other: int) -> bool:
        return (self.gaps[one] > 0) != (self.gaps[other] > 0)

    def _bisected(self, low: int, high: int, stride: int) -> tuple[int, int]:
        while inside := range(low - low % stride + stride, high, stride):
            middle = inside[(len(inside) - 1) // 2]
            if math.isnan(self._at(middle)):
                break
            low, high = (low, middle) if self._differ(low, middle) else (middle, high)
        return low, high
