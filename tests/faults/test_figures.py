import pandas as pd
import pytest

import farkle_sim as fs

from . import FILES

HOT_DICE_TRIPLED = {"relics": [{"name": "Tripler", "effects": [{"on": "hot_dice", "times": 3}]}]}
NO_LIMIT = "--strategy", "bank-at-4000", "--set", "shop.turn_limit=none", "--seed", 1


def test_best_play_in_a_final_round_may_take_a_poorer_keep(cli):
    sets = "--set", "match.opening=500", "--set", "match.ending=final-round"
    found = cli.json("match", "solve", "--target", 2000, *sets)
    assert found["first_player"] == pytest.approx(0.56031749, abs=1e-8)
    assert "poorer_keeps" not in found["rules"]["match"]


def test_long_games_count_in_a_mean(cli):
    vary = "--vary", "shop.banks=12", "--measure", "length", "--games", 400
    (row,) = cli.json("sweep", "shop", *NO_LIMIT, *vary)["rows"]
    turn = fs.Farkle().evaluate("bank-at-4000")
    assert 12 / (1 - turn.farkle) == pytest.approx(1096, abs=1)
    assert row["length_low"] < 1096 < row["length_high"]
    run = cli.json("shop", "simulate", *NO_LIMIT, "--set", "shop.banks=12", "--games", 400)
    assert run["unfinished"] == 0
    assert abs(run["mean"] - 12 * turn.expected / (1 - turn.farkle)) < 4 * run["stderr"]


def test_where_games_must_be_cut_off_there_is_no_mean():
    game = fs.ShopGame().set({"shop.turn_limit": "none"})
    run = game.simulate("bank-at-20000", 20, seed=1).to_dict()
    assert run["unfinished"] and (run["mean"], run["turns"]) == (None, None)
    swept = fs.sweep(
        game, {"shop.banks": [3]}, "expected,length", strategy="bank-at-20000", games=20
    )
    (row,) = swept.to_dict()["rows"]
    assert (row["expected"], row["length"]) == (None, None) and "cut off" in row["note"]


@pytest.mark.parametrize(
    ("rules", "strategy", "turns"),
    [
        (FILES / "jackpot.toml", "optimal", 10_000),
        (HOT_DICE_TRIPLED, "bank-at-1000", 10_000),
        (None, "optimal", 10),
        (None, "optimal", 2),
    ],
    ids=["jackpot", "hot dice", "ten turns", "two turns"],
)
def test_intervals_hold_the_truth_about_95_times_in_100(rules, strategy, turns):
    game = fs.Farkle(rules)
    truth = game.evaluate(strategy).expected
    intervals = [game.simulate(strategy, turns, seed=seed).interval for seed in range(200)]
    assert sum(low <= truth <= high for low, high in intervals) >= 182


def test_a_sample_that_cannot_support_an_interval_gets_none():
    def at_once(state):
        return state.keeps[0].bank()

    for rules, turns in ((None, 2), (FILES / "jackpot.toml", 1000)):
        run = fs.Farkle(rules).simulate(at_once, turns, seed=1, pure=False)
        assert run.to_dict()["interval"] == [None, None] and "nan" not in repr(run)


def test_a_target_that_the_measure_jumps_past_is_not_reached(cli):
    aim = "--vary", "scoring.singles.2=0:1000", "--target", "expected=700"
    found = cli.json("tune", "farkle", *aim)
    assert (found["reached"], found["value"]) == (False, None)
    assert "jumps past" in found["notes"][0]


def test_a_target_inside_a_narrow_dip_is_found(cli):
    aim = "--vary", "dice.1.weights.2=0:40", "--target", "expected=620"
    found = cli.json("tune", "farkle", "--rules", FILES / "weights.toml", *aim)
    assert found["reached"] and found["value"] == pytest.approx(0.83, abs=0.011)


