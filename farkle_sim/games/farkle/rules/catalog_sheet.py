"""Reading a sheet of dice: a name, six weights and perhaps a joker in each row.

A row or a column that could change a die is understood or refused. Only the rest is skipped.
"""

import math
import re
from fractions import Fraction

from farkle_sim.core.dice import Die
from farkle_sim.core.errors import InputError, prefixed, shown
from farkle_sim.core.multisets import SIDES
from farkle_sim.core.parsing.names import plain_name
from farkle_sim.core.parsing.sheet import (
    Row,
    Sheet,
    SheetLine,
    as_number,
    could_be_grouped,
    decimal_mark,
    find_sheet,
    is_remark,
    is_total,
    read_number,
)

WEIGHTS = tuple(f"w{face}" for face in range(1, SIDES + 1))
NAME_HEADING = r"((die|dice|item) )?names?|die|dice|items?|name of( the)? die"
ROUNDING = 0.031  # six whole percentages may miss 100 by three

_UNIT = r"( ?\(?%\)?| weight| chance| probability)?"
_FACE = rf"(w|p|weight|face|side|chance|prob|probability)( of)? ?\(?(\d+)\)?{_UNIT}"
_BARE_FACE = rf"(\d+)s?{_UNIT}"
_JOKER = r"(jokers?|wilds?|wild ?cards?)"
_CHANCE = r"(weight|chance|probability|prob|odds|w|p|\(?%\)?)"
_NO_JOKER = ("", "-", "\N{EN DASH}", "\N{EM DASH}", "no", "n", "none", "n/a", "na", "false")
_AVERAGE = r"((overall|column) )?(averages?|avg|mean)( weights?| (of|per|for) .*| \(.*\))? ?:?"
_STATISTIC = r"median|min(imum)?|max(imum)?|std|st ?dev|count"
_MENTIONS_JOKER = r"(?i)(?<!no )\b(jokers?|wild ?cards?|(?<!the )wilds?|devil.?s head on)\b"
_JOKER_ADVICE = "name the face that shows a joker in a column headed joker"


def find_dice_sheet(text: str) -> Sheet | None:
    """Under a header of bare faces, a row of weights could pass for a header, so it comes last."""
    required = ("name", *WEIGHTS)
    return find_sheet(text, _column, required) or find_sheet(text, _bare_column, required)


def read_dice(sheet: Sheet) -> dict[int, Die]:
    """The die of each row that has one, by the number of its line."""
    for number, row in sheet.above:
        if sum(as_number(cell) is not None for cell in row) >= SIDES and not _is_numbering(row):
            raise InputError(f"line {number} looks like a die, but it is above the header")
    sheet = sheet._replace(rows=[row for row in sheet.rows if not _is_about_others(sheet, row)])
    lines = [sheet.line(*row) for row in sheet.rows]
    mark = decimal_mark(line.cells[weight] for line in lines for weight in WEIGHTS)
    summaries = {line.number for at, line in enumerate(lines) if _sums_up(at, lines, mark)}
    sheet = sheet._replace(rows=[row for row in sheet.rows if row[0] not in summaries])
    lines = [line for line in lines if line.number not in summaries]
    for place in sheet.unread():
        _require_harmless(sheet, place, lines, mark)
    headings = (h for h, c in zip(sheet.headings, sheet.columns, strict=True) if c in WEIGHTS)
    are_chances = all(re.search(r"(?i)%|chance|prob", heading) for heading in headings)
    return {line.number: _die(line, mark, are_chances) for line in lines}


def _column(heading: str) -> str | None:
    words = plain_name(re.sub(r"[?:#*]", " ", heading))
    if face := re.fullmatch(_FACE, words):
        return f"w{face[3]}" if f"w{face[3]}" in WEIGHTS else None
    if re.fullmatch(rf"{_JOKER} {_CHANCE}|{_CHANCE}( of)? ?\(?{_JOKER}\)?", words):
        return "joker weight"
    if re.fullmatch(rf"(has )?{_JOKER}( \(?(face|side|on|number|replaces)\)?)?", words):
        return "joker"
    return "name" if re.fullmatch(NAME_HEADING, words) else None


def _bare_column(heading: str) -> str | None:
    face = re.fullmatch(_BARE_FACE, heading.lower())
    return f"w{face[1]}" if face and f"w{face[1]}" in WEIGHTS else _column(heading)


