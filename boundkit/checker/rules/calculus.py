"""Rules of calculus in one variable, with the others held fixed.

They compare values at different points, so f must be smooth, and a premise keeps no
condition on the variable that moves.
"""

from collections.abc import Iterable, Iterator
from math import inf

from flint import arb

from ..algebra.calculus import derivative
from ..algebra.functions import substitute
from ..algebra.polynomials import factor, is_zero
from ..algebra.terms import Term, total, variable
from ..analysis.enclosures import ball_sign, taylor, value
from ..analysis.signs import constant_sign
from ..budget import StuckError
from ..goals import NONNEGATIVE, Condition, Goal, Span
from .premises import Premises, Sign, require, rule

MAX_ORDER = 30


def divided(f: Term, divisor: Term) -> Term:
    """f/divisor, summand by summand."""
    return total((term / divisor, q) for term, q in f.summands())


@rule
def monotone(
    use: Premises, goal: Goal, name: str, divisor: Term, inward: Sign, strictly: bool
) -> Iterator[Goal]:
    """f >= 0 if, for a divisor > 0, f/divisor rises away from one end, where its limit is >= 0.

    For f > 0, it rises `strictly`, or else the limit is > 0.
    """
    box, g = goal.box, divided(goal.f, divisor)
    use.require_smooth(goal.f, box)
    use.require_smooth(divisor, box)
    require(use.sign(divisor, box) == 1, "the divisor may not be positive")
    if not isinstance(face := use.limit(g, box, name, inward), Term):
        raise StuckError("the limit is infinite")
    yield Goal(face, box, goal.strict and not strictly)
    yield Goal(derivative(g, name) * inward, box, strictly)


@rule
def rising(use: Premises, goal: Goal, name: str, r: Term, inward: Sign) -> Iterator[Goal]:
    """f >= 0 if x lies on one side of r, f rises from r to that side, and it holds at x = r."""
    use.require_smooth(goal.f, goal.box)
    use.require_defined(r, goal.box.changed(name))
    side = Condition((variable(name) - r) * inward, NONNEGATIVE)
    others = (c for c in goal.given if name not in c.term.names)
    yield Goal(derivative(goal.f, name) * inward, goal.box, False, (side, *others))
    yield goal.about(substitute(goal.f, {name: r}))
    yield goal.about(side.term, False)
    yield from (goal.about(gap, True) for gap in goal.box[name].gaps(r))


def slope_factor(use: Premises, goal: Goal, name: str, part: Term | None) -> Term:
    """The slope of f, or else a multiple of one of its factors that has the same sign."""
    use.require_smooth(goal.f, goal.box)
    slope = derivative(goal.f, name)
    if part is None:
        return slope
    scale, parts = factor(slope)
    require(
        [n for other, n in parts if other is part] == [1], "it is no simple factor of the slope"
    )
    for other, n in parts:
        if other is not part:
            sign = use.sign(other, goal.box)
            require(sign, "another factor of the slope may change sign")
            scale *= (sign or 0) ** abs(n)
    return part * scale


@rule
def concave(
    use: Premises, goal: Goal, name: str, part: Term | None, strictly: bool
) -> Iterator[Goal]:
    """If its slope has the sign of a term that falls, f is at least the lesser of its two limits.

    For f > 0, that term falls `strictly`, or else the limits are > 0.
    """
    turning = slope_factor(use, goal, name, part)
    for inward in (1, -1):
        face = use.limit(goal.f, goal.box, name, inward)
        require(face != -inf, "a limit is -inf")
        if isinstance(face, Term):
            yield Goal(face, goal.box, goal.strict and not strictly)
    yield Goal(-derivative(turning, name), goal.box, strictly)


@rule
def convex(use: Premises, goal: Goal, name: str, r: Term, part: Term | None) -> Iterator[Goal]:
    """f is least at x = r, if its slope has the sign of a term that rises, and is 0 at r.

    r is free of the variable, and lies in its range.
    """
    turning = slope_factor(use, goal, name, part)
    use.require_smooth(r, goal.box.changed(name))
    at_turn = use.smoothed(substitute(turning, {name: r}), goal.box)
    require(is_zero(at_turn), "the slope is not 0 there")
    yield Goal(derivative(turning, name), goal.box)
    yield Goal(substitute(goal.f, {name: r}), goal.box, goal.strict)
    yield from (Goal(gap, goal.box, True) for gap in goal.box[name].gaps(r))


def vanishes_to(f: Term, name: str, end: Term, order: int) -> bool:
    """Whether f is analytic at a point, and its Taylor coefficients below this order are 0."""
    if (series := taylor(f, name, value(end, {}), order + 1)) is None:
        return False
    doubtful = [k for k in range(order) if not series[k].is_zero()]
    for k in range(max(doubtful, default=-1) + 1):
        f = derivative(f, name) if k else f
        if k in doubtful and constant_sign(substitute(f, {name: end})) != 0:
            return False
    return True


@rule
def zero(use: Premises, goal: Goal, inward: Sign, order: int) -> Iterable[Goal]:
    """By Taylor's theorem, f > 0 beside a zero of this order at an end of a bounded range, if
    the derivative of that order, in the direction of the range, is > 0 throughout.
    """
    span = only_range(goal)
    if (end := span.end(inward)) is None or not 0 <= order <= MAX_ORDER:
        raise StuckError("there is no such zero")
    require(vanishes_to(goal.f, span.name, end, order), "the zero is of a lower order")
    over = taylor(goal.f, span.name, arb.union(*span.interval()), order + 1)
    require(
        over and ball_sign(over[order]) == inward**order, "the derivative may have a wrong sign"
    )
    return ()


def only_range(goal: Goal) -> Span:
    """The range of a goal in one variable."""
    require(len(goal.box.ranges) == 1, "the goal is not in one variable")
    return goal.box.ranges[0]
