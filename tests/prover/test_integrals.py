"""Claims about integrals, means and probabilities. The benchmark runs the whole list."""

import json
from pathlib import Path

import pytest
import sympy

import boundkit as bk

PATH = Path(__file__).parent / "claims" / "integrals_and_means.jsonl"
ENTRIES = {row["name"]: row for row in map(json.loads, PATH.read_text().splitlines())}
# One or two for each method.
NAMES = """
    gm-mills-int ucb-int-value jl-mgf jl-chernoff uml-A3-tail uml-A4-shift uml-A4-total sg-gamma-int
    signed mills-lower beta-integral change-of-scale hermite-hadamard logistic-integral
    log-square-tail mixture-martingale gauss-fourth gauss-cdf gauss-two-sided gauss-difference
    gauss-product laplace-tail laplace-difference rademacher-mgf binomial-upper binomial-atom
    poisson-some poisson-jensen layer-cake
""".split()  # noqa: SIM905
REFUTED = ["gm-mills-int", "jl-mgf", "gauss-two-sided", "binomial-atom"]


def decide(name, **budget):
    row = ENTRIES.get(name) or ENTRIES[f"law-{name}"]
    return bk.prove(row["claim"], row["where"], integer=row["integer"], **budget)


@pytest.mark.parametrize("name", NAMES)
def test_a_true_step_is_proved_and_its_certificate_verifies(name):
    decision = decide(name)
    assert decision.status == "proved"
    assert bk.verify(json.loads(json.dumps(decision.certificate))).status == "proved"


@pytest.mark.parametrize("name", [name for name in NAMES if name not in REFUTED])
def test_its_false_twin_is_not_proved(name):
    assert decide(f"{name}-twin", work=0.4).status != "proved"


@pytest.mark.parametrize("name", REFUTED)
def test_a_false_twin_is_refuted(name):
    decision = decide(f"{name}-twin")
    assert (decision.status, decision.checked, decision.undefined) == ("refuted", True, False)


@pytest.mark.parametrize(
    "name", ["harmonic", "cauchy-mean", "divergent-mgf", "negative-scale", "divergent-power"]
)
def test_what_diverges_is_undefined(name):
    assert decide(name).undefined


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("integral(sin(x)/x, x, 0, inf) == pi/2", []),
        ("integral(sin(x)/x, x, -1, 1) > 0", []),
        ("E[X/X] == 1", ["X ~ norm()"]),
        ("E[1/(1 - X)] == 1", ["X ~ bernoulli(0)"]),
        ("E[X*Y] == 0", ["X ~ cauchy()", "Y ~ atom(0)"]),
    ],
)
def test_a_gap_that_has_no_mass_refutes_nothing(claim, where):
    assert bk.prove(claim, where, work=0.5).status != "refuted"


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("integral(1/x^2, x, -1, 1) == -2", []),
        ("integral(x/(1 + x^2), x, -inf, inf) == 0", []),
        ("E[X*Y] == 0", ["X ~ cauchy()", "Y ~ rademacher"]),
        ("E[X*sign(X + Y)*Y] <= E[X*sign(X + Y)*Y]", ["X ~ cauchy()", "Y ~ rademacher"]),
        ("E[(-2)^X/X] < 1", ["X ~ geom(1/2)"]),
    ],
)
def test_cancellation_does_not_make_a_value(claim, where):
    assert bk.prove(claim, where, work=0.5).status != "proved"


def test_an_even_power_of_a_negative_number_has_its_sign():
    where = {"where": ["k >= 0"], "integer": ["k"]}
    assert bk.prove("integral(x^(2*k), x, -1, 0) == 1/(2*k + 1)", **where).status == "proved"
    assert bk.prove("integral(x^(2*k + 1), x, -1, 0) < 0", **where).status == "proved"


def test_a_best_constant_and_sympy_take_an_integral():
    best = bk.best_constant("E[abs(X)] <= c*s", ["X ~ norm(0, s)", "s > 0"], minimize="c", digits=4)
    assert float(best) == pytest.approx(0.79788, abs=2e-4)
    x, t = sympy.symbols("x t", positive=True)
    assert bk.prove(sympy.Integral(1 / (1 + x), (x, 0, t)) <= t).status == "proved"
