"""Tables as spreadsheets save them: any separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from .errors import InputError, shown

SEPARATORS = ",;\t|"


class Line(NamedTuple):
    number: int
    cells: dict[str, str]  # by column, without spaces around them


class Sheet(NamedTuple):
    separator: str
    number: int  # of the header's line
    headings: list[str]
    columns: list[str | None]
    rows: list[tuple[int, list[str]]]  # under the header, each with the number of its line

    def line(self, number: int, row: list[str]) -> Line:
        if any(row[len(self.columns) :]):
            raise InputError(
                f"line {number} has {len(row)} cells, but the header has {len(self.columns)}; "
                "put quotes around a cell that holds the separator"
            )
        cells = zip(self.columns, row + [""] * len(self.columns), strict=False)
        return Line(number, {column: cell for column, cell in cells if column})


def read_text(path: Path, mebibytes: int = 1) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(mebibytes * 2**20 + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > mebibytes * 2**20:
        raise InputError(f"{path} is too large; a file may be at most {mebibytes} MiB")
    return text


def read_sheet(
    text: str, column_of: Callable[[str], str | None], required: Collection[str]
) -> list[Line] | None:
    """The rows under the first header that has the required columns; None if there is no such one.

    `column_of` gives the column that a heading means, or None for one that is of no interest.
    """
    if not (sheet := find_sheet(text, column_of, required, comment="#")):
        return None
    body = [(number, row) for number, row in sheet.rows if not row[0].startswith("#")]
    if body and re.fullmatch(r"(?i)(totals?|sum):?", next(filter(None, body[-1][1]))):
        del body[-1]
    return [sheet.line(number, row) for number, row in body]


def find_sheet(
    text: str, column_of: Callable[[str], str | None], required: Collection[str], comment: str
) -> Sheet | None:
    """As `read_sheet`, but with every cell, and with the rows of comments and totals.

    A row whose first cell begins with the pattern `comment` is never the header.
    """
    found = []
    for separator in SEPARATORS:
        rows = _rows(text, separator)
        for place, (number, row) in enumerate(rows):
            columns = [column_of(cell) for cell in row]
            if set(required) <= set(columns) and not re.match(comment, row[0]):
                body = [r for r in rows[place:] if [column_of(cell) for cell in r[1]] != columns]
                found.append(Sheet(separator, number, row, columns, body))
                break
    if not found:
        return None
    sheet = max(found, key=lambda each: len(each.columns))
    for column in filter(None, sheet.columns):
        if sheet.columns.count(column) > 1:
            raise InputError(f"line {sheet.number}: two columns both mean {column}")
    return sheet


def _rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    return [(number, row) for number, row in rows if any(row)]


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


def _without_groups(text: str, mark: str | None) -> str:
    grouped = re.fullmatch(r"[1-9]\d{0,2}([.,\s'])\d{3}(\1\d{3})*(?!\1)([.,]\d+)?", text)
    if grouped and (mark not in (None, grouped[1]) or not could_be_grouped(text)):
        text = text.replace(grouped[1], "")
    return text.replace(",", ".")
