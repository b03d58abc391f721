"""Rules for sums and products, whose term at k is t(k), and for the factorials in them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from math import inf
from typing import Literal

from ..algebra.calculus import derivative
from ..algebra.functions import gamma, substitute
from ..algebra.operators import Operator, bind
from ..algebra.polynomials import factor, factored, is_zero
from ..algebra.recurrences import reduced
from ..algebra.terms import ONE, ZERO, Term, UndefinedError, total, variable
from ..goals import Goal
from .operators import (
    assuming,
    concluding,
    defined,
    operator_of,
    over,
    rewritten,
    throughout,
    whole_ends,
)
from .premises import Premises, Sign, require, rule_on_any_box
from .ties import is_integer


def _counted(goal: Goal, kernel: Term, *kinds: str) -> tuple[Operator, Term, Term | None]:
    """An operator of the goal, its first index, and its last if it has one."""
    operator = operator_of(goal, kernel, *kinds)
    low, high = whole_ends(goal, operator)
    require(isinstance(low, Term) and high != -inf, "the range has no first index")
    assert isinstance(low, Term)
    return operator, low, high if isinstance(high, Term) else None


@rule_on_any_box
def recurrences(use: Premises, goal: Goal) -> Iterator[Goal]:
    """x^(k + 1) = x·x^k, (xy)^k = x^k·y^k for an integer k, and gamma(u + 1) = u·gamma(u)."""
    f = reduced(goal.f, tuple(span.name for span in goal.box.ranges if span.integer))
    yield goal.about(ZERO if is_zero(f) else f)


@rule_on_any_box
def reciprocal(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """At an integer u, rgamma(u) is 1/gamma(u) if u >= 1, and otherwise 0."""
    require(kernel.op == "rgamma" and kernel in goal.f.nodes, "the term has no such rgamma")
    require(is_integer(u := kernel.args[0], goal.box), "the operand may not be an integer")
    for case, image in ((u - 1, gamma(u) ** -1), (-u, ZERO)):
        with suppress(UndefinedError):  # and then the goal says nothing of that case
            yield from [rewritten(part, kernel, image) for part in assuming(goal, case)]


@rule_on_any_box
def cancelled(use: Premises, goal: Goal) -> Iterator[Goal]:
    """A factor u^v, gamma(u) or rgamma(u) is > 0 if u is. It can be left out, as exp(u) can.

    u^v >= 0 if u >= 0, and rgamma is >= 0 at each integer.
    """
    scale, parts = factor(goal.f)
    special = [part for part, _ in parts if part.op in ("pow", "gamma", "rgamma", "exp")]
    for part in (part for part in special if part.op != "exp"):
        if goal.strict or part.op != "rgamma" or not is_integer(part.args[0], goal.box):
            yield goal.about(part.args[0], goal.strict or part.op != "pow")
    require(special, "there is no such factor")
    yield goal.about(factored(scale, [pair for pair in parts if pair[0] not in special]))


@rule_on_any_box
def reindexed(use: Premises, goal: Goal, kernel: Term, side: Sign, shift: Term) -> Iterator[Goal]:
    """A sum or a product runs as well over j, where k = shift + side·j for an integer shift."""
    operator, j = operator_of(goal, kernel, "sum", "prod"), variable(goal.box.fresh("k"))
    require(is_integer(shift, goal.box), "the shift may not be an integer")
    yield from defined(shift, goal)
    ends = [(x - shift if isinstance(x, Term) else x) * side for x in operator.ends][::side]
    moved = bind(kernel.op, j.label, operator.at(shift + j * side), *ends)
    yield rewritten(goal, kernel, over(goal, moved, *ends))


@rule_on_any_box
def empty(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """A sum is 0, and a product is 1, unless its last index is at least its first."""
    _, low, high = _counted(goal, kernel, "sum", "prod")
    require(high, "the range has no last index")
    assert high
    for part in assuming(goal, low - high - 1):
        yield rewritten(part, kernel, ZERO if kernel.op == "sum" else ONE)
    yield from assuming(goal, high - low)


@rule_on_any_box
def induction(
    use: Premises, goal: Goal, kernel: Term, side: Sign, partial: Term, start: Term, bound: Term
) -> Iterator[Goal]:
    """The sum up to k is on this side of G(k), the `partial` bound, if it is at k = `start`, and
    G(k - 1) + t(k) is for each later k. So is a product, with G(k - 1)·t(k) and t(k) >= 0.

    `bound` lies beyond G at the last index. In a series, it is the limit of G, or beyond each G(k).
    """
    operator, low, high = _counted(goal, kernel, "sum", "prod")
    k, is_sum = variable(goal.box.fresh("k")), kernel.op == "sum"
    require(is_integer(start, goal.box), "the start may not be an integer")
    yield from defined(start, goal, low)

    def claim(region: Goal, f: Term, g: Term) -> Goal:
        return region.about((f - g) * side, False)

    def indices(region: Goal, first: Term) -> Iterator[Goal]:
        return throughout(region, bind("sum", "", ZERO, first, high or inf), k.label)

    def at(x: Term) -> Term:
        return substitute(partial, {k.label: x})

    for region in assuming(goal, low - high - 1) if high else []:
        yield claim(region, ZERO if is_sum else ONE, bound)
    for region in assuming(goal, high - low) if high else [goal]:
        for first, last in pairwise(filter(None, (low, start, high))):
            yield region.about(last - first, False)
        yield claim(region, over(goal, operator, low, start), at(start))
        for wider in indices(region, start):
            yield from defined(partial, wider, operator.at(k))
            if not high and bound is not bind("limit", k.label, partial, inf):
                yield claim(wider, partial, bound)
        for wider in indices(region, start + 1):
            t = operator.at(k)
            yield claim(wider, at(k - 1) + t if is_sum else at(k - 1) * t, partial)
            yield from [] if is_sum else [wider.about(t, False)]
        yield from [claim(region, at(high), bound)] if high else []
    yield from concluding(goal, kernel, side, bound)


@rule_on_any_box
def unimodal(
    use: Premises, goal: Goal, kernel: Term, side: Sign, peak: Term, before: Literal[0, 1]
) -> Iterator[Goal]:
    """If t rises up to a peak r and then falls, its sum from a to b, less its integral from a to b,
    lies between t(a) + t(b) - t(r) and t(r). Here t(inf) is 0, and a may be one `before` the range.
    """
    operator, first, high = _counted(goal, kernel, "sum")
    x, low = goal.box.fresh("x"), first - before
    yield from defined(peak, goal, first, high or ONE)
    yield from [goal.about(high - low, False)] if high else []
    for a, b, slope in ((low, peak, 1), (peak, high or inf, -1)):
        for wider in throughout(goal, bind("sum", "", ZERO, a, b), x) if a is not b else ():
            closed = wider.on(wider.box.changed(x, replace(wider.box[x], integer=False)))
            yield from defined(t := operator.at(variable(x)), closed)
            rate = derivative(use.under(closed.given).smoothed(t, closed.box), x) * slope
            inside = throughout(goal, bind("sup", "", ZERO, a, b), x)
            yield from (part.about(rate, False) for part in inside)
    yield goal.about(goal.f - (kernel - integral_bound(operator, side, peak, before)) * side)


def integral_bound(operator: Operator, side: int, peak: Term, before: int) -> Term:
    """The bound of `unimodal`."""
    first, high = operator.ends
    assert isinstance(first, Term)
    low = first - before
    ends = total((operator.at(end), 1) for end in (low, high) if isinstance(end, Term))
    extra = ends - operator.at(peak) if side > 0 else operator.at(peak)
    area = bind("integral", operator.bound, operator.body, low, high)
    return area + extra - operator.at(low) * before
