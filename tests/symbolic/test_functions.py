"""Each entry of the table of functions, checked against itself by every route."""

import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import factorial, inf

import numpy as np
import pytest
import sympy
from flint import arb, fmpq
from mpmath import mp

import boundkit as bk
from boundkit.checker.algebra.calculus import derivative
from boundkit.checker.algebra.functions import end_limit, formula, psi
from boundkit.checker.algebra.terms import number, variable
from boundkit.checker.analysis.enclosures import enclose, taylor, value
from boundkit.checker.budget import StuckError, budget
from boundkit.numerics.balls import ball
from boundkit.symbolic import parser_sympy, printing
from boundkit.symbolic.functions import FUNCTIONS, Function, Routes, polygamma
from boundkit.symbolic.parser import parse_formula, parse_statement
from boundkit.symbolic.parser_sympy import SympyReader
from boundkit.symbolic.systems import BALLS, FLOATS, MPMATH
from boundkit.symbolic.tape import Tape
from proofs_checks import identity

POINTS = [Fraction(k, 16) for k in (-51, -32, -16, -11, -3, 0, 5, 13, 16, 27, 32, 75)]
SMOOTH = [x for x in POINTS if x.denominator > 1]
X = variable("x")
every_function = pytest.mark.parametrize("name", FUNCTIONS)


@pytest.fixture(autouse=True)
def _precision():
    with budget(60), mp.workdps(50), np.errstate(all="ignore"):
        yield


def call(name, x="x"):
    if FUNCTIONS[name].arity == 2:
        return f"{name}({x}, 1 - {x})"
    return f"{name}({x}, 1/2, 1 - {x})" if FUNCTIONS[name].variadic else f"{name}({x})"


def at(text, x, system=MPMATH):
    """The value, or None if it is undefined."""
    found = system.inexact(system.evaluate(parse_formula(text), lambda _: system.inexact(x)))
    return found if np.isfinite(float(found)) else None


def close(found, expected):
    return float(found) == pytest.approx(float(expected), rel=1e-12, abs=1e-14)


@every_function
def test_the_number_systems_and_the_prover_agree_on_values_and_on_the_domain(name):
    text = call(name)
    for x in POINTS:
        values = [at(text, x, system) for system in (MPMATH, FLOATS, BALLS)]
        verdict = bk.prove(f"{text} == {text}", f"x == {x}")
        if values[0] is None:
            assert values == [None] * 3
            assert verdict.undefined
            continue
        assert verdict.status == "proved"
        values.append(value(formula(text, X), {"x": ball(x)}))
        values.append(value(formula(text, number(fmpq(x.numerator, x.denominator))), {}))
        values.append(BALLS.inexact(BALLS.evaluate(parse_formula(text), lambda _, x=x: x)))
        assert all(close(each, values[0]) for each in values)


@every_function
def test_derivatives_and_series_match_difference_quotients(name):
    text, f, checked = call(name), formula(call(name), X), 0
    for x in (x for x in SMOOTH if at(text, x) is not None):
        slopes = list(mp.diffs(lambda t: at(text, t), MPMATH.number(x), 4))
        if series := taylor(f, "x", ball(x), 5):
            assert all(close(c * factorial(k), slopes[k]) for k, c in enumerate(series))
            checked += 1
        with suppress(StuckError):
            assert close(value(derivative(f, "x"), {"x": ball(x)}), slopes[1])
    assert checked or name in ("floor", "ceil")


@every_function
def test_a_range_holds_every_value(name):
    f, values = formula(call(name), X), {x: at(call(name), x, BALLS) for x in POINTS}
    edges = [-inf, *POINTS, inf]
    for low, high in ((a, b) for a in edges for b in edges if a < b):
        least, most = enclose(f, {"x": (ball(low), ball(high))})
        inside = [y for x, y in values.items() if low <= x <= high and y is not None]
        assert not any(y < least or y > most for y in inside)


@pytest.mark.parametrize(
    "function",
    [f for f in [*FUNCTIONS.values(), *map(polygamma, range(4))] if f.trend],
)
def test_a_monotone_function_runs_from_one_limit_to_the_other(function):
    low, high = (
        arb(end) + side * arb(2) ** -100 if abs(end) < inf else arb(-side * 2**50)
        for end, side in zip(function.domain, (1, -1), strict=True)
    )
    values = [function.ball(x) for x in map(ball, POINTS) if low < x < high]
    assert all((b - a) * function.trend > 0 for a, b in pairwise(values))
    for side, x in ((-1, low), (1, high)):
        limit, y = end_limit(function, side), function.ball(x)
        assert y * limit > 0 and abs(y) > 30 if limit in (inf, -inf) else close(y, value(limit, {}))


