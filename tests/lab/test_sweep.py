import errno
import itertools
import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import farkle_sim as fs
from farkle_sim.lab.games import adapter_of
from farkle_sim.lab.measures.base import Effort
from farkle_sim.lab.points import measurer
from farkle_sim.lab.points.grid import ParameterGrid

TURN = fs.Farkle().set({"dice": 3})
VARY = {"scoring.singles.1": "50:300:50"}
HOW = {"simulate": True, "games": 2000, "seed": 4, "workers": 1}


@pytest.fixture
def measured(monkeypatch):
    """The points that have been worked out."""
    points, figures = [], measurer.Measurer._figures
    monkeypatch.setattr(
        measurer.Measurer, "_figures", lambda b, at: points.append(at) or figures(b, at)
    )
    return points


def test_each_point_is_that_of_the_solver():
    vary = {"dice": [2, 3], "turn.must_keep_all": None, "turn.minimum": "0:200:200"}
    frame = fs.sweep(TURN, vary, "expected,farkle").to_frame()
    points = list(itertools.product([2, 3], [False, True], [0, 200]))
    assert list(frame[list(vary)].itertuples(index=False, name=None)) == points
    for point, row in zip(points, frame.itertuples(), strict=True):
        best = TURN.set(dict(zip(vary, point, strict=True))).evaluate("optimal")
        assert (row.expected, row.farkle) == pytest.approx((best.expected, best.farkle))
        assert (row.expected_method, row.expected_stderr) == ("exact", 0)


def test_simulated_points_share_their_seed_and_have_intervals():
    swept = fs.sweep(TURN, VARY, **HOW)
    for row in swept.rows:
        alone = TURN.set({"scoring.singles.1": row["scoring.singles.1"]})
        run = alone.simulate(turns=2000, seed=4)
        assert (row["expected"], row["expected_low"]) == (run.mean, run.interval[0])
    assert fs.sweep(TURN, VARY, **HOW | {"workers": 3}).rows == swept.rows


@given(st.integers(0, 40), st.integers(0, 40), st.integers(1, 9))
def test_a_range_of_decimals_keeps_its_end(low, width, step):
    text = f"{(low + 1) / 100}:{(low + width + 1) / 100}:{step / 100}"
    values = ParameterGrid(adapter_of("lux", Effort(0)), {"light": text}).axes["light"]
    assert values == [n / 100 for n in range(low + 1, low + width + 2, step)]


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("100, 200;300", [100, 200, 300]),
        ("300:100:-100", [300, 200, 100]),
        ("1,000:2,000:500", [1000, 1500, 2000]),
        ("1e3,1_500", [1000, 1500]),
        (range(50, 200, 50), [50, 100, 150]),
        ([50, 50], [50]),
    ],
)
def test_values_as_people_type_them(typed, values):
    assert ParameterGrid(adapter_of(TURN, Effort(0)), {"Turn.Minimum": typed}).axes == {
        "turn.minimum": values
    }


def test_a_journal_cut_at_any_byte_resumes_with_nothing_lost_or_done_twice(tmp_path, measured):
    whole = fs.sweep(TURN, VARY, folder=tmp_path, **HOW).rows
    journal = tmp_path / "sweep.jsonl"
    text = journal.read_text()
    ends = [end for end, letter in enumerate(text) if letter == "\n"]
    for size in (0, 7, ends[0] - 9, ends[0], ends[2] - 1, ends[2], ends[2] + 1, len(text)):
        journal.write_text(text[:size])
        measured.clear()
        assert fs.sweep(TURN, VARY, folder=tmp_path, **HOW).rows == whole
        assert len(measured) == len(whole) - sum(end <= size for end in ends[1:])
        measured.clear()
        assert fs.sweep(TURN, VARY, folder=tmp_path, **HOW).rows == whole and not measured


