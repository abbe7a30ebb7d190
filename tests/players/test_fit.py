import math
import random

import numpy as np
import pytest

import farkle_sim as fs
from farkle_sim.players import likelihood
from farkle_sim.players.playtest import read_playtest

from ..conftest import cases
from .brute import Twin
from .habits import GAME, HABITS, habit, log_lines, played_lines, spaced, worth, write_log

THREE_DICE = fs.Farkle({"dice": 3, "scoring": {"singles": [2, 0, 0, 0, 1, 0], "triples": [9] * 6}})
HARD = "stingy", "erratic"  # to tell from 400 turns
TRUE = fs.PlayerModel(noise=0.6, keep_noise=0.3, keep_all=0.5, caution=(0.1, 0.4, 0.2))


@pytest.fixture(scope="module")
def sample():
    return fs.fit(fs.sample_log())


@pytest.mark.parametrize("case", cases("playtest", "player"), ids=lambda case: case["name"])
def test_the_saved_fit_predicts_each_player_of_the_sample(sample, case, tmp_path):
    sample.save(tmp_path)
    found = GAME.evaluate(f"{tmp_path}/players.toml:{case['name']}")
    assert found.expected == pytest.approx(case["expected"], rel=0.03)
    assert found.farkle == pytest.approx(case["farkle"], abs=0.04)
    (row,) = (row for row in sample.players if row["name"] == case["name"])
    assert (row["expected"], row["farkle"]) == pytest.approx((found.expected, found.farkle), 1e-3)
    assert np.ptp(row["intervals"]["keep_all"]) < 0.35
    assert row["held_out"]["accuracy"] > row["held_out"]["accuracy_of_best_play"]


def test_the_file_is_versioned_and_stands_for_the_mix(sample, tmp_path):
    sample.save(tmp_path)
    assert (tmp_path / "players.toml").read_text().startswith("format = 1")
    mean = np.mean([row["expected"] for row in sample.players])
    assert GAME.evaluate(tmp_path / "players.toml").expected == pytest.approx(mean, rel=1e-3)


@pytest.mark.halved
@pytest.mark.parametrize("name", HABITS)
def test_players_who_follow_no_model_are_predicted(name, tmp_path):
    (row,) = fs.fit(write_log(tmp_path / "log.csv", log_lines(name, HABITS[name], 400, 1))).players
    (points, farkle), (low, high) = worth(HABITS[name]), row["intervals"]["expected"]
    assert low - 3 < points < high + 3
    assert row["expected"] == pytest.approx(points, rel=0.06 if name in HARD else 0.03)
    assert row["farkle"] == pytest.approx(farkle, abs=0.04)


def test_the_check_notices_a_player_who_changes_on_the_held_out_turns(tmp_path):
    usual, odd = habit([1] * 6), habit([2000] * 6)
    turns = (log_lines("a", odd if n % 5 == 4 else usual, 1, n) for n in range(300))
    lines = (line.replace("a,1,1,", f"a,1,{n},") for n, turn in enumerate(turns) for line in turn)
    (row,) = fs.fit(write_log(tmp_path / "log.csv", lines)).players
    assert row["held_out"]["agrees"] is False


@pytest.fixture(scope="module")
def twins_log(tmp_path_factory):
    """The turns of `TRUE`, and their log likelihood."""
    twin, luck, lines, total = Twin(THREE_DICE.rules, 400), random.Random(1), [], 0
    for turn in range(4000):
        state = THREE_DICE.state()
        while not state.done:
            roll = [luck.randint(1, 6) for _ in range(state.dice)]
            state, move = state.step(roll), ",farkle"
            if not state.done:
                keeps = {(k.points, twin.full[: k.dice_left * (not k.hot)]): k for k in state.keeps}
                chances = twin.choices(TRUE, state.turn_score, keeps)
                (((to, dice), chance),) = luck.choices(list(chances.items()), chances.values())
                keep = next(k for k in state.keeps if state.turn_score + k.points == to)
                state, total = (
                    state.step(keep.roll() if dice else keep.bank()),
                    total + math.log(chance),
                )
                move = f"{spaced(keep.faces)},{'roll' if dice else 'bank'}"
            lines.append(f"twin,1,{turn},{spaced(roll)},{move}")
    return write_log(tmp_path_factory.mktemp("log") / "log.csv", lines), total


