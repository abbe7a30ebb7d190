import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farkle_sim import Farkle, InputError, TooLargeError
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.engines.push_your_luck import optimal as optimum
from farkle_sim.engines.push_your_luck.backward import Payoffs, backward_induction
from farkle_sim.games.farkle.tables.plain_turn import plain_mdp

from . import brute

ONLY_ONES = {"dice": [{"weights": [1, 0, 0, 0, 0, 0], "count": 6}]}
HORIZON = 500


@given(brute.small_games())
def test_best_play_matches_brute_force(game):
    full, rolled = brute.solve(game.rules, HORIZON)
    solution, turn, step = game.solve(), game.rules.turn, plain_mdp(game.rules).step
    assert solution.expected == pytest.approx(rolled[0, full], rel=1e-9, abs=1e-12)
    assert solution.distribution.mean == pytest.approx(solution.expected, rel=1e-11)
    for size, threshold in enumerate(solution.bank_at, 1):
        hands = {dice for _, dice in rolled if len(dice) == size}
        banks = [
            score
            for score in range(0, HORIZON // 2, step)
            if score >= turn.minimum
            and not (turn.must_roll_hot_dice and size == len(full))
            and all(rolled[score, dice] <= score + 1e-9 for dice in hands)
        ]
        assert threshold == min(banks, default=None)


@settings(max_examples=15)
@given(brute.small_games(), st.integers(1, 40))
def test_reach_matches_brute_force(game, goal):
    full, rolled = brute.solve(game.rules, HORIZON, lambda score: float(score >= goal))
    reach = game.reach(goal)
    assert reach.chance == pytest.approx(rolled[0, full], abs=1e-10)
    played = game.evaluate(f"reach-{goal}").distribution
    assert played.at_least(goal) == pytest.approx(reach.chance, abs=1e-12)
    for points, chance in reach.to_frame().itertuples(index=False):
        assert chance == pytest.approx(game.reach(points).chance, abs=1e-12)


@settings(max_examples=15)
@given(brute.small_games(), st.integers(0, 60), st.data())
def test_advice_matches_brute_force_on_and_off_the_rows(game, in_hand, data):
    singles = [3 * points for points in game.rules.scoring.singles]
    triples = [3 * points for points in game.rules.scoring.triples]
    game = game.set({"scoring": {"singles": singles, "triples": triples, "groups": []}})
    full, rolled = brute.solve(game.rules, 2 * HORIZON)
    dice = [die.whole_weights for die in game.rules.dice_set]
    roll, _ = data.draw(st.sampled_from(list(brute.rolls(dice))))
    values = set()
    for places, points in brute.keeps(game.rules, roll).items():
        left = tuple(sorted(die for i, die in enumerate(dice) if i not in places))
        values.add(round(rolled[in_hand + points, left or full], 6))
        turn = game.rules.turn
        if in_hand + points >= turn.minimum and (left or not turn.must_roll_hot_dice):
            values.add(in_hand + points)
    advice = game.advise(roll, in_hand)
    assert advice.value == pytest.approx(max(values, default=0), abs=1e-6)
    for choice in advice.alternatives:
        assert min(abs(choice.value - value) for value in values) < 1e-6
        assert choice.cost == pytest.approx(advice.value - choice.value, abs=1e-9)


@settings(max_examples=8)
@given(brute.small_games(most_dice=2), st.integers(1, 30))
def test_long_run_matches_value_iteration(game, penalty):
    game = game.set({"turn.third_farkle_penalty": penalty})
    relative = np.zeros(3)
    for _ in range(200):
        costs = [relative[1], relative[2], -penalty]
        turns = [brute.solve(game.rules, 80, farkle=cost) for cost in costs]
        worth = np.array([rolled[0, full] for full, rolled in turns])
        before, relative = relative, (relative + worth - worth[0]) / 2
        if np.abs(relative - before).max() < 1e-7:
            break
    assert game.solve().long_run == pytest.approx(worth[0], abs=1e-4)


def test_a_batch_of_problems_equals_each_alone():
    table, rng = plain_mdp(Farkle().rules), np.random.default_rng(1)
    batch = Payoffs(rng.random((2, 90, LANES)), rng.random((7, LANES)) / 90, rng.random((7, LANES)))
    together = backward_induction(table, batch)
    for k in range(LANES):
        alone = backward_induction(table, Payoffs(*(part[..., k].copy() for part in batch)))
        assert np.array_equal(alone, together[..., k])


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"extends": "zilch", "dice": 8},
        {"extends": "kcd", "dice": 8},
        {"dice": 14},
        {"scoring": {"singles": [101, 0, 0, 0, 49, 0]}, "turn": {"minimum": 70}},
        {"extends": "facebook", "turn": {"must_roll_hot_dice": True}},
    ],
)
def test_bounds_hold_the_exact_answer(rules, monkeypatch, tmp_path):
    exact = Farkle(rules).solve()
    expected, long_run = exact.expected, exact.long_run
    monkeypatch.setenv("FARKLE_SIM_CACHE", str(tmp_path))
    monkeypatch.setattr(optimum, "EXACT_BYTES", 0)
    monkeypatch.setattr("farkle_sim.engines.push_your_luck.bounds.SECONDS_TO_SPEND", 0)
    game = Farkle(rules)
    bounded = game.solve().to_dict()
    low, high = bounded["bounds"]
    assert bounded["method"] == "bounded"
    assert low - 1e-8 <= expected <= high + 1e-8 and high - low < 1e-3 * expected
    for row, threshold in zip(bounded["thresholds"], exact.bank_at, strict=True):
        if threshold is None:
            assert row["bank_at"] is None
        else:
            assert row["bank_at_low"] <= threshold <= row["bank_at_high"] <= 1.02 * threshold + 50
    if "long_run" in bounded:
        assert bounded["long_run_bounds"][0] <= long_run <= bounded["long_run_bounds"][1]
    run = game.simulate(turns=2e5, seed=1)
    assert abs(run.mean - expected) < 4 * run.stderr


