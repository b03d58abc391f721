import math

import numpy as np
import pytest
import scipy

import boundkit as bk
from estimators import locate, location_radius
from estimators.location.locate import location_plan


@pytest.mark.parametrize(
    ("law", "smoothed", "default", "fisher"),
    [("laplace()", 0.032, 0.020, 1), ("cauchy()", 0.043, 0.031, 0.5)],
)
def test_radii_at_ten_thousand_samples(law, smoothed, default, fisher):
    radii = {
        method: location_radius(law, n=1e4, delta=0.05, method=method)
        for method in (None, "smoothed", "closed_form")
    }
    assert radii[None] <= default
    assert math.sqrt(2 * math.log(40) / (1e4 * fisher)) < radii["smoothed"] <= smoothed
    assert radii["smoothed"] < radii["closed_form"]
    assert [radius.certified for radius in radii.values()] == [True, False, False]


@pytest.mark.parametrize(
    ("law", "n", "delta", "description"),
    [
        ("expon()", 1000, 0.05, "the sample minimum"),
        ("laplace()", 1000, 0.05, "the sample median"),
        ("norm(3, 2)", 1000, 0.05, "the sample mean"),
        ("t(10)", 10**4, 1e-9, "Catoni's"),
        ("sawtooth(0.1, 4)", 10**6, 0.05, "one smoothed Newton step"),
    ],
)
def test_the_least_radius_wins_and_is_named(law, n, delta, description):
    plan = location_plan(law, n=n, delta=delta)
    assert plan.description.startswith(description)
    for method in ("order", "smoothed"):
        assert plan.radius <= location_radius(law, n=n, delta=delta, method=method)


def test_a_normal_law_has_the_textbook_radius():
    radius = location_radius("norm(3, 2)", n=100, delta=0.05)
    assert 1 <= float(radius) / (0.2 * scipy.stats.norm.isf(0.025)) <= 1 + 1e-6


@pytest.mark.parametrize(
    ("law", "method"),
    [
        ("laplace(5)", "smoothed"),
        ("cauchy()", "smoothed"),
        ("expon()", "smoothed"),
        ("mix(0.7*norm(), 0.3*norm(2, 0.05))", "smoothed"),
        ("mix(0.97*t(2), 0.03*atom(1))", "smoothed"),
        ("uniform()", "closed_form"),
        ("lognorm(1)", "order"),
        ("gamma(4, loc=7)", "catoni"),
        ("gamma(4, loc=7)", "mean"),
        ("norm(-2, 3)", None),
    ],
)
def test_the_radius_fails_at_most_delta_of_the_time_and_is_not_idle(law, method):
    x = bk.law(law).sample((2000, 200), rng=1) - 11
    found = locate(np.sort(x), model=law, delta=0.1, method=method, rng=0)
    errors, radius = np.abs(found.estimate + 11), float(found.radius)
    assert (errors > radius).sum() <= scipy.stats.binom.isf(1e-6, 2000, 0.1)
    # The negative control: a radius that is much smaller does fail.
    assert (errors > radius / 12).sum() > scipy.stats.binom.isf(1e-6, 2000, 0.1)


@pytest.mark.parametrize("method", ["smoothed", "order", "mean", "catoni"])
def test_the_place_does_not_matter(method):
    x = bk.law("laplace()").sample(1000, rng=0)
    options = {"delta": 0.05, "method": method, "rng": 0}
    found = locate(x, model="laplace()", **options)
    assert found.radius == location_radius("laplace()", n=1000, delta=0.05, method=method)
    assert len(found.notes) == (method == "smoothed")
    far = locate(x + 1e8 + 2, model="laplace(1e8)", **options)
    assert far.estimate == pytest.approx(found.estimate + 2, abs=1e-6)
    assert float(far.radius) == pytest.approx(float(found.radius), rel=1e-5)


def test_the_radius_covers_rounding_where_doubles_are_coarse():
    x = bk.law("expon()").sample(1000, rng=0) + 1e15
    assert locate(x, model="expon()", delta=0.05).radius >= np.spacing(1e15)


def test_extreme_sizes_and_levels_have_radii():
    tiny = location_radius("laplace()", n=1e5, delta="1e-1000", method="smoothed")
    assert 1 < float(tiny) / math.sqrt(2 * 1000 * math.log(10) / 1e5) < 1.6
    huge = location_radius("cauchy()", n=1e12, delta=0.05, method="smoothed")
    assert 1 < float(huge) / math.sqrt(4 * math.log(40) / 1e12) < 1.02
    assert float(location_radius("cauchy()", n=1, delta=0.5)) == pytest.approx(1, rel=1e-3)


def test_a_result_escapes_its_html():
    catoni = locate(np.arange(30) / 10, model="norm()", delta=0.05, method="catoni")
    assert "Catoni&#x27;s" in catoni._repr_html_()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n": 1e30}, "past the limit"),
        ({"n": 1, "method": "smoothed"}, "at least 2"),
        ({"method": "median"}, "method must be one of"),
        ({"method": "mean"}, "no finite variance"),
        ({"metric": 1}, "d dimensions"),
        ({"n": 1, "delta": "1e-1000"}, "exceeds every double"),
    ],
)
def test_bad_requests_are_refused(options, cause):
    with pytest.raises(bk.InputError, match=cause):
        location_radius("cauchy()", **{"n": 100, "delta": 0.05, **options})


def test_a_plan_refuses_another_sample_size():
    with pytest.raises(bk.InputError, match=r"shape \(10,\)"):
        location_plan("norm()", n=10, delta=0.05).estimate(np.zeros(11))
