"""The proven radius in d dimensions, against simulation."""

import pickle

import numpy as np
import pytest
from scipy import stats

from boundkit import GaussianMixture, InputError, Product
from boundkit.laws.multivariate.custom import CustomLaw
from estimators import locate, location_radius
from estimators.experiments import section6

SKEWED = GaussianMixture([9, 1], [[0, 0], [30, 5]], [[[1, 0.6], [0.6, 1]], 9])
CUSTOM = CustomLaw(
    lambda size, rng: SKEWED.sample(size, rng=rng),
    lambda x, R: SKEWED.smoothed(R=R).score(x),
    dim=2,
    simulations=2**16,
    rng=0,
)
METRIC = np.array([[4, -1], [-1, 1]])


def test_section_6_has_a_radius_below_the_sample_means_typical_error():
    assert location_radius(section6.model(), n=10**6, delta=0.05) <= 0.020


@pytest.mark.parametrize(
    ("model", "method", "metric"),
    [
        (SKEWED, "smoothed", None),
        (SKEWED, "smoothed", METRIC),
        (SKEWED, "smoothed", [[1, 1], [1, 1]]),
        (SKEWED, "order", METRIC),
        (SKEWED, "coordinates", METRIC),
        (SKEWED, "mean", METRIC),
        (CUSTOM, "smoothed", None),
        (CUSTOM, "order", None),
        (Product(["expon()", "cauchy(0, 1e-3)"]), "smoothed", [1, 1e6]),
    ],
)
def test_the_radius_covers_the_error_and_a_sixth_of_it_does_not(model, method, metric):
    x = model.sample((150, 2000), rng=0) + 7
    found = locate(x, model=model, delta=0.1, method=method, metric=metric, rng=1)
    M = np.eye(2) if metric is None else np.diag(metric) if np.ndim(metric) == 1 else metric
    errors = np.sqrt((((found.estimate - 7) @ M) * (found.estimate - 7)).sum(axis=1))
    # 30 misses in 150 have a chance below 3e-4 if the radius holds.
    assert (errors > float(found.radius)).sum() < 30 < (errors > float(found.radius) / 6).sum()


def test_simpler_estimators_win_where_they_should():
    edges = Product(["expon()"] * 3)
    found = locate(edges.sample(1000, rng=0), model=edges, delta=0.06)
    assert found.radius.certified
    # The minimum of n exponentials exceeds log(3/delta)/n with probability delta/3.
    assert float(found.radius) == pytest.approx(3**0.5 * np.log(50) / 2000, rel=1e-3)
    gaussian = GaussianMixture([1], [[0] * 10], [4])
    found = locate(gaussian.sample(1000, rng=0), model=gaussian, delta=0.05)
    assert found.method == "sample_mean"
    assert 1 <= float(found.radius) / (2 * stats.chi(10).isf(0.05) / 1000**0.5) < 1.25


def test_each_coordinate_may_get_its_own_estimator():
    f = Product(["norm()", "expon()"])
    found = locate(f.sample(1000, rng=0), model=f, delta=0.1)
    assert found.tuning["methods"] == ("sample_mean", "order")
    expected = np.hypot(stats.norm.isf(0.025) / 1000**0.5, np.log(20) / 2000)
    assert float(found.radius) == pytest.approx(expected, rel=1e-5)


def test_the_radius_ignores_location_and_follows_units():
    units = np.array([2.0**-20, 2.0**20])
    moved = GaussianMixture(
        SKEWED.weights, (SKEWED.means + 1e6) * units, SKEWED.covariances * np.outer(units, units)
    )
    options = {"n": 10**5, "delta": 0.01, "method": "smoothed"}
    found = location_radius(pickle.loads(pickle.dumps(moved)), metric=units**-2, **options)
    assert float(found) == pytest.approx(float(location_radius(SKEWED, **options)), rel=0.05)
    assert not found.certified


@pytest.mark.parametrize(("n", "delta"), [(1, 0.5), (3, 0.05), (10**12, 0.05), (10**7, "1e-1000")])
def test_extreme_sizes_have_a_radius(n, delta):
    floor = SKEWED.smoothed(0).fisher.root_trace_inverse / n**0.5
    assert floor / 2 < location_radius(SKEWED, n=n, delta=delta) < 100 * floor


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (SKEWED, {"n": 1, "method": "smoothed"}, "at least 2 samples"),
        (SKEWED, {"n": 100, "metric": 0}, "metric is 0"),
        (SKEWED, {"n": 100, "metric": [[1, 2], [2, 1]]}, "not positive semidefinite"),
        (SKEWED, {"n": 100, "method": "best"}, "method must be one of"),
        (CUSTOM, {"n": 100, "method": "mean"}, "pass mean="),
        (CUSTOM, {"n": 5}, "too few"),
    ],
)
def test_refusals_name_their_cause(model, options, cause):
    with pytest.raises(InputError, match=cause):
        location_radius(model, delta=0.05, **options)


@pytest.mark.parametrize("scale", [1e-170, 1e200])
def test_a_variance_outside_the_doubles_does_not_spoil_the_radius(scale):
    unit, scaled = (Product([f"uniform(0, {s})", f"norm(0, {s})"]) for s in (1, scale))
    found = location_radius(scaled, n=100, delta=0.1)
    assert float(found) / scale == pytest.approx(
        float(location_radius(unit, n=100, delta=0.1)), 0.01
    )


def test_a_metric_that_sees_only_a_tiny_coordinate_keeps_its_radius():
    f = Product(["expon(0, 1e-200)", "cauchy()"])
    found = location_radius(f, n=100, delta=0.1, metric=[1, 0], method="order")
    assert float(found) / 1e-200 == pytest.approx(-np.log(0.05) / 200, 1e-3)


def test_interpolating_between_radii_costs_under_a_percent(monkeypatch):
    def radius(shift, few):
        monkeypatch.setattr("estimators.location.multivariate.tuning._FEW", few)
        monkeypatch.setattr("boundkit.laws.multivariate.product._SHARED", few)
        f = Product([f"uniform({shift}, {1 + i / 2})" for i in range(3)])
        return float(location_radius(f, n=10**7, delta=0.05, method="smoothed"))

    assert radius(0, few=2) == pytest.approx(radius(1, few=3), rel=0.01)
