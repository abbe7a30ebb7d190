import functools
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import farkle_sim as fs
from farkle_sim.engines.reroll.conditions import Pattern
from farkle_sim.engines.reroll.pool import Kind, Pool
from farkle_sim.engines.reroll.turn import HoldPolicy

from . import brute

WEIGHTS = st.lists(st.integers(0, 5), min_size=1, max_size=4).filter(any).map(tuple)
KINDS = st.lists(st.builds(Kind, st.integers(1, 2), WEIGHTS), min_size=1, max_size=3).filter(
    lambda kinds: sum(kind.dice for kind in kinds) <= 4
)
PATTERNS = st.fixed_dictionaries(
    {},
    optional={
        "alike": st.integers(1, 4),
        "pairs": st.integers(1, 3),
        "groups": st.lists(st.integers(1, 3), min_size=1, max_size=3),
        "run": st.integers(1, 5),
        "faces": st.lists(st.integers(0, 4), min_size=1, max_size=2),
        "full_house": st.just(True),
        "parity": st.sampled_from(["odd", "even"]),
        "min_sum": st.integers(0, 20),
        "max_sum": st.integers(0, 20),
    },
)


@pytest.mark.parametrize(("rolls", "worth"), [(1, 35 / 2), (2, 85 / 4), (3, 70 / 3)])
def test_chance_alone(rolls, worth):
    assert fs.best_holds(sum, 5, rolls).expected == pytest.approx(worth, abs=1e-12)


def test_the_chance_of_five_alike():
    found = fs.best_holds(lambda faces: len(set(faces)) == 1)
    assert found.expected == pytest.approx(2783176 / 6**10, abs=1e-15)
    assert found.hold("2 5 2 6 2") == (0, 2, 4)
    assert found.to_frame().chance.tolist() == pytest.approx([1 - found.expected, found.expected])


@given(KINDS, st.integers(1, 4), st.integers(0, 999))
def test_any_worth_against_every_ordered_roll(kinds, rolls, seed):
    pool, rng = Pool(kinds), random.Random(seed)
    worth = np.array([rng.randint(-3, 9) for _ in pool.rolls], float)
    plan = HoldPolicy(pool, rolls, worth)
    dice = [dict(enumerate(kind.weights)) for kind in kinds for _ in range(kind.dice)]
    twin = brute.Turn(dice, lambda sides: worth[pool.number(sides) - pool.first_roll])
    assert plan.expected == pytest.approx(twin.expected(rolls))

    def ends(held, rerolls):
        found = Counter()
        for sides, chance in twin.throws(held):
            roll = pool.number(sides)
            places = pool.dice_of(plan.best(roll, rerolls), sides)
            kept = tuple(side if n in places else None for n, side in enumerate(sides))
            if len(places) == len(sides):
                assert twin.worth(sides) == pytest.approx(twin.roll_value(sides, rerolls))
                found[roll - pool.first_roll] += chance
            else:
                assert twin.held(kept, rerolls) == pytest.approx(twin.roll_value(sides, rerolls))
                found.update({end: chance * p for end, p in ends(kept, rerolls - 1).items()})
        return found

    ends = functools.cache(ends)
    chances = ends((None,) * len(dice), rolls - 1)
    assert plan.chances == pytest.approx([chances[roll] for roll in range(len(worth))])


def test_unlike_dice_keep_their_order():
    loaded, fair = fs.Die(weights=[1, 0, 0, 0, 0, 9]), fs.Die()
    found = fs.best_holds(
        lambda faces: 10 * faces[1] + faces[0] + faces[2], [fair, loaded, fair], 2
    )
    assert found.expected == pytest.approx(10 * (0.99 * 6 + 0.01) + 2 * 4.25)
    assert found.hold("5 5 2") == (0,)


@given(PATTERNS, st.integers(1, 7))
def test_patterns_against_their_definitions(pattern, dice):
    pips = np.random.default_rng(dice).integers(0, 6, (150, dice))
    for part in [pattern, *({key: value} for key, value in pattern.items())]:
        assert Pattern.read(part).met(pips).tolist() == [brute.met(part, r) for r in pips.tolist()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((lambda faces: float("nan"),), "should be a number"),
        ((sum, 0), "at least 1"),
        ((sum, 5, 99), "at most 12"),
        ((sum, [fs.Die(weights=[n, 1, 1, 1, 1, 1]) for n in range(1, 10)]), "can be held in"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(fs.InputError, match=message):
        fs.best_holds(*arguments)
