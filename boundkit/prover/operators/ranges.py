"""Shifts and cuts the ranges of sums and integrals until they agree, and then adds them up."""

from itertools import combinations

from ...checker.algebra.operators import Operator, operators
from ...checker.algebra.polynomials import expand
from ...checker.algebra.terms import ZERO, Term, number, variable
from ...checker.goals import Goal, Step
from ...checker.rules.operators import linearity, split, termwise
from ...checker.rules.sums import empty, reindexed
from ..shapes import linear_in
from .estimates import Covering, facing
from .hypergeometric import simplified


def by_emptiness(cover: Covering, goal: Goal) -> Step | None:
    """Set apart the case in which the ends are in reverse order."""
    for kernel in (kernel for kernel in operators(goal.f) if kernel.op in ("sum", "prod")):
        low, high = kernel.ends
        count = high - low + 1 if isinstance(low, Term) and isinstance(high, Term) else ZERO
        if not cover.search.is_plausible(goal.about(count, False)):
            return cover.by(empty, goal, kernel=kernel)
    return None


def by_sign(cover: Covering, goal: Goal) -> Step | None:
    """The sign of a sum or an integral is cheaper than its value, and may be enough."""
    for kernel in operators(goal.f):
        side, scaled = facing(goal, kernel) if kernel.op in ("sum", "integral") else (0, goal)
        if side and (step := cover.by(termwise, scaled, kernel=kernel, side=side)):
            return step
    return None


def _alignment(goal: Goal, first: Operator, second: Operator) -> tuple[int, Term]:
    """The direction and the shift that make the terms of a second sum most like the first."""
    k, (a, b), (c, d) = variable(goal.box.fresh("k")), first.ends, second.ends
    gaps = [y - x for x, y in ((a, c), (b, d)) if isinstance(x, Term) and isinstance(y, Term)]
    options = [(1, shift) for shift in (ZERO, *gaps, *map(number, (1, -1, 2, -2)))]
    if len(gaps) == 2:
        options = [(1, gaps[0])] if gaps[0] is gaps[1] else options
        options += [(-1, a + d)] if isinstance(a, Term) and isinstance(d, Term) else []

    def unlikeness(option: tuple[int, Term]) -> int:
        ratio = simplified(first.at(k) / second.at(option[1] + k * option[0]), goal.box, k)
        return ratio.size * (k.label in ratio.names)

    return min(options, key=unlikeness)


def by_merging(cover: Covering, goal: Goal) -> Step | None:
    """Of two operators in which f is linear, take those whose ranges agree best."""
    kernels = [each for each in operators(goal.f) if each.op in ("sum", "integral")]
    pairs = [(a, b) for a, b in combinations(kernels, 2) if a.op == b.op]
    pairs.sort(
        key=lambda pair: sum(x != y for x, y in zip(pair[0].ends, pair[1].ends, strict=True))
    )
    for first, second in pairs[:1]:
        one = linear_in(expand(goal.f), first)
        if not one or not (two := linear_in(one[0], second)) or second in one[1].nodes:
            return None
        if first.body is second.body and one[1] is two[1]:  # nothing would cancel
            return None
        side, shift = _alignment(goal, first, second) if first.op == "sum" else (1, ZERO)
        if (side, shift) != (1, ZERO):
            return cover.by(reindexed, goal, kernel=second, side=side, shift=shift)
        if first.ends == second.ends:
            return cover.by(linearity, goal, rest=two[0], parts=((one[1], first), (two[1], second)))
        place = int(first.ends[0] == second.ends[0])
        for longer, other in ((first, second), (second, first)):
            if isinstance(end := other.ends[place], Term):
                at = end + 1 if place and first.op == "sum" else end
                if step := cover.by(split, goal, kernel=longer, at=at):
                    return step
    return None
