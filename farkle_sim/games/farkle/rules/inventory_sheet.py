"""Reading which dice someone owns, from a sheet or from a list as they would type it."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches

from farkle_sim.core.dice import Die
from farkle_sim.core.errors import InputError, prefixed, shown
from farkle_sim.core.parsing.names import plain_name
from farkle_sim.core.parsing.sheet import Sheet, as_number, find_sheet, is_remark, is_rule, is_total

from .catalog_sheet import NAME_HEADING, find_dice_sheet, read_dice

MAX_COPIES = 1000

Counted = list[tuple[Die, int]]

_NUMBER = r"#|no|nr|num|number|n"  # of dice, or of the row
_COUNT = (
    rf"{_NUMBER}|count|quantity|qty|copies|owned|own|amount|how|many|have|stock|inventory|held|"
    r"total|pcs|x|anzahl"
)
_FILLER = r"of|die|dice|i|in|do|you|my|bag"
_CHANGES_COUNT = (
    r"\b(sold|lost|lent|spare|extra|stash|chest|stored|owned|qty|quantity|count|copies|stock|"
    r"inventory)\b"
)
_NOT_OWNED = r"(not |un)(owned|found|yet)|sold|lost|missing|want(ed)?|wish ?list|to (buy|find)"
_HARMLESS = (
    r"price|cost|value|worth|gold|groschen|tier|rank|rating|level|rarity|note|comment|weight|"
    r"joker|score|date|year|\b(id|row|index|order|slot)\b"
)
_MARKS = dict.fromkeys(["yes", "y", "true", "x", *"\u2713\u2714\u2705\u2611"], 1)  # check marks
_MARKS |= dict.fromkeys(["no", "n", "false", "none", "-", *"\u2717\u2718\u274c\u2610"], 0)
_UNITS = r"(?<=\d)\s*(pcs?|pieces?|dice|die|cop(y|ies))\.?$"
_TITLE_WORDS = r"\b(dice|inventory|collection|bag|pouch|list|owned|my|export|kcd2?)\b"


class InventoryReader:
    """`find` turns text such as `lucky x2, odd` into dice with counts; `names` are all it knows."""

    def __init__(self, find: Callable[[str], Counted], names: Collection[str]) -> None:
        self._find = find
        self._names = set(map(plain_name, names))
        self._stems = {_stem(name) for name in names}

    def read(self, text: str) -> Iterator[tuple[Die, int]]:
        sheet = find_sheet(text, _column, ["name"], comment=r"#\s*\w")
        return self._sheet(sheet, text) if sheet else self._list(text)

    def _sheet(self, sheet: Sheet, text: str) -> Iterator[tuple[Die, int]]:
        for number, row in sheet.above:
            if any(map(self._names_dice, row)):
                raise InputError(f"line {number} names a die, but it is above the header")
        described = find_dice_sheet(text)  # a sheet with weights needs no catalog
        own, name = read_dice(described) if described else {}, sheet.columns.index("name")
        rows = [
            (number, row)
            for number, row in sheet.rows
            if (number in own if described else not self._is_aside(row[name:][:1], row))
        ]
        sheet = _with_counts(sheet._replace(rows=rows))
        for place in sheet.unread():
            if any(plain_name(cell) in self._names for cell in sheet.cells(place)):
                raise InputError(
                    f"line {sheet.number}: the column {shown(sheet.headings[place])} names dice, "
                    "and is not read; list all your dice in one column"
                )
        lines = [sheet.line(*row) for row in rows]
        ticked = all(line.cells.get("count", "").lower() in (*_MARKS, "") for line in lines)
        for line in lines:
            with prefixed(f"line {line.number}"):
                count = _count(line.cells["count"], ticked) if "count" in line.cells else 1
                dice = [(own[line.number], 1)] if described else None
                if count:
                    dice = dice or self._find(line.cells["name"])
                    yield from ((die, copies * count) for die, copies in dice)

    def _list(self, text: str) -> Iterator[tuple[Die, int]]:
        typed = [line.strip(' \t,;"|') for line in text.splitlines()]
        lines = [
            (number, line)
            for number, line in enumerate(typed, 1)
            if line and not is_rule(line) and not self._is_aside([], [line])
        ]
        while lines and self._is_title(lines[0][1], stands_apart="" in typed[lines[0][0] :][:2]):
            del lines[0]
        leading = [re.match(r"(\d{1,9})[\s,;|]+(?!x\b)", line) for _, line in lines]
        if len(lines) > 1 and [found and int(found[1]) for found in leading] == _one_to(lines):
            raise InputError(
                "the numbers before the names may count dice or lines; "
                "write 2x for a count, or 2. for the number of a line"
            )
        for number, line in lines:
            with prefixed(f"line {number}"):
                if not self._names_dice(line):
                    line = re.sub(r"^([-*+\N{BULLET}]|\d+[.)])\s+", "", line).replace('"', "")
                yield from self._find(line)

    def _names_dice(self, text: str) -> bool:
        try:
            return bool(self._find(text))
        except InputError:
            return False

    def _mentions_dice(self, text: str) -> bool:
        words = plain_name(text)
        return any(f"{stem} di{end}" in words for stem in self._stems for end in ("e", "ce"))

    def _is_aside(self, name: list[str], row: list[str]) -> bool:
        """Whether the row is a comment, a note or a total."""
        label = next(filter(None, [*name, *row]))
        total = is_total(re.sub(r"(?i)[\s:=,;|]*\d+( dice)?$", "", label))
        if re.match(r"#+\s+\D|//", row[0]):
            return not self._names_dice(row[0])
        remark = is_remark(label) and not self._mentions_dice(label)
        aside = total or remark or re.match(r"#(?!\d)", label)
        return bool(aside) and not self._names_dice(label)

    def _is_title(self, line: str, stands_apart: bool) -> bool:
        """A first line that is no die. One that may be a misspelt die is not a title."""
        words = plain_name(line)
        parts = [_stem(part) for part in re.split(r"[,;:|\t]", line)]
        near = any(get_close_matches(part[:100], self._stems, 1, 0.75) for part in parts)
        names_one = self._names_dice(line) or self._mentions_dice(line)
        if near or names_one or re.search(r"\bdie\b", words):
            return False
        counted = re.search(r"[\s,;:|x]\d{1,3}$|^\d{1,3}[\sx,;]", words)
        titled = re.search(_TITLE_WORDS, words) or line.endswith(":")
        return bool(titled or (stands_apart and not counted))


def _stem(name: str) -> str:
    return " ".join(re.sub(r"\b(die|dice|x?\d+x?)\b", " ", plain_name(name)).split())


def _one_to(items: Collection[object]) -> list[int]:
    return list(range(1, len(items) + 1))


def _column(heading: str) -> str | None:
    words = plain_name(re.sub(r"[?:*()]", " ", heading.replace("#", " # ")))
    if re.fullmatch(NAME_HEADING, words):
        return "name"
    counting = [word for word in words.split() if not re.fullmatch(_FILLER, word)]
    if re.fullmatch(_NUMBER, words):
        return "number"
    is_count = counting and all(re.fullmatch(_COUNT, word) for word in counting)
    return "count" if is_count and words != "total" else None


def _with_counts(sheet: Sheet) -> Sheet:
    """Settle which column counts the dice. Refuses any other that might."""
    columns = [
        column if column == "name" or any(sheet.cells(place)) else None
        for place, column in enumerate(sheet.columns)
    ]
    if "number" in columns and "count" not in columns:
        place = columns.index("number")
        if place > columns.index("name") or not _numbers_rows(sheet, place):
            columns[place] = "count"
    sheet = sheet._replace(columns=columns)
    for place in sheet.unread():
        heading, cells = sheet.headings[place], list(filter(None, sheet.cells(place)))
        words, numbers = plain_name(heading), [_as_count(cell) for cell in cells]
        unnamed = not words or words.startswith("unnamed")
        is_index = unnamed and place == 0 and numbers in (_one_to(cells), [*range(len(cells))])
        counts = 2 * sum(number is not None for number in numbers) >= len(numbers)
        the_only_one = "count" not in columns and not (is_index or re.search(_HARMLESS, words))
        disowns = any(re.fullmatch(_NOT_OWNED, plain_name(cell)) for cell in cells)
        if disowns or (counts and (the_only_one or re.search(_CHANGES_COUNT, words))):
            raise InputError(
                f"line {sheet.number}: the column {shown(heading)} may say how many dice you have, "
                "and is not read; put that number in one column headed count, and head others notes"
            )
    return sheet


def _numbers_rows(sheet: Sheet, place: int) -> bool:
    """Whether a column such as `#`, before the names, numbers the rows or counts the dice."""
    numbers = [_as_count(cell.strip("#.")) or 0 for cell in sheet.cells(place)]
    if len(numbers) > 2 and numbers == _one_to(numbers):
        return True
    rising = all(a < b for a, b in itertools.pairwise(numbers))
    if len(numbers) > 1 and (rising or sorted(numbers) == _one_to(numbers)):
        raise InputError(
            f"line {sheet.number}: the column {shown(sheet.headings[place])} may count the dice "
            "or number the rows; head it count or row"
        )
    return False


def _as_count(cell: str) -> int | None:
    if cell.lower() in _MARKS:
        return _MARKS[cell.lower()]
    number = as_number(re.sub(_UNITS, "", cell.lower()).strip("x\N{MULTIPLICATION SIGN} "))
    return int(number) if number is not None and number.denominator == 1 else None


def _count(cell: str, ticked: bool) -> int:
    """In a column of ticks, an empty cell is none. Among numbers it could be none or one."""
    if not cell and not ticked:
        raise InputError("its count is empty; write 0 or 1")
    count = _as_count(cell or "0")
    if count is None or not 0 <= count <= MAX_COPIES or re.fullmatch(r"\d[.,]000", cell):
        raise InputError(
            f"the count should be a whole number from 0 to {MAX_COPIES:,}, "
            f"in plain digits, not {shown(cell)}"
        )
    return count
