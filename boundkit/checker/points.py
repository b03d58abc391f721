"""What is certainly true of a problem at an exact point."""

from collections.abc import Callable

from flint import arb, ctx

from ..precision import workprec
from .algebra.functions import substitute
from .algebra.terms import ZERO, Term
from .analysis.enclosures import ball_sign, value
from .analysis.signs import constant_sign
from .budget import StuckError
from .goals import NONNEGATIVE, NONZERO, POSITIVE, VANISHING, Box, Condition, Goal, Span
from .problem import Problem
from .translate import Fact

Point = dict[str, Term]
_MAX_BITS = 2048
_OPPOSITE = {POSITIVE: NONNEGATIVE, NONNEGATIVE: POSITIVE, NONZERO: VANISHING, VANISHING: NONZERO}


def examine(problem: Problem, point: Point, *, exact: bool = True) -> tuple[bool, Fact | None]:
    """Whether a point is certainly in the domain, and then the first fact that certainly fails.

    Unless `exact`, a comparison that allows equality is passed over when its ball contains 0.
    """
    if not _is_whole(problem, point):
        return False, None
    height = max((x.value.height_bits() for x in point.values()), default=0)
    with workprec(max(ctx.prec, min(ctx.prec + 6 * height, _MAX_BITS))):
        balls = {name: value(x, {}) for name, x in point.items()}
        if not all(map(arb.is_finite, balls.values())):  # a guessed root may not be real
            return False, None
        if not all(_truth(fact, point, balls, True) for fact in problem.conditions):
            return False, None
        for fact in problem.facts:
            truth = _truth(fact, point, balls, exact or fact.node is not None)
            if truth is False:
                return True, fact
            if truth is None and fact.node and not (fact.over or fact.condition.term.is_operator):
                break
    return True, None


def _is_whole(problem: Problem, point: Point) -> bool:
    integers = [point[span.name] for span in problem.spans if span.integer]
    return all(x.op == "num" and x.value.q == 1 for x in integers)


def _truth(fact: Fact, point: Point, balls: dict[str, arb], exact: bool) -> bool | None:
    if fact.over:
        return None
    truth = _holds(fact.condition, point, balls, exact)
    if truth or not fact.only_if:
        return truth
    applies = [_holds(condition, point, balls, True) for condition in fact.only_if]
    return True if False in applies else truth if all(applies) else None


def _holds(condition: Condition, point: Point, balls: dict[str, arb], exact: bool) -> bool | None:
    sign = ball_sign(value(condition.term, balls))
    if sign is None and (exact or condition.signs != NONNEGATIVE):
        try:
            sign = constant_sign(substitute(condition.term, point))
        except StuckError:
            return None
    return None if sign is None else sign in condition.signs


def _negated(condition: Condition) -> Condition:
    return Condition(-condition.term, _OPPOSITE[condition.signs])


def fails_throughout(
    problem: Problem, point: Point, values: Span, holds: Callable[[Goal], bool]
) -> bool:
    """Whether a point that moves with one variable refutes the claim at each of its `values`.

    Values that break a condition on that variable alone are left out: there the domain is empty.
    """
    name = values.name
    given = tuple(tie for tie in problem.ties if tie.term.names == {name})

    def is_true(condition: Condition) -> bool:
        f = substitute(condition.term, point)
        if condition.signs in (NONZERO, VANISHING):
            f = f**2 if condition.signs == NONZERO else -(f**2)
        return holds(Goal(f, Box((values,)), 0 not in condition.signs, given))

    def is_met(fact: Fact) -> bool:
        if fact.over:
            return False
        ways = [*map(_negated, fact.only_if), fact.condition]
        return all(way.term.names <= {name} for way in ways) or any(map(is_true, ways))

    # Where a fact of the claim is undefined, the claim fails anyway.
    plain = [fact for fact in reversed(problem.facts) if not (fact.only_if or fact.over)]
    failures = [_negated(fact.condition) for fact in plain]
    is_whole = _is_whole(problem, {**point, name: ZERO})
    return is_whole and all(map(is_met, problem.conditions)) and any(map(is_true, failures))
