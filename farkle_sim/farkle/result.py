"""What the results of this game share."""

from dataclasses import dataclass

from ..core.errors import InputError
from ..core.result import Result
from ..core.view import counted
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
        return f"{subject} ({self.rules.label}, {describe_dice(self.rules)})"


def describe_dice(rules: Rules) -> str:
    weights = {die.whole_weights for die in rules.dice_set}
    sort = "unlike " if len(weights) > 1 else "" if len(set(*weights)) == 1 else "weighted "
    return counted(rules.dice_count, f"{sort}die", f"{sort}dice")
