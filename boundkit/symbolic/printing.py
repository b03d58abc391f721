"""Expressions as plain text and as LaTeX."""

import re
from contextlib import suppress
from typing import Any

import sympy
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from ..errors import InputError
from .functions import FUNCTIONS
from .parser_tree import Chain, Node
from .symbols import hold
from .typed import OPERATORS, TypedReader, latex_of, statement_of, typed
from .typesetting import bracketed
from .typesetting import latex_number as latex_number

_RENAMED = {f.sympy: name for name, f in FUNCTIONS.items() if f.sympy not in f.spellings}


class _Text(StrPrinter):  # type: ignore[misc]
    def _print_hold(self, expr: hold) -> str:
        return expr.decimal or str(self._print(expr.args[0]))

    def parenthesize(self, item: Any, level: int, strict: bool = False) -> str:
        if isinstance(item, hold) and item.args[0].is_positive and item.decimal:
            level = PRECEDENCE["Lambda"]
        elif isinstance(item, hold) and level == PRECEDENCE["Add"]:
            level = PRECEDENCE["Mul"]  # SymPy ranks a negative product as a sum
        return str(super().parenthesize(item, level, strict))


class _Shown(TypedReader):
    """Leaves to SymPy's printer what the typed tree lacks, or would restate."""

    def read(self, expr: Any, depth: int = 0) -> Node:
        if not (expr.is_Float or isinstance(expr, OPERATORS)):
            with suppress(InputError):
                return super().read(expr, depth)
        tex = sympy.latex(expr.replace(hold, lambda inner: inner))
        return Node("tex", label=tex)

    def product(self, expr: Any, depth: int) -> Node:
        """SymPy has forgotten the order of the factors, so numbers go first."""
        return super().product(sympy.Mul(*expr.as_ordered_factors(), evaluate=False), depth)


def text(expr: sympy.Basic) -> str:
    """Plain text, in the notation that `boundkit prove` reads."""
    if expr.is_Relational and expr.has(typed):
        return statement_of(expr).claim.text()
    printed = str(_Text().doprint(expr)).replace("**", "^")
    return re.sub(r"\w+(?=\()", lambda call: _RENAMED.get(call[0], call[0]), printed)


def latex(expr: sympy.Basic) -> str:
    """LaTeX for math mode, on one line. It needs amsmath and amssymb."""
    if isinstance(expr, sympy.And | sympy.Or):
        word = type(expr).__name__.lower()
        return bracketed(rf" \text{{ {word} }} ".join(map(latex, expr.args)))
    sides, relations = (expr.args, (expr.rel_op,)) if expr.is_Relational else ((expr,), ())
    return latex_of(Chain(tuple(map(_Shown().read, sides)), relations), [expr])