def test_the_likelihood_and_its_gradient_are_the_twins(twins_log):
    log = read_playtest(twins_log[0], THREE_DICE)
    choices = likelihood.choices_in(log)
    made = log.decision[likelihood.is_a_choice(choices)[log.decision]]
    counts, true = likelihood.Counts.of(0 * made, made, 1), likelihood.parameters_of(TRUE, 3)
    at = true + 1e-6 * np.eye(7, 6, -1)
    value, slope = np.zeros(7), np.zeros((7, 6))
    likelihood._add_up(
        choices, counts, np.zeros(7, np.int64), at, value, slope, np.zeros((7, 6, 6))
    )
    assert value[0] == pytest.approx(twins_log[1])
    assert slope[0] == pytest.approx((value[1:] - value[0]) / 1e-6, abs=0.05)


def test_a_models_own_numbers_are_recovered(twins_log):
    (row,) = fs.fit(twins_log[0], THREE_DICE).players
    intervals = row["intervals"]
    pairs = [
        (TRUE.noise, intervals["noise"]),
        *zip(TRUE.caution, intervals["caution"], strict=True),
    ]
    for true, (low, high) in pairs:
        assert high - low < 0.25 and abs(true - (low + high) / 2) < 0.8 * (high - low)
    assert row["held_out"]["agrees"]


def hoarding_of(model, perk="multiplier"):
    return model.hoarding[perk] if isinstance(model.hoarding, dict) else model.hoarding


@pytest.mark.slow
def test_a_player_with_a_favourite_perk_gets_a_model_that_buys_it(tmp_path):
    game, lines = fs.ShopGame({"shop": {"turn_limit": 6, "banks": 3, "max_extra_dice": 1}}), []
    player = fs.Shopper(bank_at=400, buy=["extra_die"])
    for number in range(150):
        states = ((e.before, e.what) for e in game.replay(player, seed=number)._events)
        lines += played_lines(states, lambda _, who=f"fan,{number}": who)
    fitted = fs.fit(write_log(tmp_path / "log.csv", lines), game.rules)
    fitted.save(tmp_path / "out")
    true, own = (game.simulate(who, seed=1) for who in (player, tmp_path / "out" / "players.toml"))
    assert own.purchases == pytest.approx(true.purchases, abs=0.25)
    assert own.mean == pytest.approx(true.mean, rel=0.15)


@pytest.mark.slow
def test_a_ten_bank_log_shows_who_hoards(tmp_path):
    game, lines = fs.ShopGame({"shop": {"turn_limit": 6, "banks": 4, "max_extra_dice": 1}}), []
    for name, hoarding in (("spender", -0.35), ("hoarder", 1.5)):
        for number in range(60):
            events = game.replay(fs.PlayerModel(hoarding=hoarding), seed=number)._events
            states = ((event.before, event.what) for event in events)
            lines += played_lines(states, lambda _, who=f"{name},{number}": who)
    fitted = fs.fit(write_log(tmp_path / "log.csv", lines), game.rules).models
    assert hoarding_of(fitted["spender"]) < 0 and hoarding_of(fitted["hoarder"]) > 0.5
    for name, hoarding in (("spender", -0.35), ("hoarder", 1.5)):
        true = game.evaluate(fs.PlayerModel(hoarding=hoarding)).expected
        assert game.evaluate(fitted[name]).expected == pytest.approx(true, rel=0.07)


def test_a_fit_never_replaces_an_edited_file(sample, tmp_path, cli):
    (tmp_path / "players.toml").write_text("# mine")
    assert "players.toml" in cli.error("fit", "sample", "--out", tmp_path)
    assert (tmp_path / "players.toml").read_text() == "# mine"
