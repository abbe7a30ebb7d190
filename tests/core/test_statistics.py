import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from farkle_sim import Distribution
from farkle_sim.core.estimate import Estimate, cycle_moments
from farkle_sim.core.view import percent

SAMPLES = st.lists(st.integers(-5, 9) | st.integers(0, 10**9), min_size=2, max_size=50)


@given(SAMPLES, SAMPLES, st.sampled_from([0, 0.1, 0.5, 0.95, 1]))
def test_pooled_tallies_match_numpy(first, second, share):
    counts = Distribution.tally(np.array(first), 3).pooled(Distribution.tally(np.array(second), 3))
    samples = 3 * np.array(first + second)
    assert counts.mean == pytest.approx(samples.mean())
    assert counts.quantile(share) == np.quantile(samples, share, method="inverted_cdf")
    assert counts.at_least(6) == pytest.approx((samples >= 6).mean())
    assert Estimate.of_mean(counts).stderr == pytest.approx(samples.std(ddof=1) / samples.size**0.5)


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
    assert vars(rate) == pytest.approx(vars(Estimate.of_mean(Distribution.tally(samples))))


def test_a_slim_chance_is_not_shown_as_none():
    shown = [percent(chance) for chance in (0, 2e-7, 0.5, 1 - 1e-7, 1)]
    assert shown == ["0.00%", "2e-05%", "50.00%", "over 99.99%", "100.00%"]
