"""Bounds an infimum or a supremum: at every point on one side, and at a good one on the other."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import inf

from ...checker.algebra.functions import branches, exp, log, rebuild, replace
from ...checker.algebra.operators import Operator, bind
from ...checker.algebra.polynomials import factor
from ...checker.algebra.terms import ONE, ZERO, Term, number, variable
from ...checker.budget import StuckError
from ...checker.facts import slope
from ...checker.goals import Goal, Step
from ...checker.rules.extrema import attained, everywhere, final_value, gap
from ...checker.rules.operators import bracket, defined
from ...numerics.balls import as_fmpq
from ..shapes import roots
from .estimates import Covering, weight
from .limits import by_signs, noting, of_kinds

_MAX_PIECES = 6


def by_extremum(cover: Covering, goal: Goal) -> Step | None:
    """The first infimum or supremum that can be bounded well enough."""
    for kernel, operator in of_kinds(goal, "inf", "sup"):
        if step := next(filter(None, _Extremum(cover, goal, kernel, operator).attempts()), None):
            return step
    return None


def _zeros(g: Term, name: str) -> list[Term]:
    with suppress(StuckError):
        return [r for part, n in factor(g)[1] if n > 0 for r in roots(part, name)]
    return []


def _turning_points(f: Term, name: str) -> list[Term]:
    """Guesses at the kinks of f, and at the places where one of its pieces has no slope."""
    pieces, found = [f], []
    for piece in pieces:
        kink = next((u for u in piece.nodes if name in u.names and branches(u)), None)
        with suppress(StuckError):
            if kink is None:
                found += _zeros(slope(piece, name), name)
            elif len(pieces) < _MAX_PIECES:
                pieces += [replace(piece, {kink: branch}) for branch in branches(kink)]
                found += _zeros(branches(kink)[0] - branches(kink)[1], name)
    return sorted(dict.fromkeys(found), key=lambda r: r.size)


class _Extremum:
    """`body` is a guess at the body in closed form, with the variable `x`."""

    def __init__(self, cover: Covering, goal: Goal, kernel: Operator, operator: Operator) -> None:
        self.cover, self.kernel, self.operator = cover, kernel, operator
        self.weight, self.side = weight(goal, kernel), 1 if operator.op == "inf" else -1
        self.goal = goal.about(goal.f / abs(self.weight or 1))
        self.x, self.unsigned = variable(goal.box.fresh("x")), list[Term]()
        self.body = operator.at(self.x).fold(self._closed)
        self.turns = [r for r in _turning_points(self.body, self.x.label) if self._may_be_inside(r)]
        low, high = operator.ends
        self.paths = [
            low + self.x**-1 if isinstance(low, Term) else -self.x,
            high - self.x**-1 if isinstance(high, Term) else self.x,
        ]

    def _closed(self, node: Term, args: list[Term]) -> Term:
        with suppress(StuckError):
            if node.op == "pow":
                return exp(args[1] * log(args[0]))
            if isinstance(node, Operator) and node.op in ("inf", "sup"):
                body = node.at(y := variable(self.x.label + "'")).fold(self._closed)
                for r in _turning_points(body, y.label):
                    return replace(body, {y: r})
        return rebuild(node, args)

    def _gaps(self, r: Term) -> list[Term]:
        return [gap(self.operator.ends[0], r), gap(r, self.operator.ends[1])]

    def _may_be_inside(self, r: Term) -> bool:
        return all(self.cover.search.trend(g, self.goal.box) != -1 for g in self._gaps(r))

    def _numerical(self) -> Iterator[Term]:
        """The best place in doubles, ever less rounded, at one sample of the other variables."""
        import numpy as np

        from ..refuting.doubles import best_place

        for point in self.cover.search.samples(self.goal.box, self.goal.given)[:1]:
            with np.errstate(all="ignore"):
                x, _ = best_place(
                    self.operator, {n: np.float64(float(y)) for n, y in point.items()}
                )
            for digits in (1, 4, 12) if np.isfinite(x) else ():
                yield number(as_fmpq(Fraction(f"{x:.{digits}e}")))

    def _values(self) -> Iterator[Term]:
        """What the operator may equal."""
        for r in self.turns:
            with suppress(StuckError):
                yield replace(self.body, {self.x: r})
        for r in self.paths:
            with suppress(StuckError):
                limit = bind("limit", self.x.label, replace(self.body, {self.x: r}), inf)
                found = final_value(noting(self.cover, self.unsigned), self.goal, limit)
                yield from [found] if isinstance(found, Term) else []

    def _bounds(self) -> Iterator[Term]:
        """Terms that the body may never pass."""
        target = self.kernel - self.goal.f * self.side
        if self.kernel is not self.operator:
            yield from (ZERO, -ONE * self.side)
        elif not self.goal.strict:
            yield target
        yield from self._values()
        for r in self._numerical():
            y = replace(self.body, {self.x: r})
            yield (y + target) / 2 if self.kernel is self.operator else y - self.side

    def _places(self) -> Iterator[Term]:
        """Points and paths at which the body may be good enough."""
        if self.kernel is self.operator:
            level = _zeros(replace(self.goal.f, {self.kernel: self.body}), self.x.label)
            yield from sorted(self.turns + level, key=lambda r: r.size)
        yield from self.paths
        if self.kernel is self.operator:
            yield from (variable(name) for name in self.goal.box.names)
            yield from self._numerical()

    def attempts(self) -> Iterator[Step | None]:
        cover, goal, kernel = self.cover, self.goal, self.kernel
        if not self.weight:
            for y in self._values():
                yield cover.by(bracket, goal, kernel=kernel, low=y, high=y, strict=False)
        elif self.weight * (self.side if kernel is self.operator else 1) > 0:
            yield from (cover.by(everywhere, goal, kernel=kernel, bound=y) for y in self._bounds())
        else:
            for r in self._places():
                yield cover.by(attained, goal, kernel=kernel, name=self.x.label, r=r)
        needs = [g for r in self.turns for g in (*(p.f for p in defined(r, goal)), *self._gaps(r))]
        yield by_signs(cover, goal, [*needs, *self.unsigned, gap(*self.operator.ends)])
