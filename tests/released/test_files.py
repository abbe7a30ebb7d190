"""Every file under `files` was written by release 0.1.0, and must open whole. Never edit one."""

import json
import shlex
import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import farkle_sim as fs
from farkle_sim.lab.points.grid import flattened

FILES = Path(__file__).parent / "files"
SWEEP = "sweep farkle --rules zilch --vary turn.minimum=300,600,1000"
TUNE = "tune farkle --vary scoring.straight=0:5000 --target expected="
SELFPLAY = "lux selfplay --white greedy --black random --games 3 --seed "


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FILES, tmp_path / "stored")


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        (fs.Farkle, "farkle.toml"),
        (fs.Farkle, "tune/tuned.toml"),
        (fs.Yahtzee, "yahtzee.toml"),
        (fs.Combat, "combat.toml"),
        (fs.Lux, "lux.toml"),
    ],
)
def test_a_rule_file_keeps_every_setting(kind, file):
    written = dict(flattened(tomllib.loads((FILES / file).read_text())))
    read = dict(flattened(tomllib.loads(kind(FILES / file).rules.to_toml())))
    written.pop("match.poorer_keeps", None)
    assert written.items() <= read.items()


@pytest.mark.parametrize("switch", ["true", "false"])
def test_poorer_keeps_is_read_and_changes_nothing(switch, stored):
    file = stored / "farkle.toml"
    file.write_text(file.read_text().replace("poorer_keeps = false", f"poorer_keeps = {switch}"))
    assert fs.Match(file).rules == fs.Match(FILES / "farkle.toml").rules


def test_saved_lux_games_replay_to_their_ends():
    games = json.loads((FILES / "games/games.json").read_text())["games"]
    for number, game in enumerate(games, 1):
        replay = fs.Lux.replay(FILES / "games/games.json", number)
        assert replay.winner and len(replay.positions) == len(game["turns"]) + 1


def test_a_lux_evaluation_keeps_every_weight():
    file = FILES / "fit/evaluation.toml"
    assert (
        fs.Search(evaluation=file).evaluation.weights == tomllib.loads(file.read_text())["weights"]
    )


def test_a_yahtzee_log_is_the_game_that_was_played():
    read = fs.Yahtzee().review(FILES / "log-2026-03-14.txt")
    assert read.to_dict() == fs.Yahtzee().daily("2026-03-14", "par", salt="club").to_dict()


def test_a_sweep_goes_on_from_all_its_points(cli, stored):
    for _ in range(2):
        status, _, said = cli.run(*shlex.split(SWEEP), "--out", stored / "sweep")
        assert status == 0 and said.startswith("0 points, after 3 already done")
        pd.testing.assert_frame_equal(
            *(pd.read_csv(f / "sweep/sweep.csv") for f in (stored, FILES))
        )


def test_a_match_sweep_does_only_its_wrong_point_again(cli, stored):
    sets = "--set match.target=2000 --set match.opening=500"
    command = f"sweep match {sets} --vary match.ending=immediate,final-round --json"
    _, out, said = cli.run(*shlex.split(command), "--out", stored / "match-sweep")
    assert said.startswith("1 point, after 1 already done")
    chances = [row["first_player"] for row in json.loads(out)["rows"]]
    assert chances == pytest.approx([0.57218523, 0.56031749], abs=1e-8)


@pytest.mark.parametrize(
    ("command", "folder", "changed"),
    [
        (TUNE + "600", "tune", "tuned.toml"),
        (TUNE + "9000", "tune", "tuned.toml"),
        (SELFPLAY + "2", "games", "games.json"),
        ("lux fit --games 40 --rounds 1 --seed 2", "fit", "evaluation.toml"),
    ],
)
def test_a_command_runs_again_into_its_old_folder(cli, stored, command, folder, changed):
    old = (FILES / folder / changed).read_bytes()
    cli.text(*shlex.split(command), "--out", stored / folder)
    holders = [f for f in (stored / folder).rglob("*.*") if f.is_file() and f.read_bytes() == old]
    assert [file.parent.name for file in holders] == ["earlier"]


def test_an_old_lux_fit_is_kept_from_another_command(cli, stored):
    assert "evaluation.toml" in cli.error("lux", "calibrate", "--games", 4, "--out", stored / "fit")