def _is_numbering(row: list[str]) -> bool:
    """Whether the row only counts off the faces, as the top of a header of two rows may."""
    return list(filter(None, row)) == [str(face) for face in range(1, SIDES + 1)]


def _is_about_others(sheet: Sheet, row: Row) -> bool:
    """Whether it is a total, a comment or a note, and no die."""
    number, cells = row
    label = next(filter(None, cells))
    named = dict(zip(sheet.columns, cells, strict=False))
    name, weights = named.get("name") or label, [named.get(weight, "") for weight in WEIGHTS]
    has_weights = sum(as_number(cell) is not None for cell in weights) >= SIDES / 2
    sums_nothing = is_total(name) and has_weights and number == sheet.rows[0][0]
    if sums_nothing or (_is_numbering(weights) and re.search(r"(?i)\bdice$", name)):
        raise InputError(
            f"line {number} ({shown(name)}) may be a die, or a heading or total; "
            "delete it, or end its name with 'die'"
        )
    if is_total(name) or re.search(r"(?i)\s(sub-?)?total:?$", name):
        return True
    if not has_weights:
        return bool(re.match(r"#(?!\d)|//", label)) or is_remark(label)
    if re.match(r"#+\s+\D|#+$|//", cells[0]):
        raise InputError(
            f"line {number} ({shown(label)}) may be a die or a comment; delete the row or its mark"
        )
    return False


def _sums_up(place: int, lines: list[SheetLine], mark: str | None) -> bool:
    """Whether a row is the mean or sum of those above. Refuses one that only may be."""
    line = lines[place]
    name = plain_name(line.cells["name"])
    is_average = re.fullmatch(_AVERAGE, name)
    if not (is_average or re.fullmatch(_STATISTIC, name) or place == len(lines) - 1):
        return False
    above = [[as_number(each.cells[w], mark) or 0 for w in WEIGHTS] for each in lines[:place]]
    sums = [sum(column) for column in zip(*above, strict=True)]

    def agrees(figures: list[Fraction]) -> bool:
        cells = [line.cells[weight] for weight in WEIGHTS]
        return all(_rounds_to(*pair, mark) for pair in zip(figures, cells, strict=True))

    if above and is_average and agrees([Fraction(total, place) for total in sums]):
        return True
    is_sum = place > 1 and agrees([Fraction(total) for total in sums])
    if is_sum and not name:
        return True
    after_all = place and all(
        re.fullmatch(f"{_AVERAGE}|{_STATISTIC}", plain_name(each.cells["name"]))
        for each in lines[place:]
    )
    means = [Fraction(total, place) for total in sums]
    is_mean = any(mean.denominator > 1 for mean in means) and means == [
        as_number(line.cells[weight], mark) for weight in WEIGHTS
    ]
    by_figures = (is_sum or is_mean) and len(set(sums)) > 1
    if after_all or (by_figures and not re.search(r"\bdie\b", name)):
        raise InputError(
            f"line {line.number} ({shown(line.cells['name'])}) may be a die, or a summary of the "
            "rows above; delete it, or end its name with 'die'"
        )
    return False


def _rounds_to(figure: Fraction, cell: str, mark: str | None) -> bool:
    number, decimals = as_number(cell, mark), re.search(r"[.,](\d+)", cell)
    unit = Fraction(1, 10 ** min(len(decimals[1]), 9) if decimals else 1)
    unit /= 100 if cell.endswith("%") else 1
    return number is not None and abs(number - figure) <= unit / 2


def _require_harmless(sheet: Sheet, place: int, lines: list[SheetLine], mark: str | None) -> None:
    """Refuse a column that is not read, if it may tell of another side or of a joker."""
    heading, cells = sheet.headings[place], sheet.cells(place)
    words = plain_name(heading)
    unheaded = not words and sheet.columns[place - 1] == WEIGHTS[-1] and place > 0
    is_face = re.fullmatch(f"{_FACE}|{_BARE_FACE}|j|seven|eight|zero", words)
    of_jokers = re.search(r"joc?ker|wild|devil|skull|special (face|side)", words)
    for line, cell in zip(lines, cells, strict=True):
        number = as_number(cell, mark)
        if cell.lower() in _NO_JOKER or number == 0:
            continue
        where = f"line {line.number} ({shown(line.cells['name'])}): the column {shown(heading)}"
        if is_face or (number and (unheaded or _completes(number, line, words, mark))):
            raise InputError(
                f"{where} looks like one more side, but dice have the faces 1 to {SIDES}; "
                "if it is the chance of a joker, head it 'joker weight'"
            )
        if re.fullmatch(r"((number|no) of )?(sides|faces)", words) and number not in (None, SIDES):
            raise InputError(f"{where} says {shown(cell)}, but dice have {SIDES} sides")
        told = {"joker", "joker weight"} & line.cells.keys()
        mentions = re.search(_MENTIONS_JOKER, cell)
        if of_jokers or (mentions and not told):
            raise InputError(f"{where} tells of a joker, and is not read; {_JOKER_ADVICE}")


