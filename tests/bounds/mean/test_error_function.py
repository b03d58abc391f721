"""Definition 1 against values from two other routes, computed in 60-digit floating point."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from mpmath import mp
from scipy import stats

import boundkit as bk
from boundkit.bounds.mean.error_function import error_terms
from boundkit.theorems.mean.dlsv23 import ERROR_FUNCTION

LINES = Path(__file__).with_name("error_function_reference.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]
FAMILIES = [
    *("norm()", "lognorm(s=3)", "pareto(b=1.1)", "t(df=2.5)", "expon()", "gamma(a=0.3)"),
    *("weibull_min(c=0.4)", "uniform()", "laplace()", "bernoulli(p=0.002)"),
    *("sawtooth(width=0.1, slope=4)", "mix(0.9*norm(), 0.09*expon(2), 0.01*atom(4))"),
]


def agree(value, expected, digits):
    with mp.workdps(digits + 30):
        expected = mp.mpf(expected)
        return max(abs(end - expected) for end in (value.lower, value.upper)) <= abs(expected) / (
            10**digits
        )


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['law'][:20]}-{case['n']}")
def test_reference_values_agree_to_25_digits(case):
    terms = error_terms(case["law"], n=case["n"], delta=case["delta"], digits=28)
    trimmed = terms.trimmed
    found = {
        "mean": trimmed.mean,
        "trim_mass": trimmed.mass,
        "trim_radius": trimmed.radius,
        "boundary_keep_fraction": trimmed.keep,
        "mu_star": trimmed.mu_star,
        "sigma_star": trimmed.sigma_star,
        "bias_term": terms.bias,
        "spread_term": terms.spread,
        "eps": terms.eps,
    }
    assert [key for key in found if key in case and not agree(found[key], case[key], 25)] == []
    assert terms.case == case["case"]
    assert terms.eps.certified


def test_the_comparison_can_fail():
    eps = bk.error_function("norm()", n=1000, delta=0.01, digits=30)
    assert not agree(eps, "0.142401978898082105747828729456", 25)


@pytest.mark.parametrize("text", FAMILIES)
def test_eps_scales_with_the_units_and_ignores_the_location(text):
    p = bk.law(text)
    plain = bk.error_function(p, n=1000, delta=0.01, digits=35)
    moved = bk.error_function(p.scaled(1e-9).shifted(1e9), n=1000, delta=0.01, digits=30)
    with mp.workdps(50):
        assert agree(moved, plain.point / 10**9, 30)


def test_hundreds_of_digits_match_a_closed_form():
    eps = bk.error_function("uniform()", n=Fraction(1000, 3), delta=0.01, digits=300)
    with mp.workdps(330):
        t = mp.mpf("0.45") * mp.log(100) * 3 / 1000
        assert agree(eps, (1 - t) * mp.sqrt(10 * t / 12), 300)


@pytest.mark.parametrize(
    ("text", "n", "delta"),
    [
        ("gamma(a=1e-6)", 1000, "0.01"),  # the window ends within exp(-1000) of a pole
        ("gamma(a=1000.3)", 1000, "0.01"),
        ("t(df=2)", 1e30, "1e-1000"),
        ("lognorm(s=30)", 3, "0.01"),
        ("uniform(1e9, 1e-9)", 1e100, "0.5"),
        ("mix(0.5*norm(), 0.5*norm(1e30))", 1000, "0.01"),
    ],
)
def test_extreme_inputs_keep_all_their_digits(text, n, delta):
    assert bk.error_function(text, n=n, delta=delta, digits=30).correct_digits >= 30


def test_degenerate_laws_give_exact_values():
    assert bk.error_function("atom(3)", n=10, delta=0.1).upper == 0
    rare = error_terms("mix(0.001*atom(-1), 0.998*atom(0), 0.001*atom(1))", n=1000, delta=0.01)
    assert (rare.eps.upper, rare.trimmed.radius.upper, rare.case) == (0, 0, 2)


def test_a_frozen_scipy_law_of_a_certified_family_is_certified():
    frozen = bk.error_function(stats.pareto(1.1), n=1000, delta=0.01)
    assert frozen == bk.error_function("pareto(b=1.1)", n=1000, delta=0.01)
    assert frozen.certified
    assert not bk.error_function(stats.lomax(1.1), n=1000, delta=0.01).certified


def test_data_gives_the_eps_of_a_plain_sort():
    x = np.random.default_rng(0).lognormal(size=20_000)
    t = 0.45 * np.log(100) / 1000
    nearest_first = x[np.argsort(np.abs(x - x.mean()))]
    weights = np.clip((1 - t) * len(x) - np.arange(len(x)), 0, 1)
    mu = np.average(nearest_first, weights=weights)
    sigma = np.sqrt(np.average((nearest_first - mu) ** 2, weights=weights))
    expected = abs(mu - x.mean()) + sigma * np.sqrt(10 * t)
    assert float(bk.error_function(x, n=1000, delta=0.01)) == pytest.approx(expected, rel=1e-12)


def test_the_theorem_takes_the_terms():
    terms = error_terms("expon()", n=1000, delta=0.01, digits=20)
    sigma = terms.trimmed.sigma_star
    eps = ERROR_FUNCTION(trim_bias=terms.bias, trim_sigma=sigma, n=1000, delta=0.01)
    assert agree(eps, "0.150950272255437051178779351691", 15)


@pytest.mark.parametrize(
    ("text", "n", "delta", "message"),
    [
        ("cauchy()", 1000, 0.01, r"cauchy\(\) has no finite mean"),
        ("mix(0.99*norm(), 0.01*pareto(b=1))", 1000, 0.01, "no finite mean"),
        ("norm()", 2, 0.01, "n must exceed 2.07233"),
        ("norm()", 0, 0.01, "n must be positive"),
        ("norm()", "1e101", 0.01, "limit"),
        ("norm()", 10, 1, "delta must lie"),
    ],
)
def test_refusals_name_the_cause(text, n, delta, message):
    with pytest.raises(bk.InputError, match=message):
        bk.error_function(text, n=n, delta=delta)
