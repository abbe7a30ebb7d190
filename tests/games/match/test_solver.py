import functools

import pytest

import farkle_sim as fs

from ...conftest import cases, slow
from . import brute
from .brute import TWO_DICE


def relic(*effects, **more):
    return {"relics": [{"name": "Charm", "effects": effects} | more]}


FINAL = {"match.ending": "final-round"}
RESCUE = relic({"on": "farkle", "rescue": True, "uses_per_game": 2}, tier="tin")
MATCHES = [
    ({}, {}, {}),
    ({"match.opening": 3, "match.head_start": 1}, {}, {}),
    ({"turn.minimum": 2, "turn.must_keep_all": True, "match.head_start": -2}, {}, {}),
    (FINAL | {"match.opening": 3}, {}, {}),
    (FINAL, {}, {"dice": [{"weights": [1, 4, 0, 0, 2, 0]}, {}]}),
    (FINAL, relic({"on": "bank", "times": 2, "uses_per_game": 1}), {}),
    ({}, {"scoring.singles.5": 2}, {"dice": 3, "scoring.triples": [6, 2, 2, 2, 4, 2]}),
    ({}, RESCUE, RESCUE),
    ({}, RESCUE, relic({"on": "rolled", "reroll": 1, "uses_per_game": 1})),
    (
        {},
        relic({"on": "start", "head_start": 2}),
        relic({"on": "rolled", "turn_to": 5, "uses_per_game": 1}),
    ),
    ({}, RESCUE, relic({"on": "start", "switch_off": "tin"})),
    ({}, *[relic({"on": "start", "switch_off": True}, {"on": "bank", "add": n}) for n in (1, 2)]),
    ({"match.opening": 3}, relic({"on": "farkle", "keep_share": 0.5}), {}),
    (
        {},
        relic({"on": "bank", "add": 2, "behind": True}),
        relic({"on": "keep", "add": 1, "ahead": True}),
    ),
    ({}, *[relic({"on": "before_roll", "add_dice": 1, "uses_per_game": 1, "behind": True})] * 2),
    ({}, relic({"on": "keep", "times": 2, "uses_per_game": 1, "forced": True}), {}),
]


@functools.cache
def small(number):
    changes, *players = MATCHES[number]
    rules = fs.Farkle(TWO_DICE).set(changes).rules
    return fs.Match(rules, [rules.set(player) for player in players])


every_match = pytest.mark.parametrize("number", range(len(MATCHES)))


@pytest.mark.parametrize("case", cases("matches", "match"), ids=str)
def test_reference_values(case):
    match = fs.Match(case["rules"]).set(
        {f"match.{k}": case[k] for k in ("target", "ending", "opening")}
    )
    solution = match.solve()
    assert solution.first_player == pytest.approx(case["first_player"], abs=2e-8)
    assert solution.win_chance(0, 200) == pytest.approx(case["first_player_200_behind"], abs=2e-8)


@pytest.mark.parametrize(
    "number", [slow(n) if n in (4, 5, 7, 8, 14) else n for n in range(len(MATCHES))]
)
@pytest.mark.halved
def test_against_plain_iteration(number):
    solution, chance = small(number).solve(), brute.solve(small(number), MATCHES[number][1:])
    assert solution.first_player == pytest.approx(chance(), abs=1e-7)
    if not solution.rules.match.opening:
        assert solution.win_chance(1, 3, seat=1) == pytest.approx(chance(1, (3, 1)), abs=1e-7)


@every_match
def test_following_and_simulating_best_play_give_the_solution(number):
    match = small(number)
    exact, run = match.evaluate("optimal"), match.simulate(games=50_000, seed=number)
    assert exact.first_player == pytest.approx(match.solve().first_player, abs=1e-7)
    assert abs(run.first_player - run.exact) < 4 * run.stderr
    assert run.turns == pytest.approx(exact.turns, rel=0.02)


@every_match
def test_advice_averages_to_the_solution(number):
    """So the plain `MatchState` agrees with the tables."""
    match = small(number)
    state = match.state()
    if state.phase == "roll":
        mean = sum(chance * match.advise(roll).value for roll, chance in state.outcomes)
        assert mean == pytest.approx(match.solve().first_player, abs=1e-7)


@every_match
def test_fixed_strategies_simulate_to_their_exact_result(number):
    match = small(number)
    for pair in (["bank-at-2", "points"], ["keep-everything", "optimal"]):
        exact, run = match.evaluate(pair), match.simulate(pair, 30_000, seed=number)
        assert abs(run.first_player - exact.first_player) < 4 * run.stderr
    assert exact.first_player <= match.solve().first_player + 1e-7


def test_the_fair_head_start_is_the_nearest_to_even():
    for rules, players in [({"match.opening": 500}, 2), ({}, [{}, {"relics": ["Tithe Box"] * 3}])]:
        match = fs.Match("kcd", players).set({"match.target": 1500} | rules)
        fair = match.solve().fair_head_start
        near = [match.set({"match.head_start": fair + d}).solve().edge for d in (0, -50, 50)]
        assert abs(near[0]) == min(map(abs, near)) and (fair > 0) == (players == 2)
        assert match.set({"match.head_start": 130}).solve().fair_head_start == fair


def test_bank_thresholds_agree_with_advice():
    match = fs.Match("kcd")
    for me, rival in [(0, 0), (1000, 3500), (3000, 500)]:
        score = match.solve().bank_at(me, rival)[2]
        before, at = (
            match.advise("1234", s - 100, me=me, rival=rival) for s in (score - 50, score)
        )
        assert (before.action, at.action) == ("roll", "bank")
    row = match.solve().to_frame().query("me == 3000 and rival == 500").iloc[0]
    assert (row.bank_at_3, row.win_chance) == (score, match.solve().win_chance(3000, 500))


def test_totals_between_the_steps():
    solution = fs.Match("kcd").set({"match.target": 1000}).solve()
    assert solution.win_chance(230, 415) == pytest.approx(solution.win_chance(200, 400), abs=1e-8)


@pytest.mark.slow
def test_dice_that_never_farkle_or_never_score():
    sure, dud = (
        {"dice": [{"weights": w, "count": 2}]} for w in ([1, 0, 0, 0, 1, 0], [0, 1] + [0] * 4)
    )
    assert fs.Match("kcd", [sure, sure]).solve().first_player == pytest.approx(1)
    assert fs.Match("kcd", [dud, {}]).solve().first_player == pytest.approx(0, abs=1e-6)
    for ask in (fs.Match.solve, lambda match: match.simulate("bank-at-300")):
        with pytest.raises(fs.InputError, match="never end"):
            ask(fs.Match("kcd", [dud, dud]))


def test_a_relic_that_loops_wins_in_one_turn():
    endless = relic({"on": "farkle", "rescue": True})
    assert fs.Match("kcd", [endless, {}]).solve().first_player == pytest.approx(1)
