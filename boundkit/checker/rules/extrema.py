"""Rules for limits, infima and suprema. Each lemma on an infimum has its twin on a supremum."""

from collections.abc import Iterator
from math import inf

from ..algebra.functions import Limit, exp
from ..algebra.operators import Operator, bind, converges, near, operators
from ..algebra.terms import ONE, ZERO, Term, number, variable
from ..analysis.limits import X
from ..budget import StuckError
from ..goals import POSITIVE, Box, Goal, Span
from .domains import is_continuous
from .operators import assuming, concluding, defined, rewritten, subject, throughout
from .premises import Premises, require, rule_on_any_box


def final_value(use: Premises, goal: Goal, operator: Operator) -> Limit:
    """The limit or the final sign of a body that is defined for all large values."""
    require(operator.ends == (inf,), "the limit is not at infinity")
    plain = tuple(c for c in goal.given if not operators(c.term))
    limits = use.under(plain).asymptotics(goal.box)
    f = limits.smoothed(operator.at(variable(X)), goal.box.centre())
    if operator.op == "limit" and f.op == "exp":  # its operand is far cheaper to expand
        u = limits.at_end(f.args[0], X, None, -1)
        return exp(u) if isinstance(u, Term) else inf if u > 0 else ZERO
    if operator.op == "limit":
        return limits.at_end(f, X, None, -1)
    if (sign := limits.final_sign(f)) is None:
        raise StuckError("the term may change sign for ever")
    return number(sign)


@rule_on_any_box
def asymptotic(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """A limit or a final sign may give way to its value. An infinite limit does not converge."""
    found = final_value(use, goal, subject(goal, kernel, "limit", "near"))
    if kernel.op == "converges":
        found = ONE if isinstance(found, Term) else -ONE
    if not isinstance(found, Term):
        raise StuckError("the limit is infinite")
    yield from defined(found, goal)
    yield rewritten(goal, kernel, found)


def gap(low: Limit, high: Limit) -> Term:
    """A term that is > 0 exactly where `low` is below `high`."""
    if isinstance(low, Term) and isinstance(high, Term):
        return high - low
    return ZERO if low == inf or high == -inf else ONE


@rule_on_any_box
def everywhere(use: Premises, goal: Goal, kernel: Term, bound: Term) -> Iterator[Goal]:
    """An infimum is >= a bound on its body, and exists if its range is not empty."""
    operator, x = subject(goal, kernel, "inf", "sup"), variable(goal.box.fresh("x"))
    side = 1 if operator.op == "inf" else -1
    yield from defined(bound, goal)
    for wider in throughout(goal, operator, x.label):
        yield wider.about((operator.at(x) - bound) * side, False)
    if kernel is not operator:
        yield goal.about(gap(*operator.ends), True)
    yield from concluding(goal, kernel, *((side, bound) if kernel is operator else (1, ONE)))


@rule_on_any_box
def attained(use: Premises, goal: Goal, kernel: Term, name: str, r: Term) -> Iterator[Goal]:
    """An infimum is at most its body at a point r of the range. If r moves as `name` grows, and
    stays in the range in the end, it is at most the limit there.

    It does not exist if exp(body) tends to 0 along r, or if the range is empty.
    """
    operator = subject(goal, kernel, "inf", "sup")
    (low, high), side = operator.ends, 1 if operator.op == "inf" else -1
    require(name not in goal.box.names, "the new variable is in use")
    y = operator.at(r) if kernel is operator else exp(operator.at(r) * side)
    end = bind("limit", name, y, inf)
    limit = end if name in y.names else y
    for part in [goal] if kernel is operator else assuming(goal, gap(low, high), POSITIVE):
        yield from defined(r, part.on(Box((*goal.box.ranges, Span(name, ZERO, None)))))
        yield from (part.about(near(g, name), True) for g in (gap(low, r), gap(r, high)))
        yield from [part.about(converges(end), True)] if limit is end else []
        yield from [part.about(-limit, False)] * (kernel is not operator)
    yield goal.about(goal.f + ((kernel - limit) * side if kernel is operator else kernel + 1))


def paths(operator: Operator, x: Term) -> list[Term]:
    """Points of a range that is not empty, which tend to its ends as x grows."""
    pairs = zip(operator.ends, (1, -1), strict=True)
    return [end + inward * x**-1 if isinstance(end, Term) else -inward * x for end, inward in pairs]


@rule_on_any_box
def bounded(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """The infimum of a continuous body exists if exp(-body) has a limit at each end."""
    operator, x = subject(goal, kernel, "inf", "sup"), variable(goal.box.fresh("x"))
    require(kernel is not operator, "the kernel is not about convergence")
    for node in (node for node in operator.at(x).nodes if x.label in node.names):
        if node.op == "pow":
            yield from (g.about(node.args[0], True) for g in throughout(goal, operator, x.label))
        else:
            require(is_continuous(node), "the body may jump")
    yield goal.about(gap(*operator.ends), True)
    for r in paths(operator, x):
        y = exp(operator.at(r) * (-1 if operator.op == "inf" else 1))
        yield goal.about(converges(bind("limit", x.label, y, inf)), True)
    yield rewritten(goal, kernel, ONE)
