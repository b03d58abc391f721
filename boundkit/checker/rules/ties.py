"""Rules that use the conditions of a goal. Each argues at one point at a time, on any box."""

from collections.abc import Iterator

from ..algebra.terms import ZERO, Term, variable
from ..goals import NONNEGATIVE, NONZERO, POSITIVE, VANISHING, Box, Condition, Goal, Span
from ..translate import is_whole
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
    s with the sign of that term. In an equation, s is 0. The range of x becomes conditions.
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
    given = (*(c for c in goal.given if c != condition), *within(x, box[name]))
    yield Goal(goal.f, box, goal.strict, given).at({name: image}, box.changed(name, *new))
