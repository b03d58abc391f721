"""The hypotheses of a theorem. They stay unevaluated, so that balls and not SymPy verify them."""

from collections.abc import Mapping
from typing import Any

import sympy

from ..symbolic.symbols import signs_of


def is_condition(x: Any) -> bool:
    """Whether it is a relation, or an And or Or of relations."""
    if isinstance(x, sympy.And | sympy.Or):
        return all(map(is_condition, x.args))
    return isinstance(x, sympy.Rel) or x is sympy.true or x is sympy.false


def ranges(x: sympy.Symbol) -> list[Any]:
    """The assumptions of a symbol, as conditions."""
    bounds = [(op, 0) for op in signs_of(x)]
    if x.name == "delta":
        bounds = [(">", 0), ("<", 1), *(bound for bound in bounds if ">" not in bound[0])]
    found = [sympy.Rel(x, end, op, evaluate=False) for op, end in bounds]
    if x.is_integer:
        whole = x / 2 if x.is_even else (x + 1) / 2 if x.is_odd else x
        found.append(sympy.Eq(sympy.floor(whole, evaluate=False), whole, evaluate=False))
    return found


def inherited(symbol: sympy.Symbol, x: sympy.Expr) -> list[Any]:
    """The range of a symbol, as conditions on the expression that replaces it."""
    swap = {symbol: x}
    # A lone symbol is checked for its own range, which may say as much already.
    needed = (c for c in ranges(symbol) if not x.is_Symbol or c.xreplace(swap) is not sympy.true)
    return [swapped(condition, swap) for condition in needed]


def swapped(condition: Any, swap: Mapping[Any, Any]) -> Any:
    """A condition with symbols replaced. SymPy may find it false, and may not find it true."""
    if isinstance(condition, sympy.And | sympy.Or):
        return condition.func(*(swapped(part, swap) for part in condition.args))
    moved = condition.xreplace(swap)
    if moved is not sympy.true:
        return moved
    with sympy.evaluate(False):
        return condition.xreplace(swap)
