"""Rules that take a box with closed ends and integers apart, into open boxes.

A range of integers needs no rule to be treated as real: see `Goal.implies`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from flint import fmpq

from ..algebra.functions import substitute
from ..algebra.terms import Term, is_positive, is_whole, number, variable
from ..analysis.signs import constant_sign
from ..budget import StuckError
from ..goals import NONNEGATIVE, POSITIVE, Box, Goal
from .premises import Premises, require, rule_on_any_box


@rule_on_any_box
def enclosure(use: Premises, goal: Goal) -> Iterable[Goal]:
    """f >= 0 if its range in interval arithmetic is. A constant may be 0 by exact algebra.

    On an open box, a linear term does not reach the ends of its range.
    """
    require(is_evident(goal), "the enclosure does not show the sign")
    return ()


def is_evident(goal: Goal) -> bool:
    """Whether one evaluation proves a goal."""
    if not goal.f.names:
        return constant_sign(goal.f) in (POSITIVE if goal.strict else NONNEGATIVE)
    shown = goal.box.sign(goal.f) == 1 if goal.strict else goal.box.enclose(goal.f)[0] >= 0
    return bool(shown) or is_positive(goal.f)


@rule_on_any_box
def endpoints(use: Premises, goal: Goal, name: str) -> Iterator[Goal]:
    """A goal holds on a range if it does at each closed end, and between the ends."""
    span = goal.box[name]
    for end in span.closed_ends:
        yield goal.at({name: end}, goal.box.changed(name))
    if span.low is None or span.low is not span.high:
        yield goal.on(goal.box.changed(name, span.interior))


@rule_on_any_box
def continuity(use: Premises, goal: Goal) -> Iterator[Goal]:
    """If f is continuous, and defined and >= 0 inside a box, it is >= 0 on the boundary too."""
    inside = Box(tuple(span.interior for span in goal.box.ranges))
    require(not goal.strict, "continuity gives no strict inequality")
    require(all(map(is_continuous, goal.f.nodes)), "the term may jump")
    for span in inside.ranges:
        if span.low and span.high:
            require(constant_sign(span.high - span.low) == 1, "the box has no inside")
    use.require_defined(goal.f, inside)
    yield Goal(goal.f, inside)


def is_continuous(node: Term) -> bool:
    """Whether an operation is continuous wherever it is defined. 0^0, floor and operators jump."""
    if node.function:
        return bool(node.function.derivative or node.function.continuous)
    return node.op != "pow" and not node.is_operator


@rule_on_any_box
def integers(use: Premises, goal: Goal, name: str, last: fmpq) -> Iterator[Goal]:
    """An integer is at most the integer `last`, or at least `last` + 1."""
    span = goal.box[name]
    require(span.integer, "the variable is not an integer")
    require(last.q == 1, "the range is not split at an integer")
    below = replace(span, high=number(last), closed=span.closed | {-1})
    above = replace(span, low=number(last + 1), closed=span.closed | {1})
    yield goal.on(goal.box.changed(name, below))
    yield goal.on(goal.box.changed(name, above))


@rule_on_any_box
def stepwise(use: Premises, goal: Goal, name: str) -> Iterator[Goal]:
    """By induction, f >= 0 if it is at the least integer k, and f(k + 1) - f(k) >= 0."""
    span, f = goal.box[name], goal.f
    least = span.low if span.integer and 1 in span.closed else None
    if least is None or not is_whole(least, ()):
        raise StuckError("the range does not start at an integer")
    use.require_defined(f, goal.box)
    yield Goal(substitute(f, {name: least}), goal.box, goal.strict)
    yield Goal(substitute(f, {name: variable(name) + 1}) - f, goal.box)
