"""Expressions as plain text and as LaTeX."""

import re
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from .functions import FUNCTIONS
from .symbols import hold
from .typed import latex_of, statement_of, typed

_RENAMED = {f.sympy: name for name, f in FUNCTIONS.items() if f.sympy not in f.spellings}


def latex_number(decimal: str) -> str:
    """A decimal, with its exponent as a power of ten."""
    mantissa, _, exponent = decimal.partition("e")
    return rf"{mantissa} \cdot 10^{{{exponent}}}".removeprefix(r"1 \cdot ") if exponent else decimal


class _Text(StrPrinter):  # type: ignore[misc]
    def _print_hold(self, expr: hold) -> str:
        return expr.decimal or str(self._print(expr.args[0]))

    def parenthesize(self, item: Any, level: int, strict: bool = False) -> str:
        if isinstance(item, hold) and item.args[0].is_positive and item.decimal:
            level = PRECEDENCE["Lambda"]
        elif isinstance(item, hold) and level == PRECEDENCE["Add"]:
            level = PRECEDENCE["Mul"]  # SymPy ranks a negative product as a sum
        return str(super().parenthesize(item, level, strict))


class _Latex(LatexPrinter):  # type: ignore[misc]
    def _print_hold(self, expr: hold) -> str:
        return latex_number(expr.decimal) or str(self._print(expr.args[0]))

    def _print_expm1(self, expr: sympy.Expr, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        return rf"\left({self._print(sympy.exp(hold(expr.args[0])))} - 1\right){power}"

    def _print_log1p(self, expr: sympy.Expr, exp: str | None = None) -> str:
        return str(self._print_log(sympy.log(hold(1 + expr.args[0])), exp))

    def _needs_mul_brackets(self, expr: Any, first: bool = False, last: bool = False) -> bool:
        inner = expr.args[0] if isinstance(expr, hold) else expr
        return bool(super()._needs_mul_brackets(inner, first, last))

    def parenthesize(
        self, item: Any, level: int, is_neg: bool = False, strict: bool = False
    ) -> str:
        if isinstance(item, hold) and item.args[0].is_positive and level < PRECEDENCE["Pow"]:
            level = PRECEDENCE["Lambda"] if item.decimal else level
        return str(super().parenthesize(item, level, is_neg, strict))


def text(expr: sympy.Basic) -> str:
    """Plain text, in the notation that `boundkit prove` reads."""
    if expr.is_Relational and expr.has(typed):
        return statement_of(expr).claim.text()
    printed = str(_Text().doprint(expr)).replace("**", "^")
    return re.sub(r"\w+(?=\()", lambda call: _RENAMED.get(call[0], call[0]), printed)


def latex(expr: sympy.Basic) -> str:
    """LaTeX for math mode. It needs amsmath."""
    if expr.is_Relational and expr.has(typed):
        return latex_of(statement_of(expr).claim, [expr])
    return str(_Latex().doprint(expr))
