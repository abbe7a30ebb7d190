"""A player's dice and relics, in words."""

from collections import Counter
from collections.abc import Iterable

from farkle_sim.core.dice import JOKER
from farkle_sim.core.text import counted

from .schema import Rules


def describe_player(rules: Rules) -> str:
    """Their dice and relics."""
    sides = {die.sides for die in rules.dice_set}
    odds = next(iter(sides))
    sort = "joker " if len(odds) == JOKER else "" if len(set(odds)) == 1 else "weighted "
    sort = "mixed " if len(sides) > 1 else sort
    return counted(rules.dice_count, f"{sort}die", f"{sort}dice") + describe_relics(rules)


def list_dice(names: Iterable[str]) -> str:
    copies = Counter(names)
    return ", ".join(f"{count} x {name}" if count > 1 else name for name, count in copies.items())


def describe_relics(rules: Rules) -> str:
    names = [relic.name for relic in rules.relics]
    listed = " and ".join(names) if len(names) < 3 else counted(len(names), "relic")
    return f", with {listed}" if names else ""
