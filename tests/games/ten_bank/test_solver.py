import functools

import pytest
from hypothesis import given, settings

from farkle_sim import InputError, ShopGame, Shopper, TooLargeError
from farkle_sim.games.ten_bank.exact import backward as induction
from farkle_sim.games.ten_bank.exact import optimal
from farkle_sim.games.ten_bank.strategies.choices import act

from ...conftest import cases
from . import brute

SMALL = {"shop.turn_limit": 6, "shop.banks": 3}


def case_parameters():
    for case in cases("shop", "game"):
        slow = case["shop"]["max_extra_dice"] == 8
        yield pytest.param(case, id=str(case["shop"]), marks=[pytest.mark.slow] * slow)


@pytest.mark.parametrize("case", list(case_parameters()))
def test_reference_games(case):
    solution = ShopGame({"shop": case["shop"]}).solve()
    assert solution.method == "exact"
    to_two_places = round(case["expected"], 2) == case["expected"]  # from a rougher program
    assert solution.expected == pytest.approx(case["expected"], rel=1e-5 if to_two_places else 1e-6)
    assert abs(solution.expected - case["expected"]) <= solution.error < 1e-4 * case["expected"]


@pytest.mark.parametrize("case", cases("relics", "turn"), ids=str)
def test_effects_match_the_reference_values_of_one_turn(case):
    perks = {"charm": {"price": 0, "effects": case["effects"]}}
    shop = {"turn_limit": 1, "perks": perks, "for_sale": ["charm"], "insured_must_roll": True}
    game = ShopGame({"shop": shop})
    assert game.advise(held="charm").value == pytest.approx(case["expected"], abs=0.01)


def agrees(game, strategy, exact):
    run = game.simulate(strategy, 100_000, seed=1)
    return abs(run.mean - exact) <= 4 * run.stderr + 1e-9


@pytest.mark.parametrize("effects", brute.FIFTH_PERKS, ids=str)
@pytest.mark.halved
def test_each_effect_matches_brute_force(effects):
    fifth = {"fifth": {"price": 1, "effects": effects}}
    game = brute.tiny(
        {"perks": fifth, "for_sale": ["fifth", "extra_die"], "prices": {"extra_die": 0}}
    )
    value = brute.worth(game)
    assert game.solve().expected == pytest.approx(value(game.state()), abs=2e-5)
    where = {"total": 1, "banks": 2, "turns_left": 2, "held": "fifth"}
    assert game.advise(**where).value == pytest.approx(
        value(game.state(**where, in_shop=True)), abs=2e-4
    )


@settings(max_examples=6)
@given(brute.tiny_games())
def test_best_play_matches_brute_force_and_the_simulator(game):
    value, expected = brute.worth(game), game.solve().expected
    assert expected == pytest.approx(value(game.state()), abs=1e-4)
    assert agrees(game, "optimal", expected)
    followed = brute.worth(game, functools.partial(act, game._solver.optimal()))
    assert followed(game.state()) == pytest.approx(expected, abs=1e-4)


@settings(max_examples=10)
@given(brute.tiny_games())
def test_a_shopping_list_matches_brute_force_and_the_simulator(game):
    shopper = Shopper([2, 4], game.rules.shop.stocked[::-1])
    followed = brute.worth(game, functools.partial(act, game._solver.planner(shopper)))
    expected = game.evaluate(shopper).expected
    assert expected == pytest.approx(followed(game.state()), abs=1e-6)
    assert agrees(game, shopper, expected)
    assert expected <= game.solve().expected + 1e-5


def test_a_choice_of_rescue_is_never_worse_than_none():
    def game(forced):
        effect = {"on": "farkle", "rescue": True, "uses_per_turn": 1, "forced": forced}
        coin = {"coin": {"price": 0, "effects": [effect]}}
        return brute.tiny({"perks": coin, "for_sale": ["coin", "insurance"], "banks": 3})

    assert game(False).solve().expected >= game(True).solve().expected - 1e-6
    free, shopper = game(False), Shopper(3, "insurance,coin")
    followed = brute.worth(free, functools.partial(act, free._solver.planner(shopper)))
    assert free.evaluate(shopper).expected == pytest.approx(followed(free.state()), abs=1e-6)


def test_several_copies_of_a_perk_match_brute_force():
    limits = {"insurance": {"limit": 2}, "multiplier": {"limit": 2}}
    free = {"insurance": 0, "multiplier": 0}
    game = brute.tiny({"perks": limits, "prices": free, "for_sale": list(limits), "banks": 3})
    expected = brute.worth(game)(game.state())
    assert game.solve().expected == pytest.approx(expected, abs=1e-4)
    assert expected > game.set({"shop.perks.insurance.limit": 1}).solve().expected + 0.01


