"""The rows of a playtest log, as spreadsheets and game engines save them."""

import csv
import functools
import itertools
import json
import operator
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from farkle_sim.core.errors import InputError, TooLargeError, shown
from farkle_sim.core.parsing.files import read_text
from farkle_sim.core.parsing.names import plain_name
from farkle_sim.core.parsing.sheet import find_sheet, is_remark, is_rule, is_total

MAX_ROWS, MAX_MEBIBYTES = 2_000_000, 200
HEADER_WITHIN = 100  # lines

HEADINGS = {
    "player": "player( name| id)?|name|user( name| id)?|(play)?tester|who",
    "game": "(game|match|session)( id| number| no| #)?",
    "turn": "(turn|round)( id| number| no| index| #)?",
    "roll": "roll(ed)?|dice( rolled)?|rolled dice|faces",
    "kept": "(dice )?(kept|keep|held|set aside)( dice)?",
    "action": "action|decision|choice|move",
    "me": "me|my (total|score)",
    "rival": "(rival|opponent)s?( total| score)?",
    "perk": "perk|item|bought|buy|purchase",
}
ONE_DIE = {"roll": r"(die|dice|d|roll) ?\d\d?", "kept": r"(kept|keep) ?\d\d?"}
REQUIRED = ("roll", "kept", "action")
# A heading that could mean something else counts only where the usual one is missing.
USUAL = {
    "roll": "dice|rolled",
    "player": "player",
    "game": "game",
    "turn": "turn",
    "action": "action",
}


class LogRow(NamedTuple):
    """Text, without spaces around it; empty where the log has no such cell."""

    line: int
    player: str
    game: str
    turn: str
    roll: str
    kept: str
    action: str
    me: str
    rival: str
    perk: str


def read_rows(path: Path) -> Iterator[LogRow]:
    """From CSV with any separator, JSON Lines, or one JSON array. Errors lack the file's name."""
    text = read_text(path, MAX_MEBIBYTES)
    is_json = re.match(r'\s*(\[\s*)?\{\s*"', text)
    rows = _json_rows(text, bool(is_json[1])) if is_json else _sheet_rows(text)
    return _at_most(rows)


def _at_most(rows: Iterator[LogRow]) -> Iterator[LogRow]:
    yield from itertools.islice(rows, MAX_ROWS)
    if next(rows, None):
        raise TooLargeError(f"it has over {MAX_ROWS:,} rows; split it")


def _lines(text: str) -> Iterator[str]:
    return (found[0] for found in re.finditer(r"[^\n]*\n|[^\n]+", text))


@functools.lru_cache(maxsize=1024)
def _words(heading: str) -> str:
    return plain_name(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)).strip("*: ")


def _field_of(heading: str) -> str | None:
    patterns = (*HEADINGS.items(), *ONE_DIE.items())
    return next((field for field, words in patterns if re.fullmatch(words, _words(heading))), None)


def _places(headings: list[str]) -> list[list[int]]:
    found = []
    for field in HEADINGS:
        whole = [
            n for n, text in enumerate(headings) if re.fullmatch(HEADINGS[field], _words(text))
        ]
        dice = [n for n, t in enumerate(headings) if _field_of(t) == field and n not in whole]
        usual = [n for n in whole if re.search(USUAL.get(field, field), _words(headings[n]))]
        named = [n for n in usual if _words(headings[n]) == field]
        whole = named or (usual or whole if whole[1:] else whole)
        if whole[1:] and field != "player":
            names = " and ".join(shown(headings[n]) for n in whole[:2])
            raise InputError(f"the columns {names} both mean {field}")
        found.append(dice if dice[1:] else whole or dice)
    return found


def _picker(headings: list[str]) -> Callable[[int, list[str]], LogRow]:
    """It makes a row of a line's cells, which end with one more that is empty."""
    places = _places(headings)
    if any(some[1:] for some in places):
        return lambda line, cells: LogRow(
            line, *(" ".join(cells[n].strip() for n in some).strip() for some in places)
        )
    pick = operator.itemgetter(*(some[0] if some else -1 for some in places))
    return lambda line, cells: LogRow(line, *map(str.strip, pick(cells)))


def _sheet_rows(text: str) -> Iterator[LogRow]:
    def once_each(heading: str) -> str | None:
        return _words(heading) if _field_of(heading) else None

    top = "".join(itertools.islice(_lines(text), HEADER_WITHIN))
    spellings = {
        once_each(cell) for cell in re.split(r'[,;\t|"\n]', top) if _field_of(cell) == "action"
    }
    sheets = (find_sheet(top, once_each, [word], "#") for word in sorted(filter(None, spellings)))
    sheet = next(filter(None, sheets), None)
    if sheet is None:
        raise InputError("it has no header; begin it with player,turn,roll,kept,action")
    row_of, width = _picker(sheet.headings), len(sheet.headings)
    header, first_line = row_of(0, [*sheet.headings, ""]), 1
    for field in (field for field in REQUIRED if not getattr(header, field)):
        raise InputError(f"line {sheet.number}: the header has no column {field}")
    reader = csv.reader(_lines(text), delimiter=sheet.separator, skipinitialspace=True)
    try:
        for cells in reader:
            line, first_line = first_line, reader.line_num + 1
            if line <= sheet.number:
                continue
            if first_line > line + 1 and any(_holds_a_row(c, sheet.separator) for c in cells):
                raise InputError(f"line {line}: a quote there runs on over the rows below")
            if len(cells) > width and "".join(cells[width:]).strip():
                raise InputError(
                    f"line {line} has {len(cells)} cells, but the header has {width}; put quotes "
                    "around a roll that holds the separator, or write it as 1 5 2"
                )
            row = row_of(line, cells + [""] * max(width + 1 - len(cells), 1))
            if row.action != header.action and not _is_aside(row, cells):
                yield row
    except csv.Error as error:
        raise InputError(f"line {first_line}: {error}") from None


def _holds_a_row(cell: str, separator: str) -> bool:
    return any(line.count(separator) >= len(REQUIRED) - 1 for line in cell.split("\n")[1:])


def _is_aside(row: LogRow, cells: list[str]) -> bool:
    """An empty row, a rule, a total or a remark: none has both dice and an action."""
    if row.action[:1].isalpha() and (row.roll or row.kept or row.perk or " " in row.action):
        return cells[0].startswith("#") and row.player != cells[0].strip()
    first = next(filter(None, map(str.strip, cells)), "")
    said = not (row.roll or row.kept or row.action)
    return (
        said
        or first.startswith("#")
        or is_rule("".join(cells))
        or is_total(first)
        or is_remark(first)
    )


def _json_rows(text: str, is_array: bool) -> Iterator[LogRow]:
    decoder, at, line = json.JSONDecoder(), text.index("[") + 1 if is_array else 0, 1
    between, counted = re.compile(r"[\s,]*(\]\s*$)?" if is_array else r"[\s,]*"), 0
    picker_of = functools.lru_cache(maxsize=64)(lambda keys: _picker(list(keys)))
    while (at := between.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        try:
            item, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            raise InputError(f"line {line} is not valid JSON") from None
        if not isinstance(item, dict):
            raise InputError(f'line {line} should be an object, as in {{"roll": [1, 5], ...}}')
        row = picker_of(tuple(item))(line, [*map(_as_text, item.values()), ""])
        if row.roll or row.kept or row.action:  # or else it is some other event
            yield row


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return "" if value is None else str(value)
