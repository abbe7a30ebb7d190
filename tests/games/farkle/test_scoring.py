from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farkle_sim import Die, Farkle, InputError

from . import brute

ROLLS = st.lists(st.integers(1, 6), min_size=1, max_size=8).map(sorted)


@given(brute.SCORINGS, st.booleans(), st.lists(ROLLS, min_size=5, max_size=5))
def test_keeps_match_brute_force(scoring, must_keep_all, rolls):
    game = Farkle({"scoring": scoring, "turn": {"must_keep_all": must_keep_all}})
    for roll in [*rolls, [2, 2, 3, 3, 4, 6], [1, 1, 1, 1, 4, 4], [2, 2, 2, 3, 3, 3]]:
        keeps = brute.keeps(game.rules, roll)
        expected = {(tuple(roll[i] for i in places), p) for places, p in keeps.items()}
        assert sorted((k.faces, k.points) for k in game.score(roll).keeps) == sorted(expected)
        assert game.score_many([roll[::-1]])[0] == max(keeps.values(), default=0)


@settings(max_examples=20)
@given(brute.SCORINGS, st.booleans(), st.lists(brute.WEIGHTS, min_size=1, max_size=4))
def test_odds_of_unlike_dice_match_brute_force(scoring, must_keep_all, dice):
    turn = {"must_keep_all": must_keep_all}
    game = Farkle({"scoring": scoring, "turn": turn, "dice": [Die(weights=w) for w in dice]})
    scores, hot, triple = Counter(), 0, 0
    for roll, chance in brute.rolls(dice):
        keeps = brute.keeps(game.rules, roll)
        scores[max(keeps.values(), default=0)] += chance
        hot += chance * (tuple(range(len(roll))) in keeps)
        triple += chance * any(roll.count(f) >= 3 and scoring["triples"][f - 1] for f in roll)
    odds = game.odds()
    assert {v: odds.distribution.fraction(v) for v in odds.distribution.values.tolist()} == scores
    assert (odds.farkle, odds.hot_dice, odds.groups.get("triple", 0)) == (scores[0], hot, triple)


def test_chances_of_six_dice_groups():
    odds = Farkle("zilch").set({"scoring.two_triples": 1}).odds()
    assert odds.groups["straight"] == Fraction(5, 324)
    assert odds.groups["three pairs"] == Fraction(1800, 6**6)
    assert odds.groups["four and a pair"] == Fraction(450, 6**6)
    assert odds.groups["two triples"] == Fraction(300, 6**6)
    assert odds.groups["six of a kind"] == Fraction(6, 6**6)
    assert odds.groups["nothing scores"] == Fraction(5, 216)


def test_decimal_weights_are_exact():
    game = Farkle({"dice": [{"weights": [0.1, 0.2, 0.2, 0.2, 0.2, 0.1]}]})
    assert game.odds().farkle == Fraction(7, 10)


def test_twenty_dice():
    game = Farkle()
    assert game.score("1" * 20).points == 9200  # three sixes and two singles
    assert game.odds(20).distribution.weights.sum() == 6**20


@pytest.mark.parametrize("dice", [6, [{"weights": [5, 0, 1, 1, 2, 3], "count": 2}, {"count": 2}]])
def test_sampled_odds_agree_with_exact_ones(dice):
    odds = Farkle({"dice": dice}).odds(samples=1e6, seed=5)
    assert abs(odds.sampled.farkle.value - odds.farkle) < 4 * odds.sampled.farkle.stderr
    assert abs(odds.sampled.mean_score.value - odds.mean_score) < 4 * odds.sampled.mean_score.stderr
    assert set(odds.sampled.distribution.values) <= set(odds.distribution.values)


def test_rules_share_no_state():
    assert Farkle().score("2222").points == 1000
    assert Farkle("plain").score("2222").points == 200
    assert Farkle().score("333344").points == 1000
    assert Farkle().set({"scoring.four_and_pair": 1500}).score("333344").points == 1500


def test_a_group_that_is_off_saves_no_roll():
    game = Farkle().set({"scoring.three_pairs": 0})
    assert game.advise("223344").action == "farkle"
    assert game.odds().farkle == Fraction(5, 162)
    assert game.solve().to_frame()["farkle"].iloc[-1] == pytest.approx(5 / 162)
    assert game.simulate("bank-at-0", 1e6, seed=1).farkle == pytest.approx(5 / 162, abs=7e-4)


def test_a_scoreless_roll_of_exactly_six_is_hot_dice_under_zilch():
    (keep,) = Farkle("zilch").state("223466").keeps
    assert (keep.points, keep.hot, keep.dice_left) == (500, True, 6)
    assert Farkle("plain").set({"scoring.nothing_scores": 500}).score("2233446").points == 0


def test_score_many_takes_any_integer_array():
    rolls = np.random.default_rng(1).integers(1, 7, (500, 6))
    expected = [Farkle().score(roll).points for roll in rolls]
    for form in (rolls, rolls.astype(np.uint8), np.asfortranarray(rolls), rolls.tolist()):
        assert Farkle().score_many(form).tolist() == expected


@pytest.mark.parametrize(
    ("rolls", "cause"),
    [
        ([[1, 2], [3, 7]], "row 1 has the face 7"),
        ([[0, 2]], "face 0"),
        ([[257, 1]], "face 257"),
        ([[1.5, 2]], "integers"),
        ([1, 2, 3], "a row each"),
        ([[1], [1, 2]], "same number"),
        ([[1] * 21], "1 to 20"),
    ],
)
def test_score_many_refuses(rolls, cause):
    with pytest.raises(InputError, match=cause):
        Farkle().score_many(rolls)