def _completes(number: Fraction, line: SheetLine, heading: str, mark: str | None) -> bool:
    """Whether the six chances fall short of certainty by just this number."""
    weights = [as_number(line.cells[weight], mark) or 0 for weight in WEIGHTS]
    if re.search(r"price|cost|value|count|quantity|qty|rank|\bid\b", heading):
        return False
    total = sum(weights)
    return any(
        abs(total + number - whole) <= whole / 100 < number / 3 and total > whole / 2
        for whole in (1, 100)
    )


def _die(line: SheetLine, mark: str | None, are_chances: bool) -> Die:
    cells = dict(line.cells)
    with prefixed(f"line {line.number} ({shown(cells['name'])})"):
        face = _joker_face(cells, mark)
        weights = _weights([cells[weight] for weight in WEIGHTS], mark)
        total = sum(float(as_number(cells[weight], mark) or 0) for weight in WEIGHTS)
        if are_chances and all(abs(total / whole - 1) > ROUNDING for whole in (1, 100)):
            raise InputError(
                f"its chances add up to {total:g}; if they are only weights, "
                "head their columns w1 to w6"
            )
        die = Die.read({"name": cells["name"], "weights": weights, "joker": face})
        if die.joker and not die.weights[die.joker - 1]:
            raise InputError(
                f"its joker is on face {die.joker}, whose weight is 0, so it would never show; "
                "if that column holds the chance of a joker, head it 'joker weight'"
            )
        return die


def _joker_face(cells: dict[str, str], mark: str | None) -> float | None:
    """A joker with a weight of its own is moved, in `cells`, onto a face that has none."""
    face, weight = (cells.get(column, "").lower() for column in ("joker", "joker weight"))
    if face in ("yes", "y", "true", "x"):
        raise InputError(f"joker: give the face that shows it, 1 to {SIDES}, not {shown(face)}")
    named = None if face in _NO_JOKER else float(_cell("joker", face, None)) or None
    if weight in _NO_JOKER or not _cell("joker weight", weight, mark):
        return named
    free = [n for n, w in enumerate(WEIGHTS, 1) if not cells[w] or as_number(cells[w], mark) == 0]
    if not free or (named and named not in free):
        raise InputError("a joker takes the place of a face, whose own weight should then be 0")
    cells[f"w{int(named or free[0])}"] = weight
    return named or free[0]


def _weights(cells: list[str], mark: str | None) -> list[float]:
    weights = [_cell(*pair, mark) for pair in zip(WEIGHTS, cells, strict=True)]
    given = [cell for cell, weight in zip(cells, weights, strict=True) if weight]
    unclear, total = list(filter(could_be_grouped, given)), float(sum(weights))
    # Only ratios matter, so a row that is unclear throughout reads the same either way.
    if mark is None and 0 < len(unclear) < len(given) and abs(total - 100) > 1:
        raise InputError(
            f"{shown(unclear[0])} may be in thousands or have decimals; "
            "leave out the thousands mark, or write a fourth decimal"
        )
    in_percent = {cell.endswith("%") for cell in given}
    if len(in_percent) > 1 and abs(total - 1) > 0.02:
        raise InputError("only some of its weights are percentages; write them all one way")
    if in_percent == {True} and abs(total - 1) > ROUNDING:
        raise InputError(
            f"its chances add up to {total:.1%}; if they are only weights, leave out the % signs"
        )
    exact = any("/" in cell for cell in cells)
    scale = math.lcm(*(weight.denominator for weight in weights)) if exact else 1
    return [float(weight * scale) for weight in weights]


def _cell(column: str, cell: str, mark: str | None) -> Fraction:
    with prefixed(column):
        number = read_number(cell, mark)
    if number < 0:
        raise InputError(f"{column} should not be negative, but is {shown(cell)}")
    return number
