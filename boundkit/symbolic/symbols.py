"""The symbols that many statements share, and the tools that keep a paper's shape."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy
from sympy.printing.precedence import precedence

from ..errors import InputError, quoted
from ..numerics.inputs import decimal_text

# What a symbol may be assumed to be, the strongest first, as a comparison with 0.
SIGNS = {"zero": "==", "positive": ">", "negative": "<"}
SIGNS |= {"nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


class Quantity(sympy.Symbol):  # type: ignore[misc]
    """A real symbol. Its name is its keyword argument, and `tex` is how the paper writes it.

    The assumptions `positive`, `nonnegative` and `integer` are checked on every evaluation.
    """

    __slots__ = ("meaning", "tex")
    tex: str
    meaning: str

    def __new__(cls, name: str, tex: str = "", meaning: str = "", **assumptions: bool) -> Any:
        symbol = sympy.Symbol.__xnew__(cls, name, **{"real": True, **assumptions})
        symbol.tex, symbol.meaning = tex or sympy.latex(sympy.Symbol(name)), meaning
        return symbol

    def __getnewargs_ex__(self) -> tuple[tuple[str, ...], dict[str, bool]]:
        return (self.name, self.tex, self.meaning), self._assumptions_orig

    def _hashable_content(self) -> tuple[Any, ...]:
        # SymPy's cache would otherwise swap two quantities that share a name.
        return (*super()._hashable_content(), self.tex, self.meaning)

    def _latex(self, printer: Any) -> str:
        return self.tex


class hold(sympy.Expr):  # type: ignore[misc]
    """Keep SymPy from rearranging an expression. `.doit()` lets go."""

    is_commutative = True

    def __new__(cls, inner: Any) -> Any:
        return sympy.Expr.__new__(cls, sympy.sympify(inner, strict=True))

    @property
    def precedence(self) -> int:
        return int(precedence(self.args[0]))

    @property
    def decimal(self) -> str:
        """A held rational as a short decimal, if it is one."""
        if not (inner := self.args[0]).is_Rational:
            return ""
        text = decimal_text(number := Fraction(inner.p, inner.q))
        return text if Fraction(text) == number else ""

    def sort_key(self, order: Any = None) -> Any:
        return self.args[0].sort_key(order)

    def doit(self, **hints: Any) -> sympy.Expr:
        return self.args[0].doit(**hints)

    def _eval_evalf(self, bits: int) -> sympy.Expr:
        return self.args[0]._eval_evalf(bits)

    def _sympystr(self, printer: Any) -> str:
        return str(printer._print(self.args[0]))

    _latex = _sympystr


def decimal(text: str) -> sympy.Expr:
    """An exact constant that prints as the paper has it: 4.5, not 9/2."""
    return hold(sympy.Rational(text))


def root(inner: Any) -> sympy.Expr:
    """A square root that stays over its whole argument."""
    return sympy.sqrt(hold(inner))


def symbols_of(parts: Iterable[sympy.Basic]) -> dict[str, sympy.Symbol]:
    """The free symbols in order of their names, which must tell them apart."""
    found: dict[str, sympy.Symbol] = {}
    for symbol in set().union(*(part.free_symbols for part in parts)):
        if found.setdefault(symbol.name, symbol) != symbol:
            raise InputError(f"two different SymPy symbols are both called {quoted(symbol.name)}")
    return dict(sorted(found.items()))


def signs_of(symbol: sympy.Symbol) -> list[str]:
    """The strongest comparison with 0 that a symbol is assumed to meet, if there is one."""
    return [op for word, op in SIGNS.items() if getattr(symbol, f"is_{word}")][:1]


def assumes_only(symbol: sympy.Symbol, words: Iterable[str]) -> bool:
    """Whether all that SymPy assumes of a symbol follows from "real" and some of these words."""
    held = {word: True for word in words if getattr(symbol, f"is_{word}")}
    plain = sympy.Symbol("x", real=True, **held)
    return bool(symbol.assumptions0.items() <= plain.assumptions0.items())


n = Quantity("n", "n", "the number of independent samples", positive=True, integer=True)
d = Quantity("d", "d", "the dimension", positive=True, integer=True)
delta = Quantity("delta", r"\delta", "the failure probability", positive=True)
radius = Quantity("radius", r"\rho", "the radius", nonnegative=True)
sigma = Quantity("sigma", r"\sigma", "a bound on the standard deviation", nonnegative=True)
error = Quantity(
    "error", r"\lvert\hat\mu - \mu\rvert", "the error of the estimate", nonnegative=True
)
