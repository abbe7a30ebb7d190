import pytest

FILE = """
[hero]
health = 25
dice = 5
rolls = 3
tools = [{ name = "=[red]$x^$", alike = 3, times = 2 }, { run = 4, times = 3 }]
[enemy]
health = 150
attacks = [10]
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "fight.toml").write_text(FILE)
    return tmp_path / "fight.toml"


def test_solve_simulate_and_advise(cli, file):
    solved = cli.json("combat", "solve", file)
    assert (solved["method"], solved["win"]) == ("exact", pytest.approx(0.1703899502))
    assert sum(solved["damage"].values()) == pytest.approx(1)
    played = cli.json("combat", "simulate", "--rules", file, "--games", "1e4", "--seed", 1)
    assert abs(played["win"] - solved["win"]) < 4 * played["stderr"]
    opening = solved["openings"][0]
    advice = cli.json("combat", "advise", file, *opening["roll"].split())
    assert (advice["hold"], advice["win"]) == (opening["hold"], pytest.approx(opening["win"]))
    assert "=[red]$x^$" in cli.text("combat", "solve", file)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve --set enemy.armour=999 --set enemy.attacks=0", "cannot end"),
        ("solve --enemy dragon", "unknown enemy"),
        ("advise 1 2 3 4 9", "die 5: its faces are"),
        ("advise 12345 --set hero.draw=deck", "say which is active"),
        ("advise 12345 --set hero.draw=deck --turn 2 --tool 1 --used 1", "already been drawn"),
        ("advise 12345 --health 61", "from 1 to 60"),
        ("run --strategy clever", "choose from outlook"),
    ],
)
def test_bad_input(cli, line, message):
    assert message in cli.error("combat", *line.split())


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("solve", "differences.png"),
        ("simulate --strategy steady --games 9", "damage.png"),
        ("craft --face ember --face 7", "crafts.png"),
        ("run --games 4 --seed 1", "rewards.png"),
    ],
)
@pytest.mark.halved
def test_files_are_written(cli, file, tmp_path, line, name):
    assert "win" in cli.json("combat", *line.split(), file, "--out", tmp_path)
    assert (tmp_path / name).stat().st_size
    assert not any("\n=" in table.read_text() for table in tmp_path.glob("*.csv"))
