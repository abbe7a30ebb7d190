import collections
import json

import numpy as np
import pytest

import farkle_sim as fs
from farkle_sim.core.stats.standings import Standings
from farkle_sim.games.lux.simulate.fitting import regress

from ...conftest import slow
from . import brute

GAME = fs.Lux()
SPARSE = [
    "7k/7p/8/8/8/8/4P3/K7 w",
    "8/7p/8/4k3/8/2K5/P7/8 b",
    "k7/p1p5/P1P5/8/5p2/p1p5/P1P3P1/K7 w",
    "6nk/6pp/8/8/8/8/PP6/KB6 w",
]


def test_random_play_agrees_with_the_reference_figures():
    run = GAME.selfplay("random", "random", 200_000, seed=1)
    assert abs(run.white_wins - 0.49964) < 4 * run.stderr and run.unfinished == 0
    assert list(run.endings.values())[:3] == pytest.approx([0.6262, 0.0004, 0.3734], abs=0.004)
    assert abs(run.turns - 46.54) < 4 * run.lengths.sd / run.games**0.5


def first_turns(game, player, roll):
    counts = game.set({"max_turns": 1}).selfplay(
        player, games=20_000, records=10_000, seed=1, black="random"
    )
    turns = collections.Counter(r.turns[0][3:] for r in counts.records if r.turns[0][:2] == roll)
    return {turn: count / turns.total() for turn, count in turns.items()}


@pytest.mark.parametrize("must_leave_second", [False, True])
def test_random_draws_each_of_its_two_moves_evenly(must_leave_second):
    game = GAME.set({"start": "2r4k/1P6/8/8/8/8/4P3/K7 w", "must_leave_second": must_leave_second})
    for roll in ("LL", "LS"):
        legal = game.turns(roll=roll).turns
        seconds = collections.Counter(turn.split()[0] for turn in legal)
        wanted = {turn: 1 / len(seconds) / seconds[turn.split()[0]] for turn in legal}
        found = first_turns(game, "random", roll)
        assert found.keys() <= wanted.keys()
        assert {turn: found.get(turn, 0) for turn in wanted} == pytest.approx(wanted, abs=0.02)


def test_greedy_wins_or_else_takes_the_most():
    worth = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9, "k": 0}
    for seed in range(12):
        game = GAME.set({"start": brute.scattered(seed, 8), "max_turns": 1})
        rolled = game.state(roll="LS")

        def left(turn, rolled=rolled):
            end = rolled.step(turn)
            return (
                -1
                if end.done
                else sum(
                    worth[p.lower()]
                    for p in end.pieces.values()
                    if p.isupper() == (end.side == "white")
                )
            )

        least = min(map(left, rolled.actions))
        run = game.selfplay("greedy", "greedy", 60, records=60, seed=seed)
        chosen = {record.turns[0][3:] for record in run.records if record.turns[0][:2] == "LS"}
        best = {turn for turn in rolled.actions if left(turn) == least}
        assert chosen <= best and (len(chosen) > 1) == (len(best) > 1)


@pytest.mark.parametrize(
    ("fen", "depth"), [*((fen, 2) for fen in SPARSE), slow(SPARSE[0], 3), (SPARSE[2], 3)]
)
def test_pruning_changes_no_value(fen, depth):
    game = GAME.set({"light": 0.4, "start": fen, "max_turns": 1})
    search = f"search:depth={depth},width=all"
    found = game.analyse(search=search, top=1000)
    assert found.win == pytest.approx(brute.value(game.state(), depth), abs=1e-9)
    for record in game.selfplay(search, search, 12, records=12, seed=1).records:
        roll, _, turn = record.turns[0].partition(" ")
        ends = {game.state(roll=roll).step(t.turn): t.cost for t in found.turns if t.roll == roll}
        assert not turn or ends[game.state(roll=roll).step(turn)] < 1e-9


def test_a_player_picks_what_the_analysis_ranks_first_in_busy_positions():
    for seed in range(15):
        game = GAME.set({"start": brute.scattered(seed, 12), "max_turns": 1})
        roll, _, turn = game.selfplay(games=1, seed=seed).records[0].turns[0].partition(" ")
        costs = {t.turn: t.cost for t in game.analyse(roll=roll, search="search", top=24).turns}
        assert not turn or costs[turn] < 1e-9


def test_a_limit_on_nodes_repeats_and_deepens():
    few, again, many = (
        GAME.analyse(roll="LS", search=fs.Search(nodes=n)) for n in (10, 10, 300_000)
    )
    assert few.turns == again.turns and (few.search[-1], many.search[-1]) == ("1", "3")


