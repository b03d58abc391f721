"""What the rules for sums, integrals and the other operators have in common."""

from collections.abc import Iterator
from dataclasses import replace

from ..algebra import functions
from ..algebra.functions import absolute
from ..algebra.operators import Operator, converges, operators
from ..algebra.terms import ONE, ZERO, Term, variable
from ..goals import NONZERO, Box, Condition, Goal, Span
from ..ranges import may_diverge, ranges
from .premises import Premises, require, restrictions, rule_on_any_box


def operator_of(goal: Goal, kernel: Term, *kinds: str) -> Operator:
    """The kernel, which must be an operator of the goal. So it is defined wherever it matters."""
    found = operators(goal.f, *(condition.term for condition in goal.given))
    require(kernel in found and (not kinds or kernel.op in kinds), "the goal has no such operator")
    assert isinstance(kernel, Operator)
    return kernel


def throughout(goal: Goal, operator: Operator, name: str) -> Iterator[Goal]:
    """The goal with one more variable, on each set of the operator's range."""
    require(name not in goal.box.names, "the new variable is in use")
    for span, given in ranges(operator, name):
        yield replace(goal, box=Box((*goal.box.ranges, span)), given=goal.given + given)


def defined(g: Term, goal: Goal) -> Iterator[Goal]:
    """Goals by which g is defined wherever the goal's own term is."""
    require(g.names <= set(goal.box.names), "a term has a variable that it may not have")
    known = set(goal.f.nodes).union(*(condition.term.nodes for condition in goal.given))
    for node in (node for node in g.nodes if node not in known):
        if isinstance(node, Operator):
            name = goal.box.fresh("k")
            for end in node.ends:
                yield from defined(end, goal) if isinstance(end, Term) else ()
            for wider in throughout(goal, node, name):
                yield from defined(node.at(variable(name)), wider)
            yield from [goal.about(converges(node), True)] * may_diverge(node)
        elif node.op == "pow":
            yield goal.about(node.args[0], True)
        for c in restrictions(node):
            yield goal.about(absolute(c.term) if c.signs == NONZERO else c.term, 0 not in c.signs)


def concluding(goal: Goal, kernel: Term, side: int, bound: Term) -> Iterator[Goal]:
    """What is left of a goal once side·(kernel - bound) >= 0 is known."""
    yield from defined(bound, goal)
    yield goal.about(goal.f - (kernel - bound) * side)


@rule_on_any_box
def bracket(
    use: Premises, goal: Goal, kernel: Term, low: Term | None, high: Term | None, strict: bool
) -> Iterator[Goal]:
    """A goal holds if it does with each number from `low` to `high` in the place of an operator.

    If `strict`, the operator equals neither bound.
    """
    operator_of(goal, kernel)
    for bound, side in ((low, 1), (high, -1)):
        if bound is not None:
            yield from defined(bound, goal)
            yield goal.about((kernel - bound) * side, strict)
    t = variable(goal.box.fresh("t"))
    if low and high:
        image, span = low + (high - low) * t, Span(t.label, ZERO, ONE, frozenset({1, -1}))
    elif bound := low or high:
        image, span = bound + t * (1 if low else -1), Span(t.label, ZERO, None, frozenset({1}))
    else:
        image, span = t, Span(t.label, None, None)
    f, *terms = (
        functions.replace(x, {kernel: image}) for x in (goal.f, *(c.term for c in goal.given))
    )
    given = tuple(Condition(x, c.signs) for x, c in zip(terms, goal.given, strict=True))
    yield Goal(f, Box((*goal.box.ranges, span.interior if strict else span)), goal.strict, given)
