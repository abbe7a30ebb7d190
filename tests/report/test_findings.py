"""A finding and its advice follow the figures."""

from types import SimpleNamespace

import pytest

import farkle_sim as fs
from farkle_sim.games.farkle.rules.describe import describe_perk, describe_relic
from farkle_sim.report.section import Settings
from farkle_sim.report.sections import lux, match, perks

SETTINGS = Settings(quick=True, seed=1, workers=1, rules="own")
SHOP = {"turn_limit": 4, "banks": 3, "max_extra_dice": 0, "for_sale": ["multiplier"]}


@pytest.mark.parametrize(("price", "verdict"), [(50, "too cheap"), (5000, "too dear")])
def test_a_perk_is_called_cheap_or_dear_by_its_price(price, verdict):
    game = fs.ShopGame({"dice": 4, "shop": SHOP | {"prices": {"multiplier": price}}})
    assert perks.prices(game, SETTINGS).findings[0].claim == f"2x Multiplier is {verdict}."


@pytest.mark.parametrize(
    ("points", "claim"), [(50, "No relic is too"), (950, "Lamp (begin with 950")]
)
def test_a_relic_is_called_too_strong_only_if_it_is(points, claim):
    relic = {"name": "Lamp", "effects": [{"on": "start", "head_start": points}]}
    game = fs.Match({"extends": "kcd", "match": {"target": 1000}, "relics": [relic]})
    assert match._relics(game, SETTINGS).findings[0].claim.startswith(claim)


def test_a_head_start_is_advised_until_the_seats_are_even():
    game = fs.Match("kcd").set({"match.target": 2000})
    fair = game.solve().fair_head_start
    assert f"head start of {fair}." in match._going_first(game, SETTINGS).findings[0].advice
    even = match._going_first(game.set({"match.head_start": fair}), SETTINGS).findings[0]
    assert even.claim == "The seats are even."


@pytest.mark.parametrize(("weak", "advised"), [(0.505, True), (0.35, False)])
def test_a_change_that_skews_the_game_for_some_players_is_not_advised(weak, advised):
    def runs(*wins):
        known = SimpleNamespace(margin=0.01)
        return {n: SimpleNamespace(white_wins=w, _estimate=known) for n, w in enumerate(wins)}

    advice = lux._cure(runs(0.5, 0.56), {"Change it": runs(weak, 0.5)})
    assert (advice == "Change it.") == advised


def test_what_has_no_description_is_described_by_its_effects():
    effect = fs.Effect(on="keep", add=50, group="single", face=5, uses_per_turn=2)
    told = describe_relic(fs.Relic(name="Thimble", effects=[effect]))
    assert told == "on a keep, add 50 for single 5, 2 times a turn"
    shop = fs.ShopGame().rules.shop
    assert describe_perk(shop.perks["multiplier"]) == "on a bank, multiply by 2, once for each copy"
