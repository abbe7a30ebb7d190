import itertools

import pytest

import farkle_sim as fs

from ...conftest import cases
from ..farkle.brute_relics import SMALL, expected

KINDS = list({die.sides: name for name, die in fs.Catalog().items()}.values())


@pytest.mark.parametrize("case", cases("loadouts", "value"), ids=str)
def test_reference_values(case):
    found = fs.Loadouts(case["rules"], cap=case["cap"]).value(case["dice"])
    assert found.expected == pytest.approx(case["expected"], abs=1e-6)
    assert found.farkle == pytest.approx(case["farkle"], abs=1e-10)


@pytest.mark.parametrize("case", cases("loadouts", "best"), ids=str)
def test_the_reference_best(case):
    best = fs.Loadouts(case["rules"], cap=case["cap"]).best(case["inventory"])
    assert (best.method, list(best.dice)) == ("exact", case["dice"])
    assert best.expected == pytest.approx(case["expected"], abs=1e-6)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"turn.minimum": 3, "turn.must_keep_all": True, "relics": ["Moth Mask"]},
        {"relics": ["Second Wind"]},
    ],
    ids=str,
)
@pytest.mark.halved
def test_the_ranking_against_brute_force(changes):
    rules = fs.Farkle(SMALL).set(changes).rules
    owned = fs.Catalog().dice("devil, tengri, pie:2, favourable")
    brute = {
        tuple(sorted(die.name for die in dice)): expected(rules.set({"dice": dice}), 12, 12)
        for dice in itertools.combinations(owned, 3)
    }
    best = fs.Loadouts(rules, cap=12).best(owned, top=100)
    assert best.choices == len(brute)
    assert [tuple(sorted(row.dice)) for row in best.rows] == sorted(brute, key=brute.get)[::-1]
    assert [row.expected for row in best.rows] == pytest.approx(sorted(brute.values())[::-1])


@pytest.mark.parametrize("must_roll", [False, True])
def test_sets_side_by_side_are_worth_what_each_is_alone(must_roll):
    loadouts = fs.Loadouts(cap=1500).set({"turn.must_roll_hot_dice": must_roll})
    sets = [loadouts.catalog.dice(["tengri", *KINDS[n : n + 5]]) for n in (4, 9, 14, 20)]
    alone = [loadouts.value(dice).expected for dice in sets]
    assert loadouts._valuer.expected(sets) == pytest.approx(alone, rel=1e-12)


@pytest.mark.parametrize("inventory", [KINDS[10:24], None])
def test_a_search_finds_the_proven_best_and_says_that_it_is_one(inventory):
    loadouts = fs.Loadouts(cap=1000).set({"dice": 4})
    found, proven = (loadouts.best(inventory, exhaustive=how) for how in (False, True))
    assert (found.method, proven.method) == ("search", "exact")
    assert found.rows == proven.rows and found.weighed < found.choices / 2


def test_runners_up_have_their_chance_against_a_rival():
    loadouts = fs.Loadouts().set({"dice": 3, "match.target": 1000})
    best = loadouts.best("lucky, odd, even:2", rival="ordinary:3", top=2)
    for row in best.rows:
        solution = fs.Match(loadouts.rules, [{"dice": row.dice}, {}]).solve()
        second = 1 - solution.win_chance(0, 0, seat=1)
        assert row.win_chance == pytest.approx((solution.first_player + second) / 2, abs=1e-7)
    assert "stderr" in best.to_dict()["runners_up"][0]


def test_dice_that_never_farkle_or_never_score():
    sure, dud = fs.Die(weights=[1, 0, 0, 0, 1, 0], count=6), fs.Die(weights=[0, 1] + [0] * 4)
    found = [fs.Loadouts(cap=3000).value([die]) for die in (sure, dud)]
    assert [(f.expected, f.farkle) for f in found] == [(pytest.approx(3000), 0), (0, 1)]


def test_the_ranking_of_dice():
    loadouts = fs.Loadouts(catalog=fs.Catalog().dice("even, weighted, ordinary"))
    rows = loadouts.dice().rows
    assert [row.name for row in rows] == ["Weighted die", "Ordinary die", "Even die"]
    one = loadouts.value("weighted, ordinary:5")
    assert rows[0].gain_of_one == pytest.approx(one.expected - one.ordinary)


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda shelf: shelf.value("lukcy"), "did you mean 'Lucky die'"),
        (lambda shelf: shelf.value("painter's"), "could be"),
        (lambda shelf: shelf.value(KINDS[:9]), "too many to solve"),
        (lambda shelf: shelf.value([]), "number of dice"),
        (lambda shelf: shelf.best("lucky:5"), "inventory has 5"),
        (lambda shelf: shelf.best(exhaustive=True), "search instead"),
        (lambda shelf: fs.Loadouts(cap=10**12).value("lucky:6"), "lower the cap"),
    ],
)
def test_bad_input(ask, words):
    with pytest.raises(fs.InputError, match=words):
        ask(fs.Loadouts())
