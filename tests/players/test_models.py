"""Models of people in one turn of Farkle, their mixes and their files."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import farkle_sim as fs
from farkle_sim.core.people.files import people_named, players_toml
from farkle_sim.engines.push_your_luck import quantal

from ..games.farkle.brute import small_games
from .brute import Twin

GAME = fs.Farkle()
MODELS = st.builds(
    fs.PlayerModel,
    noise=st.sampled_from([1e-3, 0.05, 0.5, 3]),  # the least is too sharp for the quick list
    keep_noise=st.sampled_from([None, 0.1, 2]),
    keep_all=st.sampled_from([0, 0.4, 1]),
    hoarding=st.sampled_from([0.5, {"extra_die": -0.5, "my_perk": 2}]),
    caution=st.sampled_from([0, 0.3, -0.1, (0.5, 0.1)]),
)


@settings(max_examples=15)
@given(small_games(), MODELS)
def test_a_models_worth_is_that_of_its_twin(game, model):
    twin = Twin(game.rules, 1200)
    assume(twin.a_roll)
    found = game.evaluate(model)
    assert (found.expected, found.farkle) == pytest.approx(twin.worth(model), rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("strategy", ["novice", "expert", "regular:caution=-0.1,keep_noise=2"])
@pytest.mark.parametrize("rules", ["zilch", "kcd"])
def test_playing_a_model_gives_its_worth(rules, strategy):
    exact, run = fs.Farkle(rules).evaluate(strategy), fs.Farkle(rules).simulate(strategy, seed=1)
    assert exact.method == "exact" and abs(run.mean - exact.expected) < 4 * run.stderr
    assert run.farkle == pytest.approx(exact.farkle, abs=0.002)


def test_choices_that_are_not_listed_are_drawn_alike(monkeypatch):
    listed = fs.Farkle({"name": "listed"}).simulate("novice", 100_000, seed=1)
    monkeypatch.setattr(quantal, "FEWEST_SCORES", np.inf)
    unlisted = fs.Farkle({"name": "unlisted"}).simulate("novice", 100_000, seed=2)
    assert abs(listed.mean - unlisted.mean) < 6 * listed.stderr


def test_a_model_plays_with_relics():
    effects = [{"on": "farkle", "rescue": True, "uses_per_turn": 1}, {"on": "bank", "add": 100}]
    game = fs.Farkle({"dice": 4, "relics": [{"name": "Net", "effects": effects}]})
    run = game.simulate("regular", 200_000, seed=1)
    assert abs(run.mean - game.evaluate("regular").expected) < 4 * run.stderr


def test_skill_pays_and_a_faultless_model_plays_best():
    flawless = fs.PlayerModel(noise=0, caution=0, keep_all=0)
    worths = [GAME.evaluate(each).expected for each in ("novice", "regular", "expert", flawless)]
    assert worths == sorted(set(worths)) and worths[-1] == pytest.approx(GAME.solve().expected)


def test_caution_brings_fewer_farkles():
    rates = [GAME.evaluate(fs.PlayerModel(caution=each)).farkle for each in (-0.1, 0, 0.5)]
    assert rates[0] > rates[1] > rates[2]


def test_a_mix_is_worth_the_mean_of_its_players():
    mix = fs.PlayerMix({"novice": 3, "expert": 1})
    mean = 0.75 * GAME.evaluate("novice").expected + 0.25 * GAME.evaluate("expert").expected
    alone, shared = (GAME.simulate(mix, seed=1, workers=n) for n in (1, 2))
    assert GAME.evaluate(mix).expected == pytest.approx(mean)
    assert alone.mean == shared.mean and abs(alone.mean - mean) < 4 * alone.stderr


@given(st.lists(MODELS, min_size=1, max_size=3))
def test_players_come_back_from_their_file(tmp_path_factory, models):
    named = [m.set({"name": f'"{n}"\\ é'}) for n, m in enumerate(models)]
    path = tmp_path_factory.mktemp("players") / "players.toml"
    path.write_text(players_toml((model, 1) for model in named), encoding="utf-8")
    assert [model for model, _ in people_named(path)] == named


def test_a_file_as_people_type_it(tmp_path, cli):
    (file := tmp_path / "Mine.TOML").write_text(
        '[[Players]]\nName = "Big Al"\nlike = "Expert"\nKeep-All = "100%"\nminutes = 3\nshare = 3\n'
        '[[Players]]\nname = "novice"\n'
    )
    (al, share), (novice, _) = people_named(file)
    assert (al.noise, al.keep_all, al.sitting, share) == (0.05, 1, 30, 0.75)
    assert novice == people_named("novice").members[0][0]
    alone = cli.json("evaluate", "--strategy", f"{file}:big_al")["expected"]
    assert alone == pytest.approx(GAME.evaluate("expert:keep_all=1").expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[players]]\nnoice = 1", "noise"),
        ("[[players]]\nkeep_all = 45", "keep_all"),
        ("[[players]]\nshare = 0", "share is above 0"),
        ('[[players]]\nname = "a"\n[[players]]\nname = "A"', "same name"),
        ("[[players]]\nsitting = 5\nminutes = 5", "or else minutes"),
        ("noise = 1", "[[players]]"),
        ("format = 2\n[[players]]", "format"),
    ],
)
def test_a_bad_file_of_players_is_refused_with_its_cause(tmp_path, cli, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    assert cause in cli.error("evaluate", "--strategy", tmp_path / "bad.toml")
