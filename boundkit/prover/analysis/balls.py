"""A term's value and Taylor coefficients as balls. Where it is undefined, a ball is not finite."""

from collections.abc import Mapping
from math import factorial

from flint import arb, arb_series, ctx, fmpq

from ...arithmetic.balls import power
from ...precision import workprec
from ..algebra.functions import HALF
from ..algebra.polynomials import expanded, is_zero
from ..algebra.shapes import root_split
from ..algebra.smoothing import smooth
from ..algebra.terms import Term
from ..budget import StuckError, tick

_NAN, _ONE = arb.nan(), arb(1)
_PLAIN = ("exp", "log", "sin", "cos", "atan", "erfc", "gamma")
_MAX_SQUARINGS = 3
_MAX_BITS = 1 << 15
_MAX_SPECIAL_BITS = 1 << 11  # past this, one call of gamma or erfc can outlast the budget


def polygamma(x: arb, order: int) -> arb:
    """The derivative of loggamma of order `order` + 1, for x > 0."""
    if not x > 0:
        return _NAN
    if order < 1:
        return x.lgamma() if order < 0 else x.digamma()
    return arb(order + 1).zeta(x) * factorial(order) * (-1) ** (order + 1)


def rational_power(x: arb, q: fmpq) -> arb:
    """x^q. A fractional power of a negative number is undefined."""
    if q.q == 1:
        return power(x, int(q)) if x.is_finite() else _NAN
    if x > 0:
        return x.sqrt() ** q.p if q.q == 2 else x ** arb(q)
    return x if x.is_zero() and q > 0 else _NAN


def _apply(node: Term, args: list[arb]) -> arb:
    op = node.op
    if op == "add":
        result = arb(node.value)
        for x, weight in zip(args, node.weights, strict=True):
            result += x * weight
        return result
    if op == "mul":
        result = _ONE
        for x, q in zip(args, node.weights, strict=True):
            x = x if q == 1 else rational_power(x, q)
            if not x.is_finite():  # Arb takes 0 times an unbounded ball for 0
                return _NAN
            result *= x
        return result
    if not args:
        return arb(node.value) if op == "num" else arb.pi()
    x = args[0]
    if not all(map(arb.is_finite, args)):
        return _NAN
    if op in _PLAIN:
        return getattr(x, op)()
    if op == "pow":
        y = args[1]
        if x > 0:
            return x**y
        if y.is_integer() and abs(y) < 2**64:
            return power(x, y)
        return x if x.is_zero() and y > 0 else _NAN
    if op == "psi":
        return polygamma(x, int(node.value))
    return abs(x) if op == "abs" else x.floor() if op == "floor" else x.max(args[1])


def value(f: Term, point: Mapping[str, arb], known: dict[Term, arb] | None = None) -> arb:
    """An enclosure of f at a point. `known` keeps the values of subterms for the next call."""
    tick()
    values = {} if known is None else known
    is_slow = ctx.prec > 1000
    for node in f.nodes:
        if node not in values:
            if is_slow:
                tick()
            args = [values[arg] for arg in node.args]
            values[node] = point[node.label] if node.label else _apply(node, args)
    return values[f]


def ball_sign(x: arb) -> int | None:
    """The sign of every number in a finite ball, if they agree."""
    if not x.is_finite():
        return None
    return 1 if x > 0 else -1 if x < 0 else 0 if x.is_zero() else None


def affordable_bits(f: Term) -> int:
    """The highest precision at which one evaluation is still quick."""
    special = any(node.op in ("gamma", "psi", "erfc") for node in f.nodes)
    return _MAX_SPECIAL_BITS if special else _MAX_BITS


def constant_sign(f: Term, strict: bool = True) -> int | None:
    """The sign of a term with no variables: 0 by exact algebra, or else by rising precision."""
    if f.op == "num":
        return 1 if f.value > 0 else -1 if f.value < 0 else 0
    bits = first = ctx.prec
    while bits <= max(first, affordable_bits(f)):
        with workprec(bits):
            if (sign := ball_sign(value(f, {}))) is not None:
                return sign
        if bits == first and _vanishes(f):
            return 0
        bits *= 4
    return None


def _vanishes(f: Term) -> bool:
    def judge(g: Term, strict: bool) -> int | None:
        return None if g.size >= f.size else constant_sign(g)

    try:
        f = smooth(f, judge, {})
        return is_zero(f) or _vanishes_in_squares(f, _MAX_SQUARINGS)
    except StuckError:
        return False


def _vanishes_in_squares(f: Term, times: int) -> bool:
    """a + b·root is 0 if a² - b²·root² is, and a - b·root is not. This undoes nested roots."""
    f = expanded(f)
    roots = {base for term, _ in f.summands() for base, q in term.factors() if q.q == 2}
    if not times or not roots:
        return False
    root = max(roots, key=lambda base: base.rank) ** HALF
    if not (pair := root_split(f, root)) or not ball_sign(value(pair[0] - pair[1] * root, {})):
        return False
    squares = pair[0] ** 2 - pair[1] ** 2 * root**2
    return is_zero(squares) or _vanishes_in_squares(squares, times - 1)


def _coefficients(s: arb_series, count: int) -> list[arb]:
    found = s.coeffs()
    if s.prec < count or not all(map(arb.is_finite, found)):
        raise StuckError
    return [*found, *[arb(0)] * count][:count]


def _series_power(s: arb_series, q: fmpq) -> arb_series:
    if q.q == 1 and 0 < q <= 64:
        half = s if q < 4 else _series_power(s, fmpq(q.p // 2))
        return s if q == 1 else half * half * s if q.p % 2 else half * half
    if q.q == 1 and -64 <= q < 0 and (s[0] > 0 or s[0] < 0):
        return _series_power(s.inv(), -q)
    if s[0] > 0:
        return (s.log() * arb(q)).exp()
    raise StuckError


def _apply_series(node: Term, args: list[arb_series], count: int) -> arb_series:
    op, s = node.op, args[0]
    if op in ("add", "mul"):
        result = arb_series([arb(node.value) if op == "add" else 1], prec=count)
        for x, q in zip(args, node.weights, strict=True):
            result = result + x * arb(q) if op == "add" else result * _series_power(x, q)
        return result
    for arg in args:
        _coefficients(arg, count)
    if op in ("abs", "max"):
        other = -s if op == "abs" else args[1]
        if s[0] > other[0] or s[0] < other[0]:
            return s if s[0] > other[0] else other
    elif op in ("log", "gamma", "psi", "pow") and not s[0] > 0:
        raise StuckError
    elif op in _PLAIN:
        return getattr(s, op)()
    elif op == "pow":
        return (s.log() * args[1]).exp()
    elif op == "psi":
        if node.value == -1:
            return s.lgamma()
        step, result = arb_series([0, *s.coeffs()[1:]], prec=count), arb_series([], prec=count)
        for k in reversed(range(count)):
            result = result * step + polygamma(s[0], int(node.value) + k) / factorial(k)
        return result
    raise StuckError


def taylor(f: Term, name: str, x: arb, count: int) -> list[arb] | None:
    """Enclose the first Taylor coefficients at every point of the ball x.

    The answer is None unless f is certainly analytic on the whole ball.
    """
    tick()
    series: dict[Term, arb_series] = {}
    try:
        for node in f.nodes:
            if node.args:
                tick()
                series[node] = _apply_series(node, [series[arg] for arg in node.args], count)
            else:
                start = [x, 1] if node.label == name else [_apply(node, [])]
                series[node] = arb_series(start, prec=count)
        return _coefficients(series[f], count)
    except StuckError:
        return None
