"""Models of people in a match, Yahtzee, combat and Lux. The ten-bank game has its own tests."""

import pytest

import farkle_sim as fs

MIX = fs.PlayerMix({"novice": 1, "expert": 2})


@pytest.mark.parametrize(
    ("pair", "changes"),
    [
        (["novice", "regular"], {}),
        (["optimal", MIX], {}),
        ([MIX, "regular"], {"match.ending": "final-round", "match.opening": 400}),
    ],
    ids=["people", "best play", "a final round"],
)
def test_a_match_of_people_is_as_its_exact_result(pair, changes):
    match = fs.Match("kcd").set({"match.target": 1500} | changes)
    exact, run = match.evaluate(pair), match.simulate(pair, 300_000, seed=1)
    assert exact.method == "exact"
    assert abs(run.first_player - exact.first_player) < 4 * run.stderr


def test_a_bot_is_tuned_to_a_win_rate_in_a_match(tmp_path):
    match = fs.Match("kcd").set({"dice": 4, "match.target": 1000})
    how = {"strategy": ["regular", "regular"], "seed": 1}
    tuned = fs.tune(match, {"player.noise": (0, 10)}, {"win_rate": 0.42}, **how)
    tuned.save(tmp_path)
    bot = str(tmp_path / "tuned-players.toml")
    first, second = (match.evaluate(pair).wins for pair in ([bot, "regular"], ["regular", bot]))
    assert tuned.reached and (first[0] + second[1]) / 2 == pytest.approx(0.42, abs=0.005)


def test_a_match_audit_values_relics_for_each_skill():
    relics = [{"name": "Tip", "effects": [{"on": "bank", "add": 100}]}]
    match = fs.Match({"dice": 3, "relics": relics, "match": {"target": 1000}})
    (tip,) = fs.audit(match, seed=1).items
    assert list(tip.by_skill) == ["novice", "regular", "expert"]
    assert all(own.worth > 0 for own in tip.by_skill.values())


def test_people_play_yahtzee_worse_the_noisier_they_are():
    game = fs.Yahtzee({"dice": 3})
    worths = [game.evaluate(each).expected for each in ("novice", "expert", "regular:noise=0")]
    assert worths[0] < worths[1] < worths[2] == pytest.approx(game.solve().expected)
    for strategy in ("novice", MIX):
        run = game.simulate(strategy, 400_000, seed=1)
        assert abs(run.mean - game.evaluate(strategy).expected) < 4 * run.stderr
    assert list(fs.audit(game).items[0].by_skill) == ["novice", "regular", "expert"]


def test_people_fight_worse_in_combat_the_noisier_they_are():
    fight = fs.Combat({"hero": {"health": 15}, "enemy": {"health": 65, "attacks": [5]}})
    wins = [fight.evaluate(each).win for each in ("novice", "expert", "regular:noise=0")]
    assert wins[0] < wins[1] <= wins[2] == pytest.approx(fight.solve().win)
    for strategy in ("novice", MIX):
        run = fight.simulate(strategy, 200_000, seed=1)
        assert abs(run.win - fight.evaluate(strategy).win) < 4 * run.stderr


def test_an_expert_beats_a_novice_at_lux():
    run = fs.Lux().selfplay("expert", "novice", 300, seed=1)
    assert run.white_wins - 0.5 > 4 * run.stderr


def test_people_get_no_figure_for_combat_runs_which_they_do_not_play():
    (row,) = fs.sweep("combat", {"enemy.health": [50]}, "run_win@novice").rows
    assert "not runs" in row["note"]


def test_in_a_match_a_lone_strategy_is_varied_against_itself_as_it_was():
    match, vary = fs.Match({"dice": 3, "match": {"target": 1000}}), {"player.noise": [0.2, 3]}
    alone, paired = (
        [row["win_rate"] for row in fs.sweep(match, vary, "win_rate", strategy=given).rows]
        for given in ("regular", ["regular", "regular"])
    )
    assert alone == paired and alone[0] == pytest.approx(0.5) and alone[1] < 0.48
