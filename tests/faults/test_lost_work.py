import json
import shutil

import pytest

import farkle_sim as fs
from farkle_sim.core.parsing.dates import read_date
from farkle_sim.games.yahtzee.logs.daily import Day
from farkle_sim.games.yahtzee.logs.terminal import play_day

from . import FILES


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    return {f: f.read_bytes() for f in folder.rglob("*") if f.is_file() and f.name != "lock"}


def refused(cli, folder, *command):
    before, message = contents(folder), cli.error(*command)
    assert contents(folder) == before
    return message


def test_a_lux_replay_keeps_the_other_games(cli, here):
    cli.text(
        "lux", "selfplay", "--white", "random", "--black", "random", "--games", 10, "--out", "g"
    )
    cli.run("lux", "replay", "g/games.json", "--game", 2, "--out", "g")
    assert len(json.loads((here / "g/games.json").read_text())["games"]) == 10


def test_a_lux_calibration_keeps_a_fit(cli, here):
    cli.text("lux", "fit", "--games", 40, "--rounds", 1, "--seed", 1, "--out", "fit")
    message = refused(cli, here, "lux", "calibrate", "--games", 4, "--out", "fit")
    assert "evaluation.toml" in message
    fit = (here / "fit/evaluation.toml").read_bytes()
    cli.text(
        "lux", "calibrate", "--evaluation", "fit/evaluation.toml", "--games", 4, "--out", "fit"
    )
    assert (here / "fit/evaluation.toml").read_bytes() == fit


def test_a_catalog_is_not_written_over(cli, here):
    shutil.copy(FILES / "dice.csv", here)
    assert "reads it" in refused(
        cli, here, "loadout", "dice", "--catalog", "dice.csv", "--out", "."
    )


def test_a_report_keeps_its_rule_file_and_a_page_of_the_users(cli, here):
    (here / "site/combat").mkdir(parents=True)
    (here / "site/combat/rules.toml").write_text(fs.Combat().rules.to_toml())
    rules = "--rules", "site/combat/rules.toml", "--set", "enemy.health=20"
    assert "rules.toml" in refused(cli, here, "report", *rules, "--out", "site")
    (here / "site/index.html").write_text("<h1>My game</h1>")
    assert "index.html" in refused(cli, here, "report", "--only", "yahtzee", "--out", "site")


def test_a_tuning_that_fails_leaves_no_old_answer(cli, here):
    command = "tune", "farkle", "--vary", "scoring.straight=0:5000", "--out", "t", "--target"
    cli.text(*command, "expected=590")
    answer = (here / "t/tuned.toml").read_text()
    cli.text(*command, "expected=9000")
    assert not (here / "t/tuned.toml").exists()
    assert [file.read_text() for file in here.rglob("tuned-*.toml")] == [answer]


def test_a_restart_keeps_a_file_that_is_no_journal(cli, here):
    (here / "sweep.jsonl").write_text('{"my": "data"}\n')
    command = "sweep", "farkle", "--vary", "dice=2", "--restart", "--out", "."
    assert "not a sweep's journal" in refused(cli, here, *command)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_two_terminals_on_one_daily_yahtzee_leave_a_log_that_resumes(here, encoding):
    day, log = Day(fs.Yahtzee()._solver.card, read_date("2026-03-14"), ""), here / "log.txt"

    def play(*lines):
        typed = iter([*lines, "quit"])
        return play_day(day, log, lambda prompt: next(typed), lambda text: None)

    def after_the_other_terminal(prompt):
        play("ones")
        return "twos"

    play("chance")
    log.write_bytes(log.read_text().encode(encoding))
    with pytest.raises(fs.InputError, match="another terminal"):
        play_day(day, log, after_the_other_terminal, lambda text: None)
    boxes = [event.box for event in play("threes").events if event.kind == "box"]
    assert boxes == ["chance", "ones", "threes"]


def test_a_sweep_notices_an_edit_to_any_file_that_its_strategy_opens(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(
        "import functools\n"
        "@functools.cache\n"
        "def limit(name): return int(open(f'{name}.txt').read())\n"
        "def play(state):\n"
        "    keep = state.keeps[0]\n"
        "    return keep.bank() if keep.points >= limit('careful') else keep.roll()\n"
    )
    found = []
    for limit in ("50", "200"):
        (tmp_path / "careful.txt").write_text(limit)
        sweep = "sweep", "farkle", "--strategy", "mine.py:play", "--vary", "dice=2", "--out", "out"
        found.append(cli.json(*sweep)["rows"][0]["expected"])
    assert found[0] != found[1]


def test_an_answer_under_other_rules_goes_once_it_loses_a_file(cli, tmp_path):
    cli.text("solve", "--dice", 2, "--out", tmp_path)
    cli.text("evaluate", "--strategy", "bank-at-300", "--dice", 3, "--out", tmp_path)
    assert {file.stem for file in tmp_path.glob("[a-z]*")} == {"turn-scores"}


def test_a_restart_that_is_refused_keeps_the_journal(cli, tmp_path):
    cli.text("sweep", "farkle", "--vary", "dice=1,2", "--out", tmp_path)
    (tmp_path / "sweep.csv").write_text("mine")
    journal = (tmp_path / "sweep.jsonl").read_text()
    assert "edited" in cli.error(
        "sweep", "farkle", "--vary", "dice=3", "--restart", "--out", tmp_path
    )
    assert (tmp_path / "sweep.jsonl").read_text() == journal
