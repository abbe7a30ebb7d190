"""Several settings, several targets and several players."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import farkle_sim as fs
from farkle_sim.lab.points.measurer import Measurer

TURN = fs.Farkle().set({"dice": 3})
VARY = {"scoring.singles.1": (50, 400), "turn.minimum": (0, 600)}
TARGETS = {"expected@novice": (200, 215), "farkle@expert": "70%:75%"}


def test_every_target_is_met_by_the_rules_that_are_saved(tmp_path):
    tuned = fs.tune(TURN, VARY, TARGETS, seed=1)
    tuned.save(tmp_path)
    game = fs.Farkle(tmp_path / "tuned.toml")
    assert tuned.reached and not tuned.trade_off
    assert 200 <= game.evaluate("novice").expected <= 215
    assert 0.7 <= game.evaluate("expert").farkle <= 0.75


def test_targets_that_conflict_show_what_each_costs():
    targets = {"expected@novice": "200:", "expected@expert": ":150"}
    tuned = fs.tune(TURN, VARY, targets, seed=1, points=80)
    assert not tuned.reached and "seem to conflict" in repr(tuned)
    assert sorted(choice["gives_up"] for choice in tuned.trade_off) == [
        [n] for n in sorted(targets)
    ]
    for choice in tuned.trade_off:
        game = TURN.set(choice["values"])
        assert choice["achieved"]["expected@novice"] == game.evaluate("novice").expected


def test_a_search_that_was_stopped_goes_on_where_it_was(tmp_path, monkeypatch):
    targets, measure, calls = {"expected": "9000:", "farkle": ":0.5"}, Measurer.__call__, []

    def counted(self, changes):
        calls.append(changes)
        if len(calls) == 25:
            raise KeyboardInterrupt
        return measure(self, changes)

    def tuned(**how):
        return fs.tune(TURN, VARY, targets, points=60, workers=1, **how).to_dict()

    monkeypatch.setattr(Measurer, "__call__", counted)
    with pytest.raises(KeyboardInterrupt):
        tuned(folder=tmp_path)
    resumed = tuned(folder=tmp_path)
    assert len(calls) <= len(resumed["tried"]) + 2
    assert json.loads((tmp_path / "tune.jsonl").read_text().splitlines()[0])["format"] == 1
    assert resumed == tuned(seed=resumed["seed"])


def test_a_search_is_the_same_on_any_executor():
    with ThreadPoolExecutor(2) as threads, fs.running_on(threads):
        far = fs.tune(TURN, VARY, TARGETS, seed=1)
    assert far.to_dict() == fs.tune(TURN, VARY, TARGETS, seed=1, workers=1).to_dict()


def test_a_sweep_takes_players_their_numbers_and_ratios():
    swept = fs.sweep(
        TURN, {"player.caution": [0, 1]}, "expected/expected@optimal", strategy="novice"
    )
    for row in swept.rows:
        own = TURN.evaluate(f"novice:caution={row['player.caution']}").expected
        assert row["expected/expected@optimal"] == pytest.approx(own / TURN.solve().expected)


def test_a_comparison_is_made_for_a_player(cli):
    (row,) = cli.json("compare", "farkle", "zilch", "kcd", "--measure", "expected@novice")["rows"]
    assert row["b"] == pytest.approx(fs.Farkle("kcd").evaluate("novice").expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--vary dice=2:4 --target expected@novise=1:2", "novice"),
        ("--vary dice=2:4 --target farkle=20:30", "share"),
        ("--vary dice=2:4 --target expected=1:2:3", "range"),
        ("--vary player.noise=0:1 --target expected=1:2 --strategy optimal", "no numbers"),
        ("--vary player.noize=0:1 --target expected=1:2 --strategy novice", "noise"),
    ],
)
def test_a_bad_target_or_setting_is_refused(cli, options, cause):
    assert cause in cli.error("tune", "farkle", *options.split())


def test_a_narrow_range_is_met_in_finer_steps():
    tuned = fs.tune("farkle", {"scoring.three_pairs": (0, 3000)}, {"expected": "580:581"}, seed=1)
    assert tuned.reached and 1000 < tuned.values["scoring.three_pairs"] < 1050
