import numpy as np
import pytest

import boundkit as bk
from boundkit.bounds.mean.partner.neighbourhood import neighbourhood, pareto_bound
from boundkit.laws.discrete.finite import finite

SIZE = {"n": 1000, "delta": 0.01}


def failing(p, q, **size):
    found = neighbourhood(p, q, **{**SIZE, **size})
    names = [name for name, each in found.properties.items() if each.status == "refuted"]
    assert found.status == ("refuted" if names else "proved")
    return names


@pytest.mark.parametrize(
    ("p", "q", "names"),
    [
        ("norm()", "norm()", []),
        ("norm()", "norm(0.01, 0.99)", []),
        ("t(df=3)", "t(df=3, loc=0.05)", []),
        ("bernoulli(p=0.002)", "bernoulli(p=0.0039)", []),
        ("norm()", "norm(0, 0.6)", ["hellinger"]),
        ("norm()", "norm(0, 1.001)", ["ratio"]),
        ("uniform()", "uniform(0.0001, 1)", ["ratio"]),
        ("norm()", "mix(0.9999*norm(), 0.0001*atom(0))", ["ratio"]),
        ("bernoulli(p=0.5)", "mix(0.9999*bernoulli(p=0.5), 0.0001*uniform())", ["ratio"]),
        ("t(df=3)", "t(df=3, loc=0.4)", ["hellinger", "mean"]),
        ("norm()", "norm(0, 200)", ["error", "hellinger", "ratio"]),
    ],
)
def test_each_property_can_fail_alone(p, q, names):
    assert failing(p, q) == names


def test_a_ratio_of_exactly_two_passes_and_a_little_more_does_not():
    for p, edge, past in [
        ("bernoulli(p=0.003)", "bernoulli(p=0.006)", "bernoulli(p=0.0060000001)"),
        ("uniform()", "uniform(0.25, 0.5)", "uniform(0.25, 0.4999999)"),
    ]:
        assert "ratio" not in failing(p, edge)
        assert "ratio" in failing(p, past)


@pytest.mark.parametrize(
    ("p", "q"),
    [
        ("norm(1, 2)", "norm(1.5, 1.7)"),
        ("laplace()", "laplace(0.25, 0.9)"),
        ("expon()", "expon(0.25, 0.8)"),
        ("t(df=2.5)", "t(df=2.5, loc=0.3, scale=1.1)"),
        ("pareto(b=2)", "pareto(b=2.2, scale=1.125)"),
    ],
)
def test_closed_forms_of_the_largest_ratio_match_a_grid(p, q):
    x = bk.law(q).quantile(np.linspace(1e-9, 1 - 1e-4, 200_001))
    largest = (bk.law(q).pdf(x) / bk.law(p).pdf(x)).max()
    found = neighbourhood(p, q, **SIZE).properties["ratio"].value
    assert float(found) == pytest.approx(largest, rel=1e-4)


def test_a_ratio_that_cannot_be_bounded_is_undecided():
    found = neighbourhood("gamma(a=2)", "gamma(a=2, scale=0.99)", **SIZE)
    assert (found.status, found.properties["ratio"].status) == ("undecided", "undecided")


def test_the_error_of_a_partner_at_a_third_of_the_samples():
    p = finite([-160, -0.889, 1], [0.0006, 0.4765, 0.5229])
    size = {"n": 9, "delta": "0.135335283236612692"}  # log(1/delta)/n = 2/9
    pair = bk.partner(p, **size, method="printed")
    third = neighbourhood(p, pair.law, **size).properties["error"].value
    assert float(third) / float(pair.eps) == pytest.approx(1.99271, abs=1e-5)


def test_the_pareto_bound_takes_the_smaller_eps_and_checks_its_range():
    # At n/3 = 533 the atom is trimmed whole, and eps is its mass. At n it is 0.0043.
    assert float(pareto_bound("bernoulli(p=0.002)", n=1600, delta=0.01)) == pytest.approx(
        0.002 / 320
    )
    with pytest.raises(bk.UnmetHypothesisError, match="2/9"):
        pareto_bound("norm()", n=20, delta=0.01)
    with pytest.raises(bk.UnmetHypothesisError, match="n/3"):
        neighbourhood("norm()", "norm()", n=3, delta=0.01)


@pytest.mark.parametrize(("mu", "status"), [(3.001, "undecided"), (2.999, "tested")])
def test_a_ratio_that_rises_past_the_table_of_atoms_does_not_pass(mu, status):
    found = neighbourhood("poisson(mu=3)", f"poisson(mu={mu})", **SIZE)
    assert found.properties["ratio"].status == status  # the ratio is a multiple of (mu/3)^k
