import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from farkle_sim import Distribution
from farkle_sim.core.stats.estimate import Estimate, cycle_moments, student_t
from farkle_sim.core.text import percent

SAMPLES = st.lists(st.integers(-5, 9) | st.integers(0, 10**9), min_size=2, max_size=50)


@given(SAMPLES, SAMPLES, st.sampled_from([0, 0.1, 0.5, 0.95, 1]))
def test_pooled_tallies_match_numpy(first, second, share):
    counts = Distribution.tally(np.array(first), 3).pooled(Distribution.tally(np.array(second), 3))
    samples = 3 * np.array(first + second)
    assert counts.mean == pytest.approx(samples.mean())
    assert counts.quantile(share) == np.quantile(samples, share, method="inverted_cdf")
    assert counts.at_least(6) == pytest.approx((samples >= 6).mean())
    stderr = samples.std(ddof=1) / samples.size**0.5 or np.nan  # like results tell nothing
    assert Estimate.of_mean(counts).stderr == pytest.approx(stderr, nan_ok=True)


def test_a_distribution_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        Distribution.tally(np.arange(3)).weights[0] = 9


def test_wilson_intervals():
    none, some = Estimate.of_share(0, 100), Estimate.of_share(20, 100)
    assert (none.low, none.high) == pytest.approx((0, 0.036993), abs=1e-6)
    assert (some.low, some.high) == pytest.approx((0.133367, 0.288829), abs=1e-6)


def test_a_rate_over_cycles_of_one_is_a_mean():
    samples = np.array([3, 0, 8, 8, 1])
    rate = Estimate.of_rate(cycle_moments(samples, np.ones(5)))
    mean = Estimate.of_mean(Distribution.tally(samples))
    assert (rate.value, rate.stderr) == pytest.approx((mean.value, mean.stderr))


def test_students_t():
    assert [student_t(n) for n in (9, 99)] == pytest.approx([2.26216, 1.98422], abs=5e-4)


@pytest.mark.parametrize("samples", [5, 40, 1000])
def test_the_interval_of_a_share_holds_it_about_95_times_in_100(samples):
    found = [Estimate.of_share(hits, samples) for hits in range(samples + 1)]
    for share in (0.0001, 0.002, 0.03, 0.2, 0.5):
        chances = [
            math.comb(samples, n) * share**n * (1 - share) ** (samples - n)
            for n in range(len(found))
        ]
        assert (
            sum(p for p, e in zip(chances, found, strict=True) if e.low <= share <= e.high) > 0.92
        )


@pytest.mark.parametrize("samples", [2, 10, 100, 3000])
@pytest.mark.parametrize("jackpot", [0, 10**5])
def test_an_interval_from_a_sample_alone_holds_the_mean_or_is_not_given(samples, jackpot):
    values, chances = np.array([0, 100, 300, 2000, jackpot]), [0.3, 0.4, 0.27, 0.029, 0.001]
    runs = np.random.default_rng(1).multinomial(samples, chances, 400)
    found = (Estimate.of_mean(Distribution.of(values, run), values.max()) for run in runs)
    given = [e.low <= values @ chances <= e.high for e in found if e.has_interval]
    assert len(given) - sum(given) <= 32
    assert len(given) == 400 or samples < 3000 or jackpot


def test_a_slim_chance_is_not_shown_as_none():
    shown = [percent(chance) for chance in (0, 2e-7, 0.5, 1 - 1e-7, 1)]
    assert shown == ["0.00%", "2e-05%", "50.00%", "over 99.99%", "100.00%"]