def test_with_no_folder_or_seed_an_interrupted_sweep_still_resumes(monkeypatch, measured):
    figures, how = measurer.Measurer._figures, HOW | {"seed": None}

    def three(self, at):
        if len(measured) == 3:
            raise KeyboardInterrupt
        return figures(self, at)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(measurer.Measurer, "_figures", three)
        fs.sweep(TURN, VARY, **how)
    resumed = fs.sweep(TURN, VARY, **how)
    assert len(measured) == 6
    assert resumed.rows == fs.sweep(TURN, VARY, **how | {"seed": resumed.seed}).rows


@pytest.mark.parametrize(
    ("game", "vary", "how", "named"),
    [
        (TURN, VARY, {"seed": 5}, "seed was 4"),
        (TURN, VARY, {"games": 3000}, "games was 2000"),
        (TURN, {"scoring.singles.1": "50:350:50"}, {}, "vary"),
        (TURN.set({"turn.minimum": 100}), VARY, {}, "turn.minimum was 0"),
    ],
)
def test_a_resume_with_changed_settings_is_refused(tmp_path, game, vary, how, named):
    fs.sweep(TURN, VARY, folder=tmp_path, **HOW)
    kept = (tmp_path / "sweep.jsonl").read_bytes()
    with pytest.raises(fs.InputError, match=named):
        fs.sweep(game, vary, folder=tmp_path, **HOW | how)
    assert (tmp_path / "sweep.jsonl").read_bytes() == kept
    again = fs.sweep(game, vary, folder=tmp_path, restart=True, **HOW | how)
    assert again.rows == fs.sweep(game, vary, **HOW | how).rows


def test_the_points_of_another_sweep_in_the_same_file_do_not_count(tmp_path):
    ours = fs.sweep(TURN, VARY, folder=tmp_path / "a", **HOW).rows
    fs.sweep(TURN.set({"dice": 2}), VARY, folder=tmp_path / "b", **HOW)
    with (tmp_path / "a" / "sweep.jsonl").open("a") as journal:
        journal.write((tmp_path / "b" / "sweep.jsonl").read_text())
    assert fs.sweep(TURN, VARY, folder=tmp_path / "a", **HOW).rows == ours


def test_a_combat_file_with_only_a_run_has_an_enemy_to_vary():
    enemy = {"health": 60, "attacks": [10]}
    game = fs.Combat({"hero": {"health": 25}, "run": {"enemies": [enemy]}})
    alone = fs.Combat({"hero": {"health": 25}, "enemy": enemy | {"health": 70}})
    (row,) = fs.sweep(game, {"enemy.health": [70]}).rows
    assert 0 < row["win"] == pytest.approx(alone.solve().win)
    assert alone.set({"run.heal": 1}).rules.run_played.enemies == alone.rules.run_played.enemies


def test_a_full_disk_keeps_the_finished_points(tmp_path, monkeypatch, measured):
    opened = Path.open

    def filling(path, mode="r", **how):
        if mode == "ab" and len(measured) > 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, mode, **how)

    with monkeypatch.context() as patch, pytest.raises(fs.InputError, match=r"No space.*kept"):
        patch.setattr(Path, "open", filling)
        fs.sweep(TURN, VARY, folder=tmp_path, **HOW)
    measured.clear()
    assert len(fs.sweep(TURN, VARY, folder=tmp_path, **HOW).rows) == 6 and len(measured) == 4


def test_a_journal_of_format_1_still_opens(tmp_path, measured):
    (tmp_path / "sweep.jsonl").write_bytes((Path(__file__).parent / "sweep-1.jsonl").read_bytes())
    rows = fs.sweep(TURN, VARY, folder=tmp_path).rows
    assert len(measured) == 2
    fresh = fs.sweep(TURN, VARY).rows
    assert [row["expected"] for row in rows] == pytest.approx([row["expected"] for row in fresh])


