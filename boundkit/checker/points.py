"""What is certainly true of a problem at an exact point."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from flint import ctx

from ..precision import workprec
from .algebra.functions import substitute
from .algebra.operators import operators
from .algebra.terms import ZERO, Term, is_whole, variable
from .analysis.enclosures import ball_sign, value
from .analysis.signs import constant_sign
from .budget import StuckError
from .facts import Fact
from .goals import NONNEGATIVE, NONZERO, VANISHING, Box, Condition, Goal, Span
from .problem import Problem
from .rules.operators import defined
from .rules.ties import within

Point = dict[str, Term]
Holds = Callable[[Goal], bool]  # whether a goal has been proved
_MAX_BITS = 2048


class Examination(NamedTuple):
    """Whether a point is certainly in the domain, and then the first fact that certainly fails."""

    inside: bool
    fact: Fact | None = None
    is_defined: bool = False  # whether each guard before that fact certainly holds


def examine(
    problem: Problem, point: Point, *, exact: bool = True, holds: Holds = lambda goal: False
) -> Examination:
    """What balls, exact algebra and premises show. A point may give bound variables values too.

    Unless `exact`, a comparison that allows equality is passed over when its ball contains 0.
    """
    if not _is_whole(problem.spans, point):
        return Examination(False)
    height = max((x.value.height_bits() for x in point.values()), default=0)
    with workprec(max(ctx.prec, min(ctx.prec + 6 * height, _MAX_BITS))):
        at, is_defined = _AtPoint(point, holds), True
        if not all(map(at.is_real, point)):
            return Examination(False)
        if not all(at.truth(fact, True) for fact in problem.conditions):
            return Examination(False)
        for fact in problem.facts:
            truth = at.truth(fact, exact or fact.node is not None)
            if fact.suffices and not truth:  # the terms after it may not be what was typed
                break
            if truth is False:
                return Examination(True, fact, is_defined)
            is_defined &= bool(truth or not fact.node)
    return Examination(True)


def _is_whole(spans: Iterable[Span], point: Point) -> bool:
    integers = [point[span.name] for span in spans if span.integer]
    return all(x.op == "num" and x.value.q == 1 for x in integers)


def _follows(c: Condition, box: Box, given: tuple[Condition, ...], holds: Holds) -> bool:
    return any(all(map(holds, way)) for way in c.goals(box, given))


class _AtPoint:
    """A truth is None if it is not known. Each counts only where its term is defined."""

    def __init__(self, point: Point, holds: Holds) -> None:
        self.point, self.holds = point, holds
        self.balls = {name: value(x, {}) for name, x in point.items()}

    def is_real(self, name: str) -> bool:
        """A guessed root may not be, and the ball of an operator does not say."""
        is_plain = not operators(x := self.point[name]) and self.balls[name].is_finite()
        return is_plain or all(map(self.holds, defined(x, Goal(ZERO))))

    def truth(self, fact: Fact, exact: bool) -> bool | None:
        if not fact.over:
            return self.implied(fact.condition, fact.only_if, exact)
        bound = Box(fact.over).names
        if self.point.keys() >= set(bound) and _is_whole(fact.over, self.point):
            ends = [c for span in fact.over for c in within(variable(span.name), span)]
            if self.implied(fact.condition, (*fact.only_if, *ends), True) is False:
                return False
        with suppress(StuckError):
            fact = fact.at({name: x for name, x in self.point.items() if name not in bound})
            return _follows(fact.condition, Box(fact.over), fact.only_if, self.holds) or None
        return None

    def implied(self, c: Condition, only_if: tuple[Condition, ...], exact: bool) -> bool | None:
        truth = self.meets(c, exact)
        if truth or not only_if:
            return truth
        applies = [self.meets(condition, True) for condition in only_if]
        return True if False in applies else truth if all(applies) else None

    def meets(self, c: Condition, exact: bool) -> bool | None:
        sign = ball_sign(value(c.term, self.balls))
        if sign is None and (exact or c.signs != NONNEGATIVE):
            with suppress(StuckError):
                c = Condition(substitute(c.term, self.point), c.signs)
                for truth, way in ((True, c), (False, c.negated())) if operators(c.term) else ():
                    if _follows(way, Box(), (), self.holds):
                        return truth
                sign = None if operators(c.term) else constant_sign(c.term)
        return None if sign is None else sign in c.signs


def fails_throughout(problem: Problem, point: Point, values: Span, holds: Holds) -> bool:
    """Whether a point that moves with one variable refutes the claim at each of its `values`.

    Values that break a condition on that variable alone are left out: there the domain is empty.
    """
    name = values.name
    given = tuple(tie for tie in problem.ties if tie.term.names == {name})
    point = {other: point[other] for other in problem.names if other != name}

    def is_true(condition: Condition) -> bool:
        f = substitute(condition.term, point)
        if condition.signs in (NONZERO, VANISHING):
            f = f**2 if condition.signs == NONZERO else -(f**2)
        return holds(Goal(f, Box((values,)), 0 not in condition.signs, given))

    def is_met(fact: Fact) -> bool:
        if fact.over:
            fact = fact.at(point)
            return _follows(fact.condition, Box((values, *fact.over)), given + fact.only_if, holds)
        ways = [*map(Condition.negated, fact.only_if), fact.condition]
        is_own = not fact.suffices and all(way.term.names <= {name} for way in ways)
        return is_own or any(map(is_true, ways))

    # Where a fact of the claim is undefined, the claim fails anyway.
    usable = takewhile(lambda fact: not fact.suffices or is_met(fact), problem.facts)
    failures = [fact.condition.negated() for fact in usable if not (fact.only_if or fact.over)]
    integers = [point[span.name] for span in problem.spans if span.integer and span.name != name]
    are_whole = all(is_whole(x, (name,) * values.integer) for x in integers)
    return are_whole and all(map(is_met, problem.conditions)) and any(map(is_true, failures[::-1]))
