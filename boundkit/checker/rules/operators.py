"""What the rules for sums, integrals and the other operators have in common."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from ..algebra import functions
from ..algebra.functions import Limit, absolute
from ..algebra.operators import Operator, bind, converges, near, operators, written_out
from ..algebra.terms import ONE, ZERO, Term, total, variable
from ..budget import tick
from ..goals import NONNEGATIVE, NONZERO, POSITIVE, Box, Condition, Goal, Span
from ..ranges import may_diverge, ranges
from .cases import possible_signs
from .premises import Premises, Sign, require, require_equal, restrictions, rule_on_any_box
from .ties import is_integer


def operator_of(goal: Goal, kernel: Term, *kinds: str) -> Operator:
    """The kernel, which must be an operator of the goal. So it is defined wherever it matters."""
    terms = [goal.f, *(condition.term for condition in goal.given)]
    tick(sum(len(f.nodes) for f in terms) // 20)
    found = operators(*terms)
    require(kernel in found and (not kinds or kernel.op in kinds), "the goal has no such operator")
    assert isinstance(kernel, Operator)
    return kernel


def subject(goal: Goal, kernel: Term, *kinds: str) -> Operator:
    """The operator that a kernel of the goal is, or whose convergence it states."""
    found = operator_of(goal, kernel)
    inner = found.body if found.op == "converges" else found
    require(inner.op in kinds, "the operator is of another kind")
    assert isinstance(inner, Operator)
    return inner


def convergent(goal: Goal, *kinds: str) -> Operator:
    """The operator, of which a goal says that it converges, or that it does not."""
    test = goal.f if goal.f.op == "converges" else -goal.f
    require(test.op == "converges", "the goal is not about convergence")
    return subject(goal, test, *kinds)


def throughout(goal: Goal, operator: Operator, name: str) -> Iterator[Goal]:
    """The goal with one more variable, on each set of the operator's range."""
    require(name not in goal.box.names, "the new variable is in use")
    for span, given in ranges(operator, name):
        yield replace(goal, box=Box((*goal.box.ranges, span)), given=goal.given + given)


def assuming(goal: Goal, g: Term, signs: frozenset[int] = NONNEGATIVE) -> list[Goal]:
    """The goal under one more condition, unless the box shows that no point meets it."""
    possible = possible_signs(goal.box.enclose(g))
    given = () if possible <= signs else (Condition(g, signs),)
    return [replace(goal, given=goal.given + given)] if possible & signs else []


def rewritten(goal: Goal, kernel: Term, image: Term) -> Goal:
    """The goal with another term in the place of a kernel."""
    changes = {kernel: image}
    given = tuple(Condition(functions.replace(c.term, changes), c.signs) for c in goal.given)
    return replace(goal, f=functions.replace(goal.f, changes), given=given)


def whole_ends(goal: Goal, operator: Operator) -> tuple[Limit, ...]:
    """The ends of an operator. Those of a sum or a product must be integers, or infinite."""
    ends = [end for end in operator.ends if isinstance(end, Term) and operator.op != "integral"]
    require(all(is_integer(end, goal.box) for end in ends), "an end may not be an integer")
    return operator.ends


def over(goal: Goal, operator: Operator, low: Limit, high: Limit) -> Term:
    """The operator over another range."""
    other = bind(operator.op, operator.bound, operator.body, low, high)
    return written_out(other, tuple(span.name for span in goal.box.ranges if span.integer))


def defined(g: Term, goal: Goal, *others: Term) -> Iterator[Goal]:
    """Goals by which g is defined wherever the goal's own term and the others are."""
    require(g.names <= set(goal.box.names), "a term has a variable that it may not have")
    known = {node for f in (goal.f, *others, *(c.term for c in goal.given)) for node in f.nodes}
    tick(len(known) // 20)
    for node in (node for node in g.nodes if node not in known):
        if isinstance(node, Operator):
            name = goal.box.fresh("k")
            for end in node.ends:
                yield from defined(end, goal) if isinstance(end, Term) else ()
            for wider in throughout(goal, node, name):
                for part in defined(node.at(variable(name)), wider):
                    is_far = node.op == "limit" and part.about(wider.f, wider.strict) == wider
                    yield goal.about(near(part.f, name), part.strict) if is_far else part
            yield from [goal.about(converges(node), True)] * may_diverge(node)
        elif node.op == "pow":
            base, exponent = node.args
            yield from [goal.about(base, False)] * (not is_integer(exponent, goal.box))
            yield from assuming(goal.about(absolute(base), True), -exponent, POSITIVE)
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
    wider = Box((*goal.box.ranges, span.interior if strict else span))
    yield rewritten(goal.on(wider), kernel, image)


@rule_on_any_box
def transitive(use: Premises, goal: Goal, kernel: Term, side: Sign, bound: Term) -> Iterator[Goal]:
    """f >= 0 if side·(kernel - bound) >= 0, and f is at least that."""
    operator_of(goal, kernel)
    yield goal.about((kernel - bound) * side, False)
    yield from concluding(goal, kernel, side, bound)


@rule_on_any_box
def linearity(
    use: Premises, goal: Goal, rest: Term, parts: tuple[tuple[Term, Term], ...]
) -> Iterator[Goal]:
    """f = rest + Σ c·K for the `parts` (c, K). Sums, or integrals, over one range add up to one."""
    pairs = [(c, operator_of(goal, kernel, "sum", "integral")) for c, kernel in parts]
    require(len({(each.op, each.ends) for _, each in pairs}) == 1, "the ranges differ")
    require_equal(goal.f, rest + total((c * each, 1) for c, each in pairs))
    for g in (rest, *(c for c, _ in pairs)):
        yield from defined(g, goal)
    k, first = variable(goal.box.fresh("k")), pairs[0][1]
    body = total((c * each.at(k), 1) for c, each in pairs)
    yield goal.about(rest if body is ZERO else rest + bind(first.op, k.label, body, *first.ends))


@rule_on_any_box
def termwise(use: Premises, goal: Goal, kernel: Term, side: Sign) -> Iterator[Goal]:
    """A sum is >= 0 if each term is. So is an integral, if its ends are in order."""
    operator, k = operator_of(goal, kernel, "sum", "integral"), variable(goal.box.fresh("k"))
    low, high = operator.ends
    require(low != inf and high != -inf, "the range is reversed")
    if kernel.op == "integral" and isinstance(low, Term) and isinstance(high, Term):
        yield goal.about(high - low, False)
    forwards = operator if kernel.op == "sum" else bind("sup", "", ZERO, low, high)
    yield from (x.about(operator.at(k) * side, False) for x in throughout(goal, forwards, k.label))
    yield goal.about(goal.f - kernel * side)


@rule_on_any_box
def split(use: Premises, goal: Goal, kernel: Term, at: Term) -> Iterator[Goal]:
    """A sum or an integral is the part before a place in its range, plus the rest.

    A product is not split: after a factor 0, its tail need not converge.
    """
    operator = operator_of(goal, kernel, "sum", "integral")
    low, high = whole_ends(goal, operator)
    before = at if kernel.op == "integral" else at - 1
    require(kernel.op == "integral" or is_integer(at, goal.box), "the place may not be an integer")
    require(low != inf and high != -inf, "the range is reversed")
    yield from defined(at, goal, *(end for end in (low, high) if isinstance(end, Term)))
    yield from [goal.about(at - low, False)] if isinstance(low, Term) else []
    yield from [goal.about(high - before, False)] if isinstance(high, Term) else []
    head, tail = over(goal, operator, low, before), over(goal, operator, at, high)
    yield rewritten(goal, kernel, head + tail)
