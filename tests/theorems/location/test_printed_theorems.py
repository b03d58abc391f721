"""The theorems with hidden constants give no number until the caller supplies those."""

import math

import pytest

from boundkit import InputError, UnmetHypothesisError, theorem
from boundkit.theorems.location.many_dimensions import COROLLARY_4_2, THEOREM_1_2, THEOREM_4_1
from boundkit.theorems.location.radii import LOCAL_RADIUS, LOCAL_RADIUS_1D

N, L2, L4 = 10**12, math.log(40), math.log(80)
T = {"t_trace": 36, "t_norm": 2}
SIGMA = {"cov_trace": 50, "cov_norm": 5}
INVERSE = {"inverse_trace": 36, "inverse_norm": 2}

# citation: (symbols of the leading term, the other known ones, hidden constants, sqrt(n) leading)
CASES = {
    "Theorem 1.1": ({"fisher": 4}, {"iqr": 1, "r": 1}, "c_error c_n c_r", math.sqrt(L2 / 2)),
    "Lemma A.1": (
        {"fisher": 0.25},
        {"eps_max": 1e-4, "r": 1, "gamma": 10},
        "c_error",
        math.sqrt(8 * L2),
    ),
    "Theorem 1.2": (INVERSE, {**SIGMA, "r": 1, "eta": 0.1}, "c_eta", 6 + 5 * math.sqrt(2 * L4)),
    "Theorem 4.1": (T, {**SIGMA, "r": 1, "eta": 0.1}, "c_eta", 6 + 5 * math.sqrt(2 * L4)),
    "Corollary 4.2": ({"d": 9}, {**SIGMA, "r": 1, "eta": 0.1}, "c_eta", 3 + 5 * math.sqrt(L4)),
    "Lemma B.13": (
        T,
        {"c_norm": 2, "c_frobenius": 9, "tau": 0.01, "kappa": 2},
        "c_error",
        6 + 4 * math.sqrt(2 * L2),
    ),
    "Lemma B.14": (
        T,
        {"tau": 1e-8, "kappa": 2, "gamma": 10},
        "c_bias c_error",
        6 + 4 * math.sqrt(2 * L2),
    ),
    "Theorem B.15": (SIGMA, {}, "c_1 c_2", math.sqrt(50) + math.sqrt(5 * math.log(20))),
    "Theorem B.16": (
        T,
        {**SIGMA, "r": 1, "gamma": 5, "alpha": 0.01},
        "c_error c_n",
        6 + 4 * math.sqrt(2 * L4),
    ),
}


@pytest.mark.parametrize("citation", CASES)
def test_hidden_constants_have_no_default_and_the_leading_term_is_no_value(citation):
    leading, known, hidden, expected = CASES[citation]
    result, values = theorem(citation), {"n": N, "delta": 0.05, **leading}
    with pytest.raises(InputError, match=f"needs a value for {', '.join(hidden.split())};"):
        result(**values, **known)
    term = result.leading_term(**values)
    assert type(term) is float
    assert term == pytest.approx(expected / 10**6, rel=1e-12)
    assert term < result(**values, **known, **dict.fromkeys(hidden.split(), 1.1)) < 1.3 * term


def test_theorem_1_2_and_corollary_4_2_are_cases_of_theorem_4_1():
    shared = {"n": N, "delta": 0.05, "r": 1, "eta": 0.1, "c_eta": 3, **SIGMA}
    assert THEOREM_1_2(**INVERSE, **shared).upper == THEOREM_4_1(**T, **shared).upper
    general = THEOREM_4_1(t_trace=9, t_norm=1, **shared)
    assert float(COROLLARY_4_2(d=9, **shared)) == pytest.approx(float(general), rel=1e-14)
    with pytest.raises(UnmetHypothesisError, match="c_eta"):
        THEOREM_4_1(**T, **{**shared, "n": 1000})


def test_the_leading_term_follows_a_substitution():
    fixed = THEOREM_4_1.substitute(n=100, **T)
    assert fixed.leading_term(delta=0.05) == THEOREM_4_1.leading_term(n=100, delta=0.05, **T)


def test_explicit_radii_tend_to_the_leading_terms():
    one = LOCAL_RADIUS_1D(n=N, delta=0.05, r=1, fisher=0.25, eps_max=1e-5)
    assert float(one) * 10**6 == pytest.approx(math.sqrt(8 * L2), rel=1e-4)
    many = LOCAL_RADIUS(
        n=N, delta=0.05, tau=1e-10, kappa=2, theta=1e-3, c_norm=2, c_frobenius=9, **T
    )
    assert float(many) * 10**6 == pytest.approx(6 + 4 * math.sqrt(2 * L2), rel=1e-2)