@pytest.mark.parametrize("edited", ["mine.py", "limit.py", "limit.txt"])
def test_a_sweep_is_done_again_after_an_edit_to_its_strategy(edited, cli, tmp_path):
    files = {
        "limit.py": "MORE = 100",
        "limit.txt": "100",
        "mine.py": "import pathlib, limit\n"
        "SAVED = pathlib.Path(__file__).with_name('limit.txt').read_text()\n"
        "ENOUGH = 100 + limit.MORE + int(SAVED)\n"
        "def play(state):\n"
        "    keep = state.keeps[0]\n"
        "    return keep.bank() if state.turn_score + keep.points >= ENOUGH else keep.roll()\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = "sweep", "farkle", "--vary", "dice=2", "--strategy", f"{tmp_path}/mine.py:play"
    for enough in (300, 500):
        (row,) = cli.json(*command, "--out", tmp_path / "out")["rows"]
        exact = fs.Farkle({"dice": 2}).evaluate(f"bank-at-{enough}").expected
        assert row["expected"] == pytest.approx(exact)
        (tmp_path / edited).write_text(files[edited].replace("100", "300"))
    assert "after 1 already done" in cli.run(*command, "--out", tmp_path / "out")[2]


def test_a_lux_sweep_is_done_again_after_an_edit_to_its_evaluation(tmp_path):
    file = tmp_path / "evaluation.toml"
    how = {"strategy": f"search:depth=1,evaluation={file}", "games": 20, "seed": 1}
    shipped = fs.Search()._weights
    found = []
    for weights in (shipped, shipped.of(-shipped.values)):
        file.write_text(weights.to_toml())
        again = fs.sweep("lux", {"light": [0.5]}, "length", folder=tmp_path, **how).rows
        found.append(again[0]["length"])
        assert found[-1] == fs.sweep("lux", {"light": [0.5]}, "length", **how).rows[0]["length"]
    assert found[0] != found[1]


def test_advice_heeds_the_presets_penalty(cli):
    found = cli.json("advise", 1, 2, 3, 4, "--turn-score", 300, "--rules", "facebook")
    assert found["action"] == "bank"


def test_the_default_measure_of_a_sweep_responds_to_the_penalty():
    data = fs.sweep("farkle", {"turn.third_farkle_penalty": [0, 1000]}).to_dict()
    free, fined = (row[data["measures"][0]] for row in data["rows"])
    assert free == pytest.approx(fs.Farkle().solve().expected) and fined < free - 1


def test_yahtzee_advice_asks_for_a_subtotal_only_where_it_matters(cli):
    command = "yahtzee", "advise", "66655", "--open", "sixes,full-house", "--rolls-left", 0
    assert "--upper" in cli.error(*command)
    assert [cli.json(*command, "--upper", n)["box"] for n in (0, 45)] == ["full-house", "sixes"]
    found = cli.json("yahtzee", "advise", "12345", "--open", "sixes,large-straight")
    assert found["box"] == "large-straight" and "whatever they hold" in found["notes"][0]


def test_a_matchs_table_has_every_state_and_agrees_with_advice(tmp_path):
    rules = {"dice": 1, "scoring": {"singles": [0, 2, 3, 4, 5, 6]}, "match": {"target": 100}}
    match = fs.Match(rules)
    match.solve().save(tmp_path)
    table = pd.read_csv(tmp_path / "strategy.csv").set_index(["me", "rival"])
    assert len(table) == 100 * 100
    for me, rival in ((0, 75), (31, 17)):
        spans = table.bank_ranges_1[me, rival].split("; ")
        ends = [[int(n) for n in span.replace("+", "-999").split("-")] for span in spans]
        for score in range(2, 105):
            if score != 3:  # the turn score before this 2 would be 1
                banks = match.advise("2", score - 2, me=me, rival=rival).action == "bank"
                assert banks == any(span[0] <= score <= span[-1] for span in ends), score


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"dice": 5, "scoring.nothing_scores": 500}, "nothing"),
        ({"dice": 5}, "straight"),
        ({"dice": [{"weights": [1, 1, 1, 1, 1, 0], "count": 6}]}, "straight"),
    ],
)
def test_a_rule_that_cannot_act_gets_a_note(changes, named):
    game = fs.Farkle().set(changes)
    assert all(named in found.to_dict()["notes"][0] for found in (game.solve(), game.odds()))
    assert "notes" not in fs.Farkle("zilch").solve().to_dict()


@pytest.mark.parametrize(
    "make",
    [
        lambda: fs.Die(weights=[1] * 8),
        lambda: fs.Effect(on="never"),
        lambda: fs.Relic(name="A", effects=[{"on": "bank", "ad": 1}]),
        lambda: fs.Rules(dice=0),
    ],
)
def test_a_bad_model_raises_input_error(make):
    with pytest.raises(fs.InputError):
        make()


def test_a_shopping_list_keeps_no_table_for_each_turn():
    game = fs.ShopGame().set({"shop.turn_limit": 12})
    found, planner = game.evaluate("casual"), game._solver.planner("casual")
    assert len(planner._value) == 1 and planner.continuation.cache_info().currsize == 0
    assert planner._start(planner.value(12), 0) == found.expected


def test_yahtzee_advice_answers_for_both_a_scored_and_an_empty_yahtzee_box(cli):
    asked = "yahtzee", "advise", 1, 4, 5, 6, 6, "--open", "chance", "--upper", 63
    advice, scored = cli.json(*asked), cli.json(*asked, "--filled", "yahtzee=50")
    assert (advice["hold"], scored["hold"]) == ([5, 6, 6], [6, 6])
    assert "instead: hold 6 6" in advice["notes"][0]


def test_answers_name_what_they_had_to_assume(cli):
    match = "match", "advise", "--target", 300, "--set", "dice=3", "lucky:1", 2
    assert "count as fair" in cli.text(*match)
    assert "count as fair" not in cli.text(*match, 3)
    assert "lux fit" in cli.text("lux", "analyse", "--depth", 1, "--set", "light=0.9")
    assert "no third-farkle penalty" in cli.text("loadout", "value", "pie:6", "--rules", "zilch")


@pytest.mark.parametrize("name", ["seat", "payoffs", "me", "rival", "totals", "opened", "wins"])
def test_a_function_that_reads_the_match_is_asked_at_every_choice(name):
    seen = set()

    def reader(state):
        seen.add((getattr(state, name), type(state)))
        return state.keeps[0].bank()

    match = fs.Match("kcd").set({"match.target": 500})
    asked, run = (match.simulate(reader, 50, seed=1, pure=pure) for pure in (False, True))
    assert {kind for _, kind in seen} == {fs.MatchState}
    assert run.wins == asked.wins
