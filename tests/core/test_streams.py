import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from farkle_sim.core.jit.alias_tables import build_alias_tables, dice_alias_tables, roll_dice
from farkle_sim.core.jit.arrays import offsets_of
from farkle_sim.core.jit.streams import next_word, stream


def test_words_are_those_of_numpy():
    rng = stream(seed=12, chunk=3)
    reference = np.random.SFC64(np.random.SeedSequence(12, spawn_key=(3,)))
    word = numba.njit(lambda rng: next_word(rng))
    assert [word(rng) for _ in range(1000)] == reference.random_raw(1000).tolist()


@given(st.lists(st.lists(st.integers(0, 10**6), min_size=1, max_size=40).filter(any), min_size=1))
def test_slots_add_up_to_the_chances(weights):
    chance = np.concatenate([np.divide(urn, sum(urn)) for urn in weights])
    made = build_alias_tables(chance, offsets_of(list(map(len, weights))))
    slots = made.mask.astype(int) + 1
    share, below = np.repeat(1 / slots, slots), made.cut / 2.0**64
    total = np.zeros(len(chance))
    np.add.at(total, made.outcome[:, 0], share * below)
    np.add.at(total, made.outcome[:, 1], share * (1 - below))
    assert total == pytest.approx(chance, abs=1e-14)


def test_a_million_rolls_show_each_face_and_straights_at_their_rates():
    rolls = roll_dice(dice_alias_tables([[1] * 6] * 6), 10**6, stream(1, 0))
    for die in rolls.T:
        assert np.bincount(die)[1:] / 1e6 == pytest.approx([1 / 6] * 6, abs=0.0015)
    straights = (np.sort(rolls) == np.arange(1, 7)).all(axis=1)
    assert straights.mean() == pytest.approx(5 / 324, abs=0.0005)


def test_a_face_of_no_weight_never_shows():
    assert set(roll_dice(dice_alias_tables([[0, 3, 0, 0, 1, 0]]), 10**5, stream(1, 0)).ravel()) == {
        2,
        5,
    }
