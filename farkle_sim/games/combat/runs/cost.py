"""Whether the tables of a run fit in memory and time, found before any is built."""

import functools
import random
from collections.abc import Iterator, Sequence

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.streams import stream
from farkle_sim.core.limits import MAX_SECONDS, require_room
from farkle_sim.core.text import counted
from farkle_sim.engines.reroll.pool import MAX_HOLDS

from ..simulate.table_free import TableFreePlayer
from ..tables.attacks import require_strikes
from .choosers import CHOOSERS, Chooser, Pick
from .rewards import Build, Rewards

REHEARSALS, REHEARSED_TURNS = 12, 1000
# In seconds: for a build, for each hold of a new set of dice, and for each hold, tool and roll.
A_BUILD, A_HOLD, A_TURN_SOLVE = 5e-4, 4e-7, 1e-8


def require_tables(rewards: Rewards) -> None:
    """For the largest dice that rewards can lead to."""
    hero = rewards.hero
    for build in rewards.extremes():
        holds, taken = rewards.holds(build), len(build.faces) + len(build.relics)
        if holds > MAX_HOLDS:
            after = f"after {counted(taken, 'reward')}, " if taken else ""
            other = ", or set run.faces = []" if build.faces else ""
            raise TooLargeError(
                f"this run is too large: {after}the dice can be held in {holds:,} ways "
                f"(limit {MAX_HOLDS:,}); use fewer dice{other}"
            )
        require_strikes(len(hero.hand), holds, hero.rolls_with(hero.relics))


def require_time(rewards: Rewards, batches: Sequence[tuple[Chooser, int]]) -> None:
    """For so many runs with each chooser."""
    a_run = functools.cache(functools.partial(_seconds_a_run, rewards))
    # Most runs fit even if no hero falls, and that is quicker to rehearse.
    if sum(a_run(chooser, False) * runs for chooser, runs in batches) > MAX_SECONDS:
        seconds = sum(a_run(chooser, True) * runs for chooser, runs in batches)
        require_room("this run", seconds=seconds, fix="use fewer dice, or fewer games and trials")


def _seconds_a_run(rewards: Rewards, chooser: Chooser, mortal: bool) -> float:
    """Runs that come to the same build share its tables."""
    # `outlook` needs tables to choose at all, and builds them for each offer.
    looks, chance = chooser is CHOOSERS["outlook"], random.Random(0)
    choose = CHOOSERS["random"] if looks else chooser
    runs = (_rehearsed(rewards, choose, mortal, chance) for _ in range(REHEARSALS))
    builds = [build for _, build in sorted({each for run in runs for each in enumerate(run)})]
    hero = rewards.hero
    turn_solves = sum(
        rewards.holds(b) * (len(hero.hand) + len(b.tools)) * hero.rolls for b in builds
    )
    holds = sum(size for _, size in {(build.faces, rewards.holds(build)) for build in builds})
    seconds = A_BUILD * len(builds) + A_HOLD * holds + A_TURN_SOLVE * turn_solves
    return seconds / REHEARSALS * (max(rewards.run.offers, 1) if looks else 1)


def _rehearsed(
    rewards: Rewards, choose: Chooser, mortal: bool, chance: random.Random
) -> Iterator[Build]:
    """The build for each fight of a run. A mortal hero fights by `high`, which needs no tables."""
    build, health = Build(), rewards.hero.health
    for won, enemy in enumerate(rewards.run.enemies):
        if won and (offers := rewards.offers(build, chance)):
            taken = choose(Pick(rewards, offers, build, health, won, chance))
            if taken is not None:
                build, health = rewards.take(build, health, taken)
        yield build
        if mortal:
            player, rng = (
                TableFreePlayer(rewards.hero_of(build, health), enemy),
                stream(0, chance.getrandbits(32)),
            )
            health = int(player.play(rng, 1, REHEARSED_TURNS).healths.values[0])
            if health <= 0:
                return
