"""House rules, arguments and terminal lines as people give them."""

import datetime

import numpy as np
import pytest

import farkle_sim as fs
from farkle_sim.games.yahtzee.logs.daily import Day
from farkle_sim.games.yahtzee.logs.terminal import log_name, play_day
from farkle_sim.games.yahtzee.tables.card import card_for

GAME = fs.Yahtzee()


def day(game=GAME, salt=""):
    """Its first roll is 4 1 3 1 6, without a salt."""
    return Day(card_for(game.rules), datetime.date(2026, 3, 14), salt)


def test_a_box_is_changed_under_any_spelling():
    def changed(house, three, chance, yahtzee):
        boxes = {house: {"points": 30}, three: {"alike": 3, "points": 9}, chance: False}
        return fs.Yahtzee({"boxes": boxes, "further": {"box": yahtzee}}).rules

    clean = changed("full-house", "three-of-a-kind", "chance", "yahtzee")
    assert changed("fullhouse", "3-of-a-kind", "Chance!", "Yatzy") == clean
    changes = {"boxes.FH.points": "30", "boxes.3k": {"points": 9}, "boxes.chance": False}
    assert GAME.set(changes).rules.boxes == clean.boxes


def test_boxes_with_like_names_are_added_on_purpose():
    boxes = {
        "yahtzee": {"alike": 6},
        "five-of-a-kind": {"alike": 5, "points": 40},
        "chance-2": {"name": "chance-2", "points": "sum"},
    }
    rules = fs.Yahtzee({"dice": 6, "boxes": boxes}).rules
    assert rules.names == (*GAME.rules.names, "five-of-a-kind", "chance-2")
    assert "yahtzee" not in GAME.set({"boxes.yahtzee": False}).rules.names


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('further.box = "yahtze"', "unknown box 'yahtze'; did you mean 'yahtzee'"),
        ("boxes.ful-house.points = 30", "could be the box 'full-house' or a new one"),
        ("boxes.house = {groups = [3, 3], points = 9}", "could be the box 'full-house'"),
        ("boxes.chanse = false", "did you mean 'chance'"),
        ("boxes.fh.points = 1\nboxes.full-house.points = 2", "given twice"),
        ("boxes.full-house = 30", "set 'boxes.full-house.points'"),
        ("full-house.points = 30", "did you mean 'boxes.full-house'"),
        ("bonus = 50", "'upper.bonus' or 'further.bonus'"),
    ],
)
def test_a_slip_in_a_rule_file_is_refused(tmp_path, rules, message):
    (tmp_path / "house.toml").write_text(rules)
    with pytest.raises(fs.InputError, match=rf"house\.toml: .*{message}"):
        fs.Yahtzee(tmp_path / "house.toml")


def test_a_step_takes_an_array_but_not_none():
    rolled = GAME.state().step(np.array([1, 3, 3, 5, 6]))
    assert (rolled.step(np.array([3, 3])).held, rolled.step(np.array([])).roll) == ((3, 3), ())
    with pytest.raises(fs.InputError, match=r"\(\) for none, not None"):
        rolled.step(None)


def test_each_salt_has_a_log_of_its_own():
    salts = ["", "клуб", "дом", "a b", "a-b", "A-B", "x" * 41, "x" * 42]
    assert len({str(log_name(day(salt=salt))).lower() for salt in salts}) == len(salts)
    assert str(log_name(day(salt="club"))) == "yahtzee-2026-03-14-club.txt"


@pytest.mark.parametrize(
    ("line", "choice"),
    [
        ("c", (3,)),
        ("a, c", (3, 4)),
        ("hold 1s", (1, 1)),
        ("hold 1", (1,)),
        ("keep aces", (1, 1)),
        ("reroll 146", (1, 3)),
        ("reroll a e", (1, 1, 3)),
        ("ch", "chance"),
        ("score ace", "ones"),
        ("ace", None),
        *((name, name) for name in ("roll", "r", "1", "card")),
    ],
)
def test_a_line_in_the_terminal(tmp_path, line, choice):
    lines, said = [line, "quit"], []
    game = fs.Yahtzee({"boxes": {n: {"name": n, "points": 1} for n in ("roll", "r", "1", "card")}})
    log = play_day(day(game), tmp_path / "log.txt", lambda _: lines.pop(0), said.append)
    made = [event.box or event.faces for event in log.events if event.kind != "roll"]
    assert made == ([choice] if choice else [])
    assert any("`hold ace` or `score ones`" in text for text in said) == (choice is None)


@pytest.mark.parametrize("box", ["r", "total", "hold", "scratch-it", "re-roll"])
def test_a_box_with_any_name_is_read_back_from_a_resumed_game(tmp_path, box):
    today = day(fs.Yahtzee({"boxes": {box: {"name": box, "points": 1}}}))
    for line in ("hold 1", box, "quit"):
        lines = ["quit", line]
        log = play_day(today, tmp_path / "log.txt", lambda _, lines=lines: lines.pop(), print)
    assert log.events[3].box == box
