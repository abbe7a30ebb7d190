import math

import pytest

import farkle_sim as fs
from farkle_sim.games.combat.results import simulation
from farkle_sim.games.combat.simulate.fights import high

from .test_fights import agree, fight, small

NO_TABLES = {"dice": [[n, 2, 3, 4, 5, 6] for n in range(7, 16)]}
# `steady` holds out for the block, and so strikes once in 2**9 turns.
TURTLE = {"dice": [[{"pips": 0, "block": 9}, 1]], "rolls": 9, "health": 10**6}


def test_each_strategy_has_the_time_that_it_needs():
    game = fight(TURTLE, {"health": 8, "attacks": [9, 0, 0]})
    played = game.simulate("steady", 100, seed=1)
    assert (played.win, played.turns) == (1, pytest.approx(8 * 2**9, rel=0.15))
    assert simulation._patience(game._fight) > 10 * played.turns


def test_a_long_fight_without_tables_is_played_out():
    played = fight(NO_TABLES, {"health": 200_000, "attacks": 0}).simulate(games=20, seed=1)
    assert (played.strategy, played.win) == ("high", 1) and played.turns > 3000


def test_a_long_fight_of_a_run_is_played_out():
    enemies = [{"health": 12_000, "attacks": 0}, {"health": 1, "attacks": 0, "armour": 1}]
    run = {"enemies": enemies, "offers": 0}
    found = fs.Combat({"hero": {"health": 1, "dice": [[1]]}, "run": run}).run("random", 2, seed=1)
    assert found._tallies["random"].unfinished.tolist() == [0, 2]


@pytest.mark.parametrize("seed", [1, 2, 3, 5])
def test_high_without_tables_plays_as_its_function_does(seed):
    game = small(seed).set({"hero.rolls": 3, "enemy.health": 18})
    quick, slow = game.simulate("high", 50_000, seed=1), game.simulate(high, 150, seed=1)
    assert agree(slow, quick.win) and slow.turns == pytest.approx(quick.turns, rel=0.12)


def test_high_against_a_sum_by_hand():
    game = fight({"dice": [{"faces": [1, 5], "weights": [3, 1]}], "health": 4}, {"health": 5})
    assert agree(game.simulate("high", seed=1), 1 - 0.75**2)
    huge = fight({"dice": [[0, 9]], "relics": [{"times": 1000}] * 120, "health": 4})
    assert agree(huge.simulate(games=500, seed=1), 0.75)


@pytest.mark.parametrize(
    ("hero", "attacks", "turns"),
    [
        ({"relics": [{"heal": 9}]}, [0, 0, 12], 3),
        ({"relics": [{"heal": 3}]}, [5, 5, 5, 0], 6),
        ({"relics": [{"heal": 4}], "health": 3, "max_health": 20}, [7, 1], 1),
        ({"dice": [[0, {"pips": 0, "heal": 9}]], "rolls": 1}, 4, 7),
    ],
)
def test_a_harmless_hero_who_heals_and_yet_falls(hero, attacks, turns):
    solution = fight(hero, {"armour": 99, "attacks": attacks}).solve()
    assert (solution.win, solution.turns) == (0, pytest.approx(turns))


def test_a_harmless_hero_who_may_get_out_of_reach():
    die = {"faces": [{"pips": 0, "heal": 4}, {"pips": 0, "heal": 9}], "weights": [1e6, 1]}
    with pytest.raises(fs.InputError, match="cannot end"):
        fight({"dice": [die], "health": 3, "max_health": 20}, {"attacks": [7, 1]}).solve()


def test_poison_that_stacks_ends_a_fight():
    enemy = {"health": 10**7, "armour": 99, "attacks": 0, "poison_decay": 0}
    played = fight({"relics": [{"poison": 1}]}, enemy).simulate(games=3, seed=1)
    assert (played.win, played.turns) == (1, math.isqrt(2 * 10**7))


def test_a_strategy_that_cannot_end_the_fight_is_named():
    game = fight(TURTLE, {"attacks": [9, 0, 0]})
    with pytest.raises(fs.InputError, match="with the steady strategy, this fight cannot end"):
        game.set({"hero.health": 10**9, "enemy.health": 10**4}).simulate("steady")


@pytest.mark.parametrize("hero", [NO_TABLES, {"dice": 8}])
def test_slow_fights_are_fewer_by_the_rules_alone(monkeypatch, hero):
    monkeypatch.setattr(simulation, "DEFAULT_SECONDS", 0.05)
    game = fight(hero | {"health": 10**9}, {"health": 50_000})
    first, second = game.solve(seed=1), game.solve(seed=2, workers=1)
    assert 5 < first.games == second.games < 1000


@pytest.mark.parametrize("ask", [lambda game: game.advise([2] * 9), lambda game: game.craft([9])])
def test_only_a_simulation_is_pointed_to_high(ask):
    with pytest.raises(fs.TooLargeError, match="; use fewer dice"):
        ask(fight(NO_TABLES))
    with pytest.raises(fs.TooLargeError, match="; simulate it with the high strategy"):
        fight(NO_TABLES).simulate("steady")
