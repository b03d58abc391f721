"""Integers: induction for factorials, and the ways to be rid of a floor."""

from contextlib import suppress

from ...checker.budget import StuckError
from ...checker.goals import Goal, Step
from ...checker.rules.algebra import smoothing
from ...checker.rules.cases import fraction
from ...checker.rules.domains import stepwise
from ...checker.rules.ties import is_integer, named, whole
from ..search import Attempts, Search
from .factors import by_inverting
from .relax import by_recurrence


def by_counting(search: Search, goal: Goal, depth: int) -> Step | None:
    """What is lost once integers are treated as reals."""
    if goal.given:
        return None
    proofs = filter(None, by_rounding(search, goal, depth))
    return _by_induction(search, goal, depth) or next(proofs, None)


def _by_induction(search: Search, goal: Goal, depth: int) -> Step | None:
    """From one integer to the next, the logarithm of a factorial changes by an elementary term."""
    counted = {name for n in goal.f.nodes if n.op in ("gamma", "psi") for name in n.names}
    names = [span.name for span in goal.box.ranges if span.integer and span.name in counted]
    if not names or len(goal.names) < 2:  # in one variable, Stirling's series does better
        return None
    with suppress(StuckError):
        if search.smooth(goal.f, goal.box, 0) is not goal.f:
            return search.by(smoothing, goal, depth)
        for step in by_inverting(search, goal, depth):
            return step
        if step := by_recurrence(search, goal, depth):
            return step
        operands = [term.args[0] for term, _ in goal.f.summands() if term.op == "psi"]
        for name in names if operands and all(is_integer(u, goal.box) for u in operands) else []:
            if step := search.by(stepwise, goal, depth, name=name):
                return step
    return None


def by_rounding(search: Search, goal: Goal, depth: int) -> Attempts:
    """A floor is within 1 of its operand. Where that is too little, it is an integer variable."""
    terms = [goal.f, *(c.term for c in goal.given)]
    floors = [node for g in terms for node in g.nodes if node.op == "floor" and node.names]
    depth += 2 * (len(goal.box.ranges) == 1)
    for kernel in floors[:1]:
        if kernel in goal.f.nodes:
            yield from search.trying(whole, goal, depth)
            yield from search.trying(fraction, goal, depth, kernel=kernel)
        yield from search.trying(named, goal, depth, kernel=kernel)


def by_inverse(search: Search, goal: Goal, depth: int) -> Attempts:
    """Make a variable of asin or of Lambert's function, whose inverses are elementary."""
    nodes = [node for g in (goal.f, *(c.term for c in goal.given)) for node in g.nodes]
    for kernel in [node for node in nodes if node.function and node.function.inverse][:1]:
        yield from search.trying(named, goal, depth + 2 * (len(goal.names) < 2), kernel=kernel)
