"""The audit of the rewards of a run of dice combat."""

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.jit.arrays import Floats
from farkle_sim.core.stats.estimate import Z95
from farkle_sim.core.stats.verdicts import NEARLY_ALWAYS, RARELY
from farkle_sim.games.combat.game import Combat
from farkle_sim.games.combat.runs.rewards import Build, Reward, Rewards

from ..measures.base import Effort
from .items import Findings, Item, with_betters

USUAL_RUNS = 1000

MEANING = (
    "Worth is what taking a reward, and not nothing, adds to runs that choose at random. Taken is "
    "the share of its offers that the outlook chooser accepts. A reward is never worth taking if "
    f"that is under {RARELY:.0%} and it shows no clear gain, and always taken from "
    f"{NEARLY_ALWAYS:.0%}. It is beaten by one of its kind that does as much, in every way, with "
    "every roll of the hero's first dice."
)


def audit_rewards(game: Combat, effort: Effort) -> Findings:
    if effort.strategy:
        raise InputError("runs hold dice in one fixed way, so an audit of combat takes no strategy")
    runs = game.run("outlook", effort.games or USUAL_RUNS, seed=effort.seed, workers=effort.workers)
    rewards, items, effects = runs._rewards, [], []
    for row in runs.rewards:
        worth, stderr, taken = 100 * row["worth"], 100 * row["stderr"], row["taken"]
        verdict = taken, taken < RARELY and worth < Z95 * stderr, taken >= NEARLY_ALWAYS
        items.append(Item(row["name"], row["kind"], worth, stderr, None, *verdict))
        place = rewards.all.index(Reward(row["kind"], row["name"], row["about"]))
        effects.append(_effects(rewards, place))

    def as_good(a: int, b: int) -> bool:
        (sort_a, does_a), (sort_b, does_b) = effects[a], effects[b]
        return sort_a == sort_b and bool(np.all(does_a >= does_b))

    notes = [MEANING, f"Taken is from {runs.games:,} runs, and worth from {runs.trials:,}."]
    if stuck := sum(row["unfinished"] for row in runs.strategies):
        notes.append(f"In {stuck:,} runs a fight never ended, since neither side could win it.")
    unit = "Win chance, percentage points"
    return Findings(with_betters(items, as_good), (), unit, "simulated", notes)


def _effects(rewards: Rewards, place: int) -> tuple[object, Floats]:
    """Its sort, and figures of which more is better. Only those of one sort can be compared."""
    kind = rewards.all[place].kind
    if kind == "face":  # other pips would meet other conditions
        face = rewards._faces[place]
        does = face.block, face.heal, face.poison, 1 if face.critical is None else face.critical
        return (kind, face.pips, face.weight), np.array([each or 0 for each in does], np.float64)
    enemy = rewards.run.enemies[0].model_copy(update={"armour": 0})
    build = rewards.take(Build(), 1, place)[0]
    roll_outcomes = rewards.roll_outcomes(build, enemy)
    strikes = roll_outcomes.strikes[-1] if kind == "tool" else roll_outcomes.strikes
    armour = rewards.hero.armour_with(rewards._held(build.relics))
    return (kind, strikes.shape), np.array(
        [*strikes.ravel(), roll_outcomes.rolls, armour], np.float64
    )
