import random

import pytest

import farkle_sim as fs

from ...conftest import cases
from . import brute

CASES = cases("fights", "fight")


def fight(hero=(), enemy=()):
    plain = {"health": 10, "dice": 2, "rolls": 2}
    return fs.Combat(
        {"hero": plain | dict(hero), "enemy": {"health": 20, "attacks": 4} | dict(enemy)}
    )


def small(seed):
    rng = random.Random(seed)
    effects = [{"block": 2}, {"heal": 2}, {"poison": 2}, {"critical": 1.5}, {"weight": 3}]
    tools = [
        {"alike": 2, "times": 1.7},
        {"run": 2, "flat": 3},
        {"parity": "odd", "add": 2, "block": 1},
    ]
    relics = [{"rolls": 1}, {"armour": 1}, {"min_sum": 4, "times": 1.5}, {"faces": [1], "heal": 1}]
    hero = {
        "health": rng.randint(4, 7),
        "max_health": 7,
        "rolls": rng.randint(1, 2),
        "dice": [[0, 1, {"pips": 2, **effects[seed % 5]}], [1, {"pips": 3, **rng.choice(effects)}]],
        "tools": rng.choices(tools, k=rng.randint(0, 3)),
        "draw": ["rotation", "deck", "random"][seed % 3],
        "relics": rng.sample(relics, rng.randint(0, 2)),
    }
    enemy = {
        "health": rng.randint(9, 13),
        "attacks": rng.choice([[3], [1, 5], [2, 2, 4]]),
        "random": seed % 2 == 1,
        "armour": rng.choice([0, 1, 2]),
        "poison_decay": rng.choice([0, 1, 3]),
    }
    return fight(hero, enemy)


def agree(played, exact):
    return abs(played.win - exact) <= 4 * (exact * abs(1 - exact) / played.games) ** 0.5 + 1e-9


@pytest.mark.parametrize("case", CASES)
def test_the_reference_fights(case):
    game = fs.Combat({key: case[key] for key in ("hero", "enemy")})
    solution = game.solve()
    assert solution.win == pytest.approx(case["win"], abs=1e-9)
    assert solution.win_for_damage < solution.win - 0.01
    assert agree(game.simulate(seed=1), case["win"])


@pytest.mark.parametrize("seed", range(24))
def test_every_mechanic_against_brute_force_and_the_simulators(seed):
    game = small(seed)
    best = game.solve()
    assert best.win == pytest.approx(brute.win(game.rules.to_dict()), abs=1e-7)
    assert best.health.at_least(1) == pytest.approx(best.win)
    given_up = best._for_damage.visits @ best._for_damage.regret
    assert given_up == pytest.approx(best.win - best.win_for_damage, abs=1e-9)
    for strategy in ("optimal", "steady", "damage"):
        exact, played = game.evaluate(strategy), game.simulate(strategy, 40_000, seed=seed)
        assert agree(played, exact.win) and exact.win <= best.win + 1e-9
        assert played.turns == pytest.approx(exact.turns, rel=0.02)
        assert played.health.mean == pytest.approx(exact.health.mean, abs=0.07)


@pytest.mark.parametrize("seed", range(6))
def test_states_and_advice_agree_with_the_solver(seed):
    game, rng = small(seed), random.Random(seed)

    def value(state):
        if state.done:
            return float(state.phase == "won")
        if state.phase == "hold":
            return game.advise(state).win
        return sum(chance * value(state.step(event)) for event, chance in state.outcomes)

    state = game.state()
    assert value(state) == pytest.approx(game.solve().win)
    while not state.done:
        for choice in game.advise(state).choices if state.actions else ():
            assert choice.win == pytest.approx(value(state.step(choice.places)))
            assert choice.win <= game.advise(state).win + 1e-9
        state = state.step(rng.choice(state.actions or [event for event, _ in state.outcomes]))


def test_a_function_that_follows_the_advice_wins_as_often():
    game = small(4)
    assert agree(game.simulate(lambda s: game.advise(s).action, 300, seed=1), game.solve().win)


def test_advice_in_a_state_that_the_fight_cannot_reach():
    game = fight({"health": 12})
    elsewhere = game.advise(game.state("35", health=5, enemy_health=13))
    assert elsewhere.win == pytest.approx(fight({"health": 5}, {"health": 13}).advise("35").win)


@pytest.mark.parametrize(
    ("hero", "mean"),
    [
        ({"dice": "d8", "tools": [{"times": 2, "flat": 3}]}, 12),
        ({"dice": "d8", "tools": [{"times": 2, "add": 3}]}, 15),
        ({"dice": [[100]], "tools": [{"times": 1.15}]}, 115),
        ({"dice": [[45]], "tools": [{"times": 1.4}], "relics": [{"times": 1.5}]}, 94),
        ({"dice": [[3]], "tools": [{"alike": 2, "times": 9, "flat": 9}], "relics": "whetstone"}, 6),
        ({"dice": [{"faces": [1, 5], "weights": [3, 1]}], "relics": ["Spare Die"]}, 5.5),
    ],
)
def test_damage(hero, mean):
    assert fight(hero | {"rolls": 1}).solve().damage.mean == pytest.approx(mean)


