"""A fight from its rule sheet, by plain iteration over every state."""

import functools
import math
from fractions import Fraction

from ...engines.reroll.brute import Turn, met


def win(rules):
    hero, enemy = rules["hero"], rules["enemy"]
    tools, relics = hero["tools"] or [{}], hero["relics"]
    faces = [die["faces"] for die in hero["dice"] for _ in range(die["count"])]
    dice = [{side: face.get("weight", 1) for side, face in enumerate(die)} for die in faces]
    rolls = hero["rolls"] + sum(relic.get("rolls", 0) for relic in relics)
    armour = hero["armour"] + sum(relic.get("armour", 0) for relic in relics)
    period, every = len(tools) * len(enemy["attacks"]), frozenset(range(len(tools)))

    def strike(tool, sides):
        shown = [die[side] for die, side in zip(faces, sides, strict=True)]
        pips = [face["pips"] for face in shown]
        parts = shown + [item for item in (tools[tool], *relics) if met(item, pips)]
        add, flat, *rest = (
            sum(part.get(key, 0) for part in parts)
            for key in ("add", "flat", "block", "heal", "poison")
        )
        times = math.prod(Fraction(str(p.get("times", p.get("critical", 1)))) for p in parts)
        return max(math.floor((sum(pips) + add) * times) + flat - enemy["armour"], 0), *rest

    def worth(state, tool, strike):
        health, foe, poison, turn, deck = state
        damage, block, heal, more = strike
        foe -= damage + poison + more
        if foe <= 0:
            return 1
        health = min(health + heal, hero.get("max_health", hero["health"]))
        rest = (foe, max(poison + more - enemy["poison_decay"], 0), (turn + 1) % period)
        deck = (deck - {tool} or every) if hero["draw"] == "deck" else every
        hits = (
            enemy["attacks"]
            if enemy["random"]
            else [enemy["attacks"][turn % len(enemy["attacks"])]]
        )
        left = [health - max(hit - armour - block, 0) for hit in hits]
        return sum(values.setdefault((h, *rest, deck), 0) for h in left if h > 0) / len(hits)

    def value(state):
        drawn = [state[3] % len(tools)] if hero["draw"] == "rotation" else state[4]
        turns = (Turn(dice, lambda roll, t=t: worth(state, t, strike(t, roll))) for t in drawn)
        return sum(turn.expected(rolls) for turn in turns) / len(drawn)

    strike, start = functools.cache(strike), (hero["health"], enemy["health"], 0, 0, every)
    values, before = {start: 0}, {}
    while len(values) > len(before) or any(values[s] - before[s] > 1e-10 for s in before):
        before = dict(values)
        for state in sorted(values, key=lambda state: (state[1], state[0])):
            values[state] = value(state)
    return values[start]
