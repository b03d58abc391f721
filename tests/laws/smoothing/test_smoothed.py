import numpy as np
import pytest
import scipy
from mpmath import mp

import boundkit as bk
from boundkit.laws.smoothing.smoothed import SCORE_TOLERANCE, smooth


def exponential(x, r):
    return mp.exp(r * r / 2 - x) * mp.ncdf(x / r - r)


def voigt(x, r):
    z = (1 - 1j * x) / (r * mp.sqrt(2))
    return (mp.exp(z * z) * mp.erfc(z)).real / (r * mp.sqrt(2 * mp.pi))


def uniform(x, r):
    near = min(x, 1 - x)
    return mp.ncdf(near / r) - mp.ncdf((near - 1) / r)


DENSITIES = {
    "expon()": exponential,
    "laplace()": lambda x, r: (exponential(x, r) + exponential(-x, r)) / 2,
    "cauchy()": voigt,
    "uniform()": uniform,
    "mix(0.5*atom(0), 0.25*atom(1600), 0.25*expon(1e6))": lambda x, r: (
        mp.npdf(x, 0, r) / 2 + mp.npdf(x, 1600, r) / 4 + exponential(x - 10**6, r) / 4
    ),
}
POINTS = [-1e30, -1e9, -1e3, -30, -1.3, -0.01, 0.3, 1.001, 7, 799.5, 801, 6e5, 1e12, 1e20]


@pytest.mark.parametrize("r", ["0.001", "0.3", "30"])
@pytest.mark.parametrize("law", DENSITIES)
def test_density_and_score_match_closed_forms_in_tails_and_gaps(law, r):
    smoothed = smooth(law, r)
    with mp.workdps(130):

        def log_density(x):
            return mp.log(DENSITIES[law](mp.mpf(x), mp.mpf(r)))

        logs = [float(log_density(x)) for x in POINTS]
        scores = [float(mp.diff(log_density, x)) for x in POINTS]
    # In the mixture, a point near 0 is rounded as it is measured from the centre at 1e6.
    slack = 200 if law.startswith("mix") else 1
    assert smoothed.log_density(POINTS) == pytest.approx(logs, rel=1e-11 * slack, abs=1e-12)
    floor = 1e-13 if law == "uniform()" else 0  # the flat top has a score of almost exactly 0
    assert smoothed.score(POINTS) == pytest.approx(scores, rel=1e-9 * slack, abs=floor)


def test_the_score_follows_a_peak_that_moves_far_from_the_point():
    # At x = 50 the smoothed density comes from near y = 4, hundreds of r away.
    y = np.linspace(3, 6, 30001)
    exponent = scipy.stats.weibull_min(6).logpdf(y) - (50 - y) ** 2 / (2 * 0.1**2)
    expected = scipy.special.softmax(exponent) @ (y - 50) / 0.1**2
    assert smooth("weibull_min(6)", 0.1).score(50) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    ("law", "r"),
    [
        ("laplace(1e6)", 0.001),
        ("cauchy()", 0.05),
        ("pareto(0.05)", 1),
        ("gamma(0.3)", 0.01),
        ("sawtooth(0.1, 4)", 0.01),
        ("bernoulli(0.3)", 0.1),
        ("mix(0.999*norm(), 0.001*norm(0.7, 1e-5))", 1e-4),
    ],
)
def test_the_table_is_within_its_tolerance(law, r):
    smoothed, rng = smooth(law, r), np.random.default_rng(0)
    x = smoothed.law.sample(3000, rng=rng) + 3 * r * rng.standard_normal(3000)
    gap = np.abs(smoothed.fast_score(x) - smoothed.score(x)).max()
    assert gap <= SCORE_TOLERANCE * float(smoothed.fisher) ** 0.5


@pytest.mark.parametrize("law", ["expon()", "bernoulli(0.3)", "cauchy()"])
def test_the_averaged_score_is_the_mean_over_the_noise(law):
    smoothed, z = smooth(law, 0.15), np.linspace(-9, 9, 721)
    x = np.array([-20, -0.2, 0, 0.1, 0.5, 0.9, 4, 500])
    expected = smoothed.score(x[:, None] + 0.15 * z) @ scipy.special.softmax(-z * z / 2)
    assert smoothed.averaged_score(x) == pytest.approx(expected, rel=1e-8, abs=1e-7)


def test_shapes_are_kept_and_bad_points_refused():
    smoothed = smooth("laplace()", 1)
    assert smoothed.density(np.zeros((2, 3))).shape == (2, 3)
    assert smoothed.fast_score([]).shape == (0,)
    with pytest.raises(bk.InputError, match=r"x\[1\] is nan"):
        smoothed.score([0, np.nan])
    with pytest.raises(bk.InputError, match="lies over"):
        smoothed.score(1e200)
