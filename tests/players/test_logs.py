"""Logs as spreadsheets and game engines save them, and moves that the rules forbid."""

import json

import pytest

import farkle_sim as fs
from farkle_sim.players import log_rows

ROWS = [
    ["player", "game", "turn", "roll", "kept", "action"],
    ["Zoë", "1", "1", "1 6 5 2 3 3", "1 5", "roll"],
    ["Zoë", "1", "1", "1 1 6 3", "1 1", "bank"],
    ["Al", "1", "1", "2 2 2 3 4 6", "2 2 2", "roll"],
    ["Al", "1", "1", "3 4 6", "", "farkle"],
    ["Zoë", "1", "2", "5 2 3 3 4 4", "5", "bank"],
]
HEADER, BODY = ROWS[0], ROWS[1:]


def sheet(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def with_dice(spelled):
    return [HEADER, *([*r[:3], spelled(r[3]), spelled(r[4]), r[5]] for r in BODY)]


def objects():
    for row in BODY:
        item = dict(zip(HEADER, row, strict=True))
        yield item | {key: list(map(int, item[key].split())) for key in ("roll", "kept")}


def without(item, key):
    return {other: value for other, value in item.items() if other != key}


CLEAN = sheet(ROWS)
SAVED = {
    "semicolons": sheet(ROWS, ";").encode("cp1252"),
    "unicode text": sheet(ROWS, "\t").replace("\n", "\r\n").encode("utf-16"),
    "a title and empty rows": "Playtest 3\n\n" + CLEAN.replace("bank\n", "bank\n,,,,,\n"),
    "capitals": sheet([[h.upper() for h in HEADER], *([*r[:5], r[5].title()] for r in BODY)]),
    "other headings": sheet([["Name", "Session", "Round", "Dice", "Held", "Decision"], *BODY]),
    "more columns": sheet([["when", *row[::-1], "note"] for row in ROWS]),
    "lists": sheet(with_dice(lambda dice: f'"[{dice.replace(" ", ", ")}]"')),
    "digits": sheet(with_dice(lambda dice: dice.replace(" ", ""))),
    "numbers": sheet(with_dice(lambda dice: dice and dice.replace(" ", "") + ".0")),
    "a column for each die": sheet(
        [
            ["player", "turn", *(f"die {n}" for n in range(1, 7)), "kept", "action"],
            *([r[0], r[2], *[*r[3].split(), *[""] * 6][:6], *r[4:]] for r in BODY),
        ]
    ),
    "merged cells": CLEAN.replace("Zoë,1,1,1 1", ",,,1 1").replace("Al,1,1,3", ",,,3"),
    "a name spelled two ways": CLEAN.replace("Zoë,1,2", "ZOE\u0308,1,2"),
    "names on rows of their own": sheet(
        [HEADER, *(r for row in BODY for r in ([row[0], *[""] * 5], ["", *row[1:]]))]
    ),
    "numbered rows": sheet([["#", *HEADER], *([f"#{n}", *row] for n, row in enumerate(BODY))]),
    "a count of dice": sheet([["dice", *HEADER], *([str(len(r[3].split())), *r] for r in BODY)]),
    "a number for each roll": sheet(
        [["roll", *HEADER[:3], "dice", *HEADER[4:]], *([str(n), *r] for n, r in enumerate(BODY))]
    ),
    "two files joined": sheet([*ROWS[:3], HEADER, *ROWS[3:]]),
    "players in step": sheet([ROWS[n] for n in (0, 1, 3, 2, 4, 5)]),
    "json lines": "\n".join(map(json.dumps, [{"event": "start"}, *objects()])),
    "json in a wrapper": json.dumps({"build": [1], "events": list(objects()), "end": {}}, indent=1),
    "json by player": json.dumps(
        [
            {"rolls": [without(o, "player") for o in objects() if o["player"] == n], "player": n}
            for n in ("Zoë", "Al")
        ]
    ),
    "a json array": json.dumps(list(objects()), indent=1),
}


@pytest.fixture
def reviewed(tmp_path):
    def review(text, rules=None):
        (tmp_path / "log").write_bytes(text if isinstance(text, bytes) else text.encode())
        return fs.review(tmp_path / "log", rules)

    return review


@pytest.mark.parametrize("name", SAVED)
def test_a_log_as_saved_reads_as_a_clean_one(reviewed, name):
    def figures(text):
        keys = "name", "turns", "points_per_turn", "loss_per_turn", "luck_per_turn"
        return [[player[key] for key in keys] for player in reviewed(text).players]

    assert figures(SAVED[name]) == figures(CLEAN)
    assert [row[:3] for row in figures(CLEAN)] == [["Zoë", 2, 200], ["Al", 1, 0]]


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("1 1 6 3,1 1", "1 1 6 3,1 6", "line 3"),
        ("1 1 6 3,1 1", "1 1 6 3,5", "line 3"),
        ("1 1 6 3,1 1", "1 1 6 3 2,1 1", "line 3"),
        ("1 1 6 3,1 1", "1 1 7 3,1 1", "line 3"),
        ("1 1 6 3,1 1", "1 1 6 3,", "line 3"),
        ("3 4 6,,farkle", "3 4 5,,farkle", "line 5"),
        ("3 4 6,,farkle", "3 4 6,,bank", "line 5"),
        ("3 4 6,,farkle", "2006-03-04,,farkle", "line 5.*date"),
        ("1 1,bank", "1 1,bnak", "line 3.*bank"),
        ("1 1,bank", "1 1,roll", "line 6.*turn 1 has had no bank"),
        ("Zoë,1,1,1 1", "Zoe,1,1,1 1", "line 3.*begins a turn of 'Zoe' in game '1'"),
        ("Zoë,1,2", "Zoë,1,1", "line 6.*already ended"),
        ("1 1 6 3", "1,1,6,3", "line 3 has 9 cells"),
        ("1 1 6 3", '"1 1 6 3', "line 3.*quote"),
        ("kept", "saved", "no column kept"),
    ],
)
def test_a_fault_is_named_with_its_line(reviewed, old, new, told):
    with pytest.raises(fs.InputError, match=told):
        reviewed(CLEAN.replace(old, new))


