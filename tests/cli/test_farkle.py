import json
import signal
import subprocess
import sys

import pytest

import farkle_sim as fs


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)


@pytest.mark.parametrize("dice", [["1", "1", "5"], ["1,1,5"], ["115"], ["1, 1", "5"]])
def test_score(cli, dice):
    answer = cli.json("score", *dice)
    assert answer["points"] == 250
    assert answer["keeps"][0] == {"keep": [1, 1, 5], "points": 250, "dice_left": 6, "hot": True}


def test_odds(cli):
    answer = cli.json("odds", "--dice", "3", "--samples", "1e5", "--seed", "1")
    assert [row["farkle"] for row in answer["table"]] == ["2/3", "4/9", "5/18"]
    assert answer["farkle"] == "5/18" and answer["mean_score"] == pytest.approx(86.8055556)
    assert abs(answer["sampled_farkle"] - 5 / 18) < 4 * answer["stderr"] < 0.01


def test_weights_for_all_dice_or_for_each(cli):
    assert cli.json("odds", "--dice", "2", "--weights", "5,1,1,1,1,1")["farkle"] == "4/25"
    each = "--weights", "5,1,1,1,1,1", "--weights", "1 1 1 1 1 1"
    assert cli.json("odds", *each)["farkle"] == "4/15"


def test_solve(cli):
    answer = cli.json("solve", "--rules", "zilch")
    assert answer["bank_at"] == [350, 300, 450, 1050, 3150, None]
    assert answer["long_run"] == pytest.approx(620.8547, abs=1e-4)
    assert answer["rules"] == fs.Farkle("zilch").rules.to_dict()
    assert "623.02 points a turn" in cli.text("solve", "--rules", "zilch")
    assert cli.json("solve", "--reach", "50")["chance"] == pytest.approx(211 / 216)


def test_unbounded_is_an_answer(cli):
    answer = cli.json("solve", "--weights", "1,0,0,0,0,0")
    assert (answer["method"], answer["expected"]) == ("unbounded", None)


def test_advise(cli):
    answer = cli.json("advise", "155", "--turn-score", "1_000")
    assert (answer["keep"], answer["action"]) == ([1, 5, 5], "roll")
    assert answer["alternatives"][0]["cost"] == pytest.approx(answer["value"] - 1200)
    assert cli.json("advise", "234")["action"] == "farkle"


@pytest.mark.parametrize("turns", ["100000", "100_000", "1e5", "100,000", "0.1e6"])
def test_simulate(cli, turns):
    answer = cli.json("simulate", "--strategy", "optimal", "--turns", turns, "--seed", "9")
    assert answer == fs.Farkle().simulate(turns=10**5, seed=9).to_dict()


def test_a_strategy_from_a_file(cli, tmp_path):
    file = tmp_path / "mine.py"
    (tmp_path / "my_habits.py").write_text("def timid(s):\n    return s.keeps[0].bank()")
    file.write_text("from my_habits import timid\nbroken = lambda s: 1 / 0")
    assert cli.json("evaluate", "--strategy", f"{file}:timid")["expected"] == pytest.approx(426.794)
    slow = cli.json("simulate", "--strategy", f"{file}:timid", "--impure", "--turns", "50")
    assert (slow["strategy"], slow["turns"]) == ("timid", 50)
    assert "did you mean 'timid'" in cli.error("simulate", "--strategy", f"{file}:timd")
    assert "ZeroDivisionError" in cli.error("simulate", "--strategy", f"{file}:broken")


def test_rules(cli, tmp_path):
    assert cli.json("rules")["presets"] == fs.Farkle.presets()
    assert all(preset in cli.text("rules") for preset in fs.Farkle.presets())
    changes = ["scoring.singles=100,0,0,0,75,0", "match.ending=final-round", "turn.minimum=1e3"]
    (tmp_path / "a.toml").write_text(cli.text("rules", "kcd", *(f"--set={c}" for c in changes)))
    saved = cli.json("rules", tmp_path / "a.toml")
    assert (saved["turn"]["minimum"], saved["match"]["ending"]) == (1000, "final-round")
    assert cli.json("score", "5", "--rules", tmp_path / "a.toml")["points"] == 75


