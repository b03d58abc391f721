"""The number systems in which a formula is evaluated: balls, doubles and mpmath.

Rationals stay exact until a step needs more, so that a hypothesis can hold with equality. Outside
its domain, a formula gives nan. Only balls certify.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial, reduce
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

import numpy as np
from flint import arb
from mpmath import mp

from ..numerics.balls import ball, power
from ..numerics.floats import nearest
from .functions import FUNCTIONS, Function, Routes
from .parser import parse_formula
from .parser_tree import Node

T = TypeVar("T")

_OPERATORS: dict[str, Callable[..., Any]] = {"+": operator.add, "*": operator.mul}
_MAX_EXACT_BITS = 20_000
_SMALL_POWER = 64


@dataclass(frozen=True)
class Arithmetic(Generic[T]):
    """A number system. Sums and products are those of its numbers."""

    number: Callable[[Fraction], T]
    pi: Callable[[], T]
    power: Callable[[T, T], T]
    divide: Callable[[T, T], T]
    route: Callable[[Routes], Callable[..., T] | None]

    def inexact(self, x: Fraction | T) -> T:
        """A number of this system."""
        return self.number(x) if type(x) is Fraction else x  # type: ignore[return-value]

    def evaluate(self, node: Node, value: Callable[[str], Fraction | T]) -> Fraction | T:
        """The value of a typed formula, from the value of each name."""

        def leaf(node: Node) -> Fraction | T:
            if node.op == "number":
                return Fraction(node.label)
            if node.label == "e":
                return self.apply("exp", [Fraction(1)])
            return self.pi() if node.label == "pi" else value(node.label)

        return node.fold(leaf, lambda node, args: self.apply(node.op, args))

    def apply(self, op: str, args: Sequence[Fraction | T]) -> Fraction | T:
        """An operator of the typed tree, or a function of the table."""
        rationals = [x for x in args if type(x) is Fraction]
        is_exact = len(rationals) == len(args)
        if op in _OPERATORS:
            if is_exact:
                return reduce(_OPERATORS[op], rationals)
            # Scalars first: fewer passes over arrays.
            numbers = sorted(map(self.inexact, args), key=lambda x: getattr(x, "ndim", 0))
            return reduce(_OPERATORS[op], numbers)
        if op == "neg":
            return self.apply("*", [Fraction(-1), *args])
        if op == "/":
            if is_exact and rationals[1]:
                return rationals[0] / rationals[1]
            if type(args[1]) is Fraction and args[1].denominator > 1:  # 1/100 is no exact ball
                return self.apply("*", [args[0], 1 / args[1]])
            return self.divide(*map(self.inexact, args))
        if op == "^":
            return self._power(*args)
        function = FUNCTIONS[op]
        if is_exact and function.exact:
            return Fraction(function.exact(*args))
        call = partial(self.call, function)
        return reduce(call, args) if function.variadic else call(*args)

    def call(self, function: Function, *args: Fraction | T) -> T:
        """A function by its own route, or else by its definition."""
        if route := function.routes and self.route(function.routes):
            return route(*map(self.inexact, args))
        operands = dict(zip("xy", args, strict=False))
        return self.inexact(self.evaluate(parse_formula(function.definition), operands.__getitem__))

    def _power(self, base: Fraction | T, exponent: Fraction | T) -> Fraction | T:
        if type(exponent) is Fraction:
            if exponent.as_integer_ratio() == (1, 2):
                return self.call(FUNCTIONS["sqrt"], base)
            whole = exponent.numerator
            if exponent.denominator == 1 and type(base) is Fraction and (base or whole >= 0):
                size = base.numerator.bit_length() + base.denominator.bit_length()
                size *= 1 if abs(whole) <= _SMALL_POWER else abs(whole)
                if abs(whole) == 1 or size <= _MAX_EXACT_BITS:
                    return base**whole
        return self.power(self.inexact(base), self.inexact(exponent))


def has_operators(node: Node) -> bool:
    """Whether a formula is past these number systems, as a sum or the user's function is."""
    plain = ("number", "name", "+", "neg", "*", "/", "^", *FUNCTIONS)
    return any(part.op not in plain for part in node.walk())


def _power_of_doubles(x: Any, y: Any) -> Any:
    # The general power costs twenty times a division.
    if np.ndim(y) == 0 and y in (-1, -0.5, 2):
        return np.square(x, dtype=float) if y == 2 else np.divide(1.0, x if y == -1 else np.sqrt(x))
    return np.power(x, y, dtype=float)


def _real(function: Callable[..., object]) -> Callable[..., object]:
    """mpmath leaves the real line, or raises, where the other number systems give nan."""

    def real_valued(*arguments: object) -> object:
        try:
            result = mp.nan if any(map(mp.isnan, arguments)) else function(*arguments)
        except (ValueError, ZeroDivisionError):
            return mp.nan
        return mp.nan if isinstance(result, mp.mpc) else result

    return real_valued


_named = cache(resolve_name)

BALLS: Arithmetic[arb] = Arithmetic(
    number=ball,
    pi=arb.pi,
    power=lambda x, y: x if x.is_nan() else power(x, y),  # Arb makes nan^0 into 1
    divide=operator.truediv,
    route=lambda routes: routes.ball,
)
FLOATS: Arithmetic[Any] = Arithmetic(
    number=nearest,
    pi=lambda: np.pi,
    power=_power_of_doubles,
    divide=np.divide,
    route=lambda routes: _named(routes.double) if routes.double else None,
)
MPMATH: Arithmetic[Any] = Arithmetic(
    number=lambda x: mp.fdiv(x.numerator, x.denominator),
    pi=lambda: +mp.pi,
    power=_real(mp.power),
    divide=_real(mp.fdiv),
    route=lambda routes: _real(_named(routes.mpmath)) if routes.mpmath else None,
)
