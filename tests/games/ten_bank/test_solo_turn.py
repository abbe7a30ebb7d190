"""Sharing the solo turn gives what solving each state's whole turn does."""

import random

import numpy as np
import pytest

from farkle_sim import ShopGame
from farkle_sim.games.ten_bank.exact import optimal

from . import brute

SWITCHES = "dice_expire", "insured_must_roll", "farkle_costs_bank", "hot_dice_returns_six"


def random_rules(seed):
    pick = random.Random(seed)
    perks = "extra_bank", "insurance", "multiplier", "extra_die"
    shop = {"turn_limit": pick.randint(3, 6), "banks": pick.randint(2, 4), "max_extra_dice": 1}
    shop["prices"] = {perk: 50 * pick.randint(2, 16) for perk in perks}
    shop |= {switch: pick.random() < 0.3 for switch in SWITCHES}
    turn = {"minimum": pick.choice([0, 0, 350]), "must_roll_hot_dice": pick.random() < 0.3}
    return {"dice": pick.randint(3, 5), "shop": shop, "turn": turn}


def both_ways(rules, monkeypatch):
    monkeypatch.setattr(optimal, "WORTH_STORING_SECONDS", np.inf)
    for seconds in (-1, np.inf):
        monkeypatch.setattr(optimal, "WORTH_SHARING_SECONDS", seconds)
        game = ShopGame(rules)
        game.solve()
        yield game


def check_every_state(shared, whole):
    ours, theirs = (game._solver.optimal().solved for game in (shared, whole))
    for a, b, allowed in zip(ours.value, theirs.value, ours.error + theirs.error, strict=True):
        columns = np.arange(max(a.shape[2], b.shape[2]))
        gap = np.abs(a.take(columns, 2, mode="clip") - b.take(columns, 2, mode="clip")).max()
        assert gap <= min(allowed, 0.1)


@pytest.mark.parametrize("seed", range(16))
def test_every_state_has_the_same_value(seed, monkeypatch):
    shared, whole = both_ways(random_rules(seed), monkeypatch)
    assert all(shared._solver.optimal()._solos) and not any(whole._solver.optimal()._solos)
    check_every_state(shared, whole)
    run = shared.simulate("optimal", 40_000, seed=seed)
    assert run.mean == pytest.approx(whole.solve().expected, abs=4 * run.stderr)


@pytest.mark.parametrize("effects", brute.FIFTH_PERKS, ids=str)
def test_a_perk_of_ones_own_is_shared_only_where_that_is_right(effects, monkeypatch):
    rules = random_rules(1) | {"dice": 3}
    rules["shop"]["perks"] = {"fifth": {"price": 150, "effects": effects}}
    check_every_state(*both_ways(rules, monkeypatch))


def test_eight_extra_dice_are_within_the_limit():
    economy = ShopGame({"shop": {"max_extra_dice": 8}})._solver.economy
    assert optimal.solve_seconds(economy) < optimal.MAX_SECONDS / 4