COMMANDS = {
    "score 115": ["keeps.csv"],
    "odds --samples 1000": ["groups.csv", "odds.csv", "odds.png", "roll-scores.png"],
    "solve": ["banking.png", "thresholds.csv", "turn-scores.csv", "turn-scores.png"],
    "solve --reach 900": ["reach.csv", "reach.png"],
    "advise 115": ["choices.csv"],
    "evaluate --strategy bank-at-300": ["turn-scores.csv", "turn-scores.png"],
    "simulate --turns 1000": ["simulated-scores.csv", "simulated-scores.png"],
    "card": ["card.html", "keeps.csv"],
}


@pytest.mark.parametrize("command", COMMANDS)
def test_files_are_written_and_a_name_stays_text(cli, command, tmp_path):
    name = r"<b>[/red] $\oops$"
    text = cli.text(*command.split(), "--set", f"name='{name}'", "--out", tmp_path)
    assert name in text
    assert {file.name for file in tmp_path.iterdir()} >= set(COMMANDS[command])
    assert all("<b>" not in page.read_text() for page in tmp_path.glob("*.html"))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "rules",
    [
        ["--weights", "1,0,0,0,1,0"],
        ["--set", "scoring.singles=0,0,0,0,0,0", "--set", "scoring.triples=0,0,0,0,0,0"],
        ["--rules", "zilch", "--set", "dice=[{count=2}, {weights=[2,1,1,1,1,1]}]"],
    ],
    ids=["unbounded", "barren", "unlike"],
)
@pytest.mark.halved
def test_every_command_copes_with_odd_rules(cli, command, rules, tmp_path):
    if command.startswith("score") and rules[0] == "--weights":
        rules = ["--set", "scoring.singles=1,1,1,1,1,1"]
    arguments = *command.split(), *rules, "--set", "turn.minimum=120"
    arguments += ("--dice", "3") if "--set" in rules[:1] and "score" not in command else ()
    assert cli.json(*arguments, "--out", tmp_path)["rules"]["turn"]["minimum"] == 120
    assert "with changes" in cli.text(*arguments)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve --rules zlich", "did you mean 'zilch'"),
        ("solve --rules missing.toml", "cannot read missing.toml"),
        ("solve --set scoring.strait=5", "did you mean 'straight'"),
        ("solve --set scoring.straight", "looks like"),
        ("solve --set scoring.straight=-5", "at least 0"),
        ("solve --set scoring.straight=nan", "finite"),
        ("solve --set scoring.straight=lots", "whole number"),
        ("solve --dice 21", "from 1 to 20"),
        ("solve --reach 1e12", "too large"),
        ("score 117", "'7' is not a face"),
        ("score " + "1" * 21, "1 to 20 dice"),
        ("advise 1111111", "the set has 6"),
        ("advise 1 --turn-score -50", "turn score"),
        ("advise 1 --farkles 3", "from 0 to 2"),
        ("odds --weights 1,2,3", "6 numbers"),
        ("odds --weights 1,1,1,1,1,-1", "at least 0"),
        ("odds --samples 0", "samples"),
        ("simulate --turns 1.5", "whole number"),
        ("simulate --turns nan", "whole number"),
        ("simulate --precision nan", "precision"),
        ("simulate --strategy mine.py", "name the function"),
    ],
)
def test_bad_input(cli, command, cause):
    assert cause in cli.error(*command.split())


@pytest.mark.parametrize("command", ["solve", "report"])
def test_a_folder_that_cannot_be_written(cli, command, tmp_path):
    (tmp_path / "file").write_text("mine")
    for out in (tmp_path / "file", tmp_path / "file" / "below"):
        assert "cannot write" in cli.error(command, "--out", out)
    assert (tmp_path / "file").read_text() == "mine"


def test_help_imports_nothing_heavy():
    imports = python("-X", "importtime", "-m", "farkle_sim", "--help").stderr
    assert "typer" in imports
    assert not any(name in imports for name in ("numba", "numpy", "pandas", "matplotlib"))


def test_a_seed_gives_the_same_result_in_another_process():
    out = python("-m", "farkle_sim", "simulate", "--seed", "3", "--json").stdout
    assert json.loads(out) == fs.Farkle().simulate(seed=3).to_dict()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_long_run_quietly():
    script = (
        "import os, signal, threading, farkle_sim.cli as cli, farkle_sim as fs\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "fs.Farkle().simulate(turns=1)\n"
        "threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()\n"
        "cli.run(['simulate', '--turns', '1e13'])"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=300)
    assert run.returncode == 128 + signal.SIGINT and b"Traceback" not in run.stderr