@pytest.mark.parametrize(("roll", "damage"), [("11122", 7), ("11123", 16), ("11111", 10)])
def test_a_false_condition_asks_for_its_opposite(roll, damage):
    hero = {"dice": [[int(face)] for face in roll], "tools": [{"full_house": False, "times": 2}]}
    game = fight(hero)
    assert game.solve().damage.mean == game.state(roll).strike.damage == damage
    assert str(game.state().tool) == "no full house: x2"


def test_a_sure_win_is_still_played_for_damage():
    game = fight({"dice": 5, "rolls": 3}, {"health": 200, "attacks": 0, "armour": 18})
    solution = game.solve()
    assert solution.win == pytest.approx(1) and solution.turns < 1.1 * game.evaluate("damage").turns
    assert game.advise("1 1 6 6 2").choices[0].hold == "6 6"


@pytest.mark.parametrize(
    ("hero", "enemy"),
    [
        ({}, {"attacks": 0, "armour": 12}),
        ({"armour": 4, "tools": [{"times": 0}]}, {}),
        ({"relics": [{"heal": 4}]}, {"armour": 99, "attacks": [1, 7]}),
        ({"dice": [{"faces": [0, 1], "weights": [1e9, 1]}]}, {"attacks": 0}),
    ],
)
def test_a_fight_that_cannot_end(hero, enemy):
    for ask in (fs.Combat.solve, fs.Combat.simulate):
        with pytest.raises(fs.InputError, match="cannot end"):
            ask(fight(hero, enemy))


def test_a_hero_who_can_do_no_harm_loses():
    solution = fight({}, {"armour": 12}).solve()
    assert (solution.win, solution.turns) == (pytest.approx(0, abs=1e-12), pytest.approx(3))


def test_a_fight_that_is_too_large_is_simulated_and_says_so():
    vast = fight({"health": 10**9}, {"health": 20, "attacks": [4 * 10**8, 1]})
    found, same = vast.solve(seed=1), fight({"health": 10}, {"attacks": [4, 0]})
    assert (found.method, found.strategy) == ("simulated", "steady")
    assert "too large to solve" in found.to_dict()["notes"][0]
    assert agree(found, same.evaluate("steady").win)
    assert vast.advise("66").method == "estimated"
    many = fight({"dice": [[n, 2, 3, 4, 5, 6] for n in range(7, 16)]}, {"health": 130})
    assert many.simulate(games=20, seed=1).strategy == "high"


def test_each_craft_is_the_fight_with_that_face():
    game = fight({"dice": ["d3", [1, 1, 4]]}, {"health": 16})
    found = game.craft(["Ember", 9])
    assert len(found.crafts) == 2 * 5 and found.best.win == max(c.win for c in found.crafts)
    craft = next(c for c in found.crafts if (c.face, c.die, c.replaces) == ("Ember", 2, "4"))
    crafted = fight({"dice": ["d3", [1, 1, "Ember"]]}, {"health": 16})
    assert craft.gain == pytest.approx(crafted.solve().win - game.solve().win)


@pytest.mark.parametrize(
    ("hero", "enemy", "message"),
    [
        ({"tools": ["Tridant"]}, {}, "did you mean 'Trident'"),
        ({"tools": [{"alik": 3}]}, {}, "did you mean 'alike'"),
        ({"dice": [{"weights": [1, 2]}]}, {}, "each of its 6 faces"),
        ({"dice": [{"weights": [0] * 6}]}, {}, "not all be zero"),
        ({"dice": "d100"}, {}, "1 to 20 sides"),
        ({"dice": []}, {}, "1 to 20 dice"),
        ({"dice": [6, 6, 6]}, {}, "hero.dice.1: a die is a list .* not 6; three dice .*]]$"),
        ({"dice": "5"}, {}, "has no quotes"),
        ({"dice": "5d6+2"}, {}, "a bonus is a relic"),
        ({"dice": "d6 d8"}, {}, 'written like "3d6", not .d6 d8.$'),
        ({"max_health": 3}, {}, "above max_health"),
        ({"relics": [{"alike": 2, "rolls": 1}]}, {}, "takes no condition"),
        ({}, {"attacks": []}, "enemy.attacks should have at least 1"),
        ({}, {"health": 0}, "enemy.health should be at least 1"),
    ],
)
def test_bad_files(hero, enemy, message):
    with pytest.raises(fs.InputError, match=message):
        fight(hero, enemy)


def test_a_file_reads_back(tmp_path):
    for game in (small(3), fs.Combat(), fight({"dice": "2d8", "armor": 1})):
        (tmp_path / "copy.toml").write_text(game.rules.to_toml())
        assert fs.Combat(tmp_path / "copy.toml").rules == game.rules
