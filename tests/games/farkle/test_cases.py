"""Reference values from separate brute-force programs."""

from fractions import Fraction

import pytest

from farkle_sim import Farkle

from ...conftest import cases


@pytest.mark.parametrize("case", cases("farkle", "score"), ids=str)
def test_score(case):
    game = Farkle(case["rules"])
    assert game.score(case["roll"]).points == case["points"]
    assert game.score_many([list(map(int, case["roll"]))]).tolist() == [case["points"]]


@pytest.mark.parametrize("case", cases("farkle", "odds"), ids=str)
def test_odds(case):
    odds = Farkle(case["rules"]).odds(case["dice"])
    assert odds.farkle == Fraction(case["farkle"])
    assert round(odds.mean_score, 7) == case["mean_score"]


@pytest.mark.parametrize("case", cases("farkle", "turn"), ids=str)
def test_turn(case):
    solution = Farkle(case["rules"]).set({"dice": case["dice"]}).solve()
    assert solution.method == "exact"
    assert round(solution.expected, 7) == case["expected"]
    assert list(solution.bank_at) == case["bank_at"]
    assert solution.distribution.mean == pytest.approx(solution.expected, rel=1e-12)


@pytest.mark.parametrize("case", cases("farkle", "long_run"), ids=str)
def test_long_run(case):
    assert round(Farkle(case["rules"]).solve().long_run, 4) == case["points_a_turn"]
