"""A score index, a node and a status in one integer: where a turn stands, or one step of it.

Taking a step is then one addition. The readers work on numbers in kernels and on whole arrays.
"""

from typing import TypeVar

import numpy as np

from farkle_sim.core.jit.arrays import Ints
from farkle_sim.core.jit.kernel import inlined, shared

from .mdp import MDP

PLAYING, BANKED, FARKLED, UNDECIDED = 0, 1, 2, 3

_NODE_SHIFT, _SCORE_SHIFT = 2, 22
MAX_NODES = 1 << (_SCORE_SHIFT - _NODE_SHIFT)
MAX_SCORE_INDEX = (1 << (63 - _SCORE_SHIFT)) - 1

N = TypeVar("N", int, Ints)


@shared
def pack(score_index: int, node: N, status: int) -> N:
    return (score_index << _SCORE_SHIFT) | (node << _NODE_SHIFT) | status


@shared
def score_index_of(packed: N) -> N:
    return packed >> _SCORE_SHIFT


@shared
def node_of(packed: N) -> N:
    return (packed >> _NODE_SHIFT) & (MAX_NODES - 1)


@shared
def status_of(packed: N) -> N:
    return packed & ((1 << _NODE_SHIFT) - 1)


@shared
def after(turn: int, step: int) -> int:
    """The score indices add up, and the step's node and status replace the turn's."""
    return (score_index_of(turn) << _SCORE_SHIFT) + step


@inlined
def ending_at(mdp: MDP, turn: int) -> int:
    """Of a turn that has ended. It is arithmetic, since no processor could predict the branch."""
    node = np.uintp(node_of(turn))
    bank, farkle = mdp.bank_ending[node], mdp.farkle_ending[node]
    return int(farkle + (bank - farkle) * (status_of(turn) == BANKED))


def ending_of(mdp: MDP, turns: Ints) -> Ints:
    """`ending_at` for an array of turns."""
    nodes = node_of(turns)
    return np.where(status_of(turns) == BANKED, mdp.bank_ending[nodes], mdp.farkle_ending[nodes])


def finished(ends: Ints) -> Ints:
    """The places of those turns that ended by themselves."""
    return np.flatnonzero((status_of(ends) == BANKED) | (status_of(ends) == FARKLED))
