"""Tables as spreadsheets save them: any separator, a title above the header, empty rows."""

import csv
import functools
import io
import re
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from typing import NamedTuple

from ..errors import InputError, shown
from .names import plain_name

SEPARATORS = ",;\t|"

Row = tuple[int, list[str]]  # the number of its line, and its cells


class SheetLine(NamedTuple):
    number: int
    cells: dict[str, str]  # by column, without spaces around them


class Sheet(NamedTuple):
    separator: str
    number: int  # of the header's line
    headings: list[str]
    columns: list[str | None]
    rows: list[Row]  # under the header
    above: list[Row]

    def line(self, number: int, row: list[str]) -> SheetLine:
        if any(row[len(self.columns) :]):
            raise InputError(
                f"line {number} has {len(row)} cells, but the header has {len(self.columns)}; "
                "put quotes around a cell that holds the separator"
            )
        cells = zip(self.columns, row + [""] * len(self.columns), strict=False)
        return SheetLine(number, {column: cell for column, cell in cells if column})

    def cells(self, place: int) -> list[str]:
        """Of one column, from top to bottom."""
        return [row[place] if place < len(row) else "" for _, row in self.rows]

    def unread(self) -> list[int]:
        """The places of the columns that hold something, and whose headings mean nothing."""
        places = (place for place, column in enumerate(self.columns) if not column)
        return [place for place in places if any(self.cells(place))]


def find_sheet(
    text: str,
    column_of: Callable[[str], str | None],
    required: Collection[str],
    comment: str | None = None,
) -> Sheet | None:
    """The table under the first header that has the required columns, if there is one.

    `column_of` gives the column that a heading means, or None. A row whose first cell begins with
    the pattern `comment` is never the header.
    """
    found, column_of = [], functools.cache(column_of)
    for separator in SEPARATORS:
        rows = _rows(text, separator)
        for place, (number, row) in enumerate(rows):
            columns = [column_of(cell) for cell in row]
            if set(required) <= set(columns) and not (comment and re.match(comment, row[0])):
                body = [r for r in rows[place:] if [column_of(cell) for cell in r[1]] != columns]
                found.append(Sheet(separator, number, row, columns, body, rows[:place]))
                break
    if not found:
        return None
    sheet = max(found, key=lambda each: len(each.columns))
    for column in filter(None, sheet.columns):
        same = [h for h, c in zip(sheet.headings, sheet.columns, strict=True) if c == column]
        if len(same) > 1:
            raise InputError(
                f"line {sheet.number}: the columns {shown(same[0])} and {shown(same[1])} "
                f"both mean {column}"
            )
    _require_closed_quotes(text, sheet)
    return sheet


def _require_closed_quotes(text: str, sheet: Sheet) -> None:
    """A stray quote, such as a ditto mark, would make one cell of the rows that follow."""
    reader = csv.reader(io.StringIO(text), delimiter=sheet.separator, skipinitialspace=True)
    first_line = 1
    for row in reader:
        later_lines = (line for cell in row for line in cell.split("\n")[1:])
        least = max(len(list(filter(None, sheet.columns))) - 1, 1)
        if any(line.count(sheet.separator) >= least for line in later_lines):
            raise InputError(
                f"line {first_line}: a quote there runs on over the rows below; close or delete it"
            )
        first_line = reader.line_num + 1


def _rows(text: str, separator: str) -> list[Row]:
    """Less empty ones, and the rules and bold type of a Markdown table."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    if separator == "|":
        rows = [(n, [re.sub(r"^(\*\*|`)(.*)\1$", r"\2", cell) for cell in row]) for n, row in rows]
    return [(number, row) for number, row in rows if any(row) and not is_rule("".join(row))]


def is_rule(text: str) -> bool:
    """Whether it is a line drawn across the page, or the fence of a Markdown block."""
    return bool(re.fullmatch(r"[-=_+:| ]{3,}|```\w*", text))


def is_total(label: str) -> bool:
    kind, what = "grand|sub|overall|column", r"weights?|count|owned|(of )?(all )?dice|\(.*\)"
    total = "totals?|sums?|summe|gesamt|totaal|totale|celkem|suma|somme"
    return bool(re.fullmatch(rf"(({kind}) ?)?({total})( ({what}))? ?:?", plain_name(label)))


def is_remark(text: str) -> bool:
    """Whether it begins as a note under a table does."""
    label = r"(data )?sources?|notes?|credits?|(last )?(updated|edited)|date|version|author|nb|see"
    phrase = r"(data |taken |copied )?from|(last )?updated|exported|generated|as of|copyright"
    return bool(re.match(rf"(?i)[*(\s]*(({label})\s*(:|$)|({phrase})\s|https?://|©)", text))


_GROUPED = r"[1-9]\d{0,2}[.,]\d{3}"  # 1,000 or 1.000: a thousand, or one?
_PLAIN = r"[-+]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})(e[-+]?\d{1,2})?"


def decimal_mark(cells: Iterable[str]) -> str | None:
    """`.` or `,`, where the numbers that can be read only one way agree on it."""
    clear = (cell for cell in cells if not re.fullmatch(_GROUPED, cell))
    marks = {found[1] for cell in clear if (found := re.fullmatch(r"\d*([.,])\d+\s*%?", cell))}
    return marks.pop() if len(marks) == 1 else None


def could_be_grouped(cell: str) -> bool:
    return bool(re.fullmatch(_GROUPED, cell))


def read_number(cell: str, mark: str | None) -> Fraction:
    """`0.25`, `0,25`, `25%`, `1/4` or `1,000`. With no `mark`, a lone comma or point is decimal."""
    text = cell.lower().replace("\N{MINUS SIGN}", "-").removeprefix("'")
    share = text.endswith("%")
    parts = [_without_groups(part.strip(), mark) for part in text.removesuffix("%").split("/")]
    if len(parts) > 2 or not all(re.fullmatch(_PLAIN, part) for part in parts):
        raise InputError(f"{shown(cell)} is not a number" if cell else "it is empty")
    top, bottom = map(Fraction, [*parts, "1"][:2])
    if not bottom:
        raise InputError(f"{shown(cell)} divides by zero")
    return top / bottom / (100 if share else 1)


def as_number(cell: str, mark: str | None = None) -> Fraction | None:
    """None for a cell that holds no number."""
    try:
        return read_number(cell, mark)
    except InputError:
        return None


def _without_groups(text: str, mark: str | None) -> str:
    grouped = re.fullmatch(r"[1-9]\d{0,2}([.,\s'])\d{3}(\1\d{3})*(?!\1)([.,]\d+)?", text)
    if grouped and (mark not in (None, grouped[1]) or not could_be_grouped(text)):
        text = text.replace(grouped[1], "")
    return text.replace(",", ".")
