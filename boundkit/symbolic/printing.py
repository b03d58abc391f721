"""SymPy expressions as plain text and as LaTeX, by way of the typed tree."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sympy

from ..errors import InputError
from .parser_tree import Chain, Node
from .symbols import hold
from .tex.writing import bracketed
from .typed import OPERATORS, TypedReader, latex_of


class _Shown(TypedReader):
    """What the typed tree lacks, or would restate, is a leaf that SymPy's `printer` writes."""

    def __init__(self, printer: Callable[[Any], str]) -> None:
        super().__init__()
        self.printer = printer

    def chain(self, expr: Any) -> Chain:
        sides, relations = (expr.args, (expr.rel_op,)) if expr.is_Relational else ((expr,), ())
        return Chain(tuple(map(self.read, sides)), relations)

    def read(self, expr: Any, depth: int = 0) -> Node:
        if expr.is_Pow and expr.exp.is_Rational and expr.exp < 0:
            return self.product(expr, depth)
        if not (expr.is_Float or isinstance(expr, OPERATORS)):
            with suppress(InputError):
                return super().read(expr, depth)
        if expr.is_Number and expr.is_extended_negative:
            return Node("neg", (self.read(-expr),))
        leaf = Node("printed", label=self.printer(expr.replace(hold, lambda inner: inner)))
        return leaf if expr.is_Symbol or expr.is_Function or expr.is_Float else Node("+", (leaf,))

    def product(self, expr: Any, depth: int) -> Node:
        """SymPy has forgotten the order of the factors, so numbers go first."""
        return super().product(sympy.Tuple(*expr.as_ordered_factors()), depth)


def text(expr: sympy.Basic) -> str:
    """Plain text, in the notation that `boundkit prove` reads."""
    if isinstance(expr, sympy.And | sympy.Or):
        return "(" + f" {type(expr).__name__.lower()} ".join(map(text, expr.args)) + ")"
    return _Shown(str).chain(expr).text().replace("**", "^")


def latex(expr: sympy.Basic) -> str:
    """LaTeX for math mode, on one line. It needs amsmath and amssymb."""
    if isinstance(expr, sympy.And | sympy.Or):
        return bracketed(rf" \text{{ {type(expr).__name__.lower()} }} ".join(map(latex, expr.args)))
    return latex_of(_Shown(sympy.latex).chain(expr), [expr])
