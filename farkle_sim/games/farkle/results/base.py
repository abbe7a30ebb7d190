"""What the results of this game share."""

from dataclasses import dataclass

from farkle_sim.core.output.result import RuledResult

from ..rules.describe import describe_player
from ..rules.idle import idle_effects, never_acting
from ..rules.schema import Rules
from ..scoring.effect_set import EffectSet


@dataclass(frozen=True, eq=False, repr=False)
class TurnResult(RuledResult[Rules]):
    def _title(self, subject: str) -> str:
        return f"{subject} ({self.rules.label}, {describe_player(self.rules)})"

    def _notes(self) -> list[str]:
        return idle_effects(self.rules.relics, "turn") + never_acting(self.rules)


@dataclass(frozen=True, eq=False, repr=False)
class RollResult(TurnResult):
    """About one roll on its own."""

    def _notes(self) -> list[str]:
        effect_set = EffectSet.of(self.rules.relics)
        apart = (
            name
            for name, e in zip(effect_set.owners, effect_set.effects, strict=True)
            if e not in effect_set.on_every_keep
        )
        names = ", ".join(dict.fromkeys(apart))
        notes = [f"Effects that depend on the turn do not count here: {names}."] if names else []
        return notes + never_acting(self.rules)
