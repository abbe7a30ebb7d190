"""Finding the best sets in an inventory: by valuing them all, or by a search."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from farkle_sim.core.dice import Die
from farkle_sim.core.runtime.batch import in_order

from .values import LoadoutValuer, jokers

BEAM = 12  # the search ends once no swap improves on any of this many best sets
AT_ONCE = 8192

Pick = tuple[int, ...]  # the kind of each die, rising


class Inventory:
    """Dice with the same odds are one kind, whatever their names."""

    def __init__(self, dice: Iterable[Die], size: int) -> None:
        alike: dict[tuple[int, ...], list[Die]] = {}
        for die in dice:
            alike.setdefault(die.sides, []).append(die)
        self.kinds, self.size = [same[:size] for same in alike.values()], size

    def dice(self, pick: Pick) -> list[Die]:
        return [die for kind in sorted(set(pick)) for die in self.kinds[kind][: pick.count(kind)]]

    def allows(self, pick: Pick) -> bool:
        return all(pick.count(kind) <= len(self.kinds[kind]) for kind in pick)

    @property
    def choices(self) -> int:
        """How many different sets it holds."""
        ways = np.ones(1, object)
        for same in self.kinds:
            ways = np.convolve(ways, np.ones(len(same) + 1, object))[: self.size + 1]
        return int(ways[self.size])

    def picks(self, size: int, first: int = 0) -> Iterator[Pick]:
        for kind in range(first, len(self.kinds)):
            for count in range(1, min(len(self.kinds[kind]), size) + 1):
                rests = self.picks(size - count, kind + 1) if count < size else [()]
                yield from ((kind,) * count + rest for rest in rests)

    def filled(self, kinds: Iterable[int]) -> Pick:
        """With as many of each kind in turn as there are."""
        dice = (kind for kind in kinds for _ in self.kinds[kind])
        return tuple(sorted(itertools.islice(dice, self.size)))

    def swaps(self, pick: Pick) -> Iterator[Pick]:
        """The sets that differ in one die, or in all the dice of one kind."""
        for old, new in itertools.product(set(pick), range(len(self.kinds))):
            place = pick.index(old)
            for count in {1, pick.count(old)}:
                swapped = tuple(sorted((*pick[:place], *pick[place + count :], *[new] * count)))
                if self.allows(swapped):
                    yield swapped


class LoadoutSearch:
    def __init__(
        self,
        inventory: Inventory,
        valuer: LoadoutValuer,
        workers: int,
        advance: Callable[[float], None],
    ) -> None:
        self._inventory, self._valuer = inventory, valuer
        self._workers, self._advance = workers, advance
        self._found: dict[Pick, float] = {}  # expected points
        self.weighed = 0

    def best(self, count: int) -> list[Pick]:
        """Sets that tie go in the order of the inventory."""
        return sorted(self._found, key=lambda pick: (-round(self._found[pick], 8), pick))[:count]

    def evaluate_all(self, kept: int) -> None:
        picks = self._inventory.picks(self._inventory.size)
        while some := list(itertools.islice(picks, AT_ONCE)):
            self._evaluate(some)
            self._found = {pick: self._found[pick] for pick in self.best(kept)}

    def climb(self) -> None:
        """From the best dice on their own, each with each other, and then swap by swap."""
        inventory, size = self._inventory, self._inventory.size
        kinds = range(len(inventory.kinds))
        alone = self._expected([[same[0]] * size for same in inventory.kinds])
        ranked = sorted(kinds, key=lambda kind: -alone[kind])
        self._evaluate(inventory.filled(dict.fromkeys([kind, *ranked])) for kind in kinds)
        halves = itertools.combinations(ranked[: 3 * BEAM], 2)
        mixed = (tuple(sorted((a,) * (size // 2) + (b,) * (size - size // 2))) for a, b in halves)
        self._evaluate(filter(inventory.allows, mixed))
        opened: set[Pick] = set()
        while waiting := [pick for pick in self.best(BEAM) if pick not in opened]:
            opened.add(waiting[0])
            self._evaluate(inventory.swaps(waiting[0]))

    def _evaluate(self, picks: Iterable[Pick]) -> None:
        new = [pick for pick in dict.fromkeys(picks) if pick not in self._found]
        self.weighed += len(new)
        self._found.update(
            zip(new, self._expected(list(map(self._inventory.dice, new))), strict=True)
        )

    def _expected(self, sets: Sequence[Sequence[Die]]) -> list[float]:
        valuer, found = self._valuer, [0.0] * len(sets)
        by_jokers: dict[int, list[int]] = {}
        for place, dice in enumerate(sets):
            by_jokers.setdefault(jokers(dice), []).append(place)
        batches = [
            places[first : first + valuer.together]
            for places in by_jokers.values()
            for first in range(0, len(places), valuer.together)
        ]
        jobs = (([sets[place] for place in batch],) for batch in batches)
        for batch, points in zip(
            batches, in_order(valuer.expected, jobs, self._workers), strict=True
        ):
            for place, expected in zip(batch, points, strict=True):
                found[place] = expected
            self._advance(len(batch))
        return found
