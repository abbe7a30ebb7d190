"""The ways of choosing a reward."""

import functools
import random
from collections.abc import Callable
from typing import NamedTuple

from farkle_sim.core.errors import InputError, shown

from .rewards import Build, Reward, Rewards


class Offer(NamedTuple):
    """What a user's function is told. It returns one of the `rewards`, or None."""

    rewards: tuple[Reward, ...]
    fights_won: int
    health: int
    max_health: int
    taken: tuple[Reward, ...]  # heals left out


class Pick(NamedTuple):
    """The same, with rewards by number."""

    rewards: Rewards
    offers: list[int]
    build: Build
    health: int
    won: int
    chance: random.Random


Chooser = Callable[[Pick], int | None]


def trial(pick: Pick) -> int | None:
    """Any reward or none, evenly, so that the choice says nothing about the run."""
    return pick.chance.choice([None, *pick.offers])


def _favouring(kind: str | None, pick: Pick) -> int:
    favoured = [reward for reward in pick.offers if pick.rewards.all[reward].kind == kind]
    return pick.chance.choice(favoured or pick.offers)


def _by_outlook(pick: Pick) -> int:
    rewards, offers, build, health, won, _ = pick
    return max(offers, key=lambda n: rewards.outlook(*rewards.take(build, health, n), won))


def asking(strategy: Callable[[Offer], Reward | None], pick: Pick) -> int | None:
    rewards, offers, build, health, won, _ = pick
    offered, taken = (tuple(rewards.all[n] for n in some) for some in (offers, sum(build, ())))
    choice = strategy(Offer(offered, won, health, rewards.hero.most_health, taken))
    if choice is None:
        return None
    if choice not in offered:
        raise InputError(f"a chooser returns one of offer.rewards, not {shown(choice)}")
    return offers[offered.index(choice)]


_FAVOURED = {"tools": "tool", "relics": "relic", "faces": "face", "heal": "heal", "random": None}
CHOOSERS: dict[str, Chooser] = {"outlook": _by_outlook} | {
    name: functools.partial(_favouring, kind) for name, kind in _FAVOURED.items()
}
