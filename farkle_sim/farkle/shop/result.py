"""What the results of this game share."""

from dataclasses import dataclass

from ...core.view import counted
from ..relics import idle
from ..result import TurnResult, describe_relics
from ..rules import Rules


@dataclass(frozen=True, eq=False, repr=False)
class ShopResult(TurnResult):
    def _title(self, subject: str) -> str:
        return f"{subject} ({self.rules.label}: {limits(self.rules)}{describe_relics(self.rules)})"

    def _notes(self) -> list[str]:
        return idle(self.rules.relics, "shop")


def limits(rules: Rules) -> str:
    """What every figure of this game must be quoted with."""
    shop = rules.shop
    turns = counted(shop.turns, "turn") if shop.turns else "no turn limit"
    extra = counted(shop.max_extra_dice, "extra die", "extra dice")
    return f"{turns}, {counted(shop.banks, 'bank')}, up to {extra}"
