import random

import pytest

import farkle_sim as fs

from . import FILES

DOUBLER = "--strategy", f"{FILES}/doubler.py:doubler"
DOUBLERS_MEAN = 257


def near(found, mean="mean", stderr="stderr"):
    return abs(found[mean] - DOUBLERS_MEAN) < 4 * found[stderr] + 2 < 30


def test_evaluate_simulates_it(cli):
    found = cli.json("evaluate", *DOUBLER, "--turns", 20_000, "--seed", 1)
    assert found["method"] == "simulated" and near(found, "expected")


def test_simulate_asks_it_at_every_roll(cli):
    found = cli.json("simulate", *DOUBLER, "--seed", 1)
    assert near(found) and found["exact"] is None and "remembers" in found["notes"][0]


def test_a_sweep_simulates_it_the_same_on_any_number_of_workers(cli):
    command = "sweep", "farkle", *DOUBLER, "--vary", "turn.minimum=0,50", "--games", 10_000
    rows, twins = (cli.json(*command, "--seed", 1, "--workers", n)["rows"] for n in (1, 2))
    assert rows == twins and {row["expected_method"] for row in rows} == {"simulated"}
    assert all(near(row, "expected", "expected_stderr") for row in rows)


def test_a_match_simulates_it(cli):
    players = *DOUBLER, "--strategy", "bank-at-300", "--target", 2000, "--games", 300, "--seed", 1
    found = cli.json("match", "evaluate", *players)
    asked = cli.json("match", "simulate", *players, "--impure")
    assert found["method"] == "simulated" and found["wins"] == asked["wins"]
    assert 0.1 < found["first_player"] < 0.4


def counting_rolls():
    rolls = 0

    def three_rolls(state):
        nonlocal rolls
        rolls = 1 if state.turn_score == 0 else rolls + 1
        return state.keeps[0].bank() if rolls >= 3 else state.keeps[0].roll()

    return three_rolls


class Wary:
    """It banks sooner after a turn that it did not bank."""

    banked = wary = True

    def __call__(self, state):
        if state.turn_score == 0:
            self.wary = not self.banked
        keep = state.keeps[0]
        self.banked = state.turn_score + keep.points >= (200 if self.wary else 500)
        return keep.bank() if self.banked else keep.roll()


def bold_at_first():
    total = 0

    def bold_until_10_000(state):
        nonlocal total
        keep = state.keeps[0]
        if state.turn_score + keep.points < (1000 if total < 10_000 else 300):
            return keep.roll()
        total += state.turn_score + keep.points
        return keep.bank()

    return bold_until_10_000


def seldom_random():
    rng = random.Random(1)
    return lambda state: state.keeps[0].roll() if rng.random() < 0.001 else state.keeps[0].bank()


@pytest.mark.parametrize("make", [counting_rolls, Wary, bold_at_first, seldom_random])
def test_any_kind_of_memory_gives_what_asking_at_every_roll_gives(make):
    game = fs.Farkle({"dice": 4})
    found = game.evaluate(make(), turns=2000, seed=1)
    assert found.method == "simulated"
    assert found.expected == game.simulate(make(), 2000, seed=1, pure=False).mean


def test_a_function_that_only_keeps_a_cache_is_still_exact():
    known = {}

    def cached(state):
        keep = state.keeps[0]
        enough = known.setdefault(total := state.turn_score + keep.points, total >= 300)
        return keep.bank() if enough else keep.roll()

    game = fs.Farkle({"dice": 3})
    found = game.evaluate(cached)
    assert found.method == "exact"
    assert found.expected == pytest.approx(game.evaluate("bank-at-300").expected)


def test_tune_takes_a_random_strategy():
    rng, game = random.Random(1), fs.Farkle({"dice": 2})
    vary, how = {"scoring.singles.1": "100:500:100"}, {"games": 2000, "seed": 1}
    tuned = fs.tune(game, vary, {"expected": 100}, strategy=lambda s: rng.choice(s.actions), **how)
    assert tuned.method == "simulated" and 100 < tuned.nearest < 500
