"""Bounds on sums and products, the simplest first, and tests of convergence."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, permutations
from math import inf
from typing import Any

from flint import arb, fmpq

from ...checker.algebra.functions import branches, log, maximum, power, replace, substitute
from ...checker.algebra.operators import Operator, bind, operators
from ...checker.algebra.polynomials import cancel, factor, factored
from ...checker.algebra.terms import ONE, ZERO, Term, number, variable
from ...checker.analysis.enclosures import value
from ...checker.analysis.rationals import rational
from ...checker.budget import StuckError
from ...checker.goals import Box, Goal, Span, Step
from ...checker.rules.operators import over
from ...checker.rules.series import exponential, finite_limit, known_series, series, summable
from ...checker.rules.sums import induction, integral_bound, unimodal
from ..shapes import kernels, linear_in, linear_roots
from .estimates import Covering, Suggestion, facing, of_kinds
from .hypergeometric import flattened, kinds, moved, partial_sum, series_like, simplified
from .kinks import turning_points
from .ranges import by_merging

_HEADS = (8, 100, 3000)  # the numbers of terms that are added up before a tail is bounded
_FAR = number(9)
Sides = tuple[int, ...]
Suggestions = Iterator[Suggestion]


def suggestions(cover: Covering, goal: Goal, kernel: Operator) -> Suggestions:
    """Bounds on a sum or a product. Until f is solved for it, only its exact value is of use."""
    side, _ = facing(goal, kernel)
    is_loose = kernel not in goal.f.nodes or cover.depth > 2
    for sides in [(side,)] if side else [(1, -1), (1,), (-1,)][: 1 + 2 * is_loose]:
        own = _Sum(cover, goal, kernel, sides)
        ways = [own.closed, own.known]
        if len(sides) == 1:
            ways = [own.by_sign, *ways, own.from_claim, partial(own.closed, True), own.numeric]
            ways += [own.integral, own.geometric, own.like_exp]
        for way in ways if kernel.op == "sum" else [own.from_claim]:
            with suppress(StuckError):
                yield from way()


class _Sum:
    """The sum of t over k from `low` to `high`, which is None in a series. f is 0 at `target`."""

    def __init__(self, cover: Covering, goal: Goal, kernel: Operator, sides: Sides) -> None:
        low, high = kernel.ends
        if not isinstance(low, Term):
            raise StuckError
        self.cover, self.goal, self.kernel = cover, goal, kernel
        self.k = variable(goal.box.fresh("k"))
        self.t = flattened(kernel.at(self.k), self.k, goal.box)
        self.low, self.high = low, high if isinstance(high, Term) else None
        self.box = Box((*goal.box.ranges, Span(self.k.label, _FAR, None)))
        self.sides, (side, scaled) = sides, facing(goal, kernel)
        self.target = kernel - scaled.f * side if side else None

    def at(self, f: Term, index: Term) -> Term:
        return substitute(f, {self.k.label: index})

    def head(self, last: Term) -> Term:
        return over(self.goal, self.kernel, self.low, last)

    def ratio(self) -> Term:
        return factored(*factor(simplified(moved(self.t, self.k) / self.t, self.goal.box, self.k)))

    def smoothed(self, f: Term) -> Term:
        """f for large k, without the powers and factorials that can be written by exp."""
        with suppress(StuckError):
            return self.cover.search.inquiry(0).under(self.goal.given).smoothed(f, self.box)
        return f

    def inductive(
        self, g: Term, bound: Term | None = None, start: Term | None = None
    ) -> Suggestion:
        if bound is None:
            bound = self.at(g, self.high) if self.high else bind("limit", self.k.label, g, inf)
        witness = {"partial": g, "start": start or self.low, "bound": bound}
        return Suggestion(bound, self.sides, induction, witness)

    def by_sign(self) -> Suggestions:
        """A ball, or terms of one sign. A strict goal may need the first of them."""
        if not self.kernel.names and (ball := value(self.kernel, {})).is_finite():
            end = (ball - 2 * ball.rad() * self.sides[0]).mid()
            yield Suggestion(number(rational(end)), self.sides)
        if self.goal.strict or not self.target:
            yield self.inductive(first := self.head(self.low), first)

    def closed(self, by_gamma: bool = False) -> Suggestions:
        """A closed form. One that needs digamma or the like leaves a harder goal, so it waits."""
        known = series_like(self.t, self.k, self.goal.box, self.low)
        is_late = self.low.op == "num" and self.low.value > 32  # past the reach of the recurrences
        if self.high or is_late or not self.kernel.names or not any(known):
            found = self.inductive(partial_sum(self.t, self.k, self.goal.box, self.low))
            if any(u.op == "psi" for u in found.witness["partial"].nodes) == by_gamma:
                yield found

    def like_exp(self) -> Suggestions:
        """Compare term by term with the series of an exponential on the other side."""
        if self.high or not self.target:
            return
        for u in kernels(self.target):
            if u.op == "exp" and (pair := linear_in(self.target, u)):
                for shift in dict.fromkeys([self.low, ZERO]):
                    own = {"name": "exp", "xyn": (u.args[0], ONE, ONE), "weights": pair[1:]}
                    yield Suggestion(self.target, self.sides, series, own | {"shift": shift})

    def known(self) -> Suggestions:
        """A known series, or a part of one. Far from its mean, tilt it as Chernoff does."""
        parts = [key * c for key, c in kinds(self.t, self.k, self.goal.box).items()]
        if len(parts) > 1 and self.target:  # take out one kind of term at a time
            for own in islice(series_like(parts[0], self.k, self.goal.box, self.low), 1):
                yield Suggestion(self.target, self.sides, series, own)
        for own in series_like(self.t, self.k, self.goal.box, self.low):
            name, (x, y, n), shift = own["name"], own["xyn"], own["shift"]
            whole, worth = known_series(self.k, **own)
            first, last = self.low - shift, self.high and self.high - shift
            if whole.ends[1] == self.kernel.ends[1] and (first.op == "num" or name == "geometric"):
                missing = over(self.goal, whole, shift, self.low - 1)
                yield Suggestion(worth - missing + self.head(shift - 1), self.sides, series, own)
            elif self.target and not operators(self.target):
                end = last if last and first is ZERO else first
                d = replace(end, {u: u.args[0] for u in end.nodes if u.op == "floor"})
                tilts = {
                    "exp": [d],
                    "binomial": [d * y / n, d * x / n + d * y / n, d * y / (n - d)],
                }
                for z in map(cancel, [x, *tilts.get(name, [])]):
                    weights = tuple(w * power(cancel(x / z), d) for w in own["weights"])
                    tilted: dict[str, Any] = own | {"xyn": (z, y, n), "weights": weights}
                    yield Suggestion(known_series(self.k, **tilted)[1], (-1,), series, tilted)

    def from_claim(self) -> Suggestions:
        """Induction, with the other side of the claim as a function of the end that moves."""
        k, low, high, target = self.k, self.low, self.high, self.target
        if not (high and target):
            return
        least = self.goal.box.enclose(high)[0]  # the claim may hold only from there on
        start = number(rational(least).ceil()) if low.op == "num" and least > low.value else low
        for name, r, _ in linear_roots(high - k, self.box):
            if name != k.label:
                yield self.inductive(g := substitute(target, {name: r}))
                g += self.head(start) - self.at(g, start) if self.kernel.op == "sum" else ZERO
                yield self.inductive(g, start=start)

    def numeric(self) -> Suggestions:
        """Add up the head of a series of numbers. Bound its tail by c·w, where w falls to 0."""
        k, t = self.k, self.t
        if t.names != {k.label} or self.low.op != "num":
            return
        if self.high and value(k * log(k) * t, {k.label: arb(2) ** 1000}) < 1:
            yield Suggestion(over(self.goal, self.kernel, self.low, inf), (-1,))
        for start in (self.low + count for count in _HEADS if not self.high):
            yield self.inductive(head := self.head(start), head, start)
            places = [{k.label: arb(start.value + 1) * 4**i} for i in (0, 1, 2, 3, 5, 10, 20)]
            for w in (t, k * t, log(k) ** -1):
                ratios = [value(t / (moved(w, k, -1) - w), place) for place in places]
                if all(x > 0 for x in ratios) and ratios[-1] < 1.1 * ratios[-2]:
                    tail = w * fmpq((1020 * rational(max(x.upper() for x in ratios))).ceil(), 1000)
                    yield self.inductive(
                        (bound := head + self.at(tail, start)) - tail, bound, start
                    )
                    break

    def geometric(self) -> Suggestions:
        """Each term is at most r times the one before, for the first ratio r or their limit."""
        first, use = self.head(self.low), self.cover.search.inquiry(0).under(self.goal.given)
        with suppress(StuckError):
            r = self.at(self.ratio(), self.low)
            yield self.inductive((first - r * self.t) / (1 - r), first / (1 - r))
        r = finite_limit(use, use.smoothed(self.ratio(), self.box), self.box, self.k)
        yield self.inductive((first - r * self.t) / (1 - r), first / (1 - r))

    def integral(self) -> Suggestions:
        """The integral of a term that is monotone, or has one peak."""
        if any(u.is_operator or u.op in ("gamma", "rgamma") for u in self.t.nodes):
            return
        peaks = [(r, 0) for r in turning_points(self.t, self.k.label)]
        peaks = [(self.low - 1, 1), *peaks, *((end, 0) for end in (self.low, self.high) if end)]
        for peak, before in peaks:
            with suppress(StuckError):
                bound = integral_bound(self.kernel, self.sides[0], peak, before)
                witness = {"peak": peak, "before": before}
                yield Suggestion(bound, self.sides, unimodal, witness)


def by_twins(cover: Covering, goal: Goal) -> Step | None:
    """Compare an integral with a sum or an integral of the same term, before it is evaluated."""
    for first, second in permutations(operators(goal.f), 2):
        side, scaled = facing(goal, first)
        if first.body is second.body and second.op == "integral" and side:
            if first.op != "sum":
                return by_merging(cover, goal)
            for found in _Sum(cover, goal, first, (side,)).integral():
                if step := cover.by(unimodal, scaled, kernel=first, side=side, **found.witness):
                    return step
    return None


def by_logarithms(cover: Covering, goal: Goal) -> Step | None:
    """A product is the exponential of a sum."""
    kernel = next((inner for _, inner in of_kinds(goal, "prod")), None)
    return cover.by(exponential, goal, kernel=kernel) if kernel else None


def by_convergence(cover: Covering, goal: Goal) -> Step | None:
    """The ratio test, or a comparison with 1/(k·log(k)²) or with 1/(k·log(k))."""
    test, kernel = next(((x, y) for x, y in of_kinds(goal, "sum") if x is not y), (None, None))
    if not kernel:
        return None
    own = _Sum(cover, goal, kernel, ())
    t, likes = own.t, [(number(10**9), False), (number(-(10**9)), False)]
    if goal.f is test:
        waves = [u for u in t.nodes if u.op in ("sin", "cos") or (u.op == "pow" and -ONE in u.args)]
        size = replace(t, dict.fromkeys(waves, ONE))
        sizes = [size, *(replace(size, {u: v}) for u in size.nodes for v in branches(u))]
        likes = [(own.ratio(), True)]
        likes += [(own.smoothed(u) * side, False) for u in sizes for side in (1, -1)]
    starts = dict.fromkeys([_FAR, maximum(own.low + 1, _FAR)])
    tests = ({"like": u, "start": x, "by_ratio": flag} for x in starts for u, flag in likes)
    return next(filter(None, (cover.by(summable, goal, **witness) for witness in tests)), None)
