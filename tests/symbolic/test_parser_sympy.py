"""SymPy's operators are read into the nodes that their text has."""

import pytest
import sympy
from sympy import Derivative, Integral, Limit, Product, Sum, exp, log, oo

import boundkit as bk
from boundkit import InputError
from boundkit.symbolic.parser import parse_statement

x, y, k, j, n = sympy.symbols("x y k j n")


def read(expr):
    return parse_statement(sympy.Ge(expr, 0, evaluate=False))


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (Sum(x / k**2, (k, 1, oo)), "sum(x/k^2, k, 1, inf)"),
        (Sum(j, (j, k, oo), (k, 1, 3)), "sum(sum(j, j, k, inf), k, 1, 3)"),
        (Product(k, (k, 1, n)), "prod(k, k, 1, n)/prod(k, k, 1 + n, 0)"),
        (Integral(exp(x), (x, -oo, y)), "integral(exp(x), x, -inf, y)"),
        (Derivative(x**y, x, 2, y), "diff(diff(diff(x^y, x), x), y)"),
        (Limit(y / x, x, oo), "limit(y/x, x, inf)"),
        (Limit(exp(x), x, -oo), "limit(exp(x), x, -inf)"),
        (Limit(log(x), x, 1, "+-"), "limit(log(x), x, 1)"),
    ],
)
def test_an_operator_is_read_as_its_text_is(expr, text):
    assert read(expr) == parse_statement(f"{text} >= 0")


def test_a_sum_whose_ends_may_be_reversed_has_the_value_that_sympy_gives_it():
    m = sympy.Symbol("m", integer=True)
    total = Sum(k, (k, 1, m))
    assert total.subs(m, -3).doit() == 3
    assert bk.prove(sympy.Eq(total, 3), "m == -3").status == "proved"


@pytest.mark.parametrize(
    ("expr", "cause"),
    [
        (Integral(x, x), "both ends"),
        (Sum(k, (k, 5, 1)), "backwards"),
        (Sum(k, (k, sympy.S.Half, 3)), "no integer"),
        (Sum(1, (x, 1, k), (sympy.Dummy("k"), 1, 2)), "two different"),
        (Derivative(exp(x), (x, n)), "order"),
        (Derivative(exp(x), (x, 1000)), "order"),
        (Limit(exp(k), sympy.Symbol("m", integer=True), oo), "not a real variable"),
        (Sum(k, (sympy.Symbol("k", positive=True), 1, n)), "two different"),
        (Limit(x * log(x), x, 0), "one-sided"),
    ],
)
def test_an_operator_that_has_no_such_reading_is_refused(expr, cause):
    with pytest.raises(InputError, match=cause):
        read(expr)
