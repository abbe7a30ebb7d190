"""The `foresight` and `hoarding` that make the purchases of a ten-bank log most likely."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints, groups
from farkle_sim.core.people.model import PlayerModel
from farkle_sim.core.runtime.progress import still_working
from farkle_sim.games.ten_bank.strategies.people import ModelPlanner
from farkle_sim.games.ten_bank.tables.planner import look_up_all

from .playtest import Playtest

FORESIGHTS = 1, 2, 4, 8
HOARDINGS = -0.9, -0.6, -0.35, -0.15, 0.0, 0.15, 0.35, 0.7, 1.5, 10.0
RAREST = 0.01  # chance of a step, so that one whim does not decide
CONVINCING = 2  # gain in log likelihood, for which a number is changed
MOST_APART = 8  # players, whose own play is foreseen; more all go by the middle one's
AGREES, CLOSE = 3, 0.15  # standard errors, and a share that is no fault however long the log

Numbers = dict[str, Any]


def fit_shopping(log: Playtest, models: list[Numbers], owner: Ints) -> list[dict[str, Any]]:
    """[player] their `model` with those numbers, and its `purchases` beside theirs.

    `models` say how each plays a turn, and `owner` is by turn. Their caution already holds whatever
    patience the player showed, so they get no more.
    """
    assert log.shop
    models = [model | {"patience": 0.0} for model in models]
    by_player = np.full(len(log.players), -1)
    by_player[log.turns.player] = owner
    shopper, perks = by_player[log.steps.player], log.rules.shop.stocked
    apart = len(models) <= MOST_APART
    middle = sorted(models, key=lambda model: model["noise"])[len(models) // 2]
    kept = 1 if apart else len(FORESIGHTS) * len(HOARDINGS)  # that all the players share
    chances_of = functools.lru_cache(kept)(functools.partial(_chances, log))

    def fitted(player: int, model: Numbers) -> dict[str, Any]:
        steps = np.flatnonzero(shopper == player)
        bought = log.steps.ware[steps]  # leaving is the ware -1

        def chances(numbers: Numbers) -> Floats:
            return chances_of(PlayerModel.read((model if apart else middle) | numbers))[steps]

        def log_likelihood(numbers: Numbers) -> float:
            return float(np.log(chances(numbers)[np.arange(len(steps)), bought] + RAREST).sum())

        best = _climbed(log_likelihood, list(perks) if apart else [])
        seen = np.bincount(bought[bought >= 0], minlength=len(perks)).tolist()
        pairs = zip(perks, seen, chances(best).sum(axis=0).tolist(), strict=False)
        return {"model": model | best, "purchases": {key: _check(*two) for key, *two in pairs}}

    return [fitted(player, model) for player, model in enumerate(models)]


def _climbed(log_likelihood: Callable[[Numbers], float], perks: list[str]) -> Numbers:
    """One number at a time, from those of `regular`. Only `perks` get a hoarding of their own."""
    best: Numbers = {"foresight": PlayerModel().foresight, "hoarding": 0.0}
    top = log_likelihood(best)

    def try_each(key: str, values: list[Any]) -> bool:
        nonlocal best, top
        others = [best | {key: value} for value in values if value != best[key]]
        value, place = max((log_likelihood(each), n) for n, each in enumerate(others))
        if better := value > top + CONVINCING:
            best, top = others[place], value
        return better

    def try_perk(key: str) -> bool:
        now = best["hoarding"]
        table = now if isinstance(now, dict) else dict.fromkeys(perks, now)
        return try_each(
            "hoarding", [table | {key: each} for each in HOARDINGS if each != table[key]]
        )

    try_each("hoarding", list(HOARDINGS))
    for _ in range(2):
        if not any([try_each("foresight", list(FORESIGHTS)), *map(try_perk, perks)]):
            break
    return best


def _check(seen: int, predicted: float) -> dict[str, Any]:
    agrees = abs(seen - predicted) <= AGREES * math.sqrt(predicted + 1) + CLOSE * seen
    return {"seen": seen, "predicted": predicted, "agrees": agrees}


def _chances(log: Playtest, model: PlayerModel) -> Floats:
    """[step, ware] and last, of leaving."""
    assert log.shop
    planner, (_, left, total, banks, holding, _) = ModelPlanner(log.shop.economy, model), log.steps
    buying = np.zeros((len(left), len(log.shop.economy.wares)))
    for ahead, some in groups(
        np.where(left > 0, np.minimum(left, model.foresight), model.foresight)
    ):
        state = planner.guide(ahead).axis, banks[some], holding[some], total[some]
        buying[some] = look_up_all(planner.purchase_chances(ahead), *state)
    still_working()
    return np.column_stack((buying, 1 - buying.sum(axis=1)))
