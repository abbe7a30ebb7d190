"""Games as the rolls and turns that made them, and the file that holds them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from farkle_sim.core.config.model import Model, Name
from farkle_sim.core.errors import InputError, shown
from farkle_sim.core.limits import whole
from farkle_sim.core.output.folder import Copy, Saved
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.parsing.files import read_text
from farkle_sim.core.text import counted

from ..rules.notation import ROLLS, SIDES, Side, write_turn
from ..rules.schema import RULE_BOOK, LuxRules
from ..state.position import Position
from ..tables.moves import ENDINGS, UNFINISHED
from .base import LuxResult

FORMAT = 1
FILE = "games.json"
MOST_RECORDS, MOST_MEBIBYTES = 10_000, 64


class Record(Model):
    """Each of the `turns` is a roll and then its moves, as in `LS e2e4 g1f3`."""

    white: Name
    black: Name
    turns: tuple[str, ...]

    @classmethod
    def of(cls, names: Sequence[str], first: Side, moves: Iterable[tuple[int, int]]) -> "Record":
        """From the kernels' codes."""
        numbered = enumerate(moves, SIDES.index(first))
        turns = (f"{ROLLS[roll]} {write_turn(turn, SIDES[n % 2])}" for n, (roll, turn) in numbered)
        return cls(white=names[0][:200], black=names[1][:200], turns=tuple(map(str.strip, turns)))


class _File(Model):
    format: Literal[1]
    rules: dict[str, Any]
    games: Annotated[tuple[Record, ...], Field(min_length=1)]


def to_json(rules: LuxRules, records: Iterable[Record]) -> str:
    """With a game on each line."""
    games = ",\n".join(json.dumps(record.to_dict()) for record in records)
    return (
        f'{{"format": {FORMAT}, "rules": {json.dumps(rules.to_dict())}, "games": [\n{games}\n]}}\n'
    )


@dataclass(frozen=True, eq=False, repr=False)
class LuxReplay(LuxResult):
    """From `Lux.replay` and `SelfPlay.replay`.

    Attributes:
        positions: Each `Position` of the game.
        winner, ending: As in the last of them.
    """

    record: Record
    positions: tuple[Position, ...]  # the start, and then the one after each turn
    _new: bool  # it was just played, and is in no file yet

    @classmethod
    def of(cls, rules: LuxRules, record: Record, new: bool = True) -> "LuxReplay":
        """Every turn is checked against the rules."""
        positions = [Position(rules=rules)]
        for number, line in enumerate(record.turns, 1):
            roll, _, moves = line.strip().partition(" ")
            try:
                rolled = positions[-1].step(roll)
                positions.append(rolled if rolled.done and not moves else rolled.step(moves))
            except InputError as error:
                raise InputError(f"turn {number} ({shown(line)}): {error}") from None
        return cls(rules, record, tuple(positions), new)

    @property
    def winner(self) -> Side | None:
        return self.positions[-1].winner

    @property
    def ending(self) -> str:
        return self.positions[-1].ending or ENDINGS[UNFINISHED]

    def _data(self) -> dict[str, Any]:
        end = {"winner": self.winner, "ending": self.ending, "position": self.positions[-1].fen}
        return end | self.record.to_dict()

    def _tables(self) -> dict[str, Any]:
        played = zip(self.record.turns, self.positions, self.positions[1:], strict=False)
        rows = [(was.side, *line.strip().partition(" ")[::2], now.fen) for line, was, now in played]
        columns = "side", "roll", "turn", "position"
        return {"turns": {name: [row[n] for row in rows] for n, name in enumerate(columns)}}

    def _files(self) -> dict[str, str | None]:
        return {FILE: (Saved if self._new else Copy)(to_json(self.rules, [self.record]))}

    def _view(self) -> View:
        table, turns = self._tables()["turns"], counted(len(self.record.turns), "turn")
        played = enumerate(zip(table["side"], table["roll"], table["turn"], strict=True), 1)
        rows = [[str(n), side.title(), roll, turn or "no move"] for n, (side, roll, turn) in played]
        outcome = (
            f"{self.winner.title()} wins in {turns}" if self.winner else f"unfinished after {turns}"
        )
        facts = [("White", self.record.white), ("Black", self.record.black), ("Result", outcome)]
        grid = Grid("Turns", ["", "Side", "Roll", "Moves"], rows, labels=4)
        return View(self._title("A game"), facts, [grid], diagram=self.positions[-1]._diagram())


def read_game(path: str | PathLike[str], number: int) -> LuxReplay:
    text = read_text(Path(path), MOST_MEBIBYTES)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    try:
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(f"it is not a file of games in format {FORMAT}")
        file = _File.read(data)
        record = file.games[whole("the game", number, 1, len(file.games)) - 1]
        return LuxReplay.of(RULE_BOOK.load(file.rules), record, new=False)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