def test_skill_wins():
    result = GAME.tournament(["random", "greedy", "search:width=8"], 200, seed=1)
    assert result.entrants == ("search:width=8", "greedy", "random")
    assert result._standings.pair(0, 1).value > 0.88 and result.elo["random"] < -800


def test_elo_of_known_odds():
    shares = np.array([[0, 10 / 11, 100 / 101], [1 / 11, 0, 10 / 11], [1 / 101, 1 / 11, 0]])
    ratings = Standings.of("abc", shares * 1111e4, 11_110_000, cut_short=False).elo
    assert [rating.value for rating in ratings] == pytest.approx([0, -400, -800], abs=0.1)


@pytest.mark.parametrize(
    "players",
    [("random", "greedy"), ("search:1", "search:nodes=3000"), (brute.first_legal, "random")],
)
@pytest.mark.halved
def test_records_replay_and_the_seed_alone_decides(players, tmp_path):
    game = GAME.set({"start": fs.Position().fen.replace("w", "b"), "max_turns": 30})
    run, twin = (game.selfplay(*players, 40, records=40, seed=1, workers=n) for n in (1, 2))
    assert (run.to_dict(), run.records) == (twin.to_dict(), twin.records)
    run.save(tmp_path)
    games = [fs.Lux.replay(tmp_path / "games.json", n + 1) for n in range(40)]
    winners = collections.Counter(replay.winner for replay in games)
    assert [winners[side] / 40 for side in ("white", "black", None)] == [
        run.white_wins,
        run.black_wins,
        run.unfinished,
    ]
    assert np.mean([len(g.record.turns) for g in games]) == pytest.approx(run.turns)


def test_a_damaged_record_names_its_turn(tmp_path):
    games = [{"white": "a", "black": "b", "turns": ["LS e2e4 d2d4", "LL e7e5"]}]
    (tmp_path / "games.json").write_text(json.dumps({"format": 1, "rules": {}, "games": games}))
    with pytest.raises(fs.InputError, match=r"turn 2 .*stands on Shadow"):
        fs.Lux.replay(tmp_path / "games.json")


def test_an_illegal_turn_of_a_function_is_named():
    def cheat(position):
        return "a1a8"

    with pytest.raises(fs.InputError, match=r"cheat at <rnbq.*a1a8 is illegal"):
        GAME.selfplay(cheat, "random", 1)


def test_the_dice_change_the_balance():
    usual, dark = GAME.balance("greedy", [{"light": 0.2}], 2000, seed=1).runs
    assert dark.first_turns[2]["games"] / dark.games == pytest.approx(0.64, abs=0.04)
    assert dark.interval[0] > usual.interval[1] or dark.interval[1] < usual.interval[0]


def test_regression_recovers_known_weights():
    rng = np.random.default_rng(1)
    features, weights = rng.integers(-3, 4, (100_000, 3)), np.array([0.5, -1, 0])
    won = rng.random(len(features)) < 1 / (1 + np.exp(-features @ weights))
    assert regress(features, won) == pytest.approx(weights, abs=0.03)


def test_a_fit_can_be_saved_and_played_with(tmp_path):
    found = GAME.fit(150, rounds=2, seed=1)
    found.save(tmp_path)
    player = fs.Search(1, evaluation=tmp_path / "evaluation.toml")
    assert player.evaluation == found.evaluation
    assert GAME.selfplay(player, "greedy", 300, seed=1).white_wins > 0.7


def test_the_shipped_evaluation_is_calibrated():
    found = GAME.calibrate(games=150, seed=12345)
    assert found.error < 0.05 and found.brier < 0.22
    pawns = {row["piece"]: row["pawns"] for row in found.pieces}
    assert 1 == pawns["pawn"] < pawns["knight"] < pawns["queen"]


def test_each_variant_has_its_own_label():
    changes = [{"max_turns": 5}, {"max_turns": 10}, *({"start": fen} for fen in SPARSE)]
    rows = GAME.balance("random", changes, 10, seed=1).to_dict()["rows"]
    assert len({row["rules"] for row in rows}) == len(changes) + 1


def test_a_tournament_in_which_no_game_ends():
    result = GAME.set({"max_turns": 1}).tournament(["random", "greedy"], 10, seed=1)
    assert result.unfinished == 10 and "nan" not in str(result)
    assert [row["elo"] for row in result.to_dict()["ranking"]] == [None, None]
