import random

import pytest

import farkle_sim as fs

from ..conftest import cases
from .habits import GAME, HABITS, HEADER, log_lines, play, played_lines, write_log

BEST = GAME.solve().expected


def top_habit(review, place=0):
    return review.players[place]["habits"][0]["habit"]


def test_points_are_best_plays_plus_luck_less_losses():
    players = fs.review(fs.sample_log()).players
    for player, case in zip(players, cases("playtest", "player"), strict=True):
        gap = player["luck_per_turn"] - player["loss_per_turn"]
        assert player["points_per_turn"] == pytest.approx(BEST + gap)
        assert player["interval"][0] - 3 < BEST - case["expected"] < player["interval"][1] + 3
        by_habit = sum(habit["loss_per_turn"] for habit in player["habits"])
        assert by_habit == pytest.approx(player["loss_per_turn"])


def test_a_loss_is_the_cost_that_advice_gives(tmp_path):
    log = write_log(tmp_path / "log.csv", ["a,1,1,1 2 3 3 4 6,1,bank"])
    review, advice = fs.review(log), GAME.advise("123346")
    assert review.players[0]["loss_per_turn"] == pytest.approx(advice.value - 100)
    assert top_habit(review) == "banks too early with five or six dice"
    assert review.players[0]["habits"][0]["worst_line"] == 2


def test_planted_habits_are_named(tmp_path):
    parts = (log_lines(name, HABITS[name], 300, seed=1) for name in ("flat", "greedy"))
    review = fs.review(write_log(tmp_path / "log.csv", *parts))
    assert top_habit(review, 0) == "banks too early with five or six dice"
    assert top_habit(review, 1) == "rolls on too long with one or two dice"


def action_for(state, choice):
    keep = next(keep for keep in state.keeps if keep.faces == choice.keep)
    return keep.bank() if choice.action == "bank" else keep.roll()


def hasty(state):
    if state.phase == "shop":
        return fs.Buy(None)
    return next((a for a in state.actions if a.bank), state.actions[0])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"match.ending": "final-round", "match.opening": 300},
        {
            "dice": 3,
            "turn.minimum": 100,
            "turn.must_roll_hot_dice": True,
            "turn.must_keep_all": True,
        },
    ],
)
def test_in_a_match_best_play_to_win_loses_nothing(tmp_path, changes):
    match, luck = fs.Match("kcd").set({"dice": 4, "match.target": 1000} | changes), random.Random(1)

    def choose(state):
        where = {"me": state.me, "rival": state.rival}
        if state.seat:
            return hasty(state)
        return action_for(state, match.advise(state.roll, state.turn_score, **where))

    lines = [HEADER + ",me,rival"]
    for game in range(25):
        states = play(match.state(), choose, luck)
        lines += played_lines(states, lambda s, game=game: f"{('best', 'hasty')[s.seat]},{game}")
    (tmp_path / "log.csv").write_text("\n".join(lines))
    review = fs.review(tmp_path / "log.csv", match)
    best, other = (player["loss_per_turn"] for player in review.players)
    assert "to win" in review.yardstick and best < 0.01 < other
    assert all(abs(player["luck_per_turn"]) < 60 for player in review.players)
    assert fs.fit(tmp_path / "log.csv", match).models.keys() == {"best", "hasty", "everyone"}


def test_in_the_ten_bank_game_a_total_is_best_plays_plus_luck_less_losses(tmp_path):
    game = fs.ShopGame({"shop": {"turn_limit": 6, "banks": 3, "max_extra_dice": 1}})
    luck, lines, totals = random.Random(1), [], dict.fromkeys(("best", "regular", "miser"), 0)
    for number in range(15):
        for name, strategy in zip(totals, ("optimal", "regular", hasty), strict=True):
            replay = game.replay(strategy, seed=luck.randrange(2**30))
            states = ((event.before, event.what) for event in replay._events)
            lines += played_lines(states, lambda _, who=f"{name},{number}": who)
            totals[name] += replay.total
    review = fs.review(write_log(tmp_path / "log.csv", lines), game)
    for player in review.players:
        gap = player["turns"] * (player["luck_per_turn"] - player["loss_per_turn"])
        assert totals[player["name"]] == pytest.approx(15 * game.solve().expected + gap, abs=5)
    best, _, miser = review.players
    assert best["loss_per_turn"] < 0.05
    assert "passes over perks that would pay" in [habit["habit"] for habit in miser["habits"]]


def test_the_command_reads_the_sample(cli, tmp_path):
    found = cli.json("review", "sample", "--out", tmp_path)
    assert [player["name"] for player in found["players"]] == ["timid", "bold", "sharp"]
    assert list(tmp_path.glob("*.png")) and list(tmp_path.glob("*.csv"))
