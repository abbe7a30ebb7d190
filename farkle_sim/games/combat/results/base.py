"""What the results of this game share."""

from collections.abc import Iterable

from farkle_sim.core.output.result import RuledResult
from farkle_sim.core.text import counted, spaced

from ..rules.schema import CombatRules, Faces, with_relics


class CombatResult(RuledResult[CombatRules]):
    def _hero(self) -> tuple[str, str]:
        hero = self.rules.hero
        dice = counted(len(with_relics(hero.own_dice, hero.relics)), "die", "dice")
        parts = [f"health {hero.health:,}, {dice}, {counted(hero.rolls_with(hero.relics), 'roll')}"]
        for kind, items in (("tools", hero.tools), ("relics", hero.relics)):
            if items:
                parts.append(f"{kind}: {' / '.join(map(str, items))}")
        return "Hero", "; ".join(parts)

    def _sides(self) -> list[tuple[str, str]]:
        foe = self.rules.foe
        return [self._hero(), ("Enemy", f"{foe.name}: {foe.about}" if foe.name else foe.about)]

    def _notes(self) -> list[str]:
        hero = self.rules.hero
        dice = len(with_relics(hero.own_dice, hero.relics))
        return [
            f"{item} never acts: it needs {item.dice_needed} dice."
            for item in (*hero.tools, *hero.relics)
            if item.dice_needed > dice
        ]


def held(roll: Faces, places: Iterable[int]) -> str:
    faces = [roll[place] for place in places]
    return "all" if len(faces) == len(roll) else typed(faces)


def typed(faces: Iterable[object]) -> str:
    return spaced("-".join(str(face).split()) for face in faces)
