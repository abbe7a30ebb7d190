"""A moment in a game, in plain Python."""

import copy
import functools
from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.output.view import Diagram

from ..rules.notation import (
    EMPTY,
    PIECES,
    PROMOTIONS,
    ROLLS,
    SIDES,
    Side,
    is_light,
    read_fen,
    read_moves,
    read_roll,
    square_name,
    write_fen,
    write_turn,
)
from ..rules.schema import RULE_BOOK, LuxRules
from ..tables.board import ALL, LIGHT, Board, squares
from ..tables.moves import (
    BARE_KING,
    ENDINGS,
    KING_TAKEN,
    NO_LEGAL_MOVE,
    MoveWorkspace,
    all_moves,
    all_turns,
)
from .diagram import diagram

Source = str | PathLike[str] | LuxRules | Mapping[str, object]
Move = tuple[int, int, int]

_COLOURS = {"L": "Light", "S": "Shadow"}


def workspace_for(rules: LuxRules) -> MoveWorkspace:
    """Each thread needs its own."""
    return MoveWorkspace.of(_chances(rules), rules.must_leave_second)


@functools.lru_cache(maxsize=16)
def _chances(rules: LuxRules) -> list[float]:
    return list(map(float, rules.chances))


class Position:
    """A board of Lux et Umbra and the side to move. It is a `GameState`, and prints as a board.

    Args:
        fen: The first two fields of a FEN, or a whole one; by default the start.
        rules: As for `Lux`.

    Attributes:
        roll: `LL`, `LS` or `SS`; None until the dice are rolled.
        done: Whether the game is over.
        winner: `white` or `black`; None until then.

    Example:
        >>> fs.Position("7k/7p/8/8/8/8/4P3/K7 w").step("LL").actions
        ('e2e3', 'e2e4 e4e5')
    """

    def __init__(self, fen: str | None = None, rules: Source = RULE_BOOK.default) -> None:
        self._rules = RULE_BOOK.load(rules)
        self._cells, self._side = read_fen(self._rules.start if fen is None else fen)
        self._roll: int | None = None
        self._ending: int | None = None

    @property
    def rules(self) -> LuxRules:
        return self._rules

    @property
    def fen(self) -> str:
        return write_fen(self._cells, self._side)

    @property
    def side(self) -> Side:
        """To move; once the game is over, the loser."""
        return self._side

    @property
    def pieces(self) -> dict[str, str]:
        """Letters by square, as in `{"e1": "K"}`. White's are capitals."""
        return {square_name(n): cell for n, cell in enumerate(self._cells) if cell != EMPTY}

    @property
    def roll(self) -> str | None:
        return None if self._roll is None else ROLLS[self._roll]

    @property
    def seat(self) -> int:
        """0 where White is to move, and 1 for Black."""
        return SIDES.index(self._side)

    @property
    def payoffs(self) -> tuple[float, ...]:
        """White's and Black's: 1 for the winner, once the game is done."""
        return tuple(1.0 if side == self.winner else 0.0 for side in SIDES)

    @property
    def done(self) -> bool:
        return self._ending is not None

    @property
    def ending(self) -> str | None:
        """`king captured`, `bare king` or `no move`."""
        return None if self._ending is None else ENDINGS[self._ending]

    @property
    def winner(self) -> Side | None:
        return self._other if self.done else None

    @property
    def outcomes(self) -> tuple[tuple[str, float], ...]:
        """Each roll that can come, with its chance."""
        chances = () if self.done or self.roll else zip(ROLLS, _chances(self.rules), strict=True)
        return tuple((roll, chance) for roll, chance in chances if chance)

    @functools.cached_property
    def actions(self) -> tuple[str, ...]:
        """Every legal turn for the roll, in alphabetical order."""
        return tuple(sorted(write_turn(turn, self._side) for turn in self._turns))

    def turns(self, roll: str) -> tuple[str, ...]:
        """Every legal turn, if the dice showed a certain roll.

        Args:
            roll: `LL`, `LS` or `SS`.

        Example:
            >>> fs.Position("7k/7p/8/8/8/8/4P3/K7 w").turns("LL")
            ('e2e3', 'e2e4 e4e5')
        """
        return self._rolled(read_roll(roll)).actions

    def step(self, event: str) -> "Position":
        """The position after a roll or a turn.

        Args:
            event: A roll such as `"LS"`, or a turn such as `"e2e4 g1f3"`.

        Example:
            >>> fs.Position().step("LS").step("e2e4 g1f3").side
            'black'
        """
        if self.done:
            raise InputError(f"the game is over: {self._other.title()} has won ({self.ending})")
        if self._roll is None:
            return self._rolled(read_roll(event))
        after = functools.reduce(Position._moved, self._checked(event)[1], self)
        return after._with(_side=self._other, _roll=None)

    def _checked(self, turn: str) -> tuple[int, list[Move]]:
        """Its code, and its moves."""
        moves = read_moves(turn)
        code = sum(self._code(move) << 16 * place for place, move in enumerate(moves))
        if code not in self._turns or not self._code(moves[-1]):
            raise InputError(f"{' '.join(map(_written, moves))} is illegal: {self._fault(moves)}")
        return code, moves

    def _with(self, **changes: Any) -> "Position":
        twin = copy.copy(self)
        kept = {
            name: vars(self)[name] for name in ("_rules", "_cells", "_side", "_roll", "_ending")
        }
        twin.__dict__ = kept | changes
        return twin

    @property
    def _other(self) -> Side:
        return SIDES[self._side == "white"]

    @property
    def _mirror(self) -> int:
        return 56 * (self._side == "black")

    def _is_own(self, cell: str) -> bool:
        return cell.isupper() if self._side == "white" else cell.islower()

    @functools.cached_property
    def _board(self) -> Board:
        placed = [(n ^ self._mirror, cell) for n, cell in enumerate(self._cells) if cell != EMPTY]
        sides = (squares(n for n, c in placed if self._is_own(c) == own) for own in (True, False))
        kinds = (
            squares(n for n, c in placed if c in kind) for kind in ("pP", "nN", "bBqQ", "rRqQ")
        )
        return Board._make((*sides, *kinds, ~LIGHT if self._mirror else LIGHT))

    @functools.cached_property
    def _turns(self) -> frozenset[int]:
        if self._roll is None or self.done:
            return frozenset()
        return frozenset(all_turns(self._board, self._roll, workspace_for(self.rules))[0].tolist())

    def _rolled(self, roll: int) -> "Position":
        rolled = self._with(_roll=roll)
        return rolled if rolled._turns or self.done else rolled._with(_ending=NO_LEGAL_MOVE)

    def _code(self, move: Move) -> int:
        return move[0] ^ self._mirror | (move[1] ^ self._mirror) << 6 | move[2] << 12

    def _moved(self, move: Move) -> "Position":
        """With the same side to move."""
        (origin, target, becomes), cells = move, list(self._cells)
        new = PROMOTIONS[becomes] if self._mirror else PROMOTIONS[becomes].upper()
        cells[origin], cells[target] = EMPTY, new or cells[origin]
        foes = "".join(cell for cell in cells if cell != EMPTY and not self._is_own(cell)).lower()
        ending = KING_TAKEN if "k" not in foes else BARE_KING if foes == "k" else None
        return self._with(_cells="".join(cells), _ending=ending)

    def _fault(self, moves: list[Move]) -> str:
        """The rule that an illegal turn breaks."""
        now, dice = self, str(self.roll)
        for move in moves:
            if now.done:
                return "the game ends with the first move, so no second follows"
            if fault := now._move_fault(move, dice):
                return fault
            now, dice = now._moved(move), dice.replace("SL"[is_light(move[0])], "", 1)
        if any(turn & 0xFFFF == self._code(moves[0]) for turn in self._turns):
            return f"a second move is compulsory, and a piece on {_COLOURS[dice]} can make one"
        return "these rules ask for a first move that leaves a second, and there is one"

    def _move_fault(self, move: Move, dice: str) -> str | None:
        (origin, target, becomes), cell = move, self._cells[move[0]]
        here, there, colour = square_name(origin), square_name(target), "SL"[is_light(origin)]
        if cell == EMPTY:
            return f"there is no piece on {here}"
        piece = f"the {PIECES[cell.lower()]} on {here}"
        if not self._is_own(cell):
            return f"{piece} is {self._other.title()}'s"
        if colour not in dice:
            left = "the die that is left is" if len(dice) == 1 else "both dice are"
            return f"{piece} stands on {_COLOURS[colour]}, but {left} {_COLOURS[dice[0]]}"
        legal = all_moves(self._board, ALL, workspace_for(self.rules))
        if self._code(move) in legal:
            return None
        if not np.any(legal & 0xFFF == self._code(move) & 0xFFF):
            castles = cell in "kK" and abs(origin - target) == 2
            passes = cell in "pP" and self._cells[origin & 56 | target & 7] == cell.swapcase()
            chess = ("; there is no castling" if castles else "") + (
                "; there is no en passant" if passes else ""
            )
            return f"{piece} cannot move to {there}{chess}"
        if becomes:
            return "only a pawn that reaches the last rank is promoted"
        return f"say what the pawn becomes, as in {here}{there}q"

    def _diagram(self) -> Diagram:
        state = f"{self._side.title()} to " + (f"play {self.roll}" if self.roll else "roll")
        return diagram(
            self._cells, f"{self._other.title()} wins: {self.ending}" if self.done else state
        )

    def _key(self) -> tuple[object, ...]:
        return self._cells, self._side, self._roll, self._rules

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key()[:-1])

    def __str__(self) -> str:
        return self._diagram().text

    def __repr__(self) -> str:
        return f"<{self.fen}{f', rolled {self.roll}' if self.roll else ''}>"

    def _repr_html_(self) -> str:
        return self._diagram().svg


def _written(move: Move) -> str:
    return square_name(move[0]) + square_name(move[1]) + PROMOTIONS[move[2]]