def test_a_fault_in_nested_json_is_named_with_its_line(reviewed):
    with pytest.raises(fs.InputError, match=r"line 3.*bank"):
        reviewed('{"events": [\n{"event": 1},\n{"roll": "123346", "kept": "1", "action": "bnak"}]}')


BANK = "1 1 1 2 3 4,1 1 1,bank"
SHORT = fs.ShopGame({"shop": {"turn_limit": 2, "banks": 3, "max_extra_dice": 0}})


def test_a_purchase_on_the_row_of_a_bank_is_not_dropped(reviewed):
    with pytest.raises(fs.InputError, match=r"line 2.*row of its own"):
        reviewed(f"roll,kept,action,bought\n{BANK},multiplier")


def test_turns_that_go_past_the_limit_are_no_new_game(reviewed):
    def turns(*labels):
        return "turn,roll,kept,action\n" + "".join(f"{label},{BANK}\n" for label in labels)

    assert reviewed(turns(1, 2, 1, 2), SHORT).players[0]["turns"] == 4
    with pytest.raises(fs.InputError, match=r"line 4.*turn_limit=none"):
        reviewed(turns(1, 2, 3), SHORT)


def test_a_bank_that_can_never_be_used_is_a_loss(reviewed):
    log = f"roll,kept,action\n{BANK}\n,{{}},buy\n{BANK}"
    wasteful, thrifty = (reviewed(log.format(p), SHORT).players[0] for p in ("extra_bank", "none"))
    assert 2 * (wasteful["loss_per_turn"] - thrifty["loss_per_turn"]) == pytest.approx(1000)


def test_a_match_may_leave_its_first_totals_blank(reviewed):
    log = f"player,roll,kept,action,me,rival\na,{BANK},,\nb,{BANK},0,1000"
    assert "to win" in reviewed(log, {"match": {"target": 2000}}).yardstick


def test_a_log_that_names_nobody_says_so(reviewed):
    assert "one player's" in repr(reviewed(sheet([row[3:] for row in ROWS])))


def test_a_bank_below_the_minimum_is_named(reviewed):
    with pytest.raises(fs.InputError, match=r"line 6.*300"):
        reviewed(CLEAN, {"turn": {"minimum": 300}})


def test_a_turn_that_the_log_cuts_off_is_left_out_and_named(reviewed):
    found = reviewed(CLEAN + "Al,1,2,1 2 3 3 4 4,1,roll\n")
    assert found.players[1]["turns"] == 1 and "line 7" in found.to_dict()["notes"][0]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "hello",
        sheet([HEADER]),
        '{"roll": [1',
        '{"a": 1}\n[2]',
        '[{"a": 1},',
        '{"a": [' * 20 + "{}" + "]}" * 20,
    ],
)
def test_what_is_no_log_is_refused(reviewed, text):
    with pytest.raises(fs.InputError, match=r"log: "):
        reviewed(text)


def test_too_many_rows_are_refused(reviewed, monkeypatch):
    monkeypatch.setattr(log_rows, "MAX_ROWS", 4)
    with pytest.raises(fs.InputError, match="over 4 rows"):
        reviewed(CLEAN)


def test_a_players_name_stays_text(reviewed, tmp_path):
    found = reviewed(CLEAN.replace("Al", "=<b>$x^$[red]"))
    assert "=<b>$x^$[red]" in repr(found) and "<b>" not in found._repr_html_()
    tables = [path for path in found.save(tmp_path / "out") if path.suffix == ".csv"]
    assert tables and all("\n=<b>" not in path.read_text("utf-8-sig") for path in tables)
