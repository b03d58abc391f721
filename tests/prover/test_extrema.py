"""Derivatives, limits, infima and suprema, and counterexamples to claims with operators."""

import json
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest
from mpmath import mp

from boundkit import best_constant, prove, verify
from boundkit.symbolic.parser import parse_formula

LINES = (Path(__file__).parent / "claims" / "extrema.jsonl").read_text().splitlines()
# The benchmark runs them all. Those with a name of their own are steps of published proofs.
ENTRIES = [x for i, x in enumerate(map(json.loads, LINES)) if i % 8 == 0 or x["name"][-1].isalpha()]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["name"])
def test_a_step_is_decided_and_its_false_twin_is_refuted(entry):
    decision = prove(entry["claim"], entry["where"], integer=entry["integer"])
    assert (decision.status, decision.checked) == ("proved" if entry["true"] else "refuted", True)
    if entry["true"]:
        opposite = {"<=": ">", ">=": "<", "<": ">=", ">": "<=", "==": "== 1/100 +"}
        twin = re.sub(" ([<>=]=?) ", lambda m: f" {opposite[m[1]]} ", entry["claim"])
        assert prove(twin, entry["where"], integer=entry["integer"], work=4).status == "refuted"


@pytest.mark.parametrize(
    ("formula", "where", "witness"),
    [
        ("diff(abs(x), x)", "", {"x": 0}),
        ("diff(max(x, 1), x)", "", {"x": 1}),
        ("diff(floor(x), x)", "1/2 < x < 3/2", {"x": 1}),
        ("diff(sign(x), x)", "", {"x": 0}),
        ("diff(x^(3/2), x)", "x >= 0", {"x": 0}),
        ("diff(0*sqrt(x), x)", "x >= 0", {"x": 0}),
        ("diff(0*log(floor(x)), x)", "1 <= x < 2", {"x": 1}),
        ("limit(abs(x)/x, x, 0)", "", {}),
        ("limit(1/x^2, x, 0)", "", {}),
        ("limit(0*log(x), x, 0)", "", {}),
        ("limit(exp(t*n), n, inf)", "0 <= t <= 1", {"t": 1}),
        ("sup(1/x, x, 0, 1)", "", {}),
        ("inf(1/x^2, x, -1, 1)", "", {}),
        ("inf(x, x, 0, t)", "t >= 0", {"t": 0}),
    ],
)
def test_an_operator_without_a_value_refutes_even_a_trivial_claim(formula, where, witness):
    decision = prove(f"0*{formula} == 0", [where] * bool(where))
    assert (decision.status, decision.undefined, decision.witness) == ("refuted", True, witness)
    assert decision.checked


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("0*limit(sin(x), x, inf) == 0", "t == 0"),
        ("0*limit(x*sin(x)^2, x, inf) == 0", "t == 0"),
        ("0*limit(0*log(1 + sin(x)), x, inf) == 0", "t == 0"),
        ("0*limit((-1)^x/x, x, inf) == 0", "t == 0"),
        ("0*inf(1/(x - floor(x) - 1), x, 0, 2) == 0", "t == 0"),
        ("0*diff(x^p, x) == 0", "x >= 0, p >= 1"),
        ("0*diff(diff(x*abs(x), x), x) == 0", "x >= 0"),
        ("0*diff(sum(abs(x - k), k, 1, n), x) == 0", "x > 0"),
        ("0*diff(integral(sign(t), t, 0, x), x) == 0", "x >= 0"),
        ("0*diff(inf(t + 0*log(t - x), t, 0, 1), x) == 0", "x <= 0"),
        ("x != 0", "diff(x*abs(x), x) >= 0"),
    ],
)
def test_a_claim_that_fails_where_calculus_is_rough_is_never_proved(claim, where):
    assert prove(claim, where, work=0.5).status != "proved"


@pytest.mark.parametrize(
    "claim",
    ["diff(x*abs(x), x) == 2*abs(x)", "diff(sqrt(x^4), x) == 2*x", "diff(max(x, 0)^2, x) >= 0"],
)
def test_a_function_may_be_differentiable_at_a_kink_of_its_formula(claim):
    assert prove(claim).status == "proved"


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["x", "x", "x", "1", "2", "(x - 1)", "(-x)"])
    a, b = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    unary = [f"{name}({a})" for name in ("abs", "floor", "sqrt", "log", "exp", "sin", "gamma")]
    return rng.choice([*(f"(({a}){op}({b}))" for op in "+-**//^"), f"max({a}, {b})", *unary])


@pytest.mark.parametrize("operator", ["diff", "limit"])
def test_random_derivatives_and_limits_agree_with_mpmath(operator, oracle):
    rng, statuses = random.Random(1), []
    for _ in range(40):
        f, a = random_formula(rng, 2), rng.choice([0, 0, 1, -1])
        with mp.workdps(200):
            steps = [mp.mpf(h) for h in ("1e-40", "-1e-40", "3e-50", "-3e-50")]
            start, *ys = (oracle.value(parse_formula(f), {"x": a + h}) for h in (mp.zero, *steps))
            ys = (
                [(y - start) / h for y, h in zip(ys, steps, strict=True)]
                if operator == "diff"
                else ys
            )
            exists = all(mp.isfinite(y) and abs(y - ys[0]) < 1e-6 for y in ys)
        formula = f"diff({f}, x)" if operator == "diff" else f"limit({f}, x, {a})"
        claim = f"abs({formula} - ({float(ys[0]):.5f})) < 0.001" if exists else f"0*{formula} == 0"
        statuses.append(prove(claim, f"x == {a}", work=0.2).status)
        assert statuses[-1] != ("refuted" if exists else "proved"), (claim, a)
    assert min(statuses.count("proved"), statuses.count("refuted")) >= 5


def test_a_sum_is_undefined_at_one_index():
    decision = prove("sum(1/(k - 30)^2, k, 1, n) >= 0", "n >= 1", integer="n")
    assert decision.reason == "At n = 30, k = 30, 1/(k - 30)^2 is undefined."
    assert decision.witness == {"n": 30}


def test_an_integrand_that_is_undefined_at_a_point_refutes_nothing():
    assert prove("integral(sin(x)/x, x, -1, 1) >= 1", work=1).status != "refuted"


@pytest.mark.parametrize(
    ("claim", "where", "status"),
    [
        ("S >= 1", "S == sum(1/k, k, 1, n), n >= 1", "proved"),
        ("n <= 10", "sum(1/k, k, 1, n) <= 3.1, n >= 1", "refuted"),
        ("m <= 1", "m == inf(exp(s^2 - s*n), s, 0, inf), n >= 1", "proved"),
        ("m <= 1/2", "m == inf(exp(s^2 - s*n), s, 0, inf), n >= 1", "refuted"),
        ("n > 0", "n > limit(1/x, x, inf) - 1", "refuted"),
        ("sum(1/k^n, k, 1, inf) >= 0", "n >= 1", "refuted"),
    ],
)
def test_premises_show_a_fact_at_a_point(claim, where, status):
    decision = prove(claim, where, integer="n")
    assert decision.status == verify(decision.certificate).status == status


@pytest.mark.parametrize(
    ("claim", "value"),
    [("sup(x*(1 - x), x, 0, 1) <= c", Fraction(1, 4)), ("diff(sqrt(x), x) <= c", Fraction(1, 2))],
)
def test_a_best_constant_may_bound_an_operator(claim, value):
    best = best_constant(claim, ["x >= 1"] * ("diff" in claim), minimize="c", digits=3)
    assert (best.holds_at, best.certified) == (value, True)
