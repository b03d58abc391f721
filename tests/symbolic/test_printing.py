import random

import pytest
import sympy
from sympy.codegen.cfunctions import expm1, log1p

import boundkit as bk
from boundkit.io.documents.latex import escape_latex
from boundkit.symbolic import printing
from boundkit.symbolic.symbols import decimal, hold

X, Y = sympy.symbols("x y", positive=True)
FUNCTIONS = {"min": sympy.Min, "max": sympy.Max, "ceil": sympy.ceiling}
FUNCTIONS |= {"log1p": log1p, "expm1": expm1}


def assert_reads_back(expr):
    symbols = sorted(expr.free_symbols, key=str)
    point = {symbol: sympy.Float((3 + 2 * i) / 61, 30) for i, symbol in enumerate(symbols)}
    names = {symbol.name: x for symbol, x in point.items()}
    read = sympy.sympify(printing.text(expr), FUNCTIONS | names)
    true = expr.doit().xreplace(point)
    assert complex(read) == pytest.approx(complex(true), rel=1e-9, nan_ok=True), printing.text(expr)


def test_every_statement_in_the_catalogue_means_what_its_text_says():
    formulas = set()
    for theorem in bk.catalogue().values():
        sides = [side for c in theorem.assumes for r in c.atoms(sympy.Rel) for side in r.args]
        formulas |= {theorem.bound, *theorem.where.values(), *sides}
    for expr in formulas:
        assert_reads_back(expr)


def test_held_parts_keep_their_brackets():
    rng = random.Random(0)
    leaves = [X, Y, 16 * X, -Y, decimal("0.45"), decimal("-2"), decimal("1/3"), sympy.Integer(7)]

    def tree(depth):
        if depth == 0:
            return rng.choice(leaves)
        a, b = tree(depth - 1), tree(rng.randrange(depth))
        made = rng.choice([a + b, a - b, a * b, a / b, -a / b, -1 / b, a**2, 2**b, -a])
        return hold(made) if rng.random() < 0.6 else made

    for expr in (-1 / hold(16 * X), *(tree(2) for _ in range(150))):
        if expr.doit().is_finite:
            assert_reads_back(expr)


def test_an_escaped_letter_does_not_join_the_next():
    assert escape_latex("a^b 5%") == r"a\textasciicircum{}b 5\%"
