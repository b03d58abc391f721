"""Rules for the mean of a function under a law of the table."""

from collections.abc import Iterator
from typing import Literal

from ..algebra.calculus import derivative
from ..algebra.functions import absolute, substitute
from ..algebra.operators import Operator, converges
from ..algebra.polynomials import is_zero
from ..algebra.terms import ONE, ZERO, Term, variable
from ..goals import POSITIVE, Goal
from ..laws import MEANS, conditions, entry, unfolded
from ..ranges import may_diverge
from .integrals import tidy
from .operators import concluding, convergent, defined, operator_of, rewritten, throughout
from .premises import Premises, require, rule_on_any_box

Moments = tuple[tuple[Term, int, Term], ...]
_MAX_ORDER = 20


def combined(mean: Operator, moments: Moments) -> tuple[Term, Term]:
    """Σ c·(d/dt)^k K(t, x) over the moments (c, k, t), for the kernel K of a law, and its mean."""
    law, s, found = MEANS[mean.op], variable("#t"), [ZERO, ZERO]
    for c, k, t in moments:
        is_one = k == 0 and t is ZERO
        require(is_one or (law.transform and 0 <= k <= _MAX_ORDER), "no such moment is known")
        for place, text in enumerate((law.kernel, law.transform)):
            f = ONE if is_one else entry(mean, text, t=s)
            for _ in range(k):
                f = derivative(f, s.label)
            found[place] += c * substitute(f, {s.label: t})
    return found[0], found[1]


def _mean_of(goal: Goal, kernel: Term) -> tuple[Operator, list[Goal]]:
    """The mean that a kernel is, or whose convergence it is, and goals by which its law exists."""
    if kernel.op in MEANS:
        return operator_of(goal, kernel), []
    require(kernel is converges(mean := convergent(goal, *MEANS)), "the goal has no such test")
    needs = conditions(mean, tuple(span.name for span in goal.box.ranges if span.integer))
    return mean, [goal.about(c.term, c.signs == POSITIVE) for c in needs]


@rule_on_any_box
def generating(
    use: Premises, goal: Goal, kernel: Term, side: Literal[-1, 0, 1], moments: Moments
) -> Iterator[Goal]:
    """A function on one side of a sum of moments has its mean on that side of theirs.

    For side 0 the two are equal, and so the mean converges.
    """
    (mean, lawful), x = _mean_of(goal, kernel), variable(goal.box.fresh("x"))
    require(mean is kernel or not side, "a bound on one side shows no convergence")
    g, bound = combined(mean, moments)
    for c, _, t in moments:
        yield from (*defined(c, goal), *defined(t, goal))
        yield goal.about(entry(mean, MEANS[mean.op].room, t=t), True)
    if not is_zero(tidy(gap := substitute(mean.body - g, {mean.bound: x}))):
        for wider in throughout(goal, mean, x.label):
            yield from (wider.about(gap * way, False) for way in (1, -1) if way != -side)
    if side:
        yield from concluding(goal, kernel, side, bound)
    else:
        yield from (*lawful, rewritten(goal, kernel, bound if mean is kernel else ONE))


@rule_on_any_box
def unfolding(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """A mean is an integral or a sum, and converges exactly if that does absolutely."""
    mean, lawful = _mean_of(goal, kernel)
    size = unfolded(mean, absolute(mean.body) if MEANS[mean.op].op == "sum" else None)
    test = converges(size) if may_diverge(size) else ONE
    yield from (*lawful, rewritten(goal, kernel, unfolded(mean) if mean is kernel else test))
