"""Positions, rolls and moves as people write them."""

import re
from typing import Literal

from farkle_sim.core.errors import InputError, shown

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w"
ROLLS = ("LL", "LS", "SS")
PIECES = {"p": "pawn", "n": "knight", "b": "bishop", "r": "rook", "q": "queen", "k": "king"}
PROMOTIONS = ("", "n", "b", "r", "q")
EMPTY = "."

Side = Literal["white", "black"]
SIDES: tuple[Side, Side] = ("white", "black")


def read_fen(text: object) -> tuple[str, Side]:
    """A letter for each square from a1 to h8, and the side to move. The game must not be over."""
    if not isinstance(text, str):
        raise InputError(f"a position is text, such as {START!r}, not {shown(text)}")
    fields = (START if text.strip().lower() in ("start", "startpos") else text).split()
    ranks = fields[0].split("/") if fields else []
    if len(ranks) != 8:
        raise InputError(f"a position has 8 ranks parted by /, not {len(ranks)}: {shown(text)}")
    cells = "".join(_rank(number, rank) for number, rank in enumerate(reversed(ranks), 1))
    sides = {form: side for side in SIDES for form in (side, side[0])}
    if not 2 <= len(fields) <= 6 or fields[1].lower() not in sides:
        raise InputError("after the ranks, a position says who moves: w or b, as in a FEN")
    if not re.fullmatch(r"([-KQkqA-Ha-h]+( (-|[a-h][36])( \d+){0,2})?)?", " ".join(fields[2:])):
        raise InputError(f"{shown(' '.join(fields[2:]))} is not the rest of a FEN")
    _check(cells)
    return cells, sides[fields[1].lower()]


def _rank(number: int, text: str) -> str:
    if stray := re.search("[^1-8pnbrqkPNBRQK]", text):
        raise InputError(f"rank {number}: {shown(stray[0])} is not a piece or a count from 1 to 8")
    cells = re.sub(r"\d", lambda found: EMPTY * int(found[0]), text[:100])
    if len(cells) != 8:
        raise InputError(f"rank {number} ({shown(text)}) has {len(cells)} squares, not 8")
    return cells


def _check(cells: str) -> None:
    for square in (*range(8), *range(56, 64)):
        if cells[square] in "pP":
            raise InputError(f"the pawn on {square_name(square)} cannot stand on an end rank")
    for side, king in zip(SIDES, "Kk", strict=True):
        if cells.count(king) != 1:
            has = f"{cells.count(king)} kings" if king in cells else "no king"
            raise InputError(f"{side.title()} has {has}; a game under way has one on each side")
    for side, own in zip(SIDES, (str.isupper, str.islower), strict=True):
        if sum(map(own, cells)) == 1:
            raise InputError(f"the game is over: {side.title()}'s king is their last piece")


def write_fen(cells: str, side: Side) -> str:
    ranks = "/".join(cells[first : first + 8] for first in range(56, -1, -8))
    return re.sub(r"\.+", lambda found: str(len(found[0])), ranks) + f" {side[0]}"


def square_name(square: int) -> str:
    return f"{'abcdefgh'[square % 8]}{square // 8 + 1}"


def is_light(square: int) -> bool:
    return sum(divmod(square, 8)) % 2 == 1


def read_roll(text: object) -> int:
    """`LS`, `sl`, `light shadow`, or two ordinary dice such as `3 4`, where odd is Light."""
    words = re.sub(r"light|lux|[135]", "l", str(text).lower())
    dice = re.sub(r"[\s,;/+\[\]()'-]", "", re.sub(r"shadow|umbra|[246]", "s", words))
    if not re.fullmatch("[ls]{2}", dice):
        raise InputError(f"a roll is LL, LS or SS, or two faces such as 3 4, not {shown(text)}")
    return dice.count("s")


def read_moves(text: object) -> list[tuple[int, int, int]]:
    """Each move of a turn: its origin, its target, and a place in `PROMOTIONS`."""
    move = r"([a-h])([1-8])[-x]?([a-h])([1-8])=?((?:[nrq]|b(?![1-8]))?)"
    typed = str(text).lower().strip()
    if not re.fullmatch(rf"(?:{move}[\s,;]*){{1,2}}", typed[:100]):
        raise InputError(f"a turn is one or two moves, such as 'e2e4 g1f3', not {shown(text)}")
    return [
        (_square(*found[:2]), _square(*found[2:4]), PROMOTIONS.index(found[4]))
        for found in re.findall(move, typed)
    ]


def _square(file: str, rank: str) -> int:
    return "abcdefgh".index(file) + 8 * (int(rank) - 1)


def write_turn(turn: int, side: Side) -> str:
    """From a kernel's code, in which Black's squares are mirrored."""
    mirror = 56 * (side == "black")
    return " ".join(
        square_name(move & 63 ^ mirror)
        + square_name(move >> 6 & 63 ^ mirror)
        + PROMOTIONS[move >> 12]
        for move in (turn & 0xFFFF, turn >> 16)
        if move
    )
