"""One evaluator of terms, and the three systems in which it encloses: balls, ranges and series."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from operator import mul
from typing import Any, TypeVar

from flint import arb, arb_series, ctx, fmpq

from ...numerics import intervals
from ...numerics.balls import power
from ...numerics.intervals import Interval, ball_power, ends
from ..algebra.calculus import outer_derivative
from ..algebra.functions import end_limit
from ..algebra.terms import Term, make, variable
from ..budget import StuckError, clock, tick

T = TypeVar("T")
_NAN, _ONE = arb.nan(), arb(1)
# How to enclose each kind of operator, from the balls of its free variables. A finite ball holds
# its values there, and says that it converges. Its ends or its body may still be undefined.
ENCLOSERS: dict[str, Callable[[Any, dict[str, arb]], arb]] = {}


def evaluate(
    step: Callable[[Term, list[T]], T],
    f: Term,
    point: Mapping[str, T],
    known: dict[Term, T] | None = None,
    weight: int = 1,
) -> T:
    """The value of f, by a `step` for each node. `known` keeps those values for the next call.

    A step counts as `weight` ticks of work, and more at a high precision.
    """
    values = {} if known is None else known
    todo = [node for node in f.nodes if node.label or node not in values]
    tick(1 + len(todo) * weight * (1 + ctx.prec // 512 + (ctx.prec // 2048) ** 2))
    for node in todo:
        if node.function and node.function.costly:
            tick(10 * weight * (1 + (ctx.prec // 256) ** 2))
        values[node] = (
            point[node.label] if node.label else step(node, [values[u] for u in node.args])
        )
    return values[f]


def ball_of(node: Term, args: list[arb]) -> arb:
    """Where a term is undefined, its ball is not finite."""
    if node.op == "mul":
        result = _ONE
        for x, q in zip(args, node.weights, strict=True):
            x = x if q == 1 else ball_power(x, q)
            if not x.is_finite():  # Arb takes 0 times an unbounded ball for 0
                return _NAN
            result *= x
        return result
    if node.op in ("add", "num"):
        return sum(map(mul, args, node.weights), arb(node.value))
    if not all(map(arb.is_finite, args)):
        return _NAN
    if node.is_operator:
        point = {u.label: x for u, x in zip(node.args, args, strict=True)}
        return ENCLOSERS[node.op](node, point) if node.op in ENCLOSERS else _NAN
    if node.op == "pow":
        x, y = args
        if x > 0:
            return x**y
        if y.is_integer() and abs(y) < 2**64:
            return power(x, y)
        return x if x.is_zero() and y > 0 else _NAN
    return node.function.ball(*args) if node.function else arb.pi()


def _range(node: Term, args: list[Interval]) -> Interval:
    """A range holds the values at those points of a closed box where the term is defined.

    Its lower end is never +inf, and its upper never -inf.
    """
    pairs, function = zip(args, node.weights, strict=False), node.function
    if node.op == "mul":
        powers = [x if q == 1 else intervals.rational_power(x, q) for x, q in pairs]
        return reduce(intervals.multiply, powers)
    if node.op == "add":
        low = high = arb(node.value)
        for (a, b), weight in pairs:
            a, b = (a, b) if weight > 0 else (b, a)
            low, high = low + a * weight, high + b * weight
        return intervals.down(low), intervals.up(high)
    if node.op == "pow":
        return intervals.power(*args)
    if function and function.range:
        return function.range(*args)
    if not (function and (trend := function.trend)):
        return ends(ball_of(node, [low.union(high) for low, high in args]))
    limits = (end_limit(function, side) for side in (-trend, trend))
    low, high = (value(x, {}) if isinstance(x, Term) else _NAN for x in limits)
    least, most = args[0][::trend]
    return intervals.monotone(function.ball, least, most, (intervals.down(low), intervals.up(high)))


def _series(count: int, node: Term, args: list[arb_series]) -> arb_series:
    """A series of `count` coefficients. It is stuck unless the term is certainly analytic."""
    if not args:
        return arb_series([ball_of(node, [])], prec=count)
    if node.is_operator:
        raise StuckError
    if node.op == "mul":
        return reduce(mul, map(_series_power, args, node.weights))
    if node.op == "add":
        scaled = map(mul, args, map(arb, node.weights))
        return sum(scaled, arb_series([arb(node.value)], prec=count))
    start, *_ = [_coefficients(s, count)[0] for s in args]
    if (function := node.function) is None:  # a power
        if not start > 0:
            raise StuckError
        return (args[0].log() * args[1]).exp()
    if not all((start - end) * inward > 0 for end, inward in function.finite_ends):
        raise StuckError
    if function.series is None:
        return _integrated(count, node, function.ball(start), args[0])
    if (result := function.series(*args)) is None:
        raise StuckError
    return result


def _integrated(count: int, node: Term, start: arb, s: arb_series) -> arb_series:
    """f(s) is `start` plus the integral of f'(s)·s', which needs one coefficient less."""
    slope = outer_derivative(make(node.op, (variable("x"),), value=node.value))
    if count == 1:
        return arb_series([start], prec=1)
    shorter = arb_series(s.coeffs()[: count - 1], prec=count - 1)
    outer = evaluate(partial(_series, count - 1), slope, {"x": shorter})
    return (outer * s.derivative()).integral() + start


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


value = partial(evaluate, ball_of)
enclose = partial(evaluate, _range, weight=2)


def taylor(
    f: Term, name: str, x: arb, count: int, fixed: Mapping[Term, arb] | None = None
) -> list[arb] | None:
    """Enclose the first Taylor coefficients at every point of the ball x.

    The answer is None unless f is certainly analytic on the whole ball. `fixed` has the balls of
    any parts of f that have other variables.
    """
    try:
        known = {u: arb_series([ball], prec=count) for u, ball in (fixed or {}).items()}
        point = {u.label: s for u, s in known.items()} | {name: arb_series([x, 1], prec=count)}
        series = evaluate(partial(_series, count), f, point, known, weight=2 + count // 3)
        return _coefficients(series, count)
    except StuckError:
        return None


def ball_sign(x: arb) -> int | None:
    """The sign of every number in a finite ball, if they agree."""
    if not x.is_finite():
        return None
    return 1 if x > 0 else -1 if x < 0 else 0 if x.is_zero() else None


def _term_by_term(operator: Any, point: dict[str, arb]) -> arb:
    """A sum or a product of finitely many terms. A search, which tries many points, has few."""
    low, high = (value(x, point) if isinstance(x, Term) else _NAN for x in operator.ends)
    if not abs(low) + abs(high) < 2**4096:  # FLINT would try to write out 2^(10^12)
        return _NAN
    first, last = low.ceil().unique_fmpz(), high.floor().unique_fmpz()
    most = 10**7 if clock.patient or not clock.running else 400 if point else 50_000
    if first is None or last is None or (last - first) * operator.body.size > most:
        return _NAN
    found = arb(operator.op == "prod")
    for k in range(first, last + 1):
        if not (term := value(operator.body, point | {operator.bound: arb(k)})).is_finite():
            return _NAN
        found = found + term if operator.op == "sum" else found * term
    return found


ENCLOSERS.update(sum=_term_by_term, prod=_term_by_term)
