"""Catalogs of crafted dice, and the inventories of those who own them."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from farkle_sim.core.dice import Die
from farkle_sim.core.errors import InputError, prefixed, shown
from farkle_sim.core.parsing.files import read_text
from farkle_sim.core.parsing.names import look_up, plain_name

from .catalog_sheet import WEIGHTS, find_dice_sheet, read_dice
from .inventory_sheet import MAX_COPIES, Counted, InventoryReader

DATA = Path(__file__).parents[1] / "data"
CREDIT = (
    "Dice and badges of Kingdom Come: Deliverance II, from the item tables in "
    "muyuanjin/kcd2-mod-docs and the game text in TheLysdexicOne/kcd2_data_extract, on GitHub."
)
MAX_CATALOG, MAX_OWNED = 2000, 100_000
PLAYERS_NAMES = {"trinity": "Three die", "trinity die": "Three die"}  # of shipped dice

_TIMES = r"[x*\N{MULTIPLICATION SIGN}]"
_WITH_COUNT = (
    rf"(?P<name>.*\S)\s*[(\[]\s*{_TIMES}?\s*(?P<count>\d{{1,9}})\s*{_TIMES}?[)\]]",
    rf"(?P<name>.*?\S)(\s*[:=,;|\t]|\s+[-\N{{EN DASH}}]\s|\s)\s*{_TIMES}?\s*(?P<count>\d{{1,9}})x?",
    rf"(?P<count>\d{{1,9}})(\s*{_TIMES}\s|\s*[,;|\t]|\s)\s*(?P<name>\S.*)",
)
MAX_ENTRY = 300  # characters of a name with its count


class Catalog(Mapping[str, Die]):
    """Dice by name.

    Names match whatever their case or apostrophe, and their first words will do.

    Args:
        source: A CSV file, or a list of named `Die`s. By default it is the shipped dice.

    Example:
        >>> fs.Catalog()["lucky"].name
        'Lucky die'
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
        self._as_typed = known  # grows with each name that is looked up
        self._whole_names = frozenset(known)
        if not 1 <= len(self) <= MAX_CATALOG:
            raise InputError(f"a catalog has 1 to {MAX_CATALOG:,} dice, not {len(self):,}")

    def __getitem__(self, name: str) -> Die:
        typed = plain_name(name)
        if typed not in self._as_typed:
            meant = PLAYERS_NAMES.get(typed, name) if self.shipped else name
            meant = re.sub(r"(?i)(?<=\s)dice\s*$", "die", meant)
            found = look_up("die", meant, self._dice, "`farkle-sim loadout dice` lists them")
            self._as_typed[typed] = self._dice[found]
        return self._as_typed[typed]

    def __contains__(self, name: object) -> bool:
        return name in self._dice

    def __iter__(self) -> Iterator[str]:
        return iter(self._dice)

    def __len__(self) -> int:
        return len(self._dice)

    def dice(self, names: str | Iterable[str | Die]) -> list[Die]:
        """A die for each name.

        Args:
            names: A list, or text with commas. `lucky:2` and `lucky x2` are two dice.

        Example:
            >>> [die.name for die in fs.Catalog().dice("lucky:2, odd")]
            ['Lucky die', 'Lucky die', 'Odd die']
        """
        items = [names] if isinstance(names, str) else names
        return _laid_out(pair for item in items for pair in self._counted(item))

    def inventory(self, path: str | PathLike[str]) -> list[Die]:
        """The dice that a file lists.

        Args:
            path: A file with a name on each line, or a sheet with `name` and perhaps `count`.

        Example:
            >>> import pathlib
            >>> _ = pathlib.Path("mine.txt").write_text("Lucky die x3")
            >>> len(fs.Catalog().inventory("mine.txt"))
            3
        """
        text = read_text(Path(path))
        with prefixed(str(path)):
            return _laid_out(InventoryReader(self._counted, self).read(text))

    def _counted(self, item: str | Die) -> Counted:
        if isinstance(item, Die):
            return [(item if item.count == 1 else item.set({"count": 1}), item.count)]
        text = str(item).strip()
        name, count = self._name_and_count(text)
        if plain_name(name) in self._whole_names or not re.search("[,;]", name):
            return [(self[name], count)]
        parts = map(self._name_and_count, filter(str.strip, re.split("[,;]", text)))
        return [(self[name], count) for name, count in parts]

    def _name_and_count(self, text: str) -> tuple[str, int]:
        """A number is part of the name where some die's name has it there."""
        text = text.strip()
        if plain_name(text) in self._whole_names or len(text) > MAX_ENTRY:
            return text, 1
        found = next(filter(None, (re.fullmatch(form, text, re.I) for form in _WITH_COUNT)), None)
        begun = f"{plain_name(text)} "
        if not found or any(name.startswith(begun) for name in self._whole_names):
            return text, 1
        if int(found["count"]) > MAX_COPIES:
            raise InputError(f"{shown(text)}: a count may be at most {MAX_COPIES:,}")
        return found["name"], int(found["count"])

    def __repr__(self) -> str:
        return f"<Catalog of {len(self)} dice>"


@functools.cache
def shipped() -> Catalog:
    return Catalog()


def _by_name(die: object) -> object:
    return shipped()[die] if isinstance(die, str) else die


NamedDie = Annotated[Die, BeforeValidator(_by_name)]  # a rule file may name a shipped die


def _laid_out(counted: Iterable[tuple[Die, int]]) -> list[Die]:
    dice: list[Die] = []
    for die, count in counted:
        if len(dice) + count > MAX_OWNED:
            raise InputError(f"an inventory may hold at most {MAX_OWNED:,} dice")
        dice += [die] * count
    return dice


def _read(path: Path) -> list[Die]:
    text = read_text(path)
    with prefixed(str(path)):
        if not (sheet := find_dice_sheet(text)):
            raise InputError(f"no header has all the columns name, {', '.join(WEIGHTS)}")
        return list(read_dice(sheet).values())
