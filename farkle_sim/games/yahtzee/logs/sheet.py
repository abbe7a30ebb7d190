"""A game log kept in a spreadsheet, with a turn in each row."""

import csv
import itertools
import re
from collections.abc import Iterator

from farkle_sim.core.errors import InputError, prefixed, shown
from farkle_sim.core.parsing.names import plain_name
from farkle_sim.core.parsing.sheet import Sheet, find_sheet, is_remark, read_number

from .notation import LogEvent, has_dice, in_digits, read_hold, read_roll

_STEP = r"roll|throw|hold|held|keep|kept"
_PLACES = ["first|1st|one", "second|2nd|two", "third|3rd|three"]
_EMPTY = r"(?i)[-:\u2013\u2014]*|n/?a"
_TOTAL = r"(?i)(?:(?:grand|final|game)\s+)?(?:totals?|sum|score)(?:\s+score)?\W*(\d.*)?"
_OF_DICE = r"(?i)\b(dice|saved?|aside|locked|picked|new)\b"
_OF_THE_GAME = r"(player|game)( (name|no|number|id))?|who|rules?"
_ROUND = r"(round|turn)( (no|number))?"
_ERROR = r"#[A-Z/0]+[!?]|#N/A"


def find_turns(text: str) -> Sheet | None:
    sheet = find_sheet(text, _column, ["roll 1", "box"], comment="#.")  # `#` is a heading
    if not sheet:
        return None
    for heading in sheet.headings:
        if not _column(heading) and re.search(rf"\b(re)?({_STEP})", plain_name(heading)):
            raise InputError(
                f"line {sheet.number}: the column {shown(heading)} is unclear; "
                "name those of dice roll 1, hold 1, roll 2 and so on, and the others otherwise"
            )
    return sheet


def _column(heading: str) -> str | None:
    name = plain_name(re.sub(r"[#:*]", " ", heading))
    for number, words in enumerate(_PLACES, 1):
        name = re.sub(rf"\b({words})\b", str(number), name)
    if found := re.fullmatch(rf"({_STEP}) ?(\d\d?)?", re.sub(r"^(\d) (.*)", r"\2 \1", name)):
        return f"{'roll' if found[1] in ('roll', 'throw') else 'hold'} {int(found[2] or 1)}"
    columns = {"box": "box", "category": "box"} | dict.fromkeys(
        ["points", "pts", "score"], "points"
    )
    return columns.get(name)


def unquoted(line: str, sheet: Sheet) -> str:
    """A line above the header, less what a spreadsheet puts around its cells."""
    line = line.strip(f"{sheet.separator} ")
    if not line.startswith('"'):
        return line
    return " ".join(next(csv.reader([line], delimiter=sheet.separator))).strip()


def read_rows(sheet: Sheet, dice: int) -> tuple[list[LogEvent], list[tuple[int, str]]]:
    """The turns, and as typed lines the rows that hold something else, such as a total."""
    events, others, turns = list[LogEvent](), [], []
    for number, row in sheet.rows:
        row = ["" if re.fullmatch(_EMPTY, cell) else re.sub(r"\.0+$", "", cell) for cell in row]
        filled = list(filter(None, row))
        if not filled or _is_comment(row, dice):
            continue
        if is_remark(filled[0]) and not any(_is_roll(cell, dice) for cell in filled):
            continue
        cells = sheet.line(number, row).cells
        if total := _total_in(filled, cells):
            rest = [cell for cell in filled if cell != total[0]]
            stated = total[1] or cells.get("points") or " ".join(rest)
            if any(has_dice(cell, dice) for cell in rest if cell != stated):
                raise InputError(f"line {number}: a total should have a row to itself")
            if stated:
                others.append((number, f"total {stated}"))
        elif number == sheet.rows[-1][0] and filled == [cells.get("points")]:  # a bare sum
            others.append((number, f"total {filled[0]}"))
        elif re.match(r"(?i)(format|rules?|daily|date|salt)\b", filled[0]) and not cells["box"]:
            others.append((number, " ".join(filled)))
        else:
            turns += [(number, row)] if cells["roll 1"] else []
            with prefixed(f"line {number}"):
                _check_the_rest(sheet, row, dice, is_turn=any(cells.values()))
                events += [event._replace(line=number) for event in _turn(cells, dice)]
    return events, others + _settings_of_one_game(sheet._replace(rows=turns))


