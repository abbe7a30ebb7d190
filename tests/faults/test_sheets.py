import os
import subprocess
import sys

import pytest

import farkle_sim as fs

from . import FILES

HEADER = "name,w1,w2,w3,w4,w5,w6"
TWO = "A,6,1,3,3,1,1\nB,1,1,1,1,1,1\n"
A_AND_B = {"A": (6, 1, 3, 3, 1, 1), "B": (1,) * 6}
JOKER_FOR_ONE = (0, 1, 1, 1, 1, 1, 1)


def sample(name):
    return (FILES / name).read_text()


@pytest.fixture(params=["utf-8", "utf-16", "cp1252"])
def saved(request, tmp_path):
    def write(text):
        (tmp_path / "sheet.csv").write_bytes(text.replace("\n", "\r\n").encode(request.param))
        return tmp_path / "sheet.csv"

    return write


@pytest.mark.parametrize(
    ("text", "dice"),
    [
        *(
            (sample("joker-heading.csv").replace("Joker?", heading), {"Devil": JOKER_FOR_ONE})
            for heading in ("Joker?", "Joker side", "Wildcard", "Wild (face)")
        ),
        (
            sample("joker-in-column-0.csv").replace(",0,1,2", ",Joker weight,1,2"),
            {"Wild die": JOKER_FOR_ONE},
        ),
        (sample("name-with-hash.csv"), {"#1 Lucky": (6, 1, 2, 3, 4, 6), "Plain": (1,) * 6}),
        (sample("numbered-rows.csv"), {"Lucky": (6, 1, 2, 3, 4, 6), "Plain": (1,) * 6}),
        (sample("markdown-table.txt"), {"Heavy die": (5, 1, 1, 1, 1, 1)}),
        (sample("grand-total.csv"), A_AND_B),
        (f"```csv\n{HEADER}\n{TWO}```\n", A_AND_B),
        (f"{HEADER}\n{TWO}Average,3.5,1,2,2,1,1\n", A_AND_B),
        (f"{HEADER}\n{TWO}Total,7,2,4,4,2,2\nMean,4,1,2,2,1,1\n", A_AND_B),
        (f"{HEADER}\n{TWO},7,2,4,4,2,2\n", A_AND_B),
        (f"{HEADER}\n{TWO}Common total,7,2,4,4,2,2\nAverage (all),3.5,1,2,2,1,1\n", A_AND_B),
        (f'{HEADER},Notes\nA,6,1,3,3,1,1,"two\nlines, or so"\nB,1,1,1,1,1,1\n', A_AND_B),
        (f"{HEADER}\n{TWO}\nSource: the wiki, 2025\n", A_AND_B),
        (f"# {HEADER}\n# spare dice\n{TWO}", A_AND_B),
        (f"{HEADER},w7,Price\nWürfel,1,1,1,1,1,1,0,94\n", {"Würfel": (1,) * 6}),
        (f"{HEADER}\nAverage die,0,1,2,2,1,0\n", {"Average die": (0, 1, 2, 2, 1, 0)}),
    ],
)
def test_a_catalog_is_read(saved, text, dice):
    assert {name: die.sides for name, die in fs.Catalog(saved(text)).items()} == dice


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (sample("joker-in-column-0.csv"), "column '0'.*joker weight"),
        (sample("eight-sides.csv"), "column 'w7'"),
        (f"{HEADER},Star\nA,0,.2,.2,.2,.1,.1,.2\n", "column 'Star'"),
        (f"{HEADER},Sides\nA,1,1,1,1,1,1,8\n", "column 'Sides'"),
        (f"{HEADER},Devil head\nA,1,1,1,1,1,1,1\n", "column 'Devil head'"),
        (f"{HEADER},Notes\nA,1,1,1,1,1,1,the 1 is a joker\n", "column 'Notes'"),
        (f"{HEADER},Joker?\nA,1,1,1,1,1,1,yes\n", "give the face"),
        (f"{HEADER},Joker\nA,0,1,1,1,1,1,1\n", "never show"),
        (f"{HEADER}\nA,0%,17%,17%,17%,17%,17%\n", "add up to 85"),
        (f"{HEADER}\n{TWO}Average,0,1,2,2,1,0\n", "line 4 .'Average'"),
        (f"{HEADER}\n{TWO}Max,6,1,3,3,1,1\n", "line 4 .'Max'"),
        (f"{HEADER}\n{TWO}Razem,7,2,4,4,2,2\n", "line 4 .'Razem'"),
        (f"{HEADER}\n{TWO}# old,1,2,3,4,5,6\n", "a die or a comment"),
        (f"C,1,2,3,4,5,9\n{HEADER}\n{TWO}", "line 1 looks like a die"),
        (f"{HEADER}\nC\n{TWO}", "line 2 .'C'"),
        (f'{HEADER},Notes\nC,6,1,3,3,1,1,"big\n{TWO}', "line 2: a quote"),
        (f'{HEADER},Notes\nA,6,1,3,3,1,1,"\nB,1,1,1,1,1,1,"\n', "line 2: a quote"),
        ("Name,1 (%),2 (%),3 (%),4 (%),5 (%),6 (%)\nA,0,17,17,17,17,17\n", "add up to 85"),
        (f"{HEADER},Blank\nA,15,15,15,15,15,15,10\n", "column 'Blank'"),
        (f"{HEADER},,\nA,1,1,1,1,1,1,1,1\n", "one more side"),
        (f"{HEADER},Special face\nA,1,1,1,1,1,1,1\n", "column 'Special face'"),
        (f"{HEADER}\n{TWO}Mittelwert,3.5,1,2,2,1,1\n", "line 4 .'Mittelwert'"),
        (f"{HEADER}\n{TWO}DLC dice,1,2,3,4,5,6\n", "line 4 .'DLC dice'"),
        (f"{HEADER}\nSum,1,2,3,4,5,9\n{TWO}", "line 2 .'Sum'"),
    ],
)
def test_a_catalog_that_could_mislead_is_refused(saved, text, named):
    with pytest.raises(fs.InputError, match=f"sheet.csv.*{named}"):
        fs.Catalog(saved(text))


