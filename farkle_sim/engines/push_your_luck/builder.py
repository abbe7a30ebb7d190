"""Building a table node by node, where a node need not be a hand of dice.

A node with one class is a plain decision, and one whose classes each offer one move is plain
chance. So the same sweep and simulator play rerolls and triggers as they play rolls.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from farkle_sim.core.jit.arrays import Bools, Floats, Ints, owners, runs, starts
from farkle_sim.core.jit.hashing import distinct_rows

from .mdp import NEVER, Table

NO_OPTION = np.iinfo(np.int64).min


class Mark(NamedTuple):
    """What is known of some nodes. A move that scores nothing never leads to a later `stock`."""

    stock: int
    role: int
    dice: int
    bank_ending: int
    farkle_ending: int


class _Nodes(NamedTuple):
    number: Ints
    mark: Ints  # [node, field]
    classes: Ints  # [node] how many it has
    chance: Floats  # [class]
    choices: Ints  # [class] how many it has
    choice: Ints  # a move; or ~node, for a step to it that scores nothing


class Graph:
    """Within a stock, define a node after those that it steps to, or else the table loops."""

    def __init__(self) -> None:
        self._nodes: list[_Nodes] = []
        self._moves = [np.zeros((0, 7), np.int64)]
        self._node_count = self._move_count = 0

    def reserve(self, count: int) -> Ints:
        """Numbers for nodes that moves may lead to before they are defined."""
        self._node_count += count
        return np.arange(self._node_count - count, self._node_count)

    def moves(
        self,
        node: ArrayLike,
        points: ArrayLike = 0,
        banks: ArrayLike = False,
        times: Fraction = Fraction(1),
        span: tuple[int, int] = (0, NEVER),
    ) -> Ints:
        """New moves, open from the first turn score of `span` and up to the second."""
        fields = node, points, banks, times.numerator, times.denominator, *span
        self._moves.append(np.column_stack(np.broadcast_arrays(*map(np.atleast_1d, fields))))
        self._move_count += len(self._moves[-1])
        return np.arange(self._move_count - len(self._moves[-1]), self._move_count)

    def define(
        self, node: int | None, mark: Mark, chance: ArrayLike, choices: ArrayLike, choice: ArrayLike
    ) -> int:
        """One node, with its classes. A class with no choice is a farkle."""
        number = self.reserve(1) if node is None else np.array([node])
        self._add(number, mark, np.size(chance), chance, choices, choice)
        return int(number[0])

    def decisions(self, mark: Mark, choices: Ints, choice: Ints) -> Ints:
        """A node for each run of choices."""
        number = self.reserve(len(choices))
        self._add(number, mark, 1, np.ones(len(choices)), choices, choice)
        return number

    def chances(self, mark: Mark, children: Ints, chance: Floats) -> Ints:
        """[row] a node that steps to `children[row, i]` with `chance[i]`. Equal rows share one."""
        distinct, place = distinct_rows(children)
        number = self.reserve(len(distinct))
        every = np.tile(chance, len(distinct))
        self._add(number, mark, len(chance), every, np.ones(distinct.size), ~distinct.ravel())
        return number[place]

    def _add(self, number: Ints, mark: Mark, classes: int, *by_class: ArrayLike) -> None:
        chance, choices, choice = map(np.asarray, by_class)
        marks, counts = np.tile(mark, (len(number), 1)), np.full(len(number), classes)
        whole = choices.astype(np.int64), choice.astype(np.int64)
        self._nodes.append(_Nodes(number, marks, counts, chance.astype(np.float64), *whole))

    def table(self, step: int, roots: Ints) -> tuple[Table, Ints, Ints]:
        """What the roots can reach. Also each node's hand there, or -1, and each hand's mark."""
        nodes = _Nodes(*map(np.concatenate, zip(*self._nodes, strict=True)))
        steps = self.moves(np.arange(self._node_count))
        moves = np.concatenate(self._moves)
        choice = np.where(nodes.choice < 0, steps[0] + ~nodes.choice, nodes.choice)
        first_class, first_choice = starts(nodes.classes), starts(nodes.choices)
        defined = np.full(self._node_count, -1)
        defined[nodes.number] = np.arange(len(nodes.number))

        reached = _reached(first_choice[first_class], defined[moves[choice, 0]], defined[roots])
        kept = np.flatnonzero(reached)
        kept = kept[np.argsort(nodes.mark[kept, 0], kind="stable")]
        hand_of = np.full(self._node_count, -1)
        hand_of[nodes.number[kept]] = np.arange(len(kept))

        # Classes with equally many choices go together, so that the sweep's branches repeat.
        classes, class_hand = runs(first_class, kept), owners(starts(nodes.classes[kept]))
        classes = classes[np.lexsort((nodes.choices[classes], class_hand))]
        offered = np.repeat(class_hand, nodes.choices[classes]) * len(moves)
        own, choice = np.unique(offered + choice[runs(first_choice, classes)], return_inverse=True)
        mover, move = np.divmod(own, len(moves))
        to, points, banks, times, over, low, high = moves[move].T.copy()
        to, marks = hand_of[to], nodes.mark[kept]
        scores = (points > 0) | (times > 1)
        table = Table(
            step,
            _can_bank(len(kept), to, banks > 0, scores),
            starts(nodes.classes[kept]),
            nodes.chance[classes],
            starts(nodes.choices[classes]),
            choice.astype(np.int32),
            starts(np.bincount(mover, minlength=len(kept))),
            to,
            points // step,
            banks > 0,
            times,
            over,
            -(-low // step),
            np.where(high == NEVER, NEVER, -(-high // step)),
            marks[:, Mark._fields.index("bank_ending")].copy(),
            marks[:, Mark._fields.index("farkle_ending")].copy(),
            bent=bool((times > 1).any() or low.any() or (high < NEVER).any()),
            loops=bool(((points == 0) & (to >= mover)).any()),
        )
        return table, hand_of, marks


def _reached(first: Ints, leads_to: Ints, roots: Ints) -> Bools:
    reached, frontier = np.zeros(len(first) - 1, np.bool_), roots
    while len(frontier):
        before = reached.copy()
        reached[frontier] = True
        frontier = leads_to[runs(first, np.flatnonzero(reached & ~before))]
    return reached


def _can_bank(hands: int, to: Ints, banks: Bools, scores: Bools) -> Bools:
    """[hand] whether some move there may bank, and every move that scores may."""
    can = np.zeros(hands, np.bool_)
    can[to[banks]] = True
    can[to[scores & ~banks]] = False
    return can


def options(columns: Sequence[Ints]) -> tuple[Ints, Ints, Ints]:
    """From columns of nodes or `NO_OPTION`: each row's class, and the classes' choices.

    The first column's node stays first, and so wins a tie.
    """
    others = np.sort(np.column_stack(columns[1:]))[:, ::-1].copy()
    others[:, 1:][others[:, 1:] == others[:, :-1]] = NO_OPTION
    distinct, place = distinct_rows(np.column_stack((columns[0], np.sort(others)[:, ::-1])))
    real = distinct != NO_OPTION
    return place, real.sum(axis=1), ~distinct[real]
