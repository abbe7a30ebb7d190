"""The `foresight` and `hoarding` that make the purchases of a ten-bank log most likely."""

import itertools
from typing import Any

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints, groups, sums
from farkle_sim.core.people.model import PlayerModel
from farkle_sim.core.runtime.progress import still_working
from farkle_sim.games.ten_bank.strategies.people import ModelPlanner
from farkle_sim.games.ten_bank.tables.planner import look_up_all

from .playtest import Playtest

FORESIGHTS = 4, 2, 8, 1  # regular's come first, and so win a tie
HOARDINGS = 0.0, 0.15, -0.15, 0.35, -0.35, 0.7, -0.6, 1.5, 4.0
RAREST = 0.01  # chance of a step, so that one whim does not decide
MOST_APART = 8  # players, whose own play is foreseen; more all go by the middle one's


def shopping_numbers(
    log: Playtest, models: list[dict[str, Any]], owner: Ints
) -> list[dict[str, Any]]:
    """[player] the best of a grid, given how they play a turn. `owner` is by turn."""
    by_player = np.full(len(log.players), -1)
    by_player[log.turns.player] = owner
    shopper = by_player[log.steps.player]
    middle = sorted(models, key=lambda model: model["noise"])[len(models) // 2]
    grid = list(itertools.product(FORESIGHTS, HOARDINGS))
    scores = np.zeros((len(models), len(grid)))
    apart = [(model, shopper == n) for n, model in enumerate(models)]
    for model, own in apart if len(models) <= MOST_APART else [(middle, shopper >= 0)]:
        steps = np.flatnonzero(own)
        for place, (foresight, hoarding) in enumerate(grid):
            tried = PlayerModel.read(model | {"foresight": foresight, "hoarding": hoarding})
            scores[:, place] += sums(shopper[steps], _log_chances(log, tried, steps), len(models))
    return [
        dict(zip(("foresight", "hoarding"), grid[n], strict=True)) for n in scores.argmax(axis=1)
    ]


def _log_chances(log: Playtest, model: PlayerModel, steps: Ints) -> Floats:
    assert log.shop
    planner, chances = ModelPlanner(log.shop.economy, model), np.zeros(len(steps))
    _, left, total, banks, holding, ware = (field[steps] for field in log.steps)
    for ahead, some in groups(
        np.where(left > 0, np.minimum(left, model.foresight), model.foresight)
    ):
        state = planner.guide(ahead).axis, banks[some], holding[some], total[some]
        buying = look_up_all(planner.purchase_chances(ahead), *state)
        choices = np.column_stack((buying, 1 - buying.sum(axis=1)))  # leaving is the ware -1
        chances[some] = choices[np.arange(len(some)), ware[some]]
    still_working()
    return np.log(chances + RAREST)
