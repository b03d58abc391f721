import math
from fractions import Fraction

import numpy as np
import pytest
import scipy

import boundkit as bk
from boundkit.bounds.location.chernoff import chernoff_radius, cumulants
from boundkit.laws.smoothing.smoothed import smooth
from boundkit.theorems.location.radii import LOCAL_RADIUS_1D

DELTA = Fraction(1, 20)


def exponential_cumulant(error, t, r, fisher):
    """K in the law's own units, from the closed form of the smoothed exponential law."""
    x = np.linspace(-25 * r, 45, 40001)

    def log_density(y):
        return r * r / 2 - y + scipy.special.log_ndtr(y / r - r)

    z = (x - error) / r - r
    score = np.exp(scipy.stats.norm.logpdf(z) - scipy.special.log_ndtr(z)) / r - 1
    return math.log(np.trapezoid(np.exp(log_density(x) + t * (error - score / fisher)), x))


def test_cumulants_match_a_direct_integral():
    r, fisher = 0.1, 8.637525545427337
    errors, tilts = np.array([-4.0, 0, 0.5, 4]), np.array([-0.3, -0.01, 0.01, 0.3])
    expected = [[exponential_cumulant(r * e, t / r, r, fisher) for t in tilts] for e in errors]
    found = cumulants(smooth("expon()", r), errors, tilts, 3)
    assert found == pytest.approx(np.array(expected), rel=1e-8)


@pytest.mark.parametrize(
    ("n", "delta"), [(50, DELTA), (10**9, DELTA), (10**6, Fraction(1, 10**999))]
)
def test_a_gaussian_has_the_gaussian_chernoff_radius(n, delta):
    log_term = math.log(2) + math.log(delta.denominator)
    found = chernoff_radius(smooth("norm()", 0.5), eps_max=0.01, n=n, delta=delta)
    assert 1 <= float(found) / math.sqrt(2 * 1.25 * log_term / n) <= 1.002
    assert not found.certified


def test_the_radius_covers_the_worst_start_and_little_more():
    r, fisher, n = 0.1, 8.637525545427337, 2000

    def bound(error, sign):
        return scipy.optimize.minimize_scalar(
            lambda t: (exponential_cumulant(error, sign * t, r, fisher) + math.log(40) / n) / t,
            bounds=(0.01, 4),
            options={"xatol": 1e-3},
        ).fun

    worst = max(bound(error, sign) for error in (-0.05, 0, 0.05) for sign in (-1, 1))
    found = chernoff_radius(smooth("expon()", r), eps_max=0.05, n=n, delta=DELTA)
    assert 1 <= float(found) / worst <= 1.01
    assert found < LOCAL_RADIUS_1D(n=n, delta=DELTA, r=r, fisher=fisher, eps_max=0.05)


def test_a_start_that_is_too_far_off_is_refused():
    with pytest.raises(bk.UnmetHypothesisError, match="at most 4 r"):
        chernoff_radius(smooth("laplace()", 0.1), eps_max=1, n=100, delta=DELTA)
