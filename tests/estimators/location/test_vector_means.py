import numpy as np
import pytest
from scipy import optimize, stats

from boundkit import InputError
from boundkit.bounds.location.blocks import geometric_median_radius
from estimators import filtered_mean, geometric_median_of_means

BOTH = pytest.mark.parametrize("estimator", [filtered_mean, geometric_median_of_means])


@BOTH
@pytest.mark.parametrize("d", [1, 3, 60])
def test_estimates_follow_rotations_shifts_and_units(estimator, d):
    rng = np.random.default_rng(d)
    x, turn = rng.standard_t(3, (2, 3, 500, d)), np.linalg.qr(rng.normal(size=(d, d)))[0]
    found = estimator(x, delta=0.05)
    np.testing.assert_allclose(found[1, 2], estimator(x[1, 2], delta=0.05), atol=1e-9)
    np.testing.assert_allclose(
        estimator(x @ turn + 1e4, delta=0.05), found @ turn + 1e4, rtol=1e-11
    )
    for unit in (1e-200, 1e200):
        np.testing.assert_allclose(estimator(x * unit, delta=0.05) / unit, found, atol=1e-8)


@BOTH
@pytest.mark.parametrize("size", [1e6, 1e300])
def test_a_few_wild_samples_change_little(estimator, size):
    x = np.random.default_rng(0).normal(size=(20_000, 5))
    x[:4, :4] = size * np.eye(4)
    assert np.linalg.norm(estimator(x, delta=1e-3)) < 0.06


@BOTH
@pytest.mark.parametrize("x", [[[2, 3]], [[2, 3]] * 40, [[1, 3], [3, 3]] * 20])
def test_degenerate_samples_give_a_point_of_their_hull(estimator, x):
    found = estimator(x, delta=0.01)
    assert np.min(x, axis=0)[0] <= found[0] <= np.max(x, axis=0)[0]
    assert found[1] == pytest.approx(3)


@BOTH
def test_bad_samples_are_refused(estimator):
    with pytest.raises(InputError, match=r"x\[1, 0\] is nan"):
        estimator([[0, 0], [np.nan, 0]], delta=0.1)
    with pytest.raises(InputError, match="one sample in each row"):
        estimator([1, 2, 3], delta=0.1)
    with pytest.raises(InputError, match="give delta"):
        estimator([[1, 2]])
    with pytest.raises(InputError, match="at least 3 samples"):
        estimator([[1, 2]], groups=3)


@pytest.mark.parametrize(("k", "d"), [(3, 2), (4, 2), (9, 3)])
def test_no_optimiser_beats_the_geometric_median(k, d):
    x = np.random.default_rng(k).standard_cauchy((8, k, d))
    for points, median in zip(x, geometric_median_of_means(x, groups=k), strict=True):

        def cost(y, points=points):
            return np.linalg.norm(points - y, axis=1).sum()

        assert cost(median) <= optimize.minimize(cost, points.mean(axis=0)).fun + 1e-9


def test_the_filter_has_the_subgaussian_rate_where_the_mean_does_not():
    # One sample in 100 n lies so far out that it takes all the variance along the first axis.
    n, d, delta, rng = 300, 4, 0.005, np.random.default_rng(0)
    x = rng.normal(size=(1500, n, d))
    x[..., 0] = (rng.random((1500, n)) < 0.01 / n) * np.sqrt(100 * n) - 0.1 / np.sqrt(n)
    rate = np.sqrt(d / n) + np.sqrt(np.log(1 / delta) / n)
    assert np.quantile(np.linalg.norm(filtered_mean(x, delta=delta), axis=1), 1 - delta) < rate
    assert np.quantile(np.linalg.norm(x.mean(axis=1), axis=1), 1 - delta) > 2 * rate


@pytest.mark.parametrize(
    ("delta", "groups", "K"),
    [(0.025, 1, 40), (0.01, 3, 67.91), (0.001, 5, 189.27), (1e-6, 28, 575.4)],
)
def test_the_radius_has_minskers_constant_with_an_exact_binomial_tail(delta, groups, K):
    j = np.arange((groups + 1) // 2)
    p, share = stats.beta.ppf(delta, j + 1, groups - j), j / groups
    assert (groups * (1 - share) ** 2 / ((1 - 2 * share) * p)).min() == pytest.approx(K, rel=1e-4)
    radius = geometric_median_radius(2, n=100 * groups, delta=delta, groups=groups)
    assert radius.certified
    assert 0.9999 < float(radius) ** 2 * 100 * groups / 2 / K < 1.003


def test_the_radius_exists_for_any_delta():
    assert 0.1 < geometric_median_radius(1, n=10**6, delta="1e-1000") < 1
