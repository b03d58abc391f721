"""Rules that use the conditions of a goal. Each argues at one point at a time, on any box."""

from collections.abc import Iterator
from math import lcm

from ..algebra.functions import end_limit, formula, replace
from ..algebra.terms import ZERO, Term, is_whole, variable
from ..goals import NONNEGATIVE, NONZERO, POSITIVE, VANISHING, Box, Condition, Goal, Span
from .premises import Premises, require, require_equal, rule_on_any_box


def is_integer(u: Term, box: Box) -> bool:
    """Whether a term is plainly an integer on a box."""
    return is_whole(u, tuple(span.name for span in box.ranges if span.integer))


def within(u: Term, span: Span) -> list[Condition]:
    """Conditions that together say that u lies between the ends of a range."""
    return [
        Condition((u - end) * inward, NONNEGATIVE if inward in span.closed else POSITIVE)
        for inward in (1, -1)
        if (end := span.end(inward)) is not None
    ]


@rule_on_any_box
def solved(
    use: Premises, goal: Goal, condition: Condition, name: str, r: Term, slope: Term, unit: Term
) -> Iterator[Goal]:
    """If the term of a condition is slope·(x - r), and slope·unit > 0, then x = r + s·unit for an
    s with the sign of that term. In an equation s is 0, and the range of x becomes conditions.
    """
    box, x, signs = goal.box, variable(name), condition.signs
    require(condition in goal.given, "the goal has no such condition")
    require(signs != NONZERO, "the condition gives no side")
    require_equal(condition.term, slope * (x - r))
    for part in (r, slope, unit):
        use.require_defined(part, box.changed(name), condition.term)
    if box.sign(slope * unit) != 1:
        yield goal.about(slope * unit, True)
    closed = frozenset([1] if 0 in signs else [])
    s = Span(box.fresh(name), ZERO, None, closed, is_integer((x - r) / unit, box))
    image, new = (r, []) if signs == VANISHING else (r + variable(s.name) * unit, [s])
    given = (*(c for c in goal.given if c != condition), *([] if new else within(x, box[name])))
    yield Goal(goal.f, box, goal.strict, given).at({name: image}, box.changed(name, *new))


@rule_on_any_box
def multiple(
    use: Premises, goal: Goal, condition: Condition, m: Term, rest: Term, smooth: bool
) -> Iterator[Goal]:
    """f = rest + m·g is at least the rest, if g is the term of a condition, and m >= 0 or g = 0.

    With f > 0 to show and g > 0 given, m must be > 0, and the rest may be 0.
    """
    g, signs = condition.term, condition.signs
    require(condition in goal.given, "the goal has no such condition")
    require(signs != NONZERO, "the condition gives no side")
    for part in (m, rest):
        use.require_defined(part, goal.box, goal.f, g)
    gap = goal.f - rest - m * g
    require_equal(use.smoothed(gap, goal.box) if smooth else gap, ZERO)
    if signs != VANISHING:
        yield goal.about(m, goal.strict and signs == POSITIVE)
    others = tuple(c for c in goal.given if c != condition)
    yield Goal(rest, goal.box, goal.strict and signs != POSITIVE, others)


@rule_on_any_box
def whole(use: Premises, goal: Goal) -> Iterator[Goal]:
    """An integer is >= 0 if it is > -1. Here it is f without its denominators."""
    f = goal.f * lcm(*(int(q.q) for _, q in goal.f.summands()))
    require(not goal.strict and is_integer(f, goal.box), "the goal is not about an integer")
    yield goal.about(f + 1, True)


@rule_on_any_box
def named(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """floor(u) is an integer k with k <= u < k + 1. A function of u that has an inverse is a k
    between its limits, with inverse(k) = u.
    """
    terms = [goal.f, *(c.term for c in goal.given)]
    require(any(kernel in term.nodes for term in terms), "the goal has no such kernel")
    k, function = variable(goal.box.fresh("k")), kernel.function
    if function and function.inverse:
        low, high = (x if isinstance(x := end_limit(function, s), Term) else None for s in (-1, 1))
        span = Span(k.label, low, high, frozenset(s for s, x in ((1, low), (-1, high)) if x))
        given = [Condition(formula(function.inverse, k) - kernel.args[0], VANISHING)]
    else:
        require(kernel.op == "floor", "the kernel has no inverse")
        span, gap = Span(k.label, None, None, integer=True), kernel.args[0] - k
        given = [Condition(gap, NONNEGATIVE), Condition(1 - gap, POSITIVE)]
    given += [Condition(replace(c.term, {kernel: k}), c.signs) for c in goal.given]
    box = Box((*goal.box.ranges, span))
    yield Goal(replace(goal.f, {kernel: k}), box, goal.strict, tuple(given))
