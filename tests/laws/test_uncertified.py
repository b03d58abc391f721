"""A user's density and SciPy's laws: each estimate of the error must cover the true value."""

import math

import numpy as np
import pytest
from flint import arb
from scipy import stats

import boundkit as bk
from boundkit.laws.density import from_density


def covers(value, truth, digits=9):
    return (
        not value.certified
        and value.lower <= truth <= value.upper
        and (value.correct_digits >= digits)
    )


def phi(x, loc=0, scale=1):
    return np.exp(-(((x - loc) / scale) ** 2) / 2) / (scale * math.sqrt(2 * math.pi))


TWINS = {
    "norm(100)": lambda: from_density(lambda x: phi(x, 100)),
    "norm(0, 1e-9)": lambda: from_density(lambda x: phi(x, 0, 1e-9)),
    "expon()": lambda: from_density(lambda x: math.exp(-x) if x > 0 else 0),
    "uniform(0.3)": lambda: from_density(lambda x: (x > 0.3) & (x < 1.3)),
    "pareto(1.1)": lambda: from_density(lambda x: x**-2.1, support=(1, math.inf), normalize=True),
    "mix(0.999*norm(), 0.001*norm(500))": lambda: from_density(
        lambda x: 0.999 * phi(x) + 0.001 * phi(x, 500)
    ),
    "pareto(1.05, -1)": lambda: bk.law("lomax(1.05)"),
    "gamma(0.25, scale=2)": lambda: bk.law("chi2(0.5)"),
    "lognorm(1, 1e9, 1e-9)": lambda: bk.law("gibrat(1e9, 1e-9)"),
    "t(2.5)": lambda: bk.law("jf_skew_t(1.25, 1.25)"),
    "weibull_min(2)": lambda: bk.law("exponweib(1, 2)"),
    "mix(0.49*atom(0), 0.42*atom(1), 0.09*atom(2))": lambda: bk.law("binom(2, 0.3)"),
}


@pytest.mark.parametrize("text", TWINS)
def test_a_law_agrees_with_its_certified_twin(text):
    p, twin = TWINS[text](), bk.law(text)
    assert covers(p.mean(), twin.mean(digits=40).point, digits=0)
    for n, delta in [(10, 0.01), (10**6, 1e-6)]:
        truth = bk.error_function(twin, n=n, delta=delta, digits=30).point
        assert covers(bk.error_function(p, n=n, delta=delta), truth)


def test_scipys_wrong_moments_and_tails_are_not_used():
    p = bk.law(stats.invweibull(1.5))  # SciPy gives the variance -11.2
    assert float(p.variance()) == math.inf
    mass, _, second = p.ball_moments(upper=100)
    clipped = second + 10**4 * p.ball_sf(100)
    assert clipped.rad() < 1e-9
    assert clipped.contains(arb("35.9476448485957685"))
    assert (mass + p.ball_sf(100)).contains(1)
    assert bk.law("mielke(2, 3)").sf(1e6) == pytest.approx(2e-18 / 3, rel=1e-9, abs=0)
    assert covers(bk.law(stats.zipf(2.5)).mean(), 1.94737246631695670)


def test_a_poisson_law_keeps_the_tie_between_its_two_sides():
    k = np.arange(400)
    distance, masses, t = np.abs(k - 100), stats.poisson.pmf(k, 100), 0.45 * math.log(100) / 1000
    rings = np.bincount(distance, masses)
    weights = masses * np.clip((1 - t - np.cumsum(rings) + rings) / rings, 0, 1)[distance]
    mu = np.average(k, weights=weights)
    eps = abs(mu - 100) + math.sqrt(10 * t * np.average((k - mu) ** 2, weights=weights))
    assert float(bk.error_function("poisson(100)", n=1000, delta=0.01)) == pytest.approx(eps, 1e-9)


def test_mixing_does_not_make_a_law_certified():
    for text in ("mix(0.5*poisson(3), 0.5*atom(0))", "mix(0.5*logistic(), 0.5*norm())"):
        assert not bk.law(text).std().certified


def test_other_kinds_of_scipy_law_are_read():
    class Ramp(stats.rv_continuous):
        def _pdf(self, x):
            return 2 * x

    assert bk.law(stats.Normal(mu=1, sigma=2)) == bk.law("norm(1, 2)")
    assert bk.law(stats.rv_discrete(values=([0, 1], [0.75, 0.25]))) == bk.law("bernoulli(1/4)")
    half_normal = math.sqrt(2 / math.pi)
    assert covers(bk.law(stats.truncnorm(0, np.inf)).mean(), half_normal)
    assert covers(bk.law(stats.truncate(stats.Normal(), 0)).mean(), half_normal)
    assert covers(bk.law(Ramp(a=0, b=1, name="norm")(loc=1, scale=3)).mean(), 3)


def test_a_narrow_far_peak_is_refused_until_it_is_pointed_out():
    def two_peaks(x):
        return 0.999 * phi(x) + 0.001 * phi(x, 1234567, 1e-3)

    with pytest.raises(bk.InputError, match=r"integrates to 0\.999.*breaks="):
        from_density(two_peaks)
    assert covers(from_density(two_peaks, breaks=[1234567]).mean(), 1234.567, digits=6)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: from_density(lambda x: np.exp(-(x**2))), "normalize=True"),
        (lambda: from_density(lambda x: x), "negative"),
        (lambda: from_density(lambda x: 1 / x, support=(0, 1)), "cannot be integrated"),
        (lambda: from_density(phi, support=(1, 0)), "lower to a higher"),
        (lambda: from_density("exp(-x)"), "must be a function"),
        (
            lambda: from_density(
                lambda x: 1 / (x * x * np.log(x)), support=(2, math.inf), normalize=True
            ),
            "borderline",
        ),
        (lambda: bk.law("vonmises(1)"), "circle"),
        (lambda: bk.law("beta(-1, 1)"), "outside SciPy's range"),
        (lambda: bk.law("landau()"), "no finite mean"),
        (lambda: bk.law("zipf(2)"), "no finite mean"),
        (lambda: bk.law("geom(1e-9)"), "limit"),
        (lambda: bk.law("irwinhall(1e6)"), "limit"),
        (lambda: bk.law(stats.norm([0, 1])), "arrays"),
        (lambda: bk.law(stats.gamma), "needs its shapes"),
        (lambda: bk.law(stats.multivariate_normal([0, 0])), "not a law on the line"),
    ],
)
def test_what_cannot_be_trusted_is_refused(build, message):
    with pytest.raises(bk.InputError, match=message):
        bk.error_function(build(), n=1000, delta=0.01)
