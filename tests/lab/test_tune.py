import functools
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import farkle_sim as fs
from farkle_sim.lab.points.root_search import RootSearch

TURN = fs.Farkle().set({"dice": 3})


def root(gap, last, tolerance=9, strides=(1,)):
    return RootSearch(gap, last, lambda n: abs(gap(n)) <= tolerance, strides).root(128, 3)


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=60), st.booleans())
def test_the_search_finds_what_a_scan_would(gaps, falling):
    gaps = sorted(gaps, reverse=falling)
    ends = root(gaps.__getitem__, len(gaps) - 1)
    assert bool(ends) == (min(gaps) <= 0 <= max(gaps))
    assert not ends or abs(gaps[ends[0]]) == min(map(abs, gaps))


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=60))
def test_in_a_short_range_it_finds_any_crossing_that_comes_near(gaps):
    pairs = itertools.pairwise(gaps)
    exists = 0 in gaps or any(a * b < 0 and min(abs(a), abs(b)) <= 1 for a, b in pairs)
    assert bool(root(gaps.__getitem__, len(gaps) - 1, tolerance=1)) == exists


@given(st.integers(5, 9995))
def test_a_narrow_dip_is_found_though_every_first_look_is_on_one_side(middle):
    assert abs(root(lambda n: abs(n - middle) - 2.5, 10_000)[0] - middle) in (2, 3)


def test_finer_steps_are_taken_only_where_the_coarse_ones_miss():
    assert root(lambda n: n - 333.2, 1000, 20, (50, 10, 1)) == (350, 300)
    assert root(lambda n: n - 333.2, 1000, 5, (50, 10, 1)) == (330, 340)
    assert root(lambda n: n - 333.2, 1000, 1, (50, 10, 1)) == (333, 334)


def test_a_tuned_enemy_of_combat_is_the_nearest_of_all(cli):
    found = cli.json("tune", "combat", "--vary", "enemy.health=50:300", "--target", "win=60%")
    value = found["value"]
    wins = {
        h: fs.Combat().set({"enemy.health": h}).solve().win for h in range(value - 2, value + 3)
    }
    assert value == min(wins, key=lambda health: abs(wins[health] - 0.6))
    assert found["achieved"] == pytest.approx(wins[value]) == found["nearest"]["achieved"]
    assert abs(found["fresh"]["value"] - wins[value]) < 5 * found["fresh"]["stderr"]


def test_a_simulated_answer_is_reported_from_fresh_seeds():
    how = {"simulate": True, "games": 50_000, "seed": 1}
    tuned = fs.tune(TURN, {"scoring.singles.1": (50, 1000)}, {"expected": 300}, **how)
    searched = tuned.to_frame().set_index("scoring.singles.1").expected[tuned.value]
    exact = TURN.set({"scoring.singles.1": tuned.value}).solve().expected
    assert tuned.confirmed and tuned.achieved != searched
    assert abs(tuned.achieved - exact) < 4 * tuned.to_dict()["stderr"]


def test_a_weight_need_not_be_whole(tmp_path):
    game = fs.Farkle({"dice": [{"weights": [1, 1, 1, 1, 1, 1], "count": 2}]})
    tuned = fs.tune(game, {"dice.1.weights.1": (1, 4)}, {"expected": 100})
    assert tuned.value % 1 and tuned.achieved == pytest.approx(100, abs=0.1)
    tuned.save(tmp_path)
    assert fs.Farkle(tmp_path / "tuned.toml").solve().expected == pytest.approx(tuned.achieved)


def test_the_end_of_the_range_is_tried_though_the_step_passes_it():
    most = TURN.set({"scoring.singles.1": 500}).solve().expected
    assert fs.tune(TURN, {"scoring.singles.1": "0:500:300"}, {"expected": most - 1}).value == 500


def test_a_target_out_of_reach_is_an_answer(cli):
    command = [
        "tune",
        "farkle",
        "--set",
        "dice=3",
        "--vary",
        "turn.minimum=0:500",
        "--target",
        "expected=9000",
    ]
    found = cli.json(*command)
    assert (found["value"], found["achieved"], found["reached"]) == (None, None, False)
    assert found["nearest"] == {"value": 0, "achieved": pytest.approx(TURN.solve().expected)}
    assert found["method"] == "search" and "seems out of reach" in cli.text(*command)


def test_only_a_search_of_every_value_proves_a_target_out_of_reach():
    tuned = fs.tune(TURN, {"dice": (1, 4)}, {"expected": 9000})
    assert tuned.method == "exact" and "is out of reach: at all 4 values" in repr(tuned)


def test_a_tolerance_says_how_near_will_do():
    aim = TURN.solve().expected + 10
    ask = functools.partial(fs.tune, TURN, {"dice": (1, 6)}, {"expected": aim})
    assert [ask(tolerance=gap).value for gap in (None, 9, 11, "15%")] == [None, None, 3, 3]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--vary dice=2:2 --target expected=1", "range is empty"),
        ("--vary dice=2 --target expected=1", "a range looks like"),
        ("--vary dice=2:4 --target farkle=60", "0.6 or 60%"),
        ("--vary dice=2:4 --target expected", "the target"),
        ("--vary dice=2:4 --vary dice=3:5 --target expected=1", "twice"),
    ],
)
def test_bad_input(cli, arguments, words):
    assert words in cli.error("tune", "farkle", *arguments.split())


def test_two_rule_files_side_by_side(cli, tmp_path):
    for name, text in {"a": "dice = 3", "b": "dice = 3\n[turn]\nminimum = 300"}.items():
        (tmp_path / f"{name}.toml").write_text(text)
    found = cli.json("compare", "farkle", tmp_path / "a.toml", tmp_path / "b.toml")
    a, b = (game.solve().expected for game in (TURN, TURN.set({"turn.minimum": 300})))
    assert found["changes"] == [{"setting": "turn.minimum", "a": 0, "b": 300}]
    assert [found["rows"][0][key] for key in ("a", "b", "difference")] == pytest.approx(
        [a, b, b - a]
    )
    with pytest.raises(fs.InputError, match="different games"):
        fs.compare(TURN, fs.ShopGame())
