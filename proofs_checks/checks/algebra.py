"""Identities, which may hold derivatives, integrals and sums, by SymPy's exact algebra."""

from fractions import Fraction
from itertools import product
from typing import Any

import sympy
from flint import ctx

from boundkit.arithmetic.balls import BALLS
from boundkit.errors import InputError
from boundkit.symbolic import printing
from boundkit.symbolic.evaluate import evaluate
from boundkit.verdicts import Status

from ..finding import Finding, Formula

_TRIED = [Fraction(x) for x in ("1/3", "2", "5/7", "-1/2", "3")]
_MOST_POINTS = 200


def identity(left: Any, right: Any) -> Finding:
    """Decide whether two SymPy expressions agree wherever both are defined.

    It is proved if their difference simplifies to 0, and refuted by balls at a rational point.

    >>> x = sympy.Symbol("x", positive=True)
    >>> identity(sympy.Derivative(x * sympy.log(x), x), sympy.log(x) + 1).status
    'proved'
    """
    try:
        sides = [sympy.sympify(side, strict=True) for side in (left, right)]
    except sympy.SympifyError:
        raise InputError("identity takes SymPy expressions; give text to inequality") from None
    if any(side.atoms(sympy.Float) for side in sides):
        raise InputError('write the constants of an identity exactly, as in Rational("0.45")')
    formula = Formula(
        " == ".join(map(printing.text, sides)), " = ".join(map(printing.latex, sides))
    )
    gap = sympy.simplify((sides[0] - sides[1]).doit())
    if gap == 0:
        return Finding(Status.PROVED, formula)
    if (point := _nonzero_at(gap)) is not None:
        witness = {name: str(x) for name, x in point.items()}
        return Finding(Status.REFUTED, formula, "The two sides differ.", witness)
    return Finding(Status.UNDECIDED, formula, "The difference does not simplify to 0.")


def _nonzero_at(gap: Any) -> dict[str, Fraction] | None:
    symbols = sorted(gap.free_symbols, key=str)
    choices = [[x for x in _TRIED if _admits(symbol, x)] for symbol in symbols]
    for values, _ in zip(product(*choices), range(_MOST_POINTS), strict=False):
        point = dict(zip(map(str, symbols), values, strict=True))
        try:
            with ctx.workprec(256):
                value = evaluate(gap, point, BALLS)
        except (InputError, KeyError):  # Something that balls cannot evaluate, such as an integral.
            return None
        if value.is_finite() and (value > 0 or value < 0):
            return point
    return None


def _admits(symbol: Any, x: Fraction) -> bool:
    number = sympy.Rational(x)
    return all(
        getattr(number, f"is_{fact}") == holds for fact, holds in symbol.assumptions0.items()
    )
