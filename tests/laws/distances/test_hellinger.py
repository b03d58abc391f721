import math
from itertools import pairwise

import numpy as np
import pytest
from flint import ctx
from mpmath import mp, mpf
from scipy import integrate, stats

import boundkit as bk
from boundkit.laws.distances.hellinger_forms import log_affinity
from boundkit.laws.distances.hellinger_integrals import affinity_in_balls

CLOSED = [
    ("norm(1, 2)", "norm(-0.5, 0.7)"),
    ("lognorm(s=1)", "lognorm(s=0.5, scale=3)"),
    ("gamma(a=0.3)", "gamma(a=2, scale=0.5)"),
    ("gamma(a=2.5)", "gamma(a=2.5, scale=3)"),
    ("expon()", "gamma(a=3)"),
    ("expon(1, 2)", "weibull_min(c=1, loc=-1, scale=3)"),
    ("weibull_min(c=0.4)", "weibull_min(c=0.4, scale=5)"),
    ("pareto(b=1.5, scale=2)", "pareto(b=0.7)"),
    ("uniform()", "uniform(0.25, 3)"),
    ("laplace()", "laplace(1.5, 1)"),
    ("laplace(2, 1)", "laplace(2, 4)"),
    ("cauchy()", "cauchy(3, 0.5)"),
]


@pytest.mark.parametrize(("p", "q"), CLOSED)
def test_each_closed_form_matches_certified_quadrature(p, q):
    p, q = bk.law(p), bk.law(q)
    with ctx.workprec(90):
        numerical = affinity_in_balls(p, q)
        assert numerical.rel_accuracy_bits() > 60
        for closed in (log_affinity(p, q), log_affinity(q, p)):
            assert closed.is_finite()
            assert closed.exp().overlaps(numerical)


def by_scipy(f, g, edges):
    pieces = pairwise(edges)
    return 1 - sum(integrate.quad(lambda x: math.sqrt(f(x) * g(x)), *ends)[0] for ends in pieces)


@pytest.mark.parametrize(
    ("p", "q", "f", "g", "edges"),
    [
        (
            "t(df=3)",
            "mix(0.9*norm(), 0.1*atom(5))",
            stats.t(3).pdf,
            lambda x: 0.9 * stats.norm.pdf(x),
            [-40, 0, 40],
        ),
        (
            "gamma(a=0.3)",
            "weibull_min(c=0.4)",
            stats.gamma(0.3).pdf,
            stats.weibull_min(0.4).pdf,
            [0, 1, 200],
        ),
        (
            "laplace(loc=1)",
            "mix(0.6*norm(), 0.4*norm(9, 0.01))",
            stats.laplace(1).pdf,
            lambda x: 0.6 * stats.norm.pdf(x) + 0.4 * stats.norm.pdf(x, 9, 0.01),
            [-40, 1, 8.8, 9.2, 40],
        ),
        ("logistic()", "norm()", stats.logistic.pdf, stats.norm.pdf, [-40, 0, 40]),
        (
            "triang(c=0.3)",
            "beta(a=0.5, b=2)",
            stats.triang(0.3).pdf,
            stats.beta(0.5, 2).pdf,
            [0, 0.3, 1],
        ),
    ],
)
def test_the_distance_matches_scipy_and_is_symmetric(p, q, f, g, edges):
    for found in (bk.hellinger_squared(p, q), bk.hellinger_squared(q, p)):
        assert float(found) == pytest.approx(by_scipy(f, g, edges), rel=1e-7)
        assert found.certified == (bk.law(p).certified and bk.law(q).certified)


@pytest.mark.parametrize(
    ("p", "q", "expected"),
    [
        ("norm()", "norm(1e-9, 1)", "1.25e-19"),
        ("norm()", "norm(1e-300, 1)", "1.25e-601"),
        ("bernoulli(p=0.5)", "bernoulli(p=0.500000001)", "5e-19"),
        ("norm()", "mix(0.999999999999999999999*norm(), 1e-21*atom(0))", "5e-22"),
        # An eighth of the Fisher information 2/3, times the square of the shift.
        ("t(df=3)", "t(df=3, loc=1e-9)", "8.333333333333333e-20"),
    ],
)
def test_nearly_equal_laws_lose_no_digits(p, q, expected):
    assert abs(bk.hellinger_squared(p, q).point / mpf(expected) - 1) < 1e-14


def test_units_and_location_do_not_matter():
    for other in ("laplace", "logistic"):
        plain = bk.hellinger_squared("norm()", f"{other}()")
        assert bk.hellinger_squared("norm(1e9, 1e-9)", f"{other}(1e9, 1e-9)").text(
            11
        ) == plain.text(11)


def test_atoms_meet_only_atoms_at_the_same_point():
    assert bk.hellinger_squared("norm()", "atom(0)").lower == 1
    assert bk.hellinger_squared("atom(0.1)", "atom(0.10000000000000000001)").lower == 1
    assert (
        bk.hellinger_squared([1, 2, 2, 7], "mix(0.25*atom(1), 0.5*atom(2), 0.25*atom(7))").upper
        == 0
    )
    found = bk.hellinger_squared(
        [0.5, 2.0, 2.0, 3.0], "mix(0.5*atom(2), 0.25*atom(0.5), 0.25*norm())"
    )
    assert float(found) == pytest.approx(0.25)
    poissons = bk.hellinger_squared("poisson(mu=3)", "poisson(mu=4)")
    assert float(poissons) == pytest.approx(-math.expm1(-((2 - math.sqrt(3)) ** 2) / 2))


def test_laws_that_cannot_be_told_apart_give_an_enclosure_of_zero_or_a_refusal():
    found = bk.hellinger_squared("uniform()", "mix(0.5*uniform(0, 0.5), 0.5*uniform(0.5, 0.5))")
    assert found.lower == 0
    assert found.upper < 1e-100
    with pytest.raises(bk.AccuracyError, match="below the error"):
        bk.hellinger_squared("chi2(df=2)", "expon(0, 2)")
    assert float(bk.hellinger_squared("norm()", "laplace(1e30, 1)")) == 1


@pytest.mark.parametrize("method", ["repaired", "sharp", "optimal"])
def test_a_partner_is_as_far_from_a_rewritten_p_as_from_p(method):
    pair = bk.partner("mix(0.9*expon(), 0.1*atom(4))", n=30, delta=0.01, method=method)
    found = bk.hellinger_squared("mix(0.9*gamma(a=1), 0.1*atom(4))", pair.law)
    assert found.correct_digits >= 15
    assert abs(found.point / pair.hellinger_squared.point - 1) < 1e-14


def test_sixty_digits():
    with mp.workdps(70):
        truth = 1 - mp.quad(lambda x: mp.sqrt(mp.npdf(x) * mp.exp(-x)), np.linspace(0, 30, 7))
        assert abs(bk.hellinger_squared("norm()", "expon()", digits=60).point - truth) < 1e-60


def test_tables_that_do_not_meet_are_not_taken_for_disjoint_laws():
    sizes = bk.sample_sizes("poisson(mu=1)", "poisson(mu=3000)", delta="1e-1000")
    log_bc = -((math.sqrt(3000) - 1) ** 2) / 2
    assert sizes.distinguishable_from * log_bc <= -1000 * math.log(10)
