"""Logs as people type and save them. Nothing here needs a solved game."""

import pytest

import farkle_sim as fs
from farkle_sim.games.yahtzee.logs.log import read_log
from farkle_sim.games.yahtzee.logs.replay import replay

RULES = fs.Yahtzee().rules
TURN = "13356 hold 33 > 23343 threes"
DAILY = "daily 2026-03-14\n41316 ones"
HEAD = "Round,Roll 1,Hold 1,Roll 2,Hold 2,Roll 3,Box,Points\n"
ROW = "1,13356,33,23343,,,threes,9\n"


def read(text):
    return replay(read_log(text, RULES)).log.text()


def each(clean, *texts):
    return [(text, clean) for text in texts]


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        *each(
            TURN,
            *(
                f"{number}1 3 3 5 6 hold 33 > 23343 threes"
                for number in ("1\t", "1 - ", "| 1 | ", "1st: ", "Roll 1 ", "#1 ", "10 ", "")
            ),
            *(
                f"{title}\n{TURN}"
                for title in (
                    *("2026-03-14", "14.3.2026", "Sat 14 March", "In the pub", "Total disaster"),
                    *("Salt Lake City game", "Game 12, 2026-11-12 21:15", "Yahtzee!", "#1 fan"),
                )
            ),
            "1\t3\t3\t5\t6\thold\t3\t3\t23343\tthrees",
            "| 1 | 13356 | hold 33 | 23343 | threes | 9 |",
            "Roll 1: 13356, Hold 1: 33, Roll 2: 23343, threes - 9",
            "13356 hold 33 roll 2 23343 threes\nTotal score: 9 points",
            *(f"{number} {TURN}" for number in ("R1", "Rd. 1:", "1/13", "Round 1 of 13:")),
            f"Round one: {TURN}",
            "13356 hold 3s > 23343 3s",
            "13356 holding the threes and got 23343 \u201cthrees\u201d",
            "13356 keep two 3s > 23343 threes +9\nGrand total 9",
            HEAD + "1,13356,Threes,23343,,,threes,9\n,,,,,,,9",
            "13356 keep the 3's, re-roll 2 4 3, threes!",
            "13356 hold 3 3 243 threes",
            "13356 hold 33 2 4 3 threes",
            HEAD + "#" + ROW + "# a remark, with a comma\nTotal,,,,,,,9",
            HEAD + "#DIV/0!,13356,33,23343,-,\N{EM DASH},threes,9.0\n2,,,,,,,",
            HEAD.replace("Round", "#") + ROW,
            "First roll;Keep;2nd roll;Box;Notes\n1 3 3 5 6;3s;23343;threes;12345",
            "|Roll #1|Hold #1|Roll #2|Box|\n|---|---|---|:-:|\n|13356|33|23343|threes|",
        ),
        *each(
            DAILY,
            "daily Sat, March 14, 2026\n41316 ones",
            "Daily game of 14 March 2026\n41316 ones",
            f"Daily Yahtzee\n{DAILY}",
            f"Salt Lake City game\n{DAILY}",
            '"daily","March 14, 2026"\nroll 1,box\n41316,ones',
        ),
        *each(
            "13356 hold 335 > 33512 yahtzee",
            "13356 hold 3s and fives > 33512 scratch yahtzee",
            "13356 hold 3, 3 and 5 > 33512 yahtzee 0",
        ),
        ("rules yatzy\n1 1 2 2 6 2 pairs", "rules yatzy\n11226 two-pairs"),
        ("rules yatzy\n1 1 3 4 2 pair", "rules yatzy\n11342 pair"),
        ("66666 Yahtzee!\n66666 sixes 130", "66666 yahtzee\n66666 sixes 30"),
        *each(
            "66666 yahtzee\n66666 sixes",
            *(f"roll 1,box,score\n66666,y,50\n66666,6s,30\n,Total,{n}" for n in (80, 180)),
        ),
    ],
)
def test_a_log_reads_as_the_clean_one(text, clean):
    assert read(text) == read(clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("66661 keep 6666, reroll 1, got 6, sixes", "line 1: .* 3 groups of dice"),
        ("66661 keep 6666, 1, 6 sixes", "line 1: .* 3 groups of dice"),
        ("133 then 56 chance", "line 1: between two rolls"),
        ("13356 reroll 156 > 33243 threes", "line 1: .* not what was rerolled"),
        ("1 1 3 3 5 6 chance", "line 1: a roll has 5 dice, not 6"),
        ("13356 hold 4s > 44123", "line 1: cannot hold the 4s"),
        (f"{TURN} 9 at last", "line 1: .* a remark begins with #"),
        (f"Friday\nat the pub\n{TURN}", "line 2: .* a remark begins with #"),
        ("13356 scratch threes", "line 1: .* scores 6 in threes, not 0"),
        (HEAD + ROW + ",,,,,,,10", "line 3: the total is 9, not 10"),
        ("13357 ones", "line 1: '7' is not a face; dice show 1 to 6$"),
        (r'13356 "ch\ance"', "line 1: .* bad escape"),
        (f"Ann: 1 2 3 4 6 chance\n{TURN}", "line 1: it seems to hold dice"),
        (f"Ann 1234 chance\n{TURN}", "line 1: it seems to hold dice"),
        (f"123 chance\n{TURN}", "line 1: a roll has 5 dice, not 3"),
        (f"date 2026-03-14 {TURN}", "line 1: a date should have a line"),
        (f"daily today\n{TURN}", "line 1: .* 'today'; write the date"),
        (f"Daily game\n{TURN}", "line 1: give the date"),
        (f"salt club\n{TURN}", "line 1: a salt needs"),
        (f'salt "a" b\n{DAILY}', "line 1: the salt should be"),
        (f"{TURN}\ntotal 5\nfinal score 9", "line 3: total is given twice"),
        ("66666 y\n66666 6s\ntotal 80", "line 3: the total is 180 with 100 in bonuses, not 80"),
        (HEAD + "1,13356,,,33,23343,chance,", "line 2: roll 2 has no dice"),
        (HEAD + "1,13356,#REF!,23343,,,chance,", "line 2: hold 1 holds '#REF!'"),
        (HEAD + ROW + ",,,,,,Total,10", "line 3: the total is 9, not 10"),
        (HEAD + ROW + "total 10", "line 3: the total is 9, not 10"),
        (HEAD + ROW + "Bonus,,,,,,,35", "line 3: it has points but no box"),
        (HEAD + ROW + "12346 chance", "line 3: .* not read"),
        ("12346 chance\n" + HEAD + ROW, "line 1: .* under the header"),
        ("roll 1,last roll,box\n13356,23343,chance", "line 1: the column 'last roll' is unclear"),
        ("roll 1,final,box\n13356,23343,chance", "line 2: '23343' is in the column 'final'"),
        ("roll 1,roll 3,box\n13356,23343,chance", "line 2: .* a column named hold 1"),
        ('roll 1,box,notes\n13356,ones,"oh\n23343,threes,', "line 2: a quote"),
    ],
)
def test_an_unclear_log_is_refused_at_its_line(text, message):
    with pytest.raises(fs.InputError, match=message):
        read(text)


def test_a_log_saved_from_a_terminal_in_colour_is_the_same_log():
    assert read("\x1b[1;32m12346\x1b[0m chance\x1b[m") == read("12346 chance")
