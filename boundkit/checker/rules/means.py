"""Rules for the mean of a function under a law of the table."""

from collections.abc import Iterator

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
from .premises import Premises, Sign, require, rule_on_any_box

Moments = tuple[tuple[Term, int, Term], ...]
_MAX_ORDER = 20


def combined(mean: Operator, moments: Moments) -> tuple[Term, Term]:
    """Σ c·(d/dt)^k K(t, x) over the moments (c, k, t), for the kernel K of a law, and its mean."""
    family, s, found = MEANS[mean.op], variable("#t"), [ZERO, ZERO]
    for c, k, t in moments:
        is_constant = k == 0 and t is ZERO
        require(
            is_constant or (family.transform and 0 <= k <= _MAX_ORDER), "no such moment is known"
        )
        for place, text in enumerate((family.kernel, family.transform)):
            f = ONE if is_constant else entry(mean, text, t=s)
            for _ in range(k):
                f = derivative(f, s.label)
            found[place] += c * substitute(f, {s.label: t})
    return found[0], found[1]


def _compared(goal: Goal, mean: Operator, moments: Moments, *gaps: Term) -> Iterator[Goal]:
    """The moments exist, and each gap is >= 0 on the support."""
    x = variable(goal.box.fresh("x"))
    for c, _, t in moments:
        yield from (*defined(c, goal), *defined(t, goal))
        yield goal.about(entry(mean, MEANS[mean.op].room, t=t), True)
    for gap in (gap for gap in gaps if not is_zero(tidy(gap))):
        for wider in throughout(goal, mean, x.label):
            yield wider.about(substitute(gap, {mean.bound: x}), False)


def _lawful(goal: Goal) -> tuple[Operator, list[Goal]]:
    """The mean whose convergence a goal is about, and the goals by which its law exists."""
    mean = convergent(goal, *MEANS)
    needs = conditions(mean, tuple(span.name for span in goal.box.ranges if span.integer))
    return mean, [goal.about(c.term, c.signs == POSITIVE) for c in needs]


@rule_on_any_box
def generating(
    use: Premises, goal: Goal, kernel: Term, side: Sign, moments: Moments
) -> Iterator[Goal]:
    """A function on one side of a sum of moments has its mean on that side of theirs."""
    g, bound = combined(mean := operator_of(goal, kernel, *MEANS), moments)
    yield from _compared(goal, mean, moments, (mean.body - g) * side)
    yield from concluding(goal, kernel, side, bound)


@rule_on_any_box
def dominated(use: Premises, goal: Goal, below: Moments, above: Moments) -> Iterator[Goal]:
    """The mean of a function that lies between two sums of moments converges."""
    mean, lawful = _lawful(goal)
    require(goal.f.op == "converges", "the goal says that it diverges")
    low, high = (combined(mean, moments)[0] for moments in (below, above))
    yield from (*lawful, *_compared(goal, mean, below + above, mean.body - low, high - mean.body))


@rule_on_any_box
def unfolding(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """A mean is an integral or a sum, and converges exactly if that does absolutely."""
    if kernel.op in MEANS:
        yield rewritten(goal, kernel, unfolded(operator_of(goal, kernel)))
        return
    mean, lawful = _lawful(goal)
    size = unfolded(mean, absolute(mean.body) if MEANS[mean.op].op == "sum" else None)
    yield from lawful
    yield rewritten(goal, converges(mean), converges(size) if may_diverge(size) else ONE)
