from fractions import Fraction

import numpy as np
import pytest

import farkle_sim as fs
from farkle_sim.games.lux.search.evaluation import FEATURES, evaluations
from farkle_sim.games.lux.state.position import workspace_for
from farkle_sim.games.lux.tables.moves import all_turns

from ...conftest import cases
from . import brute

GAME = fs.Lux()
ROLLS = "LL", "LS", "SS"


@pytest.mark.parametrize("case", cases("lux", "position"), ids=lambda case: case["name"])
def test_reference_values(case):
    fen = case["position"]
    found = {roll: GAME.turns(fen, roll) for roll in ROLLS}
    assert {roll: len(each.turns) for roll, each in found.items()} == case["turns"]
    assert {roll: each.positions for roll, each in found.items()} == case["positions"]
    for roll, listed in case.get("all_turns", {}).items():
        assert list(found[roll].turns) == listed
    assert GAME.perft(fen, 2).nodes == case["perft2"]
    for within in (k for k in (1, 2, 3) if f"win_in_{k}" in case):
        assert str(GAME.odds(fen, within).win) == case[f"win_in_{within}"]


@pytest.mark.parametrize("must_leave_second", [False, True])
def test_turns_and_boards_against_python_chess(must_leave_second):
    game = GAME.set({"must_leave_second": must_leave_second})
    for seed in range(90):
        fen, roll = brute.scattered(seed, [2, 5, 14][seed // 3 % 3]), ROLLS[seed % 3]
        rolled, wanted = game.state(fen, roll), brute.turns(fen, roll, must_leave_second)
        assert list(rolled.actions) == sorted(wanted)
        for turn in rolled.actions[::23]:
            end = rolled.step(turn)
            assert (end.fen.split()[0], end.done) == (
                wanted[turn].board_fen(),
                brute.is_won(wanted[turn]),
            )


def test_wins_in_one_turn_are_seen_without_listing_turns():
    """Each roll has its own bit in the chance, and an open roll counts nothing."""
    game, hopeless = GAME.set({"light": 0.2}), np.zeros(len(FEATURES), np.int64)
    hopeless[0] = -(10**9)
    for seed in range(1500):
        position = game.state(brute.scattered(seed, [2, 4, 9, 15][seed % 4]))
        ends = (
            all_turns(position._board, roll, workspace_for(game.rules))[1].T for roll in range(3)
        )
        left = [(end[0], end[0] & np.bitwise_or.reduce(end[2:6])) for end in ends]
        wins = [np.any((pieces == own) | (pieces == 0)) for own, pieces in left]
        wanted = np.dot(wins, [chance for _, chance in position.outcomes])
        found = evaluations(np.array([position._board]), workspace_for(game.rules), hopeless)[0]
        assert found == pytest.approx(wanted, abs=1e-4), position


def leaves(position, depth):
    if position.done or not depth:
        return 1
    rolls = [position.step(roll) for roll in ROLLS]
    return sum(sum(leaves(now.step(turn), depth - 1) for turn in now.actions) or 1 for now in rolls)


@pytest.mark.parametrize("depth", range(4))
def test_perft_against_plain_recursion(depth):
    fen = "k7/p1p5/P1P5/8/8/p1p5/P1P5/K7 w"
    assert GAME.perft(fen, depth).nodes == leaves(GAME.state(fen), depth)


def test_odds_follow_the_dice():
    """White takes the king with any Light die, and otherwise cannot."""
    fen = "4k3/p7/8/8/8/8/4R3/K7 w"
    assert GAME.set({"light": "1/3"}).odds(fen, 1).win == 1 - Fraction(2, 3) ** 2
    fine = GAME.set({"light": 0.1234567}).odds(fen, 1)
    assert (fine.win, fine.chance) == (None, pytest.approx(1 - 0.8765433**2))


@pytest.mark.parametrize("roll", ["ls", "SL", "light, shadow", "3 4", "21", (6, 1)])
def test_rolls_as_people_type_them(roll):
    assert GAME.state(roll=roll).roll == "LS"


def test_a_full_fen_and_loose_moves_are_read():
    start = GAME.state("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1")
    assert start == fs.Position()
    assert start.step("LS").step("E2-E4,b2b3") == start.step("LS").step("e2e4b2b3")


def test_a_position_draws_itself():
    position = GAME.state("7k/7p/8/8/8/8/4P3/K7 w")
    assert str(position).splitlines()[7].startswith("1 :K:   :::")
    assert position._repr_html_().count("<rect") == 64


@pytest.mark.parametrize(
    ("fen", "words"),
    [
        ("8/8/8 w", "8 ranks"),
        ("7k/7p/8/8/8/8/4P4/K7 w", "rank 2.*9 squares"),
        ("7k/7p/8/8/8/8/4X3/K7 w", "'X' is not a piece"),
        ("7k/7p/8/8/8/8/4P3/K7", "who moves"),
        ("7k/7p/8/8/8/8/4P3/K7 w LL", "rest of a FEN"),
        ("8/7p/8/8/8/8/4P3/K7 w", "Black has no king"),
        ("7k/7p/8/8/8/8/4P3/KK6 w", "White has 2 kings"),
        ("P6k/7p/8/8/8/8/8/K7 w", "pawn on a8"),
        ("7k/8/8/8/8/8/4P3/K7 w", "game is over: Black"),
    ],
)
def test_bad_positions(fen, words):
    with pytest.raises(fs.InputError, match=words):
        fs.Position(fen)


@pytest.mark.parametrize(
    ("fen", "roll", "turn", "words"),
    [
        (None, "LS", "e4", "one or two moves"),
        (None, "LS", "e3e4", "no piece on e3"),
        (None, "LS", "e7e5", "is Black's"),
        (None, "SS", "e2e4", "stands on Light, but both dice are Shadow"),
        (None, "LS", "e2e4 e4e5", "the die that is left is Shadow"),
        (None, "LS", "e2e5", "pawn on e2 cannot move to e5"),
        (None, "LS", "e2e4", "second move is compulsory"),
        (None, "LS", "e2e4q d2d4", "only a pawn that reaches"),
        (None, "LS", "e2e4 a1a1", "cannot move to a1"),
        ("4k3/p7/8/8/8/8/8/4K2R w", "LS", "e1g1", "no castling"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w", "LS", "e5d6", "no en passant"),
        ("8/1P6/8/7p/7k/8/8/K7 w", "LL", "b7b8", "what the pawn becomes"),
        ("4k3/p7/8/8/8/8/4R3/K7 w", "LS", "e2e8 a1a2", "ends with the first move"),
        ("7k/7p/8/8/8/8/4P3/K7 w", "LL", "e2e3", "leaves a second"),
    ],
)
def test_an_illegal_turn_is_told_its_rule(fen, roll, turn, words):
    with pytest.raises(fs.InputError, match=words):
        GAME.set({"must_leave_second": True}).state(fen, roll).step(turn)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: GAME.perft(depth=5),
        lambda: GAME.odds("r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w", 9),
        lambda: GAME.analyse(search="search:9"),
        lambda: GAME.selfplay("search:7"),
        lambda: GAME.selfplay("search:5", games=10_000),
    ],
)
def test_a_depth_that_would_take_hours_is_refused(ask):
    with pytest.raises(fs.TooLargeError, match=r"would take|needs about"):
        ask()
