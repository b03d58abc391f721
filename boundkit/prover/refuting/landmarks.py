"""Exact points worth trying: ends, small numbers, zeros of subterms, and all scales round them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from flint import fmpq

from ...checker.algebra.functions import HALF, exp, substitute
from ...checker.algebra.operators import operators
from ...checker.algebra.terms import ONE, ZERO, Term, number, variable
from ...checker.analysis.enclosures import ball_sign, value
from ...checker.analysis.rationals import beside
from ...checker.analysis.signs import constant_sign
from ...checker.analysis.smoothing import smooth
from ...checker.budget import StuckError
from ...checker.goals import VANISHING, Box, Span
from ...checker.points import Point
from ...checker.problem import Problem
from ...numerics.caching import cached_property
from ..rounding import simplest
from ..shapes import linear_roots, roots

_SMALL: tuple[fmpq | int, ...] = (0, 1, -1, HALF, 2, -HALF, -2, 3, 4)
_WAYS = 8
_NEAR_POWERS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 32, 48)
_FAR_POWERS = (64, 100, 200, 400, 1000, 2000, 4000, 10000)


def _admits(span: Span, x: Term) -> bool:
    """Whether x may lie in a span."""
    if x in span.closed_ends:
        return True
    if x in (span.low, span.high) or (span.integer and (x.op != "num" or x.value.q != 1)):
        return False
    return not any(ball_sign(value(gap, {})) == -1 for gap in span.gaps(x))


class Landmarks:
    """The special values of each variable, and the special surfaces that tie several."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def plain(self, span: Span) -> list[Term]:
        """Small numbers, closed ends and a middle."""
        found = [*map(number, _SMALL[:3]), *span.closed_ends, *map(number, _SMALL[3:])]
        ends = [end for end in span.rational_ends(1) if end is not None]
        if len(ends) == 2 and ends[0] < ends[1]:
            found.append(number(simplest((2 * ends[0] + ends[1]) / 3, (ends[0] + 2 * ends[1]) / 3)))
        found += [number(end.floor() + step) for end in ends for step in (1, 2, -1)]
        return [x for x in dict.fromkeys(found) if _admits(span, x)]

    @cached_property
    def zeros(self) -> list[tuple[str, Term]]:
        """Solutions of g = 0, for each condition, guard, comparison and kink g."""
        terms = [g for g in self.problem.terms if g.names <= set(self.problem.names)]
        nodes = [node for term in terms for node in term.nodes if node.names]
        terms += [n.args[0] - n.args[1] for n in nodes if n.op == "max"]
        terms += [n.args[0] for n in nodes if n.op in ("abs", "exp", "log")]
        terms += [base for n in nodes if n.op == "mul" for base in n.args if base.op == "add"]
        small = [g for g in dict.fromkeys(terms) if g.size < 60][:40]
        return list(
            dict.fromkeys((n, r) for g in small for n in sorted(g.names) for r in roots(g, n))
        )

    def anchors(self, span: Span) -> list[Term]:
        """The values near which a claim is likely to fail first, whether in the span or not."""
        solved = [r for name, r in self.zeros if name == span.name and not r.names]
        inner = [x for x in [ZERO, ONE, number(HALF), *solved[:8]] if _admits(span, x)]
        found = [*filter(None, (span.low, span.high)), *inner]
        return [x for x in dict.fromkeys(found) if value(x, {}).is_finite()]

    @cached_property
    def surfaces(self) -> list[tuple[str, Term]]:
        """Values of one variable in terms of others: zeros, and the diagonals."""
        names = self.problem.names
        diagonals = [(a, variable(b)) for a in names for b in names if a != b]
        return list(dict.fromkeys([(n, r) for n, r in self.zeros if r.names] + diagonals))

    @cached_property
    def solutions(self) -> list[Point]:
        """Ways to meet the equations among the conditions, each by solving for some variables."""
        found: list[Point] = [{}]
        for tie in self.problem.ties:
            if tie.signs == VANISHING:
                found = [way for known in found for way in self._solved(tie.term, known)][:_WAYS]
        return found

    def _solved(self, g: Term, known: Point) -> list[Point]:
        with suppress(StuckError):
            g = substitute(g, known)
            ways = [(name, r) for name, r, _ in linear_roots(g, Box(self.problem.spans))[:1]]
            names = [] if operators(g) else sorted(g.names)  # two limits may be equal everywhere
            if ways := ways or [(name, r) for name in names for r in roots(g, name)]:
                return [
                    {**{n: substitute(x, {name: r}) for n, x in known.items()}, name: r}
                    for name, r in ways
                ]
        return [known]

    def completed(
        self, point: Point, surface: tuple[str, Term] | None = None, way: int = 0
    ) -> Point:
        """A point moved onto a surface, and then onto the equations in one of the ways."""
        solution = self.solutions[way % len(self.solutions)]
        for name, r in [*([surface] if surface else []), *solution.items()]:
            with suppress(StuckError):
                if operators(moved := substitute(r, point)) or value(moved, {}).is_finite():
                    if any(node.op == "floor" for node in moved.nodes):
                        moved = smooth(moved, constant_sign, dict, {})
                    point = {**point, name: moved}
        return point

    def grid(self, count: int, extra: list[tuple[str, Term]] | None = None) -> Iterator[Point]:
        """Combinations of plain values, the simplest first. Each has one of `extra`, if given."""
        spans, names = self.problem.spans, self.problem.names
        width = max(2, round(count ** (1 / max(len(spans), 1))))
        columns = [self.plain(span)[:width] for span in spans]
        latest = {name: [x] for name, x in extra or [] if not x.names}
        for name, r in [("", ZERO)] if extra is None else extra:
            chosen = [
                column[:1] if other == name else latest.get(other, []) + column
                for other, column in zip(names, columns, strict=True)
            ]
            for row in islice(product(*(column or [ONE] for column in chosen)), count):
                point = dict(zip(names, row, strict=True))
                for way in range(len(self.solutions)):
                    yield self.completed(point, (name, r) if name in point else None, way)

    def _ladder(self, span: Span) -> list[Term]:
        anchors, found = self.anchors(span), []
        for k in _NEAR_POWERS + _FAR_POWERS:
            tiny, huge = fmpq(1, 10**k), fmpq(10**k)
            for side in (1, -1):
                found.append(number(side * huge))
                for anchor in anchors:
                    try:
                        start = beside(anchor, side)
                    except StuckError:  # too vast or too minute to be a rational
                        found.append(anchor * (1 + side * tiny))
                        continue
                    step = side * (k if span.integer else tiny)
                    if k <= _NEAR_POWERS[-1] or not start or (k <= 400 and anchor.op == "num"):
                        found.append(number((start.floor() if span.integer else start) + step))
        return [x for x in dict.fromkeys(found) if _admits(span, x)]

    def scales(self) -> Iterator[Point]:
        """Points at which one variable has a distance of any size from its anchors."""
        plain = {span.name: self.plain(span) or [ONE] for span in self.problem.spans}
        towers = [exp(number(side * 10**k)) for k in (5, 9, 15) for side in (1, -1)]
        for span in self.problem.spans:
            for x in self._ladder(span) + [x for x in towers if _admits(span, x)]:
                for j in range(3 if len(plain) > 1 else 1):
                    others = {name: column[j % len(column)] for name, column in plain.items()}
                    yield self.completed({**others, span.name: x})
