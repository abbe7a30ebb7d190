import pytest

SMALL = "--set", "shop.turn_limit=4", "--set", "shop.banks=2"


def test_solve_and_simulate(cli):
    assert cli.json("shop", "solve", *SMALL)["expected"] == pytest.approx(2602.743707)
    run = cli.json("shop", "simulate", "--games", "1e4", "--seed", "1", *SMALL)
    assert abs(run["mean"] - 2602.743707) < 4 * run["stderr"]


def test_a_shopping_list(cli):
    strategy = "--strategy", "bank-at-300", "--buy", "multiplier,extra_die", *SMALL
    run = cli.json("shop", "simulate", "--seed", "1", *strategy)
    assert run["exact"] == cli.json("shop", "evaluate", *strategy)["expected"]
    assert run["purchases"]["multiplier"] > 0 == run["purchases"]["insurance"]


def test_advise(cli):
    state = "--total", "2400", "--banks", "2", "--turns-left", "3", "--held", "2x Multiplier"
    visit = cli.json("shop", "advise", *state, *SMALL)
    assert "extra_die" in visit["buy"] and "multiplier" not in visit["buy"]
    roll = cli.json("shop", "advise", "1", "2", "3", "--turn-score", "5000", *state, *SMALL)
    assert (roll["keep"], roll["action"]) == ([1], "bank")
    assert roll["alternatives"][0]["cost"] > 0


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("solve", "turn-limit.png"),
        ("simulate --games 100", "final-scores.png"),
        ("replay", "replay.csv"),
        ("advise 115", "choices.csv"),
        ("tables", "shop-card.html"),
        ("value --games 100", "worth-multiplier.png"),
        ("caps --caps 0,1 --games 100", "caps.png"),
    ],
)
@pytest.mark.halved
def test_files_are_written_and_names_stay_text(cli, command, file, tmp_path):
    small = *SMALL, "--set", "shop.max_extra_dice=1"
    name = r"_<b>[/red] $\oops$"
    names = "--set", f"name='{name}'", "--set", f"shop.perks.multiplier.name='{name}'"
    assert name in cli.text("shop", *command.split(), *small, *names, "--out", tmp_path)
    assert (tmp_path / file).stat().st_size
    assert all("<b>" not in page.read_text() for page in tmp_path.glob("*.html"))
    assert cli.json("shop", *command.split(), *small)["rules"]["shop"]["banks"] == 2


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve --set shop.prices.multiplier=-5", "at least 0"),
        ("solve --set shop.max_extra_dice=14", "minutes"),
        ("advise --held luck", "unknown perk 'luck'"),
        ("advise --turns-left 0", "turns left"),
        ("simulate --games 0", "games"),
        ("simulate --strategy optimum", "did you mean 'optimal'"),
        ("simulate --strategy casual --buy multiplier", "--buy goes with"),
        ("simulate --strategy bank-at-300 --buy multipler", "did you mean"),
        ("evaluate --strategy strong", "simulate it"),
        ("value --set shop.for_sale=[]", "nothing is for sale"),
        ("caps --caps 15", "from 0 to 14"),
    ],
)
def test_bad_input(cli, command, cause):
    assert cause in cli.error("shop", *command.split())
