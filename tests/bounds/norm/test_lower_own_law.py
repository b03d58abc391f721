"""Under `from_law`, the lower bound is on the law's own quantile."""

import math

import numpy as np
import pytest
from scipy import stats

import boundkit as bk


def compare(law, dim=None, **asked):
    return bk.Subgamma.from_law(law, dim=dim).compare(**asked)


def test_a_gaussian_is_exact():
    table = compare("norm(3, 2)", 5, n=10, delta=1e-9)
    assert float(table.lower_bound) == pytest.approx(2 * stats.chi(5).isf(1e-9) / math.sqrt(10))
    law = bk.GaussianMixture([1], [[7, 0]], [[[2, 1], [1, 2]]])
    table = compare(law, n=4, radius=3, metric=np.linalg.inv([[2, 1], [1, 2]]))
    assert table.worst_law is law
    assert float(table.lower_bound) == pytest.approx(stats.chi2(2).sf(36))


@pytest.mark.parametrize(("p", "n"), [(0.01, 300), (0.9, 40), (0.5, 10**5)])
def test_two_points_reach_the_binomial_quantile(p, n):
    radius = float(compare(f"bernoulli({p})", n=n, delta=1e-7).lower_bound)
    k = np.arange(n + 1)
    masses, errors = stats.binom.pmf(k, n, p), np.abs(k / n - p)
    assert masses[errors > radius].sum() > 1e-7 > masses[errors > 1.02 * radius].sum()


@pytest.mark.parametrize(
    ("law", "total"), [("poisson(3)", stats.poisson(60)), ("binom(9, 0.8)", stats.binom(180, 0.8))]
)
def test_counts_reach_their_quantile(law, total):
    radius, k = float(compare(law, n=20, delta=1e-7).lower_bound), np.arange(300)
    masses, errors = total.pmf(k), np.abs(k - total.mean()) / 20
    assert masses[errors > radius].sum() > 1e-7 > masses[errors > 1.001 * radius].sum()


@pytest.mark.parametrize(
    ("n", "delta", "within"),
    [(1, 1e-9, 1.02), (30, 1e-6, 1.06), (100, 0.3, 1.4), (1001, 0.3, 1.2), (10**6, 0.01, 1.1)],
)
def test_exponential_means_are_below_the_gamma_quantile(n, delta, within):
    radius, mean = float(compare("expon()", n=n, delta=delta).lower_bound), stats.gamma(n, 0, 1 / n)
    tails = [mean.sf(1 + r) + mean.cdf(1 - r) for r in (radius, within * radius)]
    assert tails[0] > delta > tails[1]


@pytest.mark.parametrize("n", [1, 200])
def test_a_product_in_a_diagonal_metric_is_just_below_its_simulated_quantile(n):
    law = bk.Product(["laplace()", "uniform(5, 3)", "norm()", "bernoulli(0.2)", "laplace()"])
    metric = np.array([1, 4, 0.5, 9, 0])
    table = compare(law, n=n, delta=0.1, metric=metric)
    errors = np.sqrt(
        (law.sample((10_000 if n == 1 else 3000, n), rng=0).mean(axis=1) - law.mean()) ** 2 @ metric
    )
    assert np.quantile(errors, 0.6) < table.lower_bound < np.quantile(errors, 0.91)
    assert table.lower_bound <= table.answer


def test_a_large_count_is_nearly_normal():
    radius = float(compare("poisson(3)", n=10**6, delta=0.01).lower_bound)
    total = stats.poisson(3e6)
    tails = [total.sf(3e6 + t) + total.cdf(3e6 - t - 1) for t in (1e6 * radius, 1.02e6 * radius)]
    assert tails[0] > 0.01 > tails[1]


def test_every_unknown_is_bracketed():
    for asked in ({"n": 500, "radius": 0.25}, {"delta": 0.01, "radius": 0.25}):
        table = compare("laplace()", 20, **asked)
        assert 0 < table.lower_bound <= table.answer


def test_another_law_has_no_lower_bound_and_no_floor():
    law = bk.GaussianMixture([1, 1], [[0, 0], [1, 1]], [1, 1])
    table = compare(law, n=100, delta=0.01)
    assert (table.lower_bound, table.gaussian_floor, table.worst_law) == (None, None, law)
    assert table.worst_law_data["kind"] == "given"


def test_the_gaussian_row_of_a_law_is_a_normal_approximation_with_its_covariance():
    table = compare("laplace()", n=100, delta=0.05)
    assert table.rows()[-1][::3] == ("gaussian", "normal approximation, not a bound")
    assert float(table.gaussian) == pytest.approx(stats.norm.isf(0.025) * math.sqrt(2 / 100))
    assert compare("bernoulli(0.01)", n=100, delta=0.05, method="hsu_kakade_zhang").gaussian is None


def test_a_sum_without_a_law_is_bracketed_under_its_stated_hypothesis():
    x = bk.Subgamma.from_law("laplace()", dim=2) + bk.Subgamma(sigma=np.diag([2, 1]), c=1)
    table = x.compare(n=50, delta=1e-6)
    assert table.gaussian_floor <= table.lower_bound <= table.answer
