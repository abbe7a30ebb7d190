"""Counting turns: those of one roll, and the leaves of the whole tree."""

import itertools
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.jit.arrays import Ints
from farkle_sim.core.jit.kernel import kernel, outlined
from farkle_sim.core.limits import require_room
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.runtime.batch import choose_workers, in_order
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.text import counted

from ..state.position import Position, workspace_for
from ..tables.board import Board, is_won, moved, passed
from ..tables.moves import (
    MOST_TURNS,
    MoveWorkspace,
    all_turns,
    count_moves,
    first_moves,
    list_turns,
    played,
    read,
    second_colour,
    write,
)
from .base import PositionResult

MOST_PERFT = 64
SECONDS_A_FIRST_MOVE, SECONDS_A_BRANCH, BYTES_A_BOARD = 4e-8, 1e-6, 500
BOARDS_AT_ONCE = 64


@dataclass(frozen=True, eq=False, repr=False)
class LegalTurns(PositionResult):
    """From `Lux.turns`.

    Attributes:
        turns: Each, as one or two UCI moves.
        positions: How many different ones they lead to.
    """

    roll: str
    turns: tuple[str, ...]
    positions: int  # different boards that they lead to

    def _data(self) -> dict[str, Any]:
        figures = {"turns": self.turns, "count": len(self.turns), "positions": self.positions}
        return figures | {"position": self.position.fen, "roll": self.roll}

    def _tables(self) -> dict[str, Any]:
        return {"turns": {"turn": self.turns}}

    def _view(self) -> View:
        by_first = itertools.groupby(map(str.split, self.turns), key=lambda moves: moves[0])
        rows = [
            [first, " ".join(m[-1] for m in some if m[1:]) or "none"] for first, some in by_first
        ]
        found = f"{len(self.turns):,}, which lead to {counted(self.positions, 'board')}"
        facts = [("Legal turns", found if rows else "none, so the player loses")]
        grids = [Grid("By first move", ["First", "Second"], rows, labels=2)] if rows else []
        title = self._title(f"Turns for {self.roll}")
        return View(title, facts, grids, diagram=self.position._diagram())


def list_of_turns(rolled: Position) -> LegalTurns:
    boards = all_turns(rolled._board, rolled._roll or 0, workspace_for(rolled.rules))[1]
    different = len(set(map(bytes, boards)))
    return LegalTurns(rolled.rules, rolled, str(rolled.roll), rolled.actions, different)


@dataclass(frozen=True, eq=False, repr=False)
class Perft(PositionResult):
    """From `Lux.perft`.

    Attributes:
        nodes: The leaves at that `depth`.
    """

    depth: int
    nodes: int

    def _data(self) -> dict[str, Any]:
        return {"nodes": self.nodes, "depth": self.depth, "position": self.position.fen}

    def _tables(self) -> dict[str, Any]:
        return {"perft": [self._data()]}

    def _view(self) -> View:
        title, diagram = self._title(f"Perft to depth {self.depth}"), self.position._diagram()
        return View(title, [("Leaves", f"{self.nodes:,}")], diagram=diagram)


def perft(position: Position, depth: int, workers: int | None) -> Perft:
    """Level by level, with each different board once. The last two levels are only counted."""
    boards, ended = Counter[tuple[int, ...]]({tuple(position._board): 1}), 0
    workspace, growth = workspace_for(position.rules), 1.0
    for left in range(depth, 2, -1):
        sample = [_children(Board._make(board), workspace)[0] for board in _some(boards)]
        branches = float(np.mean(list(map(len, sample)))) if sample else 0
        # Boards multiply ever more slowly, as more ways lead to each.
        growth = growth if left < depth else branches / 2
        later = len(boards) * np.prod([max(growth * 0.6**n, 1) for n in range(left - 2)])
        seconds = later * branches * (branches / 15 * SECONDS_A_FIRST_MOVE)
        seconds += len(boards) * branches * SECONDS_A_BRANCH
        size = later * BYTES_A_BOARD
        require_room(f"perft to depth {depth}", seconds=seconds, fix="lower the depth")
        require_room(f"perft to depth {depth}", size=size, fix="lower the depth")
        before, reached = boards, Counter[tuple[int, ...]]()
        with progress("Listing boards", len(before)) as advance:
            for board, ways in before.items():
                children, leaves = _children(Board._make(board), workspace)
                ended += ways * leaves
                for child in map(tuple, children.tolist()):
                    reached[child] += ways
                advance(1)
        boards, growth = reached, len(reached) / max(len(before), 1)

    def counted_from(some: list[tuple[int, ...]]) -> int:
        leaves = _leaves(np.array(some), depth > 1, workspace_for(position.rules))
        return sum(boards[board] * n for board, n in zip(some, leaves.tolist(), strict=True))

    rest = iter(boards)
    parts = iter(lambda: list(itertools.islice(rest, BOARDS_AT_ONCE)), [])
    with progress("Counting", len(boards)) as advance:
        for leaves in in_order(counted_from, zip(parts), choose_workers(workers)):
            ended += leaves
            advance(BOARDS_AT_ONCE)
    return Perft(position.rules, position, depth, ended if depth else 1)


def _some(boards: Counter[tuple[int, ...]]) -> list[tuple[int, ...]]:
    return list(itertools.islice(boards, 0, None, len(boards) // 32 + 1))


@kernel
def _children(board: Board, workspace: MoveWorkspace) -> tuple[Ints, int]:
    """The boards on which play goes on, over all three rolls, and how many leaves there are."""
    turns, found, leaves = np.empty(3 * MOST_TURNS, np.int64), 0, 0
    for roll in range(3):
        more = list_turns(board, roll, workspace, turns[found:])
        found, leaves = found + more, leaves + (more == 0)
    children, going_on = np.empty((found, len(board)), np.int64), 0
    for turn in turns[:found]:
        write(children[going_on], passed(played(board, turn)))
        going_on += not is_won(played(board, turn))
    return children[:going_on], leaves + found - going_on


@outlined
def _turn_count(board: Board, workspace: MoveWorkspace) -> int:
    total = 0
    for roll in range(3):
        firsts = first_moves(board, roll, workspace)
        total += firsts == 0
        for first in workspace.first[:firsts]:
            after, colour = moved(board, first), second_colour(board, roll, first)
            total += 1 if is_won(after) else max(count_moves(after, colour, workspace.targets), 1)
    return total


@kernel
def _leaves(boards: Ints, two_deep: bool, workspace: MoveWorkspace) -> Ints:
    leaves = np.zeros(len(boards), np.int64)
    for n, row in enumerate(boards):
        children, leaves[n] = _children(read(row), workspace)
        for child in children:
            leaves[n] += _turn_count(read(child), workspace) if two_deep else 1
    return leaves
