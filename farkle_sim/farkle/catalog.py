"""Catalogs of crafted dice, and the inventories of those who own them."""

import functools
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from ..core.dice import Die
from ..core.errors import InputError, shown
from ..core.multisets import SIDES
from ..core.names import look_up, plain_name
from ..core.sheet import Line, could_be_grouped, decimal_mark, read_number, read_sheet, read_text

DATA = Path(__file__).parent / "data"
CREDIT = (
    "Dice and badges of Kingdom Come: Deliverance II, from the item tables in "
    "muyuanjin/kcd2-mod-docs and the game text in TheLysdexicOne/kcd2_data_extract, on GitHub."
)
MAX_CATALOG, MAX_COPIES = 2000, 1000

_WEIGHTS = tuple(f"w{face}" for face in range(1, SIDES + 1))
_HEADINGS = {
    "name": "name|die|dice|item|die name|dice name",
    "joker": "jokers?|joker face|wild|wild face",
    "count": "count|quantity|qty|copies|owned|number|amount",
} | {weight: rf"(w|p|weight|face|side) ?{weight[1]}( ?\(?%\)?)?" for weight in _WEIGHTS}


class Catalog(Mapping[str, Die]):
    """Dice by name: from a CSV file, from `Die`s, or by default the shipped ones.

    Names match whatever their case or apostrophe, and their first words will do.
    """

    def __init__(
        self, source: "str | PathLike[str] | Iterable[Die] | Catalog | None" = None
    ) -> None:
        self.shipped = source is None
        source = DATA / "kcd2-dice.csv" if source is None else source
        if isinstance(source, Catalog):
            self.shipped, source = source.shipped, source.values()
        self._dice: dict[str, Die] = {}
        known: dict[str, Die] = {}
        for die in _read(Path(source)) if isinstance(source, str | PathLike) else source:
            if not (isinstance(die, Die) and die.name):
                raise InputError(f"a catalog holds dice with names, not {shown(die)}")
            twin = known.setdefault(plain_name(die.name), die)
            if twin.sides != die.sides:
                raise InputError(f"two different dice are both named {shown(die.name)}")
            self._dice[str(twin.name)] = twin
        if not 1 <= len(self) <= MAX_CATALOG:
            raise InputError(f"a catalog has 1 to {MAX_CATALOG:,} dice, not {len(self):,}")

    def __getitem__(self, name: str) -> Die:
        if name not in self._dice:
            name = look_up("die", name, self._dice, "`farkle-sim loadout dice` lists them")
        return self._dice[name]

    def __contains__(self, name: object) -> bool:
        return name in self._dice

    def __iter__(self) -> Iterator[str]:
        return iter(self._dice)

    def __len__(self) -> int:
        return len(self._dice)

    def dice(self, names: str | Iterable[str | Die]) -> list[Die]:
        """A die for each name. `lucky:2` is two, and commas part names too."""
        dice = []
        for item in [names] if isinstance(names, str) else names:
            if isinstance(item, Die):
                dice += [item.set({"count": 1})] * item.count
                continue
            whole = plain_name(str(item)) in map(plain_name, self)
            for name in [item] if whole else filter(str.strip, str(item).split(",")):
                counted = not whole and re.fullmatch(r"(.+):\s*(\d{1,3})\s*", name)
                dice += [self[counted[1]]] * int(counted[2]) if counted else [self[name]]
        return dice

    def inventory(self, path: str | PathLike[str]) -> list[Die]:
        """From a file with a name on each line, or a sheet with `name` and perhaps `count`."""
        text = read_text(Path(path))
        try:
            lines = read_sheet(text, _column, ["name"])
            if lines is None:
                listed = enumerate((line.strip(' \t,;"') for line in text.splitlines()), 1)
                lines = [Line(n, {"name": name}) for n, name in listed if name[:1] not in "#"]
            return [die for line in lines for die in self._owned(line)]
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def _owned(self, line: Line) -> list[Die]:
        try:
            count = read_number(line.cells.get("count") or "1", None)
            if count.denominator != 1 or not 0 <= count <= MAX_COPIES:
                raise InputError(f"the count should be a whole number from 0 to {MAX_COPIES:,}")
            return self.dice(line.cells["name"] or [""]) * int(count)
        except InputError as error:
            raise InputError(f"line {line.number}: {error}") from None

    def __repr__(self) -> str:
        return f"<Catalog of {len(self)} dice>"


@functools.cache
def shipped() -> Catalog:
    return Catalog()


def _by_name(die: object) -> object:
    return shipped()[die] if isinstance(die, str) else die


NamedDie = Annotated[Die, BeforeValidator(_by_name)]  # a rule file may name a shipped die


def _column(heading: str) -> str | None:
    words = plain_name(heading)
    return next((key for key, form in _HEADINGS.items() if re.fullmatch(form, words)), None)


def _numbered_column(heading: str) -> str | None:
    """Under a header of bare faces, a row of weights could pass for a header, so it comes last."""
    return f"w{heading}" if f"w{heading}" in _WEIGHTS else _column(heading)


def _read(path: Path) -> list[Die]:
    text, required = read_text(path), ("name", *_WEIGHTS)
    try:
        lines = read_sheet(text, _column, required)
        lines = read_sheet(text, _numbered_column, required) if lines is None else lines
        if lines is None:
            raise InputError(f"no header has all the columns {', '.join(required)}")
        mark = decimal_mark(line.cells[weight] for line in lines for weight in _WEIGHTS)
        return [_die(line, mark) for line in lines]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _die(line: Line, mark: str | None) -> Die:
    cells = line.cells
    try:
        weights = _weights([cells[weight] for weight in _WEIGHTS], mark)
        joker = cells.get("joker", "").lower()
        none = joker in ("", "-", "no", "none", "n/a", "na", "false")
        face = 0 if none else _cell("joker", joker, None)
        return Die.read({"name": cells["name"], "weights": weights, "joker": float(face) or None})
    except InputError as error:
        raise InputError(f"line {line.number} ({shown(cells['name'])}): {error}") from None


def _weights(cells: list[str], mark: str | None) -> list[float]:
    weights = [_cell(*pair, mark) for pair in zip(_WEIGHTS, cells, strict=True)]
    given = [cell for cell, weight in zip(cells, weights, strict=True) if weight]
    unclear, total = list(filter(could_be_grouped, given)), float(sum(weights))
    # Only ratios matter, so a row that is unclear throughout reads the same either way.
    if mark is None and 0 < len(unclear) < len(given) and abs(total - 100) > 1:
        raise InputError(
            f"{shown(unclear[0])} may be in thousands or have decimals; "
            "leave out the thousands mark, or write a fourth decimal"
        )
    if len({cell.endswith("%") for cell in given}) > 1 and abs(total - 1) > 0.02:
        raise InputError("only some of its weights are percentages; write them all one way")
    exact = any("/" in cell for cell in cells)
    scale = math.lcm(*(weight.denominator for weight in weights)) if exact else 1
    return [float(weight * scale) for weight in weights]


def _cell(column: str, cell: str, mark: str | None) -> Fraction:
    try:
        number = read_number(cell, mark)
    except InputError as error:
        raise InputError(f"{column}: {error}") from None
    if number < 0:
        raise InputError(f"{column} should not be negative, but is {shown(cell)}")
    return number
