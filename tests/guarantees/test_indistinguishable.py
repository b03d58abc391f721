"""Fact 1 of DLSV23: even the likelihood-ratio test cannot tell a law from its partner."""

import numpy as np
import pytest
from hypothesis import given, settings

import boundkit as bk
from boundkit.theorems.mean.dlsv23 import FACT_1


def log_likelihood(law, x):
    """For a law with only atoms, or only a density."""
    if law.has_density:
        return law.log_pdf(x).sum(axis=1)
    masses = [float(law.atom_moments(i, i + 1, order=0)[0]) for i in range(len(law.atoms))]
    matches = x[..., None] == law.atoms.points
    with np.errstate(divide="ignore"):
        return np.log(matches @ masses).sum(axis=1)


def errs_too_often(p, q, n, floor):
    """Under p and under q, the status of the claim that the test errs with chance >= floor."""

    def says_q(x):
        return log_likelihood(q, x) > log_likelihood(p, x)

    right = ((lambda x: ~says_q(x), p), (says_q, q))
    claim = {"n": n, "radius": 0.5, "delta": 1 - floor, "trials": 20_000}
    return {bk.check_tail(*side, **claim).status for side in right}


@pytest.mark.parametrize("method", ["optimal", "repaired"])
@pytest.mark.parametrize(
    "text", ["norm()", "lognorm(s=1)", "pareto(b=1.5)", "bernoulli(p=0.3)", "bernoulli(p=0.01)"]
)
@settings(max_examples=settings().max_examples // 12)
@given(size=bk.strategies.sizes(min_n=30, max_n=60, min_delta=0.02, max_delta=0.05))
def test_a_law_and_its_partner_cannot_be_told_apart(method, text, size):
    p, (n, delta) = bk.law(text), size
    pair = bk.partner(p, n=n, delta=delta, method=method)
    floor = float(FACT_1(hellinger_squared=pair.hellinger_squared.upper, n=n))
    assert floor >= delta * (1 - 1e-9)
    assert "confirmed" in errs_too_often(p, pair.law, n, floor)


@pytest.mark.parametrize("p", ["norm()", "bernoulli(p=0.3)"])
def test_with_eight_times_the_samples_the_same_claim_is_rejected(p):
    pair = bk.partner(p, n=40, delta=0.05)
    assert errs_too_often(bk.law(p), pair.law, 320, 0.05) == {"rejected"}
