import datetime
import hashlib
from collections import Counter

import pytest

import farkle_sim as fs
from farkle_sim.core.parsing.dates import read_date
from farkle_sim.games.yahtzee.logs.daily import Day

GAME = fs.Yahtzee()
PI_DAY = datetime.date(2026, 3, 14)
CLEAN = (
    "13356 hold 33 > 23343 hold 333 > 33311 full-house\n12346 hold none > 55561 three-of-a-kind\n"
)


def day(date=PI_DAY, salt=""):
    return Day(GAME._solver.card, date, salt)


def test_the_dice_follow_the_documented_hash_and_never_change():
    digest = hashlib.sha256(b"2026-03-14|7|2|4|club").hexdigest()
    assert day(salt="club").faces[6][1][3] == int(digest, 16) % 6 + 1
    assert day().faces[0] == [[4, 1, 3, 1, 6], [6, 6, 3, 1, 3], [2, 5, 1, 2, 1]]


def test_faces_are_even():
    days = (day(PI_DAY + datetime.timedelta(n)) for n in range(60))
    counts = Counter(face for d in days for rolls in d.faces for roll in rolls for face in roll)
    assert all(abs(count - 1950) < 160 for count in counts.values()) and len(counts) == 6


@pytest.mark.parametrize("strategy", ["optimal", "greedy", lambda state: state.actions[-1]])
def test_luck_and_mistakes_add_up_and_the_log_reads_back(strategy):
    game = GAME.daily(PI_DAY, strategy, salt='a "b" #c')
    assert game.expected + game.luck - game.mistakes == pytest.approx(game.score, abs=1e-8)
    assert (game.mistakes == 0) == (strategy == "optimal")
    assert max(game.score, game.best_play) <= game.foresight
    assert GAME.review(game.log).to_dict() == game.to_dict()


def test_a_log_carries_its_house_rules():
    boxes = {"chance": False, "in order #2": {"run": 3, "points": 5}, "2 hold": {"points": 1}}
    game = fs.Yahtzee({"dice": 2, "boxes": boxes | dict.fromkeys(GAME.rules.names[2:11], False)})
    played = game.daily(PI_DAY, "greedy")
    assert GAME.review(played.log).to_dict() == played.to_dict()
    with pytest.raises(fs.InputError, match="played under"):
        fs.Yahtzee("yatzy").review(played.log)


def test_a_mistake_costs_what_the_advice_says():
    cost = next(c.cost for c in GAME.advise("13356").choices if c.hold == (5, 6))
    review = GAME.review("13356 hold 56 > 11256\n")
    assert (review.decisions[0].cost, review.decisions[0].best) == (pytest.approx(cost), "hold 3 3")
    assert review.expected + review.luck - cost == pytest.approx(review.projected)


@pytest.mark.parametrize(
    "text",
    [
        "My game\n\n1. 1 3 3 5 6, keep 3 3 -> 2 3 3 4 3, keep 3 3 3 -> 3 3 3 1 1, Full House 25\n"
        "2) 1 2 3 4 6 hold - 5 5 5 6 1 3 of a kind: 22 # phew\nTotal: 47\n",
        "Round 1: 13356 HOLD 33 243 HOLD 333 11 FH\r\nRound 2: 12346 HOLD 0 55561 3K\r\n",
        "roll 1,3,3,5,6\nhold 3,3\nroll 2,3,3,4,3\nhold 3,3,3\nroll 3,3,3,1,1\nscore full house\n"
        "roll 12346\nhold\nroll 55561\nhold all\nscore trips\n",
        "13356\thold\t33\t23343\thold\t333\t33311\tfull house\n12346;hold;none;55561;3 kind;22;\n",
        "1 3 3 5 6 hold 3 3 2 3 3 4 3 hold 3 3 3 3 3 3 1 1 fh\n2 12346 hold none 55561 3k\n",
        "Friday\nRound;Roll 1;Hold 1;Roll 2;Hold 2;Roll 3;Category;Score\n"
        "1;13356;33;23343;333;33311;Full House;25\n;;;;;;;\n2;12346;;55561;;;3 of a Kind;22\n",
    ],
)
def test_logs_as_people_type_them(text):
    assert GAME.review(text).log == GAME.review(CLEAN).log


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("13356 chance\n\n13356 hold 44 > 44123", "line 3: cannot hold 4 4"),
        ("13356 chance\n22334 Chance", "line 2: the box 'chance' is already filled"),
        ("13356 hold 33 > 12345 ones", "line 1: 3 3 was held"),
        ("13356 hold 3 > 13356 hold 3 > 13356 hold 3 > 13356", "no rolls are left"),
        ("13356 33243 threes", "say what was held"),
        ("13356 threes 9", "scores 6 in threes, not 9"),
        ("13357 ones", "'7' is not a face"),
        ("13356 chanse", "did you mean 'chance'"),
        ("66666 yahtzee\n66666 chance", "line 2: by the forced joker"),
        ("13356 chance\ntotal 19", "line 2: the total is 18"),
        ("format 2\n13356 ones", "reads format 1"),
        ("daily 3/4/2026\n13356 ones", "line 1: .* ambiguous"),
        ("daily 2026-03-14\n11111 ones", "line 2: on 2026-03-14 that roll is"),
        ("A title", "no turns"),
    ],
)
def test_faults_name_their_line(text, message):
    with pytest.raises(fs.InputError, match=message):
        GAME.review(text + "\n")


@pytest.mark.parametrize(
    "typed",
    ["2026/3/14", "20260314", "14.03.2026", "3/14/2026", "Sat, 14 Mar 2026", "March 14th, 2026"],
)
def test_dates_as_people_write_them(typed):
    assert read_date(typed) == PI_DAY


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("3/4/2026", "2026-03-04 or 2026-04-03"),
        ("14/3/26", "in full"),
        ("2026-02-30", "not a date"),
    ],
)
def test_unclear_dates(typed, message):
    with pytest.raises(fs.InputError, match=message):
        read_date(typed)


def test_dates_are_rated_by_what_best_play_scores():
    game = fs.Yahtzee("yahtzee-free-joker")
    days = game.rate(PI_DAY, "2026-03-20").to_frame().sort_values("best_play")
    assert len(days) == 7 and days.difficulty.is_monotonic_decreasing
    assert days.best_play[0] == game.daily(PI_DAY).score
    assert ((days.best_play < 248) == (days.difficulty > 0.5)).all()
