"""Catalogs and inventories, as people save them."""

import pytest

import farkle_sim as fs

CLEAN = "name,w1,w2,w3,w4,w5,w6,joker\nDevil's die,1,1,2,2,1,1,1\nPie,5,1,1,1,0,0,\n"
SAVED = [
    "My dice;;\r\n\r\nName;W1;W2;W3;W4;W5;W6;Joker\r\n;;;;;;;\r\n"
    "Devil's die;0,125;0,125;0,25;0,25;0,125;0,125;1\r\nPie;2,5;0,5;0,5;0,5;0;0;\r\n"
    "Total;2,625\r\n",
    "\ufeffjoker\tname\t1\t2\t3\t4\t5\t6\tnotes\n"
    "1.0\tDevil's die\t12,5 %\t12,5 %\t25 %\t25 %\t12,5 %\t12,5 %\trare\n"
    "\t Pie \t62.5%\t12.5%\t12.5%\t12.5%\t0\t0%\t\n",
    'name,w1,w2,w3,w4,w5,w6,joker\n"Devil\'s die",1/8,1/8,1/4,1/4,1/8,1/8,1\n'
    'Pie,"0,5","0,1","0,1","0,1",0,0,no\n',
]


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "dice.csv").write_bytes(text.encode())
        return tmp_path / "dice.csv"

    return write


def odds(catalog):
    return {name: die.sides for name, die in catalog.items()}


@pytest.mark.parametrize("text", SAVED)
def test_a_spreadsheet_reads_like_a_clean_file(file, text):
    wanted = {"Devil's die": (0, 1, 2, 2, 1, 1, 1), "Pie": (5, 1, 1, 1, 0, 0)}
    assert odds(fs.Catalog(file(text))) == odds(fs.Catalog(file(CLEAN))) == wanted


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("Dud,0,0,0,0,0,0,", "line 4 .'Dud'.*all be zero"),
        ("Dud,1,-1,1,1,1,1,", "line 4.*w2 should not be negative"),
        ("Dud,1,1,1,one,1,1,", "w4: 'one' is not a number"),
        ("Dud,1,1,1,1,1,,", "w6: it is empty"),
        ("Dud,1,1,1,1,1,1,7", "joker"),
        ("Dud,0,5,0,5,1,1,1,1,", "put quotes"),
        ('Dud,"1,000",1,1,1,1,1,', "thousands"),
        ("PIE,1,1,1,1,1,1,", "both named"),
    ],
)
def test_bad_rows(file, row, words):
    with pytest.raises(fs.InputError, match=words):
        fs.Catalog(file(CLEAN + row))


def test_names_match_whatever_their_case_or_apostrophe():
    dice = fs.Catalog().dice(["DEVIL\u2019S HEAD DIE", "devils head", "devil"])
    assert [die.name for die in dice] == ["Devil's head die"] * 3


@pytest.mark.parametrize(
    "text",
    ["lucky die\n\n# spare\nLucky Die\nOdd\n", "Owned\nName;Quantity\nlucky;2\nodd;1\npie;0\n"],
)
def test_an_inventory_file(file, text):
    assert fs.Catalog().inventory(file(text)) == fs.Catalog().dice("lucky:2, odd")