@pytest.mark.slow
def test_twenty_dice_get_tight_bounds():
    game = Farkle({"dice": 20})
    low, high = game.solve().bounds
    run = game.simulate(turns=4000, seed=1)
    assert high - low < 1e-3 * low and abs(run.mean - low) < 4 * run.stderr


def test_scaling_all_points_scales_the_answer():
    game = Farkle("plain")
    scoring = game.rules.scoring
    scaled = game.set(
        {
            "scoring.singles": [points * 7 // 50 for points in scoring.singles],
            "scoring.triples": [points * 7 // 50 for points in scoring.triples],
        }
    ).solve()
    assert scaled.expected == pytest.approx(game.solve().expected * 7 / 50, rel=1e-13)
    assert scaled.bank_at == tuple(score * 7 // 50 for score in game.solve().bank_at)


def test_a_tie_is_banked():
    # One die that scores 100 half the time: at 100 in hand, rolling is worth exactly 100.
    game = Farkle({"dice": 1, "scoring": {"singles": [100, 100, 100, 0, 0, 0]}})
    assert game.solve().bank_at == (100,)
    assert game.advise("1").action == "bank"
    assert game.sample_turns(turns=200, seed=1)["rolls"].max() == 1


@pytest.mark.parametrize("rules", [ONLY_ONES, {"scoring": {"singles": [50] * 6}}])
def test_unbounded_rules_are_named(rules):
    game = Farkle(rules)
    results = game.solve(), game.simulate(), game.evaluate("optimal"), game.card()
    for result in (*results, game.advise("111")):
        assert result.method == "unbounded"
        assert result.to_dict()["expected"] is None
        assert "for ever" in str(result)
    assert game.advise("111").action == "roll"
    assert game.reach(5000).chance == pytest.approx(1)
    assert game.evaluate("bank-at-1000").expected >= 1000


def test_dice_that_cannot_get_back_to_hot_dice_are_worth_a_finite_amount():
    only_triples = {"singles": [0] * 6, "more_of_a_kind": "none"}
    game = Farkle(ONLY_ONES | {"scoring": only_triples})
    assert game.solve().method == "unbounded"
    advice = game.advise("1111", 200)
    assert (advice.method, advice.action, advice.value) == ("exact", "bank", 1200)
    assert game.advise("111111").value == math.inf
    assert game.set({"dice.1.count": 7}).solve().expected == 2000


def test_dice_that_never_score():
    game = Farkle({"dice": 2, "scoring": {"singles": [0] * 6}})
    assert game.solve().expected == game.reach(50).chance == game.simulate(turns=99).mean == 0
    assert "0.00 points" in str(game.card())


def test_advice():
    advice = Farkle().advise("1 1 5 2 3 4")
    assert (advice.keep, advice.action) == ((1,), "roll")
    assert [choice.cost for choice in advice.alternatives] == sorted(
        choice.cost for choice in advice.alternatives
    )
    assert len(advice.alternatives) == 9  # five keeps, each banked or rolled
    assert Farkle().advise("152", 10**12).value == 10**12 + 150
    assert all(c.action == "roll" for c in Farkle("zilch").advise("523446").alternatives)


def test_advice_for_a_goal_and_for_the_long_run():
    game = Farkle("zilch")
    assert game.advise("1234", 700).action == "bank"
    chasing = game.advise("1234", 700, reach=2000)
    assert chasing.action == "roll" and 0 < chasing.value < 1
    assert game.advise("1234", 700, reach=800).value == 1
    assert game.advise("12346", 600).action == "roll"
    assert game.advise("12346", 600, farkles=2).action == "bank"
    assert game.advise("234", farkles=2).value == -500


def test_advice_names_unlike_dice():
    lucky = {"name": "Lucky", "weights": [6, 1, 1, 1, 1, 1]}
    game = Farkle({"dice": [lucky, {"name": "plain", "count": 5}]})
    advice = game.advise("lucky:1 plain:1 plain:2 plain:3 plain:4 plain:6")
    assert advice.to_dict()["dice_names"] == ["plain"]  # the lucky die is worth rolling again
    assert game.advise("112346").value == advice.value
    for roll, cause in [("11", "which die"), ("lucy:1", "'Lucky'"), ("lucky:1 lucky:5", "only 1")]:
        with pytest.raises(InputError, match=cause):
            game.advise(roll)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda: Farkle().reach(10**12), "GiB"),
        (lambda: Farkle({"turn": {"minimum": 10**9}}).solve(), "lower the minimum"),
        (lambda: Farkle({"dice": [{"weights": [n + 1] + [1] * 5} for n in range(9)]}).solve(), "9"),
        (lambda: Farkle({"dice": [{"weights": [1e6] + [1] * 5, "count": 6}]}).solve(), "overflow"),
        (lambda: Farkle().sample_turns(turns=1e9), "GiB"),
        (lambda: Farkle(ONLY_ONES).evaluate("bank-at-never"), "still rolling"),
    ],
)
def test_too_large(ask, cause):
    with pytest.raises(TooLargeError, match=cause):
        ask()
