import math
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

import estimators
from boundkit import InputError

ALL = {
    "median_of_means": lambda x, scale=1: estimators.median_of_means(x, delta=0.01),
    "lee_valiant": lambda x, scale=1: estimators.lee_valiant(x, delta=0.01),
    "catoni": lambda x, scale=1: estimators.catoni(x, delta=0.01, sd=3 * abs(scale)),
    "trimmed_mean": lambda x, scale=1: estimators.trimmed_mean(x, delta=0.01),
}
each = pytest.mark.parametrize("estimate", ALL.values(), ids=ALL)
seeds = st.integers(0, 2**32)


def heavy(seed, size=200):
    return np.random.default_rng(seed).pareto(1.2, size)


@each
@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (-1, 1e9), (1e-250, 0), (1e300, 0)])
def test_estimates_follow_a_shift_and_a_scale(estimate, scale, shift):
    x = heavy(1)
    moved = estimate(scale * x + shift, scale)
    assert (moved - shift) / scale == pytest.approx(estimate(x), rel=1e-6 if shift else 1e-12)


@each
def test_a_batch_gives_what_its_rows_give(estimate):
    x = heavy(2, (3, 4, 50))
    before = x.copy()
    assert estimate(x) == pytest.approx(np.apply_along_axis(estimate, -1, x), rel=1e-12)
    assert (x == before).all()


@each
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("place", [0, 199])
def test_a_non_finite_sample_is_named(estimate, bad, place):
    x = heavy(3)
    x[place] = bad
    with pytest.raises(InputError, match=rf"x\[{place}\]"):
        estimate(x)


@each
@pytest.mark.parametrize(
    "x", [np.ma.masked_less(heavy(4), 0.1), [], 3.0, [[1, 2], [3]], ["1"] * 30, [1j] * 30]
)
def test_what_is_not_a_sample_is_refused(estimate, x):
    with pytest.raises(InputError):
        estimate(x)


@each
@pytest.mark.parametrize("x", [np.full(60, 4 * 10**18), np.full(60, 1e308), np.full(60, 200, "u1")])
def test_large_values_do_not_overflow(estimate, x):
    assert estimate(x) == pytest.approx(float(x[0]), rel=1e-14)


@each
def test_sorting_does_not_bias(estimate):
    x = np.sort(np.random.default_rng(5).exponential(size=20_000))
    assert estimate(x) == pytest.approx(1, abs=0.03)  # the median is 0.69


@pytest.mark.parametrize("name", ["median_of_means", "lee_valiant", "trimmed_mean"])
@pytest.mark.parametrize("n", [1, 2, 3, 10])
def test_any_sample_size_works(name, n):
    x = heavy(6, n)
    assert x.min() <= ALL[name](x) <= x.max()


@given(seeds, st.integers(1, 40), st.booleans())
def test_median_of_means_matches_its_definition(seed, k, discard):
    x = heavy(seed, 97)
    used = x[: 97 - 97 % k] if discard else x
    expected = np.median([used[j::k].mean() for j in range(k)])
    found = estimators.median_of_means(x, groups=k, discard_surplus=discard)
    assert found == pytest.approx(expected, rel=1e-13)


@given(seeds, st.sampled_from([0.3, 0.01, 1e-9, 1e-40]), st.sampled_from([1, 1e200]))
def test_lee_valiant_matches_a_direct_solution(seed, delta, outlier):
    x, log_inverse = heavy(seed, 500), -math.log(delta)
    x[0] *= outlier if delta < 0.01 else 1
    kappa = estimators.median_of_means(x, groups=math.ceil(log_inverse))

    def clipped(log_alpha):
        return np.minimum(np.abs(x - kappa) * math.exp(log_alpha / 2), 1) ** 2

    root = brentq(lambda a: clipped(a).sum() - log_inverse / 3, -80, 40, xtol=1e-14)
    expected = kappa + np.mean((x - kappa) * (1 - clipped(root)))
    assert estimators.lee_valiant(x, delta=delta) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("delta", [0.5, 1e-4, 1e-9, 1e-40])
@pytest.mark.parametrize(("scale", "outlier"), [(1, 1), (1, 1e200), (1e-200, 1), (1e250, 1e9)])
def test_lee_valiant_is_the_same_when_it_works_in_blocks(monkeypatch, delta, scale, outlier):
    x = heavy(9, (2, 5000)) * scale
    x[1, 77] *= outlier
    whole = estimators.lee_valiant(x, delta=delta)
    monkeypatch.setattr("estimators.mean.lee_valiant._BLOCK", 128)
    assert estimators.lee_valiant(x, delta=delta) == pytest.approx(whole, rel=1e-12, abs=0)


def test_lee_valiant_keeps_its_start_if_too_few_samples_differ():
    assert estimators.lee_valiant([2.0] * 99 + [1e6], delta=1e-6) == 2


@given(seeds, st.sampled_from([1e-6, 0.1, 3, 1e6]))
def test_catoni_matches_a_direct_solution(seed, sd):
    x, n, big_l = heavy(seed), 200, math.log(2 / 0.01)
    alpha = math.sqrt(2 * big_l / (n * sd**2 * (1 + 2 * big_l / (n - 2 * big_l))))

    def total(theta):
        u = alpha * (x - theta)
        return np.sum(np.sign(u) * np.log1p(np.abs(u) + u**2 / 2))

    expected = brentq(total, x.min(), x.max(), xtol=1e-14)
    assert estimators.catoni(x, delta=0.01, sd=sd) == pytest.approx(expected, rel=1e-9)


def test_catoni_survives_an_outlier_whose_square_overflows():
    x = np.append(np.zeros(9999), 1e200)
    assert 0 < estimators.catoni(x, delta=0.01, sd=1) < 10


def test_catoni_names_its_hypothesis():
    with pytest.raises(InputError, match=r"n > 2\*L"):
        estimators.catoni(np.arange(10), delta=0.01, sd=1)


def test_the_trimmed_count_is_exact():
    squares = np.arange(1, 101) ** 2
    assert estimators.trimmed_mean(squares, fraction=0.29) == pytest.approx(Fraction(16183, 6))
    with pytest.raises(InputError, match=r"below 0\.5"):
        estimators.trimmed_mean(squares, fraction=0.5)


def test_an_error_bar_picks_the_least_radius():
    x, bar = heavy(7), partial(estimators.estimate_mean, delta=0.01, sd=50)
    assert bar(x).estimate == bar(np.sort(x)[::-1]).estimate
    assert (bar(x).method, bar(x[:9]).method) == ("catoni", "median_of_means")
    assert float(bar(x).radius) == pytest.approx(50 / math.sqrt(200 / math.log(200) / 2 - 1))


def test_an_error_bar_needs_a_credible_sd():
    assert estimators.estimate_mean(heavy(8), delta=0.01).radius is None
    with pytest.raises(InputError, match="contradict"):
        estimators.estimate_mean(heavy(8), delta=0.01, sd=1e-6)


def test_masks_survive_in_a_list_of_data_sets():
    row = np.ma.array([1, 2, -9999], mask=[0, 0, 1])
    with pytest.raises(InputError, match="2 masked"):
        estimators.lee_valiant([row, row], delta=0.1)
