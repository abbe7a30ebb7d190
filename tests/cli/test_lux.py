import io

import pytest

FEN = "7k/7p/8/8/8/8/4P3/K7 w"


def test_turns_perft_and_odds(cli):
    assert cli.json("lux", "turns", FEN, "--roll", "LL")["turns"] == ["e2e3", "e2e4 e4e5"]
    assert cli.json("lux", "perft", *f"{FEN} - - 0 1".split(), "--depth", "2")["nodes"] == 875
    assert cli.json("lux", "odds", "7k/7p/8/8/8/8/8/KN6 w", "--within", "3")["win"] == "1/16"


def test_unfinished_games_are_counted_apart(cli):
    players = "--white", "random", "--black", "random"
    run = cli.json("lux", "selfplay", *players, "--games", "1e3", "--set", "max_turns=30")
    assert run["white_wins"] + run["black_wins"] + run["unfinished"] == pytest.approx(1)
    assert 0.5 < run["unfinished"] < 0.9 and run["stderr"] > 0


def test_a_person_plays_and_the_game_replays(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("e9\nturns\nhint\na1a2\ne2e8\n"))
    start, dice = "4k3/p7/8/8/8/8/4R3/K7 w", ("--set", "light=1")
    status, out, err = cli.run("lux", "play", start, *dice, "--out", tmp_path)
    assert status == 0 and "White wins in 1 turn" in out
    assert all(words in err for words in ("one or two moves", "100.00%", "stands on Shadow"))
    assert cli.json("lux", "replay", tmp_path / "games.json")["ending"] == "king captured"


def test_leaving_a_game_keeps_it(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    found = cli.json("lux", "play", "--side", "black", "--against", "greedy")
    assert (found["ending"], len(found["turns"])) == ("unfinished", 1)


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("turns --roll LS", "turns.csv"),
        ("analyse --depth 1", "turns.csv"),
        ("selfplay --white mine.py:first --black greedy --games 4", "games.json"),
        ("tournament random greedy --games 10", "pairs.png"),
        ("balance random --games 10", "balance.png"),
        ("calibrate --games 2", "calibration.png"),
    ],
)
@pytest.mark.halved
def test_files_are_written(cli, command, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def first(position):\n    return position.actions[0]")
    assert cli.text("lux", *command.split(), "--set", "name='=$\\frac$ [red]'", "--out", "out")
    assert (tmp_path / "out" / file).stat().st_size


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("turns 8/8 w --roll LS", "8 ranks"),
        ("turns --roll LX", "a roll is"),
        ("selfplay --white gready", "did you mean 'greedy'"),
        ("selfplay --white search:dept=3", "did you mean 'depth'"),
        ("selfplay --white search:depth=x", "whole number"),
        ("selfplay --set light=2", "light"),
        ("selfplay --rules zilch", "unknown preset"),
        ("replay missing.json", "cannot read"),
    ],
)
def test_bad_input(cli, command, words):
    assert words in cli.error("lux", *command.split())


def test_a_rival_that_returns_nothing_is_named(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def idle(position):\n    pass")
    assert "idle at <" in cli.error(
        "lux", "play", "--side", "b", "--against", f"{tmp_path}/mine.py:idle"
    )