def _settings_of_one_game(turns: Sheet) -> list[tuple[int, str]]:
    """Refuse rows of several games, or out of order. A column of rules becomes a typed line."""
    settings = []
    for place in turns.unread():
        heading = plain_name(turns.headings[place].strip("#: "))
        cells = [(n, c) for (n, _), c in zip(turns.rows, turns.cells(place), strict=True) if c]
        for (_, before), (number, cell) in itertools.pairwise(cells):
            where = f"line {number}: the column {shown(turns.headings[place])}"
            if re.fullmatch(_OF_THE_GAME, heading) and plain_name(cell) != plain_name(before):
                raise InputError(f"{where} changes to {shown(cell)}, but a log holds one game")
            counts = re.fullmatch(_ROUND, heading) and (before + cell).isdecimal()
            if counts and len(before + cell) < 9 and int(cell) - int(before) not in (0, 1):
                raise InputError(f"{where} goes from {before} to {cell}; list every turn, in order")
        if heading in ("rule", "rules"):
            settings.append((cells[0][0], f"rules {cells[0][1]}"))
    return settings


def _total_in(filled: list[str], cells: dict[str, str]) -> re.Match[str] | None:
    """The label of a total, which may stand in any column. In a turn's row it is only a remark."""
    is_turn = cells["roll 1"] and not re.fullmatch(_TOTAL, cells["roll 1"])
    labels = [cells["box"]] if is_turn and cells["box"] else filled
    return next(filter(None, (re.fullmatch(_TOTAL, cell) for cell in labels)), None)


def _is_comment(row: list[str], dice: int) -> bool:
    """`#1`, `#` or `#REF!` may stand before a turn, and so may anything if dice follow."""
    if not row[0].startswith("#") or re.fullmatch(rf"{_ERROR}|#+ ?[\d ]*", row[0]):
        return False
    return not any(_is_roll(cell, dice) for cell in row[1:])


def _is_roll(cell: str, dice: int) -> bool:
    return bool(re.fullmatch(rf"\W*(?:[1-6][\s,;-]*){{{dice}}}\W*", cell))


def _check_the_rest(sheet: Sheet, row: list[str], dice: int, is_turn: bool) -> None:
    """No dice may lie in a column that is not read."""
    for heading, column, cell in zip(sheet.headings, sheet.columns, row, strict=False):
        remark = re.search(r"(?i)\b(note|comment|date|id\b)", heading)
        found = dice > 2 and _is_roll(cell, dice) if is_turn else has_dice(cell, max(dice, 3))
        found |= bool(re.search(_OF_DICE, heading) and re.fullmatch(r"[1-6][1-6\s,;-]*", cell))
        if found and not column and not remark:
            raise InputError(
                f"{shown(cell)} is in the column {shown(heading)}, which is not read; "
                "dice go in roll 1, hold 1, roll 2 and so on, and remarks in notes"
            )


def _turn(cells: dict[str, str], dice: int) -> Iterator[LogEvent]:
    """An empty hold between two rolls is of nothing."""
    for column, cell in cells.items():
        if cell.startswith("#") and (column != "box" or re.fullmatch(_ERROR, cell)):
            raise InputError(f"{column} holds {shown(cell)}; put its value there")
    steps = (column.split() for column, cell in cells.items() if cell and " " in column)
    places = [2 * int(number) - (kind == "roll") for kind, number in steps]
    if min(places, default=1) < 1:
        raise InputError("rolls and holds are counted from 1")
    for place in range(1, max(places, default=0) + 1):
        column = f"{'roll' if place % 2 else 'hold'} {(place + 1) // 2}"
        if column not in cells:
            raise InputError(
                f"say what was {'rolled' if place % 2 else 'held'}, in a column named {column}"
            )
        if not place % 2:
            yield read_hold(in_digits(f"hold {cells[column].lower()}").removeprefix("hold "))
        elif rolls := list(read_roll(cells[column].lower(), dice)):
            yield from rolls
        else:
            raise InputError(f"{column} has no dice, but a later roll or hold has")
    if cells["box"]:
        yield LogEvent("box", box=cells["box"], points=_points(cells.get("points", "")))
    elif cells.get("points"):
        raise InputError("it has points but no box; bonuses are added without a row of their own")


def _points(cell: str) -> int | None:
    if not cell:
        return None
    points = read_number(re.sub(r"(?i)\s*(points?|pts)$", "", cell), None)
    if points.denominator != 1:
        raise InputError(f"the points should be a whole number, not {shown(cell)}")
    return int(points)
