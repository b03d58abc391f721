"""The notation of operators, laws and definitions, and what each name in it stands for."""

import re

import pytest

from boundkit.errors import InputError
from boundkit.symbolic import parse_statement


@pytest.mark.parametrize(
    ("claim", "where", "variables"),
    [
        ("sum(x^k, k, 0, inf) < prod(k, k, 1, n)", [], ("x", "n")),
        ("integral(x*y, x, -inf, x) > 0", [], ("y", "x")),
        ("limit(a/x, x, inf) == inf(x + b, x, 0, 1)", [], ("a", "b")),
        ("diff(y, x) == sup(1, t, 0, 1)", [], ("y", "x")),
        ("E[X^2] > P[0 < X <= t]", ["X ~ norm(0, scale=s)"], ("t", "s")),
        ("f(y) > f''(1)", ["f(x) == a*x^2"], ("y", "a")),
        ("sum + E*P > limit*Phi", [], ("sum", "E", "P", "limit", "Phi")),
    ],
)
def test_bound_and_random_names_are_no_variables_and_the_text_reads_back(claim, where, variables):
    statement = parse_statement(claim, where)
    assert statement.variables == variables
    assert [chain.text() for chain in (statement.claim, *statement.conditions)] == [claim, *where]


def test_only_the_first_equation_on_a_function_defines_it():
    statement = parse_statement("f(y) > 0", ["f(x) == x^2", "f(y) == 4"])
    assert [chain.is_declaration for chain in statement.conditions] == [True, False]


@pytest.mark.parametrize(
    "where",
    [
        ["f(x) == x^2", "f(a) == f(-a)"],
        ["f(x) == x^2", "f(2) == a*f(1)"],
        ["f(a) < inf", "f(x) == 1/x"],
    ],
)
def test_a_statement_with_conditions_on_a_function_reads_back_as_itself(where):
    statement = parse_statement("f(a) > 0", where)
    assert statement.variables == ("a",)
    assert parse_statement("f(a) > 0", [c.text() for c in statement.conditions]) == statement


def test_two_signs_before_an_infinite_end_cancel():
    assert parse_statement("sum(x, k, 1, -(-inf)) > 0") == parse_statement("sum(x, k, 1, inf) > 0")


def test_an_index_may_be_named_as_an_integer():
    assert parse_statement("sum(k, k, 1, n) > 0", integer="k, n").integers == ("n",)


@pytest.mark.parametrize(
    ("claim", "where", "cause"),
    [
        ("sum(k, k, 1) > 0", [], "takes a formula, a variable and two ends"),
        ("integral(x, 2, 0, 1) > 0", [], "takes a formula, a variable and two ends"),
        ("limit(x, x) > 0", [], "a variable and a point"),
        ("diff(x, x, 2) > 0", [], "takes a formula and a variable"),
        ("sum(inf, k, 1, 2) > 0", [], "infinity may only end"),
        ("sum(sum(k, k, 1, oo), oo, 1, 2) > 0", [], "infinity may only end"),
        ("f(1) > 0", ["f(x) == log(x) < inf"], "has no definition"),
        ("sum(e, e, 1, 2) > 0", [], "has a meaning already"),
        ("E[integral(X, X, 0, 1)] > 0", ["X ~ norm"], "has a meaning already"),
        ("sum(a, k, 1, 2) > 0", ["a == 1/k"], "a depends on k"),
        ("diff(f(1), x) > 0", ["f(t) == t*x"], "f depends on x"),
        ("X > 0", ["X ~ norm(0, 1)"], "only in E[...] or P[...]"),
        ("P[X] > 0", ["X ~ norm"], "expected a comparison"),
        ("E[X] > 0", ["X ~ 3"], "expected a law"),
        ("E[X] > 0", ["X ~ norm", "X ~ expon"], "defined twice"),
        ("f(1) > 0", ["f(x) == g(x)", "g(x) == f(x)"], "defined by itself"),
        ("f(1, 2) > 0", ["f(x) == x"], "does not match the definition"),
        ("f'(1, 2) > 0", ["f(x, y) == x"], "ambiguous"),
        ("f(1) > f", ["f(x) == x"], "needs its arguments"),
        ("f(1) > 0", ["f(x) == x == 1"], "has no definition"),
        ("f(2) == 0", ["f(a) == 0", "f(x) == x^2 - 1"], "f is defined twice"),
        ("f'(p) == q", ["f(p) == p*q", "q == 1 - p"], "q depends on p, an argument of f"),
        ("m == 0", ["X ~ norm(m, 1)", "E(X) == 0"], "write a mean as E[...]"),
    ],
)
def test_errors_name_their_cause(claim, where, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        parse_statement(claim, where)
