"""False claims about series, which the oracle cannot add up, and other ways in to the prover."""

import json
from pathlib import Path

import pytest
import sympy

import boundkit as bk

LINES = (Path(__file__).parent / "claims" / "sums.jsonl").read_text().splitlines()
ENTRIES = {entry["name"]: entry for entry in map(json.loads, LINES)}


def decided(name):
    entry = ENTRIES[f"sum-{name}"]
    return bk.prove(entry["claim"], entry["where"], integer=entry["integer"])


@pytest.mark.parametrize(
    "name", ["uml-A3-sum", "uml-A6-series", "mb-geom", "basel-tail", "poisson-second", "zeta3"]
)
def test_the_false_twin_of_a_series_is_refuted(name):
    decision = decided(f"{name}-twin")
    assert (decision.status, decision.checked, decision.undefined) == ("refuted", True, False)


@pytest.mark.parametrize("name", ["harmonic-diverges", "geometric-diverges", "pole"])
def test_a_divergent_series_or_an_undefined_term_refutes(name):
    decision = decided(name)
    assert (decision.status, decision.checked, decision.undefined) == ("refuted", True, True)


def test_a_sum_and_a_product_of_sympy_are_decided():
    k, n = sympy.Symbol("k", integer=True), sympy.Symbol("n", integer=True, positive=True)
    assert bk.prove(sympy.Sum(1 / k**2, (k, 1, n)) <= 2 - 1 / n).status == "proved"
    assert bk.prove(sympy.Product(1 + 1 / k, (k, 1, n)) <= n).status == "refuted"


def test_the_best_constant_over_a_sum_is_found():
    claim = "sum(1/k, k, 1, n) <= log(n) + c"
    best = bk.best_constant(claim, ["n >= 1"], minimize="c", integer=["n"], digits=3)
    assert float(best) == pytest.approx(1, abs=2e-3)


def test_a_geometric_series_may_start_late():
    assert bk.prove("sum(4/3^k, k, 48, inf) == 6/3^48").status == "proved"
    assert bk.prove("sum(x^k, k, 48, inf) == x^48/(1 - x)", ["0 < x < 1"]).status == "proved"


def test_a_long_sum_gets_a_small_witness():
    found = bk.prove("sum(1/sqrt(t), t, 1, T) <= 1.9*sqrt(T)", ["T >= 1"], integer=["T"])
    assert found.witness["T"] <= 1000
