"""Bounds an infimum or a supremum: at every point on one side, and at a good one on the other."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import inf, isfinite

from ...checker.algebra.functions import Limit, exp, log, rebuild, replace
from ...checker.algebra.operators import Operator, bind
from ...checker.algebra.terms import ONE, ZERO, Term, number, variable
from ...checker.analysis.rationals import rational
from ...checker.budget import StuckError
from ...checker.goals import Box, Goal, Span, Step
from ...checker.rules import extrema as rules
from ...checker.rules.operators import bracket, defined, throughout
from ...numerics.balls import as_fmpq
from ..refuting.doubles import best_place, in_doubles
from .estimates import Covering, facing, of_kinds
from .kinks import Survey, branch_roots, surveying, switches, turning_points
from .means import value_of

_SLACK = ONE / 10**9


@surveying
def by_limits(survey: Survey) -> Step | None:
    """Put its value in the place of a limit, in as many cases as its expansion calls for."""
    for kernel, _ in of_kinds(survey.goal, "limit", "near"):
        use, goal = survey.use, survey.goal
        parts = list(rules.asymptotic(use, goal, kernel))
        return use.step_by(rules.asymptotic, goal, {"kernel": kernel}, parts, survey.cover.of)
    return None


def by_extremum(cover: Covering, goal: Goal) -> Step | None:
    """The first infimum or supremum that can be bounded well enough."""
    found = (_Extremum(cover, goal, *pair) for pair in of_kinds(goal, "inf", "sup"))
    return next((step for each in found for step in each.attempts() if step), None)


class _Extremum:
    """`body` is a guess at the body in closed form, with the variable `x`."""

    def __init__(self, cover: Covering, goal: Goal, kernel: Operator, operator: Operator) -> None:
        self.cover, self.kernel, self.operator = cover, kernel, operator
        self.weight, self.goal = facing(goal, kernel)
        self.side = 1 if operator.op == "inf" else -1
        self.x, self.survey = variable(goal.box.fresh("x")), Survey(cover, goal)
        self.body = operator.at(self.x).fold(self._closed)
        self.turns = [r for r in turning_points(self.body, self.x.label) if self._may_be_inside(r)]
        self.paths = rules.paths(operator, self.x)

    def _closed(self, node: Term, args: list[Term]) -> Term:
        with suppress(StuckError):
            if node.op == "pow":
                return exp(args[1] * log(args[0]))
            if isinstance(node, Operator):
                for wider in throughout(self.goal.about(node), self.operator, self.x.label):
                    return value_of(Survey(self.cover, wider), node)
        return rebuild(node, args)

    def _gaps(self, r: Term) -> list[Term]:
        return [rules.gap(self.operator.ends[0], r), rules.gap(r, self.operator.ends[1])]

    def _may_be_inside(self, r: Term) -> bool:
        return all(self.cover.search.trend(g, self.goal.box) != -1 for g in self._gaps(r))

    def _numerical(self) -> Iterator[Term]:
        """The best place in doubles, ever less rounded, at one sample of the other variables."""
        for point in self.cover.search.samples(self.goal.box, self.goal.given)[:1]:
            x, _ = best_place(self.operator, in_doubles(point))
            for digits in (1, 4, 12) if isfinite(x) else ():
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
                found = rules.final_value(self.survey.use, self.goal, limit)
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
            yield from self._numerical()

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
                yield cover.by(rules.everywhere, goal, kernel=kernel, bound=number(rational(edge)))
            yield cover.by(rules.bounded, goal, kernel=kernel)
            yield from (
                cover.by(rules.everywhere, goal, kernel=kernel, bound=y) for y in self._bounds()
            )
        else:
            for r in self._places():
                yield cover.by(rules.attained, goal, kernel=kernel, name=self.x.label, r=r)
        needs = [g for r in self.turns for g in (*(p.f for p in defined(r, goal)), *self._gaps(r))]
        for g in [*switches(goal.f), *needs, rules.gap(*self.operator.ends)]:
            if self.survey.use.sign(g.args[0] if g.op == "abs" else g, goal.box) is None:
                break
        yield self.survey.by_signs()