@pytest.mark.parametrize("heading", ["Qty owned", "How many", "No.", "#", "# of dice", "Have"])
def test_an_inventorys_counts_are_read_under_any_usual_heading(saved, heading):
    file = saved(sample("inventory-heading.csv").replace("Qty owned", heading))
    wanted = fs.Catalog().dice("lucky:3, odd:3, weighted:3, pie, even, ordinary:6")
    assert fs.Catalog().inventory(file) == wanted


def test_the_best_loadout_of_a_sheet_uses_its_counts(cli):
    found = cli.json("loadout", "best", "--inventory", FILES / "inventory-heading.csv")
    assert found["expected"] == pytest.approx(2844.28, abs=0.005)


@pytest.mark.parametrize(
    ("text", "dice"),
    [
        (sample("inventory-no-heading.csv"), "lucky:3, odd:3"),
        (sample("inventory-title.csv"), "lucky, odd"),
        (
            "Lucky die x3\n2x Odd die\nPie die (2)\n- even\n5. Ci die: 2",
            "lucky:3,odd:2,pie:2,even,ci:2",
        ),
        ("Henry's pouch:\n3 lucky dice\nOdd die - 2\nTotal: 5\nSource: my save", "lucky:3, odd:2"),
        ("3;Lucky die\n1;Odd die\n", "lucky:3, odd"),
        ("#,Name\n1,Lucky die\n2,Odd die\n3,Pie die\n", "lucky, odd, pie"),
        ("#,Name\n3,Lucky die\n2,Odd die\n", "lucky:3, odd:2"),
        ("No.,Name,Qty,Price\n1,Lucky die,2,90\n2,Odd die,0,5\n,Total,2\n", "lucky:2"),
        ("Die,Owned?\nLucky die,x\nOdd die,\nPie die,no\n", "lucky"),
        ("| Die | Count |\n|:--|--:|\n| **Lucky die** | x2 |\n", "lucky:2"),
        ("Name,Price\nDevil\u2019s head die,90\nTrinity die,5\n", "devil, three"),
    ],
)
def test_an_inventory_is_read(saved, text, dice):
    assert fs.Catalog().inventory(saved(text)) == fs.Catalog().dice(dice)


