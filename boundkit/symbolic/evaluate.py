"""One walk of a SymPy tree, for every number system. `lambdify` is unsound for balls."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, TypeVar

import sympy

from ..errors import InputError
from .parser_sympy import operation
from .parser_tree import COMPARISONS, Node
from .symbols import hold
from .systems import Arithmetic
from .typed import typed

T = TypeVar("T")
Values = Mapping[str, Fraction | int | T]
Compiled = Callable[[Values[Any], Arithmetic[Any]], Any]


def evaluate(expr: sympy.Expr, values: Values[T], arithmetic: Arithmetic[T]) -> T:
    """The value of `expr` as a number of `arithmetic`.

    `values` maps each symbol's name to a Fraction, an int, or a number of that system.
    """
    return arithmetic.inexact(walk(expr, values, arithmetic))


def walk(expr: sympy.Expr, values: Values[T], arithmetic: Arithmetic[T]) -> Fraction | T:
    """Like `evaluate`, but the result is a Fraction if rational steps alone lead to it."""
    result: Fraction | T = _compiled(expr)(values, arithmetic)
    return result


def with_abbreviations(
    where: Mapping[sympy.Symbol, sympy.Expr], values: Values[Any], arithmetic: Arithmetic[Any]
) -> dict[str, Any]:
    """The values, and that of each abbreviation which is not among them."""
    scope = dict(values)
    for short, meaning in where.items():
        if short.name not in values:
            scope[short.name] = walk(meaning, scope, arithmetic)
    return scope


@lru_cache(maxsize=4096)
def _compiled(expr: sympy.Expr) -> Compiled:
    """Asking SymPy what each node is would cost more than the arithmetic, so do it once."""

    def symbol(values: Values[Any], arithmetic: Arithmetic[Any]) -> Any:
        if (value := values.get(expr.name)) is None:
            raise InputError(f"{expr.name} is used before it is defined")
        return Fraction(value) if isinstance(value, int) else value

    if expr.is_Symbol:
        return symbol
    if expr.is_Rational:
        rational = Fraction(expr.p, expr.q)
        return lambda values, arithmetic: rational
    if expr is sympy.pi:
        return lambda values, arithmetic: arithmetic.pi()
    if isinstance(expr, hold):
        return _compiled(expr.args[0])
    if isinstance(expr, typed):
        node, operands = expr.parts
        return _compiled_node(node, {name: _compiled(x) for name, x in operands.items()})
    op, args = ("exp", [sympy.S.One]) if expr is sympy.E else (operation(expr), expr.args)
    if op is None:
        raise InputError(f"a statement cannot use {type(expr).__name__}, as in {expr}")
    return _applied(op, [_compiled(arg) for arg in args])


def _compiled_node(node: Node, names: Mapping[str, Compiled]) -> Compiled:
    def leaf(node: Node) -> Compiled:
        if node.op == "number":
            return _compiled(sympy.Rational(Fraction(node.label)))
        return names.get(node.label) or _compiled(sympy.pi if node.label == "pi" else sympy.E)

    return node.fold(leaf, lambda node, parts: _applied(node.op, parts))


def _applied(op: str, parts: list[Compiled]) -> Compiled:
    return lambda values, arithmetic: arithmetic.apply(op, [f(values, arithmetic) for f in parts])


def holds(condition: sympy.Basic, values: Values[T], arithmetic: Arithmetic[T]) -> Any:
    """Whether an inequality, or an And or Or of them, holds. For balls: whether it surely does."""
    if condition is sympy.true or condition is sympy.false:
        return bool(condition)
    if not condition.is_Relational:
        combine = operator.and_ if isinstance(condition, sympy.And) else operator.or_
        return reduce(combine, (holds(part, values, arithmetic) for part in condition.args))
    left, right = (_compiled(side)(values, arithmetic) for side in condition.args)
    return compared(left, condition.rel_op, right, arithmetic)


def compared(left: Any, relation: str, right: Any, arithmetic: Arithmetic[Any]) -> Any:
    """Rationals are compared exactly."""
    if not (type(left) is type(right) is Fraction):
        left, right = arithmetic.inexact(left), arithmetic.inexact(right)
    return COMPARISONS[relation](left, right)
