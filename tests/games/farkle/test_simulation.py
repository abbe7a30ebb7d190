import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings

from farkle_sim import Farkle, InputError

from ...conftest import slow
from . import brute
from .test_solver import ONLY_ONES
from .test_strategies import superstitious


def agrees(run, exact):
    return abs(run.mean - exact) <= 4 * run.stderr + 1e-12


@pytest.mark.parametrize("preset", Farkle.presets())
def test_optimal_play_gives_the_exact_distribution(preset):
    game = Farkle(preset)
    run, exact = game.simulate(turns=2e6, seed=1), game.solve().distribution
    assert agrees(run, game.solve().expected) and run.exact == game.solve().expected
    assert run.stderr == pytest.approx(exact.sd / 2e6**0.5, rel=0.02)
    common = exact.values[exact.chances > 1e-4].tolist()
    z = [(run.distribution.chance(v) - exact.chance(v)) / exact.chance(v) ** 0.5 for v in common]
    assert np.mean(np.square(z)) * 2e6 < 1.6


@settings(max_examples=20)
@given(brute.small_games(most_dice=4))
def test_simulation_agrees_with_the_solver_under_any_rules(game):
    assert agrees(game.simulate(turns=2e5, seed=2), game.solve().expected)


@pytest.mark.parametrize(
    "strategy",
    ["keep-everything", "bank-at-300", "bank-at-500+best-keep", "reach-3000", slow(superstitious)],
)
@pytest.mark.parametrize("long_run", [False, True])
def test_each_strategy_agrees_with_its_exact_worth(strategy, long_run):
    game = Farkle("facebook")
    exact = game.evaluate(strategy)
    run = game.simulate(strategy, 1e6, seed=3, long_run=long_run)
    assert run.exact == pytest.approx(exact.long_run if long_run else exact.expected)
    assert agrees(run, run.exact)


def test_the_long_run_pays_the_penalty_and_plays_around_it():
    game = Farkle("facebook").set({"turn.third_farkle_penalty": 5000})
    run = game.simulate(turns=4e6, seed=1, long_run=True)
    assert agrees(run, game.solve().long_run)
    assert not agrees(run, game.evaluate("optimal").long_run)


def test_the_standard_error_of_turns_in_a_row_is_honest():
    game = Farkle("plain").set({"dice": 2, "turn.third_farkle_penalty": 1000})
    runs = [game.simulate(turns=3000, seed=seed, long_run=True, workers=1) for seed in range(300)]
    assert np.std([run.mean for run in runs]) == pytest.approx(runs[0].stderr, rel=0.15)


@pytest.mark.parametrize("long_run", [False, True])
@pytest.mark.halved
def test_real_dice_through_state_agree_with_the_tables(long_run):
    dice = [{"weights": [3, 1, 1, 1, 0, 2], "count": 2}, {"count": 2}]
    game = Farkle({"dice": dice, "turn": {"third_farkle_penalty": 900}})
    run = game.simulate(superstitious, 8000, seed=1, pure=False, long_run=long_run)
    exact = game.evaluate(superstitious)
    assert agrees(run, exact.long_run if long_run else exact.expected)


def test_a_random_strategy_runs_through_state():
    rng = random.Random(1)

    def coin_toss(state):
        return state.keeps[0].bank() if rng.random() < 0.5 else state.keeps[0].roll()

    # One die: a third of rolls score, 75 on average, and half of those are banked.
    exact = sum((1 / 6) ** rolls * 75 * rolls for rolls in range(1, 30))
    assert agrees(Farkle({"dice": 1}).simulate(coin_toss, 10_000, seed=1, pure=False), exact)


@pytest.mark.parametrize("how", [{"turns": 1_234_567}, {"precision": 1.0}, {"long_run": True}])
def test_the_result_depends_on_the_seed_alone(how):
    game = Farkle("zilch")
    one, *others = (game.simulate(seed=7, workers=n, **how).to_dict() for n in (1, 2, 5))
    assert others == [one, one]
    assert game.simulate(seed=8, **how).mean != one["mean"]


def test_a_fresh_seed_is_reported_and_repeats():
    run = Farkle().simulate(turns=1000)
    assert Farkle().simulate(turns=1000, seed=run.seed).mean == run.mean


def test_precision_stops_as_soon_as_it_is_met():
    run = Farkle().simulate(precision=0.5, seed=1)
    assert 0.45 < run.interval[1] - run.mean <= 0.5 and run.to_dict()["precision_met"]
    short = Farkle().simulate(turns=5000, precision=0.5, seed=1)
    assert short.turns == 5000 and not short.to_dict()["precision_met"] and "ran out" in str(short)


def test_a_run_of_nothing_but_farkles_is_not_precise():
    run = Farkle().simulate("reach-20000", 10**6, precision=0.01, seed=1)
    assert (run.turns, run.mean, run.to_dict()["precision_met"]) == (10**6, 0, False)


def test_results_can_be_pickled():
    game = Farkle()
    for result in (
        game.odds(),
        game.card(),
        game.solve(),
        game.advise("1"),
        game.simulate(turns=9),
    ):
        assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@pytest.mark.parametrize("long_run", [False, True])
def test_single_turns_are_the_simulated_ones(long_run):
    game = Farkle("zilch")
    turns = game.sample_turns(turns=300_000, seed=4, long_run=long_run)
    run = game.simulate(turns=300_000, seed=4, long_run=long_run)
    assert len(turns) == 300_000 and turns["points"].mean() == pytest.approx(run.mean)
    assert (turns["ending"] == "farkle").mean() == run.farkle
    assert turns.query("ending == 'bank'").eval("points == turn_score >= 300").all()
    if long_run:
        pays = turns.eval("ending == 'farkle' and farkles_before == 2")
        assert pays.any() and (turns["points"] == -500).equals(pays)
        follows = turns["ending"].shift().eq("farkle") & ~pays.shift(fill_value=False)
        assert (follows != (turns["farkles_before"] > 0)).sum() <= 1  # a new chunk starts afresh


def test_rolls_and_hot_dice_are_counted():
    turns = Farkle(ONLY_ONES).sample_turns("bank-at-7000", 3, seed=1)
    assert turns[["points", "rolls", "hot_dice"]].to_numpy().tolist() == [[9000, 3, 3]] * 3


def test_turns_that_never_end_are_counted_apart():
    run = Farkle(ONLY_ONES).simulate("bank-at-never", 50, seed=1)
    assert run.unfinished == 50 and run.to_dict()["mean"] is None and "Unfinished" in str(run)


def test_the_standard_error_of_one_turn_is_the_exact_deviation():
    assert Farkle().simulate(turns=1, seed=1).stderr == Farkle().solve().distribution.sd


@pytest.mark.parametrize(
    "how",
    [
        {"turns": 0},
        {"turns": 1.5},
        {"turns": 1e14},
        {"seed": -1},
        {"workers": 0},
        {"precision": 0},
        {"precision": "0.1"},
        {"precision": float("nan")},
    ],
)
def test_bad_arguments(how):
    with pytest.raises(InputError, match=next(iter(how))):
        Farkle().simulate(**how)
