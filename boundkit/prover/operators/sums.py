"""Bounds on sums and products, the simplest first, and tests of convergence."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from flint import arb, fmpq

from ...checker.algebra import functions
from ...checker.algebra.calculus import derivative
from ...checker.algebra.functions import exp, log, power, substitute
from ...checker.algebra.operators import Operator, bind, operators
from ...checker.algebra.polynomials import cancel
from ...checker.algebra.terms import ONE, ZERO, Term, number, variable
from ...checker.analysis.enclosures import value
from ...checker.analysis.rationals import rational
from ...checker.budget import StuckError
from ...checker.goals import Box, Goal, Span, Step
from ...checker.rules.operators import over
from ...checker.rules.sums import (
    exponential,
    induction,
    integral_bound,
    known_series,
    series,
    summable,
    unimodal,
)
from ..shapes import linear_in, linear_roots, roots
from .estimates import Covering, Suggestion
from .hypergeometric import indefinite_sum, moved, series_like, simplified

_HEADS = (8, 100, 3000)  # the numbers of terms that are added up before a tail is bounded


def weight(goal: Goal, kernel: Term) -> fmpq | None:
    """The rational c, if f is c·kernel plus terms without it."""
    pair = linear_in(goal.f, kernel)
    return pair[1].value if pair and pair[1].op == "num" else None


def suggestions(cover: Covering, goal: Goal, kernel: Operator) -> Iterator[Suggestion]:
    """Bounds on a sum or a product."""
    if isinstance(kernel.ends[0], Term):
        bounds = _Bounds(cover, goal, kernel)
        kinds = [bounds.closed, bounds.known]
        if bounds.target:  # otherwise f is first solved for the sum
            kinds = [bounds.by_sign, *kinds, bounds.from_claim, bounds.numeric, bounds.by_extremes]
            kinds += [] if operators(kernel.body) else [bounds.geometric, bounds.integral]
        for kind in kinds if kernel.op == "sum" else [bounds.from_claim]:
            with suppress(StuckError):
                yield from kind()


class _Bounds:
    def __init__(self, cover: Covering, goal: Goal, kernel: Operator) -> None:
        self.cover, self.goal, self.kernel = cover, goal, kernel
        self.k = variable(goal.box.fresh("k"))
        self.t, (low, high) = kernel.at(self.k), kernel.ends
        assert isinstance(low, Term)
        self.low, self.high = low, high if isinstance(high, Term) else None
        c = weight(goal, kernel)
        self.sides = (1, -1) if not c else (1,) if c > 0 else (-1,)
        self.target = c and kernel - goal.f / c  # the value at which f is 0

    def at(self, f: Term, index: Term) -> Term:
        return substitute(f, {self.k.label: index})

    def inductive(
        self, partial: Term, start: Term, bound: Term | None = None, exact: bool = False
    ) -> Iterator[Suggestion]:
        if bound is None:
            bound = (
                self.at(partial, self.high)
                if self.high
                else bind("limit", self.k.label, partial, inf)
            )
        witness = {"partial": partial, "start": start, "bound": bound}
        for sides in [self.sides] if exact else [(side,) for side in self.sides]:
            yield Suggestion(bound, sides, induction, witness)

    def anchored(self, g: Term, start: Term) -> Term:
        """g, plus the constant that makes it the sum at the start."""
        return g + over(self.goal, self.kernel, self.low, start) - self.at(g, start)

    def by_sign(self) -> Iterator[Suggestion]:
        """Terms of one sign. A strict goal may need the first."""
        if not self.kernel.names and (ball := value(self.kernel, {})).is_finite():
            yield from (
                Suggestion(number(rational(x)), (s,))
                for x, s in ((ball.lower(), 1), (ball.upper(), -1))
            )
        yield from self.inductive(ZERO, self.low, ZERO)
        if self.goal.strict:
            yield from self.inductive(first := self.kernel.at(self.low), self.low, first)

    def closed(self) -> Iterator[Suggestion]:
        """A finite sum in closed form, from the innermost sum outwards."""
        if self.high:
            yield from self.inductive(
                _partial_sum(self.goal, self.kernel, self.k), self.low, exact=True
            )

    def known(self) -> Iterator[Suggestion]:
        """A known series, or a part of one. Far from its mean, tilt it as Chernoff does."""
        k, box = self.k, self.goal.box
        for name, (x, y, n), weights, shift in series_like(self.t, k, box, self.low):
            whole, worth = known_series(k, name, (x, y, n), weights)
            first, last = self.low - shift, self.high - shift if self.high else inf
            if first.op == "num" and abs(first.value) < 9 and last == whole.ends[1]:
                head = over(self.goal, whole, ZERO, first - 1) - over(
                    self.goal, self.kernel, self.low, shift - 1
                )
                yield Suggestion(
                    worth - head,
                    self.sides,
                    series,
                    {"name": name, "xyn": (x, y, n), "weights": weights},
                )
                continue
            yield Suggestion(
                worth, (-1,), series, {"name": name, "xyn": (x, y, n), "weights": weights}
            )
            if name in ("exp", "binomial") and len(weights) == 1:
                end = last if first is ZERO and isinstance(last, Term) else first
                d = functions.replace(end, {u: u.args[0] for u in end.nodes if u.op == "floor"})
                for z in [d] if name == "exp" else [d * y / n, d * (x + y) / n, d * y / (n - d)]:
                    tilt = {
                        "xyn": (z := cancel(z), y, n),
                        "weights": (weights[0] * power(cancel(x / z), d),),
                    }
                    yield Suggestion(
                        known_series(k, name, **tilt)[1], (-1,), series, {"name": name, **tilt}
                    )

    def from_claim(self) -> Iterator[Suggestion]:
        """Induction, with the other side of the claim as a function of the end that moves."""
        k, box = self.k, self.goal.box
        if not self.target:
            return
        for name, r, _ in linear_roots(
            self.high - k if self.high else self.low - k - 1,
            Box((*box.ranges, Span(k.label, None, None))),
        ):
            if name != k.label:
                g = substitute(self.target, {name: r})
                yield from self.inductive(g, self.low) if self.high else ()
                if self.kernel.op == "prod":
                    return
                if not self.high:
                    yield from self.inductive(
                        partial := self.anchored(-g, self.low), self.low, partial + g
                    )
                else:
                    least = box.enclose(self.high)[0]
                    is_later = (
                        least.is_finite()
                        and self.low.op == "num"
                        and self.low.value < least < 10_000
                    )
                    start = number(rational(least).ceil()) if is_later else self.low
                    yield from self.inductive(self.anchored(g, start), start)
        if self.high and self.kernel.op == "sum":
            yield from self.inductive(
                self.target * (k - self.low + 1) / (self.high - self.low + 1), self.low
            )

    def numeric(self) -> Iterator[Suggestion]:
        """Add up the head of a series of numbers. Bound its tail by c·w, where w falls to 0."""
        k, t = self.k, self.t
        if t.names != {k.label} or self.low.op != "num":
            return
        if self.high:
            if value(k * log(k) * t, {k.label: arb(2) ** 1000}) < 1:
                yield Suggestion(over(self.goal, self.kernel, self.low, inf), (-1,))
            return
        for start in (self.low + count for count in _HEADS):
            head = over(self.goal, self.kernel, self.low, start)
            yield from self.inductive(head, start, head)
            places = [{k.label: arb(start.value + 1) * 4**i} for i in range(9)]
            for w in (t, k * t, k * log(k) * t, log(k) ** -1):
                ratios = [value(t / (moved(w, k, -1) - w), place) for place in places]
                if all(x > 0 for x in ratios) and ratios[-1] < 1.1 * ratios[-2]:
                    tail = w * fmpq((1020 * rational(max(x.upper() for x in ratios))).ceil(), 1000)
                    total = head + self.at(tail, start)
                    yield from self.inductive(total - tail, start, total)
                    break

    def by_extremes(self) -> Iterator[Suggestion]:
        """The number of terms, times the first or the last."""
        for end in (self.low, self.high) if self.high else ():
            yield from self.inductive((self.k - self.low + 1) * self.kernel.at(end), self.low)
        if not self.high:
            yield from self.inductive(
                _partial_sum(self.goal, self.kernel, self.k), self.low, exact=True
            )

    def geometric(self) -> Iterator[Suggestion]:
        """Each term is at most r times the one before, for the first ratio r or their limit."""
        k, first = self.k, self.kernel.at(self.low)
        ratio = simplified(moved(self.t, k) / self.t, self.goal.box, k)
        box = Box((*(span.interior for span in self.goal.box.ranges), Span(k.label, ONE * 9, None)))
        rates = [self.at(ratio, self.low)]
        with suppress(StuckError):
            use = self.cover.search.inquiry(0)
            rates += [
                x
                for x in [use.limit(use.smoothed(ratio, box), box, k.label, -1)]
                if isinstance(x, Term)
            ]
        for r in (r for r in rates if r is not ONE):
            yield from self.inductive((first - r * self.t) / (1 - r), self.low, first / (1 - r))

    def integral(self) -> Iterator[Suggestion]:
        """The integral of a term that is monotone, or has one peak."""
        k, low = self.k, self.low
        t = self.t.fold(
            lambda u, args: (
                exp(args[1] * log(args[0])) if u.op == "pow" else functions.rebuild(u, args)
            )
        )
        peaks = [(low - 1, 1), (low, 0), *([(self.high, 0)] if self.high else [])]
        with suppress(StuckError):
            peaks += [(r, 0) for r in roots(derivative(t, k.label), k.label)]
        for peak, before in peaks:
            for side in self.sides:
                with suppress(StuckError):
                    bound = integral_bound(self.kernel, side, peak, before)
                    yield Suggestion(bound, (side,), unimodal, {"peak": peak, "before": before})


def _partial_sum(goal: Goal, kernel: Operator, k: Term) -> Term:
    """The sum up to k, in closed form."""
    t, low = kernel.at(k), kernel.ends[0]
    box = Box((*goal.box.ranges, Span(k.label, None, None, integer=True)))
    for inner in operators(t):
        if inner.op == "sum" and isinstance(last := inner.ends[1], Term):
            j = variable(box.fresh("k"))
            t = functions.replace(
                t, {inner: substitute(_partial_sum(goal.on(box), inner, j), {j.label: last})}
            )
    if not isinstance(low, Term):
        raise StuckError
    g = indefinite_sum(t, k, box, low)
    return g + simplified(substitute(t - g, {k.label: low}), box, k)


def by_logarithms(cover: Covering, goal: Goal) -> Step | None:
    """A product is the exponential of a sum."""
    found = [each.body if each.op == "converges" else each for each in operators(goal.f)]
    kernel = next((each for each in found if each.op == "prod"), None)
    return kernel and cover.by(exponential, goal, kernel=kernel)


def by_convergence(cover: Covering, goal: Goal) -> Step | None:
    """The ratio test, or a comparison with 1/(k·log(k)²) or with 1/(k·log(k))."""
    [test, *_] = operators(goal.f) or [None]
    if not test or test.op != "converges" or not isinstance(kernel := test.body, Operator):
        return None
    if kernel.op != "sum" or not isinstance(low := kernel.ends[0], Term):
        return None
    k = variable(goal.box.fresh("k"))
    t, start = kernel.at(k), functions.maximum(low + 1, ONE * 9)
    if goal.f is not test:
        likes = [(ONE * c, False) for c in (100, -100, 10**9, -(10**9))]
    else:
        ratio = simplified(moved(t, k) / t, goal.box, k)
        waves = {
            u: ONE
            for u in t.nodes
            if u.op in ("sin", "cos") or (u.op == "pow" and u.args[0] is -ONE)
        }
        size = functions.replace(t, waves)
        with suppress(StuckError):
            box = Box((*goal.box.ranges, Span(k.label, ONE * 9, None)))
            size = cover.search.inquiry(0).under(goal.given).smoothed(size, box)
        likes = [(ratio, True), (size, False), (-size, False)]
    starts = dict.fromkeys([start if start.op == "num" else ONE * 9, start])
    steps = (
        cover.by(summable, goal, like=u, start=x, by_ratio=flag)
        for x in starts
        for u, flag in likes
    )
    return next(filter(None, steps), None)
