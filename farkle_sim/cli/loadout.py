"""The commands about crafted dice."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .farkle import CatalogOption, RelicOption, equipment
from .match import RivalLoadoutOption
from .options import Seeded, command, counting
from .relics import TavernRules

if TYPE_CHECKING:
    from farkle_sim.core.dice import Die
    from farkle_sim.core.output.result import Result
    from farkle_sim.games.loadouts.game import Loadouts

app = typer.Typer(
    no_args_is_help=True, help="Crafted dice, under kcd unless --rules says otherwise."
)

_FILES = (".csv", ".tsv", ".txt")


def _loadouts(
    rules: TavernRules,
    catalog: CatalogOption = None,
    cap: Annotated[
        int | None,
        counting("--cap", metavar="POINTS", help="The most that a turn counts; else the target."),
    ] = None,
    relics: RelicOption = None,
) -> "Loadouts":
    rules = rules.set(equipment(rules, relics, None, None))
    from farkle_sim.games.loadouts.game import Loadouts

    return Loadouts(rules, catalog, cap)


Shelf = Annotated["Loadouts", _loadouts]


def _owned(
    loadouts: Shelf,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Dice; lucky:2 is two. Or an inventory file."),
    ] = None,
    inventory: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A name on each line, or a sheet.")
    ] = None,
) -> list["Die"] | None:
    if not (names or inventory):
        return None
    dice = loadouts.catalog.inventory(inventory) if inventory else []
    for name in names or ():
        is_file = name.lower().endswith(_FILES)
        dice += loadouts.catalog.inventory(name) if is_file else loadouts.catalog.dice(name)
    return dice


Owned = Annotated[list["Die"] | None, _owned]


@command(app)
def value(loadouts: Shelf, dice: Owned, how: Seeded, rival: RivalLoadoutOption = None) -> "Result":
    """What just these dice are worth in a turn, and against a rival."""
    return loadouts.value(dice or (), rival=rival or None, **how)


@command(app)
def best(
    loadouts: Shelf,
    dice: Owned,
    how: Seeded,
    top: Annotated[int, counting("--top", help="Loadouts to show.")] = 5,
    rival: RivalLoadoutOption = None,
    exhaustive: Annotated[
        bool | None,
        typer.Option("--exhaustive/--search", help="By default, all are tried if that is quick."),
    ] = None,
) -> "Result":
    """The best six of an inventory, or with no names, of the whole catalog with repeats."""
    return loadouts.best(dice, top=top, rival=rival or None, exhaustive=exhaustive, **how)


@command(app, "dice")
def rank_dice(loadouts: Shelf) -> "Result":
    """The catalog's dice, ranked."""
    return loadouts.dice()