def test_an_inventory_with_weights_brings_its_own_dice(saved):
    dice = fs.Catalog().inventory(saved(f"{HEADER},Qty\nLucky die,9,1,1,1,1,1,2\n"))
    assert [die.sides for die in dice] == [(9, 1, 1, 1, 1, 1)] * 2


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Name,Stück\nLucky die,3\n", "column 'Stück'"),
        ("Name,\nLucky die,3\n", "may say how many"),
        ("Name,Qty,Sold\nLucky die,3,1\n", "column 'Sold'"),
        ("Name,Qty (updated)\nLucky die,3\n", "column 'Qty .updated"),
        ("Name,Unnamed: 1\nLucky die,3\n", "column 'Unnamed: 1'"),
        ("Name,Pieces\nLucky die,3 pcs\n", "column 'Pieces'"),
        ("Name,Status\nLucky die,not owned\n", "column 'Status'"),
        ("Name,Qty,,Second\nLucky die,3,,Odd die\n", "column 'Second' names dice"),
        ("#,Name\n3,Lucky die\n1,Odd die\n2,Pie die\n", "count the dice or number the rows"),
        ("Two Lucky dice\nOdd die x2\n", "line 1"),
        ("Odd die\nFrom the inn: Weighted die x3\n", "line 2"),
        ("Name,Qty,Count\nLucky die,3,1\n", "'Qty' and 'Count'"),
        ("Name,Qty\nLucky die,3\nOdd die,\n", "line 3: its count is empty"),
        ("#,Name\n1,Lucky die\n2,Odd die\n", "count the dice or number the rows"),
        ("1 Lucky die\n2 Odd die\n", "count dice or lines"),
        ("Lucky die,2\nName,Qty\nOdd die,1\n", "line 1 names a die"),
        ("Lukcy die\n\nOdd die\n", "did you mean 'Lucky die'"),
        ("Lukcy dice x3\n\nOdd die\n", "did you mean 'Lucky die'"),
        ("Lucky die\n\nWishlist:\nOdd die\n", "line 3"),
        pytest.param("name,count\n" + "lucky:999,1000\n" * 2000, "at most 100,000", id="huge"),
    ],
)
def test_an_inventory_that_could_mislead_is_refused(saved, text, named):
    with pytest.raises(fs.InputError, match=f"sheet.csv.*{named}"):
        fs.Catalog().inventory(saved(text))


@pytest.mark.parametrize("footer", ["", "Source: the kitchen table\n"])
def test_a_yahtzee_total_may_stand_in_any_column(saved, footer):
    text = sample("yahtzee-total-last.csv") + footer
    assert fs.Yahtzee().review(saved(text)).score == 47
    with pytest.raises(fs.InputError, match="48"):
        fs.Yahtzee().review(saved(text.replace("47", "48")))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Round,Roll 1,Box\n2,13356,chance\n1,12346,ones\n", "from 2 to 1"),
        ("Player,Roll 1,Box\nA,13356,chance\nB,12346,ones\n", "column 'Player'"),
        ("Roll 1,Saved,New dice,Box\n13356,33,666,chance\n", "column 'Saved'"),
    ],
)
def test_a_yahtzee_sheet_that_could_mislead_is_refused(saved, text, named):
    with pytest.raises(fs.InputError, match=named):
        fs.Yahtzee().review(saved(text))


def test_a_yahtzee_sheet_may_name_its_rules_in_a_column(saved):
    assert fs.Yahtzee().review(saved("Rules,Roll 1,Box\nyatzy,13356,pair\n")).score == 6


def test_points_that_may_be_in_thousands_are_refused(saved):
    with pytest.raises(fs.InputError, match="may be 2 or 2000"):
        fs.Farkle(saved("scoring.straight = 2.000\n"))
    assert fs.Farkle(saved("dice = [{ weights = [2.000, 1, 1, 1, 1, 1] }]\n")).rules.dice_count == 1


def test_a_rule_file_is_read(saved):
    assert fs.Farkle(saved('name = "Würfel"\ndice = 5\n')).rules.name == "Würfel"


def test_names_survive_a_redirected_windows_console_and_excel(tmp_path):
    (tmp_path / "in.csv").write_text(f"{HEADER}\nWürfel,1,1,1,1,1,1\n幸运,2,1,1,1,1,1\n", "utf-8")
    printed = subprocess.run(
        [
            sys.executable,
            "-m",
            "farkle_sim",
            "loadout",
            "dice",
            "--catalog",
            "in.csv",
            "--out",
            ".",
        ],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        cwd=tmp_path,
        capture_output=True,
        check=True,
    ).stdout
    table = (tmp_path / "dice.csv").read_bytes()
    assert table.startswith(b"\xef\xbb\xbf")
    assert all(name.encode() in text for name in ("Würfel", "幸运") for text in (printed, table))
