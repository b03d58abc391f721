import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import boundkit as bk
from boundkit.bounds.mean.sample_size import error_sample_size, radius_sample_size
from boundkit.bounds.mean.testing import sample_sizes
from boundkit.theorems.mean.dlsv23 import FACT_1
from boundkit.theorems.mean.two_points import LE_CAM, LIKELIHOOD_RATIO


def least_total_error(a, b, n):
    """The sum of the two errors of the best test between Bernoulli(a) and Bernoulli(b)."""
    k = np.arange(n + 1)
    return np.minimum(stats.binom.pmf(k, n, a), stats.binom.pmf(k, n, b)).sum()


@given(st.integers(1, 48), st.integers(2, 50), st.sampled_from([0.4, 0.1, 0.01, 1e-6]))
def test_the_sizes_bracket_the_exact_binomial_test(percent, gap, delta):
    a, b = percent / 100, (percent + gap) / 100
    found = sample_sizes(f"bernoulli(p={a})", f"bernoulli(p={b})", delta=delta)
    assert found.fact1_up_to <= found.indistinguishable_up_to < found.distinguishable_from
    assert least_total_error(a, b, found.indistinguishable_up_to) / 2 > delta
    assert least_total_error(a, b, found.distinguishable_from) <= delta


def test_the_sizes_are_where_the_theorems_cross_delta():
    found = sample_sizes("norm()", "norm(0.1, 1)", delta=0.05)
    distance = {"hellinger_squared": found.hellinger_squared}
    for theorem, last in [
        (FACT_1, found.fact1_up_to),
        (LE_CAM, found.indistinguishable_up_to),
        (LIKELIHOOD_RATIO, found.distinguishable_from - 1),
    ]:
        assert theorem(n=last, **distance) > 0.05 > theorem(n=last + 1, **distance)


def test_extreme_distances_give_exact_sizes():
    near = sample_sizes("norm()", "norm(1e-9, 1)", delta=0.05)
    assert near.distinguishable_from == 23965858188431927948  # 8e18 log(20), rounded up
    far = sample_sizes("norm()", "norm(40, 1)", delta="1e-1000")
    assert far.distinguishable_from == math.ceil(1000 * math.log(10) / 200)
    apart = sample_sizes("uniform()", "uniform(2, 1)", delta=0.05)
    assert (apart.indistinguishable_up_to, apart.distinguishable_from) == (0, 1)
    same = sample_sizes("expon()", "gamma(a=1)", delta=0.05)
    assert (same.indistinguishable_up_to, same.distinguishable_from) == (None, None)


def bernoulli_eps(mass, n, delta):
    t = 0.45 * math.log(1 / delta) / n
    kept = np.maximum(mass - t, 0) / (1 - t)
    return mass - kept + np.sqrt(10 * t * kept * (1 - kept))


@pytest.mark.parametrize("error", [0.001, 0.003, 0.0043, 0.005])
def test_the_size_for_an_error_lies_past_the_last_rise_of_eps(error):
    n = np.arange(3, 200_000)
    above = n[bernoulli_eps(0.002, n, 0.01) > error]
    expected = above.max() + 1 if len(above) else 3
    assert error_sample_size("bernoulli(p=0.002)", error=error, delta=0.01) == expected


@pytest.mark.parametrize("law", ["norm(1e9, 1)", "pareto(b=1.5)", "gumbel_r()"])
def test_eps_crosses_the_target_at_the_size(law):
    n = error_sample_size(law, error=0.1, delta=0.01)
    before, after = (bk.error_function(law, n=k, delta=0.01) for k in (n - 1 - n // 10**6, n))
    assert before > 0.1 >= after


def test_the_size_for_a_radius_meets_it_narrowly():
    n = radius_sample_size("expon()", radius=0.01, delta=0.01)
    assert 0.00999 < bk.median_of_means_radius("expon()", n=n, delta=0.01) <= 0.01


def test_a_target_out_of_reach_is_refused():
    with pytest.raises(bk.InputError, match=r"1e\+100"):
        error_sample_size("uniform()", error="1e-60", delta=0.01)
    with pytest.raises(bk.InputError, match=r"1e\+100"):
        radius_sample_size("uniform()", radius="1e-60", delta=0.01)
    with pytest.raises(bk.InputError, match="below 1/2"):
        sample_sizes("norm()", "norm(1, 1)", delta=0.5)