@pytest.mark.parametrize("order", range(3))
def test_the_series_of_a_polygamma_function_is_that_of_mpmath(order):
    series = taylor(psi(X**2, order), "x", arb(1.5), 6)
    assert all(map(close, series, mp.taylor(lambda x: mp.psi(order, x * x), mp.mpf(1.5), 5)))


@every_function
def test_text_and_latex_name_the_function_and_text_parses_back(name):
    for spelling in (name, *FUNCTIONS[name].spellings):
        statement = parse_statement(call(name).replace(name, spelling) + " > 0")
        assert statement.claim.text() == f"{call(name)} > 0"
    assert "%" not in statement.claim.latex()
    head = "e^" if name == "exp" else FUNCTIONS[name].tex.split("%s")[0]
    assert head in statement.claim.latex()


@pytest.mark.parametrize("name", [k for k, f in FUNCTIONS.items() if hasattr(sympy, f.sympy or k)])
def test_a_theorem_has_the_value_that_sympy_gives(name):
    x, function = sympy.Symbol("x", real=True), FUNCTIONS[name]
    bound = getattr(sympy, function.sympy or name)(
        *[x, 1 - x][: function.arity + function.variadic]
    )
    theorem = bk.Theorem(name, source="", form="equal", bound=bound)
    found = [route(x="5/16") for route in (theorem, theorem.floats, theorem.mpmath)]
    found += Tape.record([bound], ["x"]).given()(x=arb(5 / 16))
    assert all(close(each, bound.subs(x, sympy.Rational(5, 16))) for each in found)
    assert parse_formula(printing.text(bound)).op == SympyReader().read(bound).op == name


ASIN = Function(
    Routes(arb.asin, "numpy.arcsin", "mpmath.asin"),
    derivative="1/sqrt(1 - x^2)",
    domain=(-1, 1),
    closed=True,
)
HINTS = {"trend": 1, "limits": ("-pi/2", "pi/2"), "odd": True, "values": {0: "0", 1: "pi/2"}}


def test_a_new_function_is_one_entry(monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "asinh", Function(definition="log(x + sqrt(x^2 + 1))"))
    monkeypatch.setitem(FUNCTIONS, "asin", replace(ASIN, **HINTS))
    monkeypatch.setitem(parser_sympy._NAMES, "asin", "asin")  # filled from the table on import
    assert bk.prove("asinh(x) <= x", "x >= 0").status == "proved"
    assert bk.prove("asinh(x) <= x").status == "refuted"
    assert bk.prove("asin(x) >= x + x^3/6", "0 <= x <= 1").status == "proved"
    assert bk.prove("asin(x) <= 1.5*x", "0 <= x <= 1").status == "refuted"
    assert bk.prove("asin(x) >= x", "x >= 0").undefined
    # The left side is 0 at 0, where the rules of differentiation do not apply.
    x = sympy.Symbol("x", real=True)
    slope = sympy.Derivative(sympy.asin(1 - x**4), x)
    sides = x * slope, -4 * x**2 / sympy.sqrt(2 - x**4)
    monkeypatch.setattr("proofs_checks.checks.algebra._WORK", 0.5)  # enough for a proof away from 0
    assert identity(*sides, "0 < x < 1").status == "proved"
    assert identity(*sides, "-1 < x < 1").status == "tested"


@pytest.mark.parametrize(
    ("wrong", "check"),
    [
        ({"derivative": "1/(1 - x^2)"}, test_derivatives_and_series_match_difference_quotients),
        ({"trend": -1}, test_a_range_holds_every_value),
        *(
            (fault, test_the_number_systems_and_the_prover_agree_on_values_and_on_the_domain)
            for fault in ({"domain": (-inf, inf)}, {"closed": False}, {"values": {1: "pi"}})
        ),
    ],
)
def test_a_wrong_entry_is_caught(monkeypatch, wrong, check):
    # Terms remember their function, so each entry has a name of its own.
    right, faulty = (f"{stem}_{next(iter(wrong))}" for stem in ("right", "wrong"))
    monkeypatch.setitem(FUNCTIONS, right, ASIN)
    monkeypatch.setitem(FUNCTIONS, faulty, replace(ASIN, **wrong))
    check(right)
    with pytest.raises(AssertionError):
        check(faulty)


def test_enclosures_need_neither_numpy_nor_sympy_and_a_proof_no_part_of_scipy():
    script = """
import sys, boundkit.checker.analysis.enclosures
assert not {"numpy", "sympy"} & sys.modules.keys()
assert boundkit.prove("exp(x*y) >= 1 + x*y + 1e-9*x*sin(y)").status == "refuted"
assert not {"sympy", "scipy.optimize", "scipy.special"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
