"""One walk of a SymPy tree, for every number system. `lambdify` is unsound for balls."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from ..arithmetic.table import Arithmetic
from ..errors import InputError
from .symbols import hold

# Rationals stay exact until a step needs more, so that a hypothesis can hold with equality.
_EXACT: dict[str, Callable[..., Any]] = {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Min": min,
    "Max": max,
    "Abs": abs,
    "floor": math.floor,
    "ceiling": math.ceil,
}
_MAX_EXACT_BITS = 20_000
_TABLE_NAMES = {"Min": "minimum", "Max": "maximum", "Abs": "abs", "ceiling": "ceil"}


def evaluate(expr: sympy.Expr, values: Mapping[str, Any], arithmetic: Arithmetic) -> Any:
    """The value of `expr` as a number of `arithmetic`.

    `values` maps each symbol's name to a Fraction, an int, or a number of that system.
    """
    return _inexact(walk(expr, values, arithmetic), arithmetic)


def walk(expr: sympy.Expr, values: Mapping[str, Any], arithmetic: Arithmetic) -> Any:
    """Like `evaluate`, but the result is a Fraction if rational steps alone lead to it."""
    if expr.is_Symbol:
        if (value := values.get(expr.name)) is None:
            raise InputError(f"{expr.name} is used before it is defined")
        return Fraction(value) if isinstance(value, int) else value
    if expr.is_Rational:
        return Fraction(expr.p, expr.q)
    if expr is sympy.pi:
        return arithmetic.pi()
    if expr is sympy.E:
        return arithmetic.exp(arithmetic.number(1))
    arguments = [walk(argument, values, arithmetic) for argument in expr.args]
    if isinstance(expr, hold):
        return arguments[0]
    if expr.is_Pow:
        return _power(arguments[0], arguments[1], arithmetic)
    name = type(expr).__name__
    if name in _EXACT and all(isinstance(argument, Fraction) for argument in arguments):
        return Fraction(_EXACT[name](*arguments))
    numbers = [_inexact(argument, arithmetic) for argument in arguments]
    if expr.is_Add or expr.is_Mul:
        numbers.sort(key=lambda x: getattr(x, "ndim", 0))  # scalars first: fewer passes over arrays
        return reduce(operator.add if expr.is_Add else operator.mul, numbers)
    if name == "factorial":
        return arithmetic.gamma(numbers[0] + 1)
    function = getattr(arithmetic, _TABLE_NAMES.get(name, name), None)
    if function is None:
        raise InputError(f"a statement cannot use {name}, as in {expr}")
    return reduce(function, numbers) if name in ("Min", "Max") else function(*numbers)


def _power(base: Any, exponent: Any, arithmetic: Arithmetic) -> Any:
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        whole = exponent.numerator
        if isinstance(base, Fraction) and (base or whole >= 0):
            size = base.numerator.bit_length() + base.denominator.bit_length()
            if abs(whole) == 1 or size * abs(whole) <= _MAX_EXACT_BITS:
                return base**whole
    elif isinstance(exponent, Fraction) and exponent == Fraction(1, 2):
        return arithmetic.sqrt(_inexact(base, arithmetic))
    return arithmetic.power(_inexact(base, arithmetic), _inexact(exponent, arithmetic))


def _inexact(x: Any, arithmetic: Arithmetic) -> Any:
    return arithmetic.number(x) if isinstance(x, Fraction) else x


def holds(condition: Any, values: Mapping[str, Any], arithmetic: Arithmetic) -> Any:
    """Whether an inequality, or an And or Or of them, holds. For balls: whether it surely does."""
    if condition is sympy.true or condition is sympy.false:
        return bool(condition)
    if isinstance(condition, sympy.And | sympy.Or):
        combine = operator.and_ if isinstance(condition, sympy.And) else operator.or_
        return reduce(combine, (holds(part, values, arithmetic) for part in condition.args))
    left, right = (walk(side, values, arithmetic) for side in condition.args)
    if not (isinstance(left, Fraction) and isinstance(right, Fraction)):
        left, right = _inexact(left, arithmetic), _inexact(right, arithmetic)
    return _COMPARISONS[condition.rel_op](left, right)


_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
