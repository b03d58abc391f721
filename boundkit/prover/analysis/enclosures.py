"""One evaluator of terms, and the three systems in which it encloses: balls, ranges and series."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Generic, TypeVar

from flint import arb, arb_series, fmpq

from ...numerics import intervals
from ...numerics.balls import power
from ...numerics.intervals import Interval, ball_power, ends
from ...symbolic.functions import Function
from ..algebra.calculus import outer_derivative
from ..algebra.functions import end_limit
from ..algebra.terms import Term, make, variable
from ..budget import StuckError, tick

T = TypeVar("T")
_NAN, _ONE = arb.nan(), arb(1)


class Evaluator(ABC, Generic[T]):
    """A subclass says what each kind of node does to its numbers."""

    def evaluate(self, f: Term, point: Mapping[str, T], known: dict[Term, T] | None = None) -> T:
        """The value of f. `known` keeps the values of subterms for the next call."""
        tick()
        values = {} if known is None else known
        for node in f.nodes:
            if node.label:
                values[node] = point[node.label]
            elif node not in values:
                values[node] = self.step(node, [values[arg] for arg in node.args])
        return values[f]

    def step(self, node: Term, args: list[T]) -> T:
        tick()
        if node.op == "mul":
            return self.product(zip(args, node.weights, strict=True))
        if node.op == "add":
            return self.total(node.value, zip(args, node.weights, strict=True))
        if node.function:
            return self.call(node, node.function, args)
        if node.op == "pow":
            return self.power(*args)
        return self.constant(arb(node.value) if node.op == "num" else arb.pi())

    @abstractmethod
    def constant(self, x: arb) -> T: ...

    @abstractmethod
    def total(self, start: fmpq, summands: Iterable[tuple[T, fmpq]]) -> T: ...

    @abstractmethod
    def product(self, factors: Iterable[tuple[T, fmpq]]) -> T: ...

    @abstractmethod
    def power(self, x: T, y: T) -> T: ...

    @abstractmethod
    def call(self, node: Term, function: Function, args: list[T]) -> T: ...


class _Balls(Evaluator[arb]):
    """Where a term is undefined, its ball is not finite."""

    def constant(self, x: arb) -> arb:
        return x

    def total(self, start: fmpq, summands: Iterable[tuple[arb, fmpq]]) -> arb:
        result = arb(start)
        for x, weight in summands:
            result += x * weight
        return result

    def product(self, factors: Iterable[tuple[arb, fmpq]]) -> arb:
        result = _ONE
        for x, q in factors:
            x = x if q == 1 else ball_power(x, q)
            if not x.is_finite():  # Arb takes 0 times an unbounded ball for 0
                return _NAN
            result *= x
        return result

    def power(self, x: arb, y: arb) -> arb:
        if not (x.is_finite() and y.is_finite()):
            return _NAN
        if x > 0:
            return x**y
        if y.is_integer() and abs(y) < 2**64:
            return power(x, y)
        return x if x.is_zero() and y > 0 else _NAN

    def call(self, node: Term, function: Function, args: list[arb]) -> arb:
        return function.ball(*args) if all(map(arb.is_finite, args)) else _NAN


class _Ranges(Evaluator[Interval]):
    """A range holds the values at those points of a closed box where the term is defined.

    Its lower end is never +inf, and its upper never -inf.
    """

    def constant(self, x: arb) -> Interval:
        return ends(x)

    def total(self, start: fmpq, summands: Iterable[tuple[Interval, fmpq]]) -> Interval:
        low = high = arb(start)
        for (a, b), weight in summands:
            a, b = (a, b) if weight > 0 else (b, a)
            low, high = low + a * weight, high + b * weight
        return intervals.down(low), intervals.up(high)

    def product(self, factors: Iterable[tuple[Interval, fmpq]]) -> Interval:
        powers = [x if q == 1 else intervals.rational_power(x, q) for x, q in factors]
        return reduce(intervals.multiply, powers)

    def power(self, x: Interval, y: Interval) -> Interval:
        return intervals.power(x, y)

    def call(self, node: Term, function: Function, args: list[Interval]) -> Interval:
        if function.range:
            return function.range(*args)
        if not (trend := function.trend):
            return ends(_BALLS.call(node, function, [low.union(high) for low, high in args]))
        limits = (end_limit(function, side) for side in (-trend, trend))
        low, high = (value(x, {}) if isinstance(x, Term) else _NAN for x in limits)
        bounds = intervals.down(low), intervals.up(high)
        least, most = args[0][::trend]
        return intervals.monotone(function.ball, least, most, bounds)


@dataclass
class _Taylor(Evaluator[arb_series]):
    """Series of `count` coefficients. It is stuck unless the term is certainly analytic."""

    count: int

    def constant(self, x: arb) -> arb_series:
        return arb_series([x], prec=self.count)

    def total(self, start: fmpq, summands: Iterable[tuple[arb_series, fmpq]]) -> arb_series:
        return sum((s * arb(weight) for s, weight in summands), self.constant(arb(start)))

    def product(self, factors: Iterable[tuple[arb_series, fmpq]]) -> arb_series:
        return reduce(arb_series.__mul__, [_series_power(s, q) for s, q in factors])

    def power(self, x: arb_series, y: arb_series) -> arb_series:
        _coefficients(y, self.count)
        if not _coefficients(x, self.count)[0] > 0:
            raise StuckError
        return (x.log() * y).exp()

    def call(self, node: Term, function: Function, args: list[arb_series]) -> arb_series:
        start, *_ = [_coefficients(s, self.count)[0] for s in args]
        if not all((start - end) * inward > 0 for end, inward in function.finite_ends):
            raise StuckError
        if function.series is None:
            return self._integrated(node, function.ball(start), args[0])
        if (result := function.series(*args)) is None:
            raise StuckError
        return result

    def _integrated(self, node: Term, start: arb, s: arb_series) -> arb_series:
        """f(s) is `start` plus the integral of f'(s)·s', which needs one coefficient less."""
        slope = outer_derivative(make(node.op, (variable("x"),), value=node.value))
        if self.count == 1:
            return self.constant(start)
        shorter = arb_series(s.coeffs()[: self.count - 1], prec=self.count - 1)
        outer = _Taylor(self.count - 1).evaluate(slope, {"x": shorter})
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


_BALLS = _Balls()
value = _BALLS.evaluate
enclose = _Ranges().evaluate


def taylor(f: Term, name: str, x: arb, count: int) -> list[arb] | None:
    """Enclose the first Taylor coefficients at every point of the ball x.

    The answer is None unless f is certainly analytic on the whole ball.
    """
    try:
        series = _Taylor(count).evaluate(f, {name: arb_series([x, 1], prec=count)})
        return _coefficients(series, count)
    except StuckError:
        return None


def ball_sign(x: arb) -> int | None:
    """The sign of every number in a finite ball, if they agree."""
    if not x.is_finite():
        return None
    return 1 if x > 0 else -1 if x < 0 else 0 if x.is_zero() else None
