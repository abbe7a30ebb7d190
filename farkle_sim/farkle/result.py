"""What the results of this game share."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ..core.dice import JOKER
from ..core.errors import InputError
from ..core.result import Result
from ..core.view import counted
from .idle_rules import never_acting
from .kit import Kit
from .relics import idle
from .rules import Rules

ENDLESS = "a player can roll on for ever with no chance of a farkle"


class EndlessError(InputError):
    """There is no best play, because the game is unbounded. The message says why."""


@dataclass(frozen=True, eq=False, repr=False)
class TurnResult(Result):
    rules: Rules

    def _rules(self) -> Rules:
        return self.rules

    def _title(self, subject: str) -> str:
        return f"{subject} ({self.rules.label}, {describe_player(self.rules)})"

    def _notes(self) -> list[str]:
        return idle(self.rules.relics, "turn") + never_acting(self.rules)


@dataclass(frozen=True, eq=False, repr=False)
class RollResult(TurnResult):
    """About one roll on its own."""

    def _notes(self) -> list[str]:
        kit = Kit.of(self.rules.relics)
        apart = (
            name
            for name, e in zip(kit.owners, kit.effects, strict=True)
            if e not in kit.on_every_keep
        )
        names = ", ".join(dict.fromkeys(apart))
        notes = [f"Effects that depend on the turn do not count here: {names}."] if names else []
        return notes + never_acting(self.rules)


def describe_player(rules: Rules) -> str:
    """Their dice and relics."""
    sides = {die.sides for die in rules.dice_set}
    odds = next(iter(sides))
    sort = "joker " if len(odds) == JOKER else "" if len(set(odds)) == 1 else "weighted "
    sort = "unlike " if len(sides) > 1 else sort
    return counted(rules.dice_count, f"{sort}die", f"{sort}dice") + describe_relics(rules)


def list_dice(names: Iterable[str]) -> str:
    copies = Counter(names)
    return ", ".join(f"{count} x {name}" if count > 1 else name for name, count in copies.items())


def describe_relics(rules: Rules) -> str:
    names = [relic.name for relic in rules.relics]
    listed = " and ".join(names) if len(names) < 3 else counted(len(names), "relic")
    return f", with {listed}" if names else ""
