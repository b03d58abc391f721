"""Bounds an infimum or a supremum: at every point on one side, and at a good one on the other."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, product
from math import inf

from ...checker.algebra.functions import Limit, branches, exp, log, rebuild, replace
from ...checker.algebra.operators import Operator, bind, operators
from ...checker.algebra.polynomials import cancel
from ...checker.algebra.terms import ONE, ZERO, Term, number, variable
from ...checker.analysis.rationals import rational
from ...checker.budget import StuckError
from ...checker.facts import slope
from ...checker.goals import Box, Goal, Span, Step
from ...checker.rules.extrema import (
    asymptotic,
    attained,
    bounded,
    everywhere,
    final_value,
    gap,
    paths,
)
from ...checker.rules.operators import bracket, defined, throughout
from ...numerics.balls import as_fmpq
from ..shapes import roots
from .estimates import Covering, weight
from .kinks import Survey, branch_roots, surveying
from .means import value_of

_SLACK = ONE / 10**9


def _of_kinds(goal: Goal, *kinds: str) -> Iterator[tuple[Operator, Operator]]:
    """Each kernel that is such an operator or states its convergence, with that operator."""
    for kernel in operators(goal.f, *(c.term for c in goal.given)):
        inner = kernel.body if kernel.op == "converges" and kernel in goal.f.nodes else kernel
        if isinstance(inner, Operator) and inner.op in kinds:
            yield kernel, inner


@surveying
def by_limits(survey: Survey) -> Step | None:
    """Put its value in the place of a limit, in as many cases as its expansion calls for."""
    for kernel, _ in _of_kinds(survey.goal, "limit", "near"):
        steps = []
        for part in list(asymptotic(survey.use, survey.goal, kernel)):
            if (step := survey.cover.of(part)) is None:
                return None
            steps.append(step)
        return survey.use.step(asymptotic, survey.goal, {"kernel": kernel}, steps)
    return None


def by_extremum(cover: Covering, goal: Goal) -> Step | None:
    """The first infimum or supremum that can be bounded well enough."""
    found = (_Extremum(cover, goal, *pair) for pair in _of_kinds(goal, "inf", "sup"))
    return next((step for each in found for step in each.attempts() if step), None)


def _switches(f: Term) -> list[Term]:
    return [a - b for u in f.nodes for a, b in pairwise(branches(u))]


def _turning_points(f: Term, name: str) -> list[Term]:
    """Guesses at the kinks of f, and at the places where it has no slope."""
    switches = _switches(f)
    with suppress(StuckError):
        switches.append(slope(f, name))
    return sorted({r for g in switches for r in branch_roots(g, name)}, key=lambda r: r.rank)


class _Extremum:
    """`body` is a guess at the body in closed form, with the variable `x`."""

    def __init__(self, cover: Covering, goal: Goal, kernel: Operator, operator: Operator) -> None:
        self.cover, self.kernel, self.operator = cover, kernel, operator
        self.weight, self.side = weight(goal, kernel), 1 if operator.op == "inf" else -1
        self.goal = goal.about(goal.f / abs(self.weight)) if self.weight else goal
        self.x, self.survey = variable(goal.box.fresh("x")), Survey(cover, goal)
        self.body = operator.at(self.x).fold(self._closed)
        self.turns = [r for r in _turning_points(self.body, self.x.label) if self._may_be_inside(r)]
        self.paths = paths(operator, self.x)

    def _closed(self, node: Term, args: list[Term]) -> Term:
        with suppress(StuckError):
            if node.op == "pow":
                return exp(args[1] * log(args[0]))
            if isinstance(node, Operator) and node.op in ("inf", "sup"):
                body = node.at(y := variable(self.x.label + "'")).fold(self._closed)
                for r in _turning_points(body, y.label):
                    return replace(body, {y: r})
            if isinstance(node, Operator):
                for wider in throughout(self.goal.about(node), self.operator, self.x.label):
                    return value_of(Survey(self.cover, wider), node)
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
            at = {name: np.float64(float(y)) for name, y in point.items()}
            with np.errstate(all="ignore"):
                x, _ = best_place(self.operator, at)
            for digits in (1, 4, 12) if np.isfinite(x) else ():
                yield number(as_fmpq(Fraction(f"{x:.{digits}e}")))

    def _values(self) -> Iterator[Term]:
        """What the operator may equal."""
        for r in self.turns:
            with suppress(StuckError):
                yield replace(self.body, {self.x: r})
        for r in self.paths:
            found: Limit = self.side * inf
            with suppress(StuckError):
                limit = bind("limit", self.x.label, replace(self.body, {self.x: r}), inf)
                found = final_value(self.survey.use, self.goal, limit)
            if found == -self.side * inf:
                raise StuckError("the body is not bounded")
            yield from [found] if isinstance(found, Term) else []

    def _bounds(self) -> Iterator[Term]:
        """Terms that the body may never pass."""
        target = self.kernel - self.goal.f * self.side if self.kernel is self.operator else ZERO
        yield target
        yield from self._values()
        for r in self._numerical():
            y = replace(self.body, {self.x: r})
            yield (y + target) / 2 if self.kernel is self.operator else y - self.side

    def _places(self) -> Iterator[Term]:
        """Points and paths at which the body may be good enough."""
        if self.kernel is self.operator:
            level = branch_roots(replace(self.goal.f, {self.kernel: self.body}), self.x.label)
            longest = max((r.size for r in self.turns), default=inf)
            yield from sorted(
                self.turns + [r for r in level if r.size < longest], key=lambda r: r.size
            )
        yield from self.paths
        if self.kernel is self.operator:
            yield from self._guesses()
            yield from self._numerical()

    def _guesses(self) -> Iterator[Term]:
        """Newton's step from 0, and where a summand of the body is one of the goal's own."""
        name = self.x.label
        with suppress(StuckError):
            is_product = any(u.op == "exp" for u, _ in self.body.factors())
            first = slope(self.body, name) / (self.body if is_product else ONE)
            yield cancel(replace(-first / slope(first, name), {self.x: ZERO}))
        for (u, p), (v, q) in product(self.body.summands(), self.goal.f.summands()):
            yield from roots(u * p - v * q * self.side, name) if not operators(v) else ()
        yield from map(variable, self.goal.box.names)

    def attempts(self) -> Iterator[Step | None]:
        cover, goal, kernel = self.cover, self.goal, self.kernel
        if not self.weight:
            for y in self._values():
                yield cover.by(bracket, goal, kernel=kernel, low=y, high=y, strict=False)
            for r in self._numerical():
                y = replace(self.body, {self.x: r})
                low, high = (y - (1 + y**2) * _SLACK * self.side, y)[:: self.side]
                yield cover.by(bracket, goal, kernel=kernel, low=low, high=high, strict=False)
        elif self.weight * (self.side if kernel is self.operator else 1) > 0:
            wide = Box((*goal.box.ranges, Span(self.x.label, None, None)))
            edge = wide.enclose(self.body)[self.side < 0]
            if kernel is not self.operator and edge.is_finite():
                yield cover.by(everywhere, goal, kernel=kernel, bound=number(rational(edge)))
            yield cover.by(bounded, goal, kernel=kernel)
            yield from (cover.by(everywhere, goal, kernel=kernel, bound=y) for y in self._bounds())
        else:
            for r in self._places():
                yield cover.by(attained, goal, kernel=kernel, name=self.x.label, r=r)
        needs = [g for r in self.turns for g in (*(p.f for p in defined(r, goal)), *self._gaps(r))]
        for g in [*_switches(goal.f), *needs, gap(*self.operator.ends)]:
            if self.survey.use.sign(g.args[0] if g.op == "abs" else g, goal.box) is None:
                break
        yield self.survey.by_signs()
