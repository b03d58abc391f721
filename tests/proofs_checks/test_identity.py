"""Only boundkit's own algebra proves or refutes an identity."""

import random

import pytest
import sympy
from sympy import (
    Abs,
    Derivative,
    Integral,
    Rational,
    Sum,
    binomial,
    cos,
    exp,
    floor,
    log,
    oo,
    pi,
    sin,
    sqrt,
)

from boundkit import InputError
from proofs_checks import identity

x = sympy.Symbol("x", positive=True)
u = sympy.Symbol("u", nonnegative=True)
y, t = sympy.symbols("y t", real=True)
n = sympy.Symbol("n", integer=True, nonnegative=True)
j, k = sympy.symbols("j k", integer=True)
even = sympy.Symbol("m", even=True)


@pytest.mark.parametrize(
    ("left", "right", "witness"),
    [
        (Sum((-1) ** k * binomial(n, k), (k, 0, n)), 0, {"n": "0"}),
        ((x**2 - 1) / (x - 1), x + 1, {"x": "1"}),
        (Sum(x**k, (k, 0, n)), (x ** (n + 1) - 1) / (x - 1), {"n": "0", "x": "1"}),
        (sin(y) / y * (y + 1) - sin(y) / y, sin(y), {"y": "0"}),
        (Sum(k, (k, 1, n)), n**2, {"n": "2"}),
        (Sum(k, (k, 1, 10)), 54, {}),
    ],
)
def test_a_false_or_undefined_identity_is_refuted_at_its_exception(left, right, witness):
    found = identity(left, right)
    assert (found.status, found.witness) == ("refuted", witness)


@pytest.mark.parametrize(
    ("left", "right", "status"),
    [
        (Derivative(x**x, x), x**x * (log(x) + 1), "proved"),
        (Derivative(sqrt(x) * y**3, x, (y, 2)), 3 * y / sqrt(x), "proved"),
        (Derivative(Derivative(sin(y), y) * y, y), cos(y) - y * sin(y), "proved"),
        (Sum(binomial(4, k) * y**k, (k, 0, 6)), (1 + y) ** 4, "proved"),
        (Sum(j * k, (j, 1, k), (k, 1, 3)), 25, "proved"),
        (Sum(binomial(n, k), (k, 0, n)), 2**n, "proved"),
        (Sum(1 / k**2, (k, 1, oo)), pi**2 / 6, "proved"),
        (Sum(1 / k**2, (k, 1, oo)), pi**2 / 7, "refuted"),
        (Integral(exp(-x * t), (t, 0, oo)), 1 / x, "proved"),
        (Integral(exp(-x * t), (t, 0, oo)), 1 / x**2, "refuted"),
        (Integral(t**3, (t, -1, 1)), 0, "proved"),
        (Integral(t, (t, 0, Rational(1, 10**20))), 0, "refuted"),
        (Integral(floor(t), (t, 0, 3)), 3, "undecided"),
        (sin(pi * even * (even + 2) / 8 + y) ** 2, sin(y) ** 2, "tested"),
        (2 * sympy.besselj(1, x) / x, sympy.besselj(0, x) + sympy.besselj(2, x), "tested"),
        (sympy.besselj(1, x), sympy.besselj(0, x), "rejected"),
        (Integral(sympy.cot(t), (t, 1, 2)), log(2 * cos(1)), "tested"),
        (sympy.Function("f")(x), x, "undecided"),
    ],
)
def test_what_the_prover_cannot_read_is_at_best_tested(left, right, status):
    assert identity(left, right).status == status


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (Derivative(Abs(y), y) * y, Abs(y)),
        (Derivative(sqrt(u), u) * sqrt(u), Rational(1, 2)),
        (Derivative(log(y**2) - 2 * log(y), y), 0),
        (Derivative(floor(y), y), 0),
        (Sum(k, (k, 3, 1)), 0),
        (y / y, 1),
        (exp(log(y)), y),
    ],
)
def test_no_proof_passes_over_a_kink_a_hole_or_what_sympy_erased(left, right):
    assert identity(left, right, timeout=1).status != "proved"


def test_conditions_narrow_the_domain_and_are_shown():
    found = identity((x**2 - 1) / (x - 1), x + 1, ["x > 1"])
    assert (found.status, found.formula.where) == ("proved", "x > 0, x > 1")
    assert identity(Sum((-1) ** k * binomial(n, k), (k, 0, n)), 0, "n >= 1").status == "proved"
    with pytest.raises(InputError, match="empty"):
        identity(x, 2 * x, "x < 0")


@pytest.mark.parametrize(
    "sides",
    [
        (x, sympy.Symbol("x")),
        (Sum(k * sympy.Symbol("k"), (k, 1, 2)), 5),
        (sympy.eye(2), 1),
        (x > 1, 1),
    ],
)
def test_clashing_symbols_and_sides_that_are_no_numbers_are_refused(sides):
    with pytest.raises(InputError):
        identity(*sides)


def test_a_wrong_simplification_by_sympy_proves_and_refutes_nothing(monkeypatch):
    monkeypatch.setattr(sympy.Expr, "doit", lambda self, **hints: sympy.S.One)
    monkeypatch.setattr(Derivative, "doit", lambda self, **hints: sympy.S.One)
    assert identity(Derivative(x**2, x), 1).status == "refuted"
    assert identity(Derivative(x**2, x), 2 * x).status == "proved"


@pytest.mark.parametrize("seed", range(12))
def test_a_random_derivative_agrees_with_sympys_and_with_no_other(seed):
    rng = random.Random(seed)
    f = x
    for _ in range(3):
        other = rng.choice([x, x**2 + 1, Rational(3, 2)])
        f = rng.choice([f * other, f / other, f + other, sqrt(f + 1), exp(-f), log(2 + f)])
    assert identity(Derivative(f, x), f.diff(x)).status == "proved"
    assert identity(Derivative(f, x), f.diff(x) + x / 10**30).status == "refuted"


@pytest.mark.parametrize(
    ("integrand", "claimed", "status"),
    [
        (exp(-((t - 30) ** 2) / 2), sympy.sqrt(2 * pi), "proved"),
        (exp(-((t - 100) ** 2)), 0, "refuted"),
        (t / (1 + t**2), 0, "refuted"),
        (sympy.sech(t - 100), 0, "undecided"),
    ],
)
def test_no_verdict_misses_a_peak_or_a_divergence(integrand, claimed, status):
    assert identity(Integral(integrand, (t, -oo, oo)), claimed).status == status