def test_hot_dice_that_must_be_rolled():
    shop = {"prices": {"extra_die": 0, "insurance": 0}, "for_sale": ["extra_die", "insurance"]}
    game = brute.tiny(shop, {"must_roll_hot_dice": True}).set({"dice.1.count": 2})
    expected = brute.worth(game, horizon=34)(game.state())
    assert game.solve().expected == pytest.approx(expected, abs=1e-4)


def test_a_shorter_limit_is_part_of_a_longer_one():
    curve = ShopGame().set(SMALL).solve().by_turn_limit
    assert curve[4] == pytest.approx(
        ShopGame().set(SMALL | {"shop.turn_limit": 4}).solve().expected
    )
    assert curve[1] == pytest.approx(599.9233827)


def test_free_perks_end():
    free = dict.fromkeys(ShopGame().rules.shop.prices, 0)
    game = ShopGame().set(SMALL | {"shop.prices": free, "shop.farkle_costs_bank": True})
    assert agrees(game, "optimal", game.solve().expected)
    assert game.replay(seed=1).finished and game.replay("casual", seed=1).finished
    assert set(game.advise(turns_left=3).buy) == {"insurance", "multiplier", "extra_die"}


def test_a_price_out_of_reach_is_the_same_as_no_sale():
    dear = ShopGame().set(SMALL | {"shop.prices.extra_die": 10**9})
    unsold = ShopGame().set(SMALL | {"shop.for_sale": "extra_bank, insurance,multiplier"})
    assert dear.value(games=10).verdicts["extra_die"] == "trap"
    assert dear.solve().expected == pytest.approx(unsold.solve().expected, rel=1e-7)


def test_fine_totals_are_bounded_from_both_sides(monkeypatch):
    rules = {"turn_limit": 4, "banks": 4, "for_sale": ["multiplier"], "prices": {"multiplier": 410}}
    exact = ShopGame({"shop": rules}).solve()
    monkeypatch.setattr(optimal, "ROUNDING_SAVES_SECONDS", 0)
    rounded = ShopGame({"shop": rules})
    low, high = rounded.solve().bounds
    assert (exact.method, rounded.solve().method) == ("exact", "bounded")
    assert low - 1e-3 <= exact.expected <= high + 1e-3 and high - low < 0.03 * low
    assert agrees(rounded, "optimal", low)


@pytest.mark.parametrize(
    "rules", [{"shop": {"turn_limit": "None"}}, {"dice": [{"weights": [1, 0, 0, 0, 0, 0]}]}]
)
def test_a_game_with_no_best_score_says_so(rules):
    game = ShopGame(rules)
    for result in (game.solve(), game.simulate(), game.value(), game.advise(), game.advise("1")):
        assert result.method == "unbounded" and result.to_dict()["expected"] is None
        assert "unbounded: " in str(result)


def test_with_no_limit_a_game_that_spends_banks_on_farkles_still_ends():
    rules = {"turn_limit": "none", "farkle_costs_bank": True, "for_sale": []}
    game = ShopGame({"shop": rules})
    assert game.solve().expected == pytest.approx(5999.233827)
    assert game.replay(seed=1).finished
    with pytest.raises(InputError, match="turn limit"):
        game.set({"shop.for_sale": ["extra_bank"]}).solve()


def test_an_oversized_game_is_refused_before_any_solving(monkeypatch):
    monkeypatch.setattr(optimal, "solve_game", pytest.fail)
    with pytest.raises(TooLargeError, match=r"at least \d+ minutes.*max_extra_dice to \d"):
        ShopGame().set({"shop.max_extra_dice": 14}).solve()


def test_a_solve_is_cached_whole_or_not_at_all(monkeypatch, tmp_path):
    monkeypatch.setenv("FARKLE_SIM_CACHE", str(tmp_path))
    monkeypatch.setattr(optimal, "WORTH_STORING_SECONDS", 0)
    rules = {"shop": {"turn_limit": 3, "banks": 2, "max_extra_dice": 1}}

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(induction, "_gather", interrupt)
        ShopGame(rules).solve()
    assert not list(tmp_path.rglob("*.npz"))
    first = ShopGame(rules).solve().expected
    monkeypatch.setattr(optimal, "solve_game", interrupt)
    assert ShopGame(rules | {"name": "renamed"}).solve().expected == first
    with pytest.raises(KeyboardInterrupt):
        ShopGame(rules).set({"shop.prices.insurance": 450}).solve()
