"""Building an MDP node by node, where a node need not be a hand of dice.

A node with one class is a plain decision, and one whose classes each offer one move is plain
chance. So the same backward pass and simulator play rerolls and triggers as they play rolls.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Bools, Floats, Ints, offsets_of, segment_ids, segment_items
from farkle_sim.core.jit.hashing import distinct_rows

from .mdp import MDP, NEVER

NO_OPTION = np.iinfo(np.int64).min


class NodeInfo(NamedTuple):
    """What is known of some nodes. A move that scores nothing never leads to later `charges`."""

    charges: int
    role: int
    dice: int
    bank_ending: int
    farkle_ending: int


class _Nodes(NamedTuple):
    number: Ints
    info: Ints  # [node, field]
    classes: Ints  # [node] how many it has
    chance: Floats  # [class]
    choices: Ints  # [class] how many it has
    choice: Ints  # a move; or ~node, for a step to it that scores nothing


class MDPBuilder:
    """Within a charge state, define a node after those that it steps to, or else the MDP loops."""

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
        self,
        node: int | None,
        info: NodeInfo,
        chance: ArrayLike,
        choices: ArrayLike,
        choice: ArrayLike,
    ) -> int:
        """One node, with its classes. A class with no choice is a farkle."""
        number = self.reserve(1) if node is None else np.array([node])
        self._add(number, info, np.size(chance), chance, choices, choice)
        return int(number[0])

    def decisions(self, info: NodeInfo, choices: Ints, choice: Ints) -> Ints:
        """A node for each run of choices."""
        number = self.reserve(len(choices))
        self._add(number, info, 1, np.ones(len(choices)), choices, choice)
        return number

    def chances(self, info: NodeInfo, children: Ints, chance: Floats) -> Ints:
        """[row] a node that steps to `children[row, i]` with `chance[i]`. Equal rows share one."""
        distinct, place = distinct_rows(children)
        number = self.reserve(len(distinct))
        every = np.tile(chance, len(distinct))
        self._add(number, info, len(chance), every, np.ones(distinct.size), ~distinct.ravel())
        return number[place]

    def _add(self, number: Ints, info: NodeInfo, classes: int, *by_class: ArrayLike) -> None:
        chance, choices, choice = map(np.asarray, by_class)
        infos, counts = np.tile(info, (len(number), 1)), np.full(len(number), classes)
        whole = choices.astype(np.int64), choice.astype(np.int64)
        self._nodes.append(_Nodes(number, infos, counts, chance.astype(np.float64), *whole))

    def build(self, step: int, roots: Ints) -> tuple[MDP, Ints, Ints]:
        """The MDP that the roots can reach.

        It also returns each node's number in that MDP, or -1; and the `NodeInfo` of each that is
        there.
        """
        defined_nodes = _Nodes(*map(np.concatenate, zip(*self._nodes, strict=True)))
        steps = self.moves(np.arange(self._node_count))
        moves = np.concatenate(self._moves)
        choice = np.where(
            defined_nodes.choice < 0, steps[0] + ~defined_nodes.choice, defined_nodes.choice
        )
        class_offsets, choice_offsets = (
            offsets_of(defined_nodes.classes),
            offsets_of(defined_nodes.choices),
        )
        defined = np.full(self._node_count, -1)
        defined[defined_nodes.number] = np.arange(len(defined_nodes.number))

        reached = _reached(choice_offsets[class_offsets], defined[moves[choice, 0]], defined[roots])
        kept = np.flatnonzero(reached)
        kept = kept[np.argsort(defined_nodes.info[kept, 0], kind="stable")]
        node_numbers = np.full(self._node_count, -1)
        node_numbers[defined_nodes.number[kept]] = np.arange(len(kept))

        # Classes with equally many choices go together, so that the backward pass's branches
        # repeat.
        classes, class_node = (
            segment_items(class_offsets, kept),
            segment_ids(offsets_of(defined_nodes.classes[kept])),
        )
        classes = classes[np.lexsort((defined_nodes.choices[classes], class_node))]
        offered = np.repeat(class_node, defined_nodes.choices[classes]) * len(moves)
        own, choice = np.unique(
            offered + choice[segment_items(choice_offsets, classes)], return_inverse=True
        )
        from_node, move = np.divmod(own, len(moves))
        to, points, banks, times, over, low, high = moves[move].T.copy()
        to, infos = node_numbers[to], defined_nodes.info[kept]
        scores = (points > 0) | (times > 1)
        mdp = MDP(
            step,
            _can_bank(len(kept), to, banks > 0, scores),
            offsets_of(defined_nodes.classes[kept]),
            defined_nodes.chance[classes],
            offsets_of(defined_nodes.choices[classes]),
            choice.astype(np.int32),
            offsets_of(np.bincount(from_node, minlength=len(kept))),
            to,
            points // step,
            banks > 0,
            times,
            over,
            ceil_div(low, step),
            np.where(high == NEVER, NEVER, ceil_div(high, step)),
            infos[:, NodeInfo._fields.index("bank_ending")].copy(),
            infos[:, NodeInfo._fields.index("farkle_ending")].copy(),
            has_special_moves=bool((times > 1).any() or low.any() or (high < NEVER).any()),
            loops=bool(((points == 0) & (to >= from_node)).any()),
        )
        return mdp, node_numbers, infos


def _reached(first: Ints, leads_to: Ints, roots: Ints) -> Bools:
    reached, frontier = np.zeros(len(first) - 1, np.bool_), roots
    while len(frontier):
        before = reached.copy()
        reached[frontier] = True
        frontier = leads_to[segment_items(first, np.flatnonzero(reached & ~before))]
    return reached


def _can_bank(n_nodes: int, to: Ints, banks: Bools, scores: Bools) -> Bools:
    """[node] whether some move there may bank, and every move that scores may."""
    can = np.zeros(n_nodes, np.bool_)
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
