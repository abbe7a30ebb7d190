"""What the results of this game share."""

from dataclasses import dataclass

from farkle_sim.core.text import counted
from farkle_sim.games.farkle.results.base import TurnResult
from farkle_sim.games.farkle.rules.describe import describe_relics
from farkle_sim.games.farkle.rules.idle import idle_effects, never_acting
from farkle_sim.games.farkle.rules.schema import Rules

from ..rules import most_extra_dice


@dataclass(frozen=True, eq=False, repr=False)
class ShopResult(TurnResult):
    def _title(self, subject: str) -> str:
        return f"{subject} ({self.rules.label}: {limits(self.rules)}{describe_relics(self.rules)})"

    def _notes(self) -> list[str]:
        rules, shop = self.rules, self.rules.shop
        effects = [effect for key in shop.stocked for effect in shop.perks[key].effects]
        extra = (
            most_extra_dice(rules)
            if any(e.on == "rules" and e.meaning.dice for e in effects)
            else 0
        )
        added = sum(e.meaning.dice * (e.uses or 1) for e in effects if e.on == "before_roll")
        notes = idle_effects(rules.relics, "shop") + never_acting(rules, extra + added)
        for switch in ("dice_expire", "hot_dice_returns_six"):
            if getattr(shop, switch) and not extra:
                notes.append(f"shop.{switch} does nothing, since no extra die can be held.")
        if shop.insured_must_roll and not any(effect.meaning.rescue for effect in effects):
            notes.append("shop.insured_must_roll does nothing, since no rescue is for sale.")
        return notes


def limits(rules: Rules) -> str:
    """What every figure of this game must be quoted with."""
    shop = rules.shop
    turns = counted(shop.turns, "turn") if shop.turns else "no turn limit"
    extra = f"up to {counted(shop.cap or 0, 'extra die', 'extra dice')}"
    cap = "no cap on dice" if shop.cap is None else extra
    return f"{turns}, {counted(shop.banks, 'bank')}, {cap}"
