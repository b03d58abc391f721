"""Rules that cover a box by cases, or by a change of variable."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf

from flint import fmpq

from ...numerics.intervals import Interval
from ..algebra import functions
from ..algebra.functions import absolute, branches, power, substitute
from ..algebra.polynomials import expand, is_zero
from ..algebra.terms import ONE, PI, ZERO, Term, is_even, variable
from ..analysis.signs import constant_sign
from ..goals import Box, Condition, Goal, Span
from .premises import Premises, require, require_constant, rule, rule_on_any_box


def possible_signs(x: Interval) -> set[int]:
    """The signs of the numbers in a range."""
    tests = {-1: x[0] < 0, 0: x[0] <= 0 <= x[1], 1: x[1] > 0}
    return {sign for sign, occurs in tests.items() if occurs}


def signs_of(use: Premises, box: Box, condition: Condition) -> set[int]:
    """The signs that the term of a condition may have, where it is defined."""
    signs = possible_signs(box.enclose(condition.term))
    if signs <= condition.signs or not signs & condition.signs:
        return signs
    g = use.smoothed(condition.term, box)
    if (sign := use.sign(g, box)) is not None:
        return {sign}
    return signs if (sign := use.sign(g, box, False)) is None else {sign, 0}


@rule_on_any_box
def vacuous(use: Premises, goal: Goal, condition: Condition) -> Iterable[Goal]:
    """A goal holds if no point of its box meets one of its conditions."""
    require(condition in goal.given, "the goal has no such condition")
    require(not signs_of(use, goal.box, condition) & condition.signs, "the condition may hold")
    return ()


@rule
def either(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """abs(u) is u or -u, max(u, v) is u or v, and u^v is |u|^v or -|u|^v."""
    options = branches(kernel)
    if kernel.op == "pow":
        size = power(absolute(kernel.args[0]), kernel.args[1])
        options = [size, -size]
    require(options, "the kernel has no branches")
    yield from (goal.about(functions.replace(goal.f, {kernel: option})) for option in options)


@rule
def greater(use: Premises, goal: Goal, kernel: Term, branch: Term) -> Iterator[Goal]:
    """abs or max is at least either branch, so a summand of positive weight can give way to one."""
    weight = dict(goal.f.summands()).get(kernel, fmpq(0))
    require(weight > 0, "the kernel is no summand of positive weight")
    require(branch in branches(kernel), "the kernel has no such branch")
    yield goal.about(goal.f + (branch - kernel) * weight)


@rule_on_any_box
def fraction(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """floor(u) is u, or u - t for some t in (0, 1)."""
    require(kernel.op == "floor", "the kernel is not a floor")
    u, t = kernel.args[0], variable(goal.box.fresh("t"))
    wider = goal.on(Box((*goal.box.ranges, Span(t.label, ZERO, ONE))))
    yield goal.about(functions.replace(goal.f, {kernel: u}))
    yield wider.about(functions.replace(goal.f, {kernel: u - t}))


def _side(use: Premises, goal: Goal, name: str, r: Term, inward: int) -> Goal:
    """The goal between r and one end of a variable's range, mapped onto a box."""
    box, span = goal.box, goal.box[name]
    if not r.names:
        return goal.on(box.changed(name, span.with_end(-inward, r)))
    t, end = variable(box.fresh(name)), span.end(inward)
    if end is not None:
        image, new = end + (r - end) * t, Span(t.label, ZERO, ONE)
    elif span.end(-inward) is ZERO:
        require(use.sign(r, box.changed(name)) == -inward, "the cut may lie outside the range")
        image, new = r * t, Span(t.label, ONE, None)
    else:
        image, new = r - t * inward, Span(t.label, ZERO, None)
    return goal.at({name: image}, box.changed(name, new))


@rule
def cut(use: Premises, goal: Goal, name: str, r: Term, smooth: bool) -> Iterator[Goal]:
    """A variable equals r, or lies between r and an end of its range. r is free of it.

    If f is `smooth`, then f >= 0 on both sides gives f >= 0 on the cut, by continuity.
    """
    use.require_defined(r, goal.box.changed(name))
    if smooth:
        require(not goal.strict and not goal.given, "continuity does not reach the cut")
        use.require_smooth(goal.f, goal.box)
    else:
        yield goal.at({name: r}, goal.box.changed(name))
    yield _side(use, goal, name, r, 1)
    yield _side(use, goal, name, r, -1)


@rule
def change(use: Premises, goal: Goal, name: str, image: Term, new: Span) -> Iterator[Goal]:
    """A variable can be written as a smooth `image` of a new one, if the limits of that image at
    the ends of the new range are the ends of the old. It takes every value between its limits.
    """
    require(new.name not in goal.box.names, "the new variable is in use")
    span, box = goal.box[name], goal.box.changed(name, new.interior)
    require(not (new.low and new.high) or constant_sign(new.high - new.low) == 1, "it is empty")
    use.require_smooth(image, box)
    for inward in (1, -1):
        reached, end = use.limit(image, box, new.name, inward), span.end(inward)
        is_end = isinstance(reached, Term) and end is not None and is_zero(reached - end)
        require(is_end or reached == -inward * inf, "the image may not cover the range")
    yield goal.at({name: image}, box)


def repeats(f: Term, name: str, period: Term) -> bool:
    """Whether a shift leaves the formula itself, and so also its domain, as it was."""
    moves: dict[Term, bool] = {}
    affine: dict[Term, bool] = {}
    for node in f.nodes:
        moves[node] = node.label == name or any(moves[arg] for arg in node.args)
        is_linear = node.op in ("var", "add") or [q for u, q in node.pairs() if moves[u]] == [1]
        affine[node] = not moves[node] or (is_linear and all(affine[u] for u in node.args))
        if moves[node] and node.op in ("sin", "cos") and affine[node.args[0]]:
            shifted = expand(substitute(node.args[0], {name: variable(name) + period}))
            turns = (shifted - expand(node.args[0])) / PI
            moves[node] = turns.op != "num" or not is_even(turns.value)
            affine[node] = not moves[node]
    return not moves[f]


@rule
def periodic(use: Premises, goal: Goal, name: str, period: Term) -> Iterator[Goal]:
    """A term with this period takes no value that it does not take on [0, period)."""
    require_constant(period)
    require(constant_sign(period) == 1, "the period is not positive")
    require(repeats(goal.f, name, period), "the term does not repeat")
    plain = replace(goal, given=())
    yield plain.at({name: ZERO}, goal.box.changed(name))
    yield plain.on(goal.box.changed(name, Span(name, ZERO, period)))
