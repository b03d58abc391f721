"""A whole theorem as plain text and as LaTeX."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import sympy

from . import symbols
from .printing import escape_latex, latex, text

if TYPE_CHECKING:
    from .theorem import Theorem

_TEXT = {
    "radius": "with probability at least 1 - {delta}:  {subject} <= {bound}",
    "tail": "P({subject} > {radius}) <= {bound}",
    "upper": "{subject} <= {bound}",
    "lower": "{subject} >= {bound}",
    "equal": "{subject} = {bound}",
}
_LATEX = {
    "radius": r"\Pr\left[{subject} \le {bound}\right] \ge 1 - {delta}",
    "tail": r"\Pr\left[{subject} > {radius}\right] \le {bound}",
    "upper": r"{subject} \le {bound}",
    "lower": r"{subject} \ge {bound}",
    "equal": r"{subject} = {bound}",
}
_WIDTH = 100


def _claim(theorem: Theorem, forms: dict[str, str], show: Callable[[Any], str]) -> str:
    def shared(symbol: sympy.Symbol) -> str:
        x = theorem.fixed.get(symbol.name, theorem.parameters.get(symbol.name, symbol))
        return f"({show(x)})" if x.is_Add else show(x)

    return forms[theorem.form].format(
        subject=show(theorem.subject),
        bound=show(theorem.bound),
        delta=shared(symbols.delta),
        radius=shared(symbols.radius),
    )


def condition_text(theorem: Theorem, condition: Any) -> str:
    """One hypothesis, with the abbreviations that it uses spelled out after it."""
    is_equation = isinstance(condition, sympy.Eq)
    if is_equation and condition.lhs == sympy.floor(condition.rhs, evaluate=False):
        return f"{text(condition.rhs)} to be a whole number"
    used = [short for short in theorem.where if short in condition.free_symbols]
    spelled = ", ".join(f"{short} = {text(theorem.where[short])}" for short in used)
    return f"{text(condition)} (where {spelled})" if used else text(condition)


def as_text(theorem: Theorem) -> str:
    """The setting, the claim, the hypotheses, and the meaning of each symbol."""
    lines = [f"{theorem.name} ({theorem.source})", *textwrap.wrap(theorem.setting, _WIDTH), ""]
    lines.append(f"    {_claim(theorem, _TEXT, text)}")
    lines += [f"    where {short} = {text(meaning)}" for short, meaning in theorem.where.items()]
    lines += [f"    provided {text(condition)}" for condition in theorem.assumes]
    described = [
        s for s in (theorem.subject, *theorem.parameters.values()) if getattr(s, "meaning", "")
    ]
    if described:
        width = max(len(symbol.name) for symbol in described)
        lines += ["", *(f"    {symbol.name:{width}}  {symbol.meaning}" for symbol in described)]
    if theorem.note:
        lines += ["", *textwrap.wrap(theorem.note, _WIDTH)]
    return "\n".join(lines)


def as_latex(theorem: Theorem) -> str:
    """The claim, its abbreviations and hypotheses, and the citation, one to a line."""
    lines = [_claim(theorem, _LATEX, latex)]
    lines += [rf"\text{{where }} {latex(s)} = {latex(x)}" for s, x in theorem.where.items()]
    lines += [rf"\text{{provided }} {latex(condition)}" for condition in theorem.assumes]
    lines.append(rf"\text{{({escape_latex(str(theorem.source))})}}")
    return "\\begin{gathered}\n" + " \\\\\n".join(lines) + "\n\\end{gathered}"