def test_a_point_with_no_figure_says_why_and_spares_the_rest():
    rows = fs.sweep(TURN, {"scoring.singles.2": [0, 50]}).rows
    endless = TURN.set({f"scoring.singles.{face}": 50 for face in (3, 4, 6)})
    data = fs.sweep(endless, {"scoring.singles.2": [0, 50]}).to_dict()["rows"]
    assert all(row["expected"] for row in (*rows, data[0]))
    assert (data[1]["expected"], data[1]["expected_method"]) == (None, "unbounded")
    assert data[1]["note"]


def test_a_plan_file_is_the_same_as_options(cli, tmp_path):
    (tmp_path / "mine.toml").write_text("dice = 3")
    plan = (
        'game = "Farkle"\nrules = "mine.toml"\nmeasure = "farkle"\n[vary]\nturn.minimum = [0, 300]'
    )
    (tmp_path / "plan.toml").write_text(plan)
    options = [
        "sweep",
        "farkle",
        "--set",
        "dice=3",
        "--vary",
        "turn.minimum=0,300",
        "--measure",
        "farkle",
    ]
    status, out, err = cli.run("sweep", tmp_path / "plan.toml", "--json", "--out", tmp_path)
    assert (status, json.loads(out)["rows"]) == (0, cli.json(*options)["rows"])
    assert err.startswith("2 points: about")
    assert list(pd.read_csv(tmp_path / "sweep.csv")["turn.minimum"]) == [0, 300]
    assert (tmp_path / "farkle.png").exists()


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('measure = "farkle"\nmeasures = ["expected"]\n[vary]\ndice = [2]', "measures"),
        ('[vary]\nturn.minimum = [0]\n"turn.minimum" = [300]', "turn.minimum"),
        ('[vary]\ndice = [2]\n[set]\nturn.minimum = 0\n"Turn.Minimum" = 300', "turn.minimum"),
    ],
)
def test_a_plan_that_says_one_thing_twice_is_refused(cli, tmp_path, text, key):
    (tmp_path / "plan.toml").write_text(f'game = "farkle"\n{text}')
    status, _, err = cli.run("sweep", tmp_path / "plan.toml")
    assert status == 2
    assert f"{key!r} is given twice" in err


def test_two_settings_make_a_heat_map():
    swept = fs.sweep(TURN, {"dice": [1, 2, 3], "turn.minimum": [0, 200]})
    cells = swept.to_frame().pivot(index="turn.minimum", columns="dice", values="expected")
    assert (swept.plot().images[0].get_array() == cells.to_numpy()).all()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("shop --vary shop.prise=1,2", "prices.multiplier"),
        ("farkle --vary shop.banks=1,2", "no bearing on farkle"),
        ("farkle --vary dice=2,3 --measure fun", "expected, farkle, long_run"),
        ("farkle", "the grid is empty"),
        ("farkle --vary dice=", "the grid is empty"),
        ("farkle --vary dice=5:2:1", "the grid is empty"),
        ("farkle --vary dice=2:5:0", "step is 0"),
        ("farkle --vary turn.minimum=0:1e12:1", "at most 100,000"),
        ("farkle --vary turn.minimum=0:999:1 --vary scoring.straight=0:999:1", "over 100,000"),
        ("farkle --vary turn.minimum=1,000", "part of a number"),
        ("farkle --vary turn.minimum=1,500,2,500", "part of a number"),
        ("lux --vary light=0,4;0,5", "part of a number"),
        ("farkle --set dice=[{weights=[2,1,1,1,1,1]}] --vary dice=4,5", "dice.{N.weights"),
        ("farkle --vary dice=1,99", "dice"),
        ("farkle --vary dice=2 --vary Dice=3", "twice"),
        ("farkle --vary dice=2,3 --strategy wild", "unknown strategy"),
        ("farkle --vary dice=2,3 --simulate --games 1e13 --vary turn.minimum=0:999:1", "limit"),
        ("chess --vary dice=2,3", "unknown game"),
    ],
)
def test_bad_input(cli, arguments, words):
    status, out, err = cli.run("sweep", *arguments.split())
    assert (status, out) == (2, "") and words in err
