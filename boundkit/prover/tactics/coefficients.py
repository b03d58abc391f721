"""Polynomials that have no negative coefficient after a change of variables."""

from ...checker.algebra.terms import normalised
from ...checker.goals import Goal, Step
from ...checker.rules.algebra import coefficients, discriminant, ordering, polynomial, quadratic
from ..search import Search


def by_coefficients(search: Search, goal: Goal, depth: int) -> Step | None:
    """Bernstein coefficients, over the ranges of the kernels."""
    return search.by(coefficients, goal, depth)


def by_ordering(search: Search, goal: Goal, depth: int) -> Step | None:
    """For each order of variables with one lower end, write each as the last plus a gap."""
    low = goal.box.ranges[0].low
    return None if low is None else search.by(ordering, goal, depth, least=low.value)


def by_discriminant(search: Search, goal: Goal, depth: int) -> Step | None:
    """Read the term as a quadratic in one kernel, if that leaves a simpler goal."""
    if any(q.height_bits() > 64 for _, q in goal.f.summands()):  # each use squares the scale
        goal = goal.about(normalised(goal.f))
    ring, p = polynomial(goal.f)
    for i, kernel in enumerate(ring.kernels):
        if p.degrees()[i] != 2 or not kernel.names:
            continue
        _, spare = quadratic(ring, p, i)
        is_simpler = spare.size <= 4 * max(goal.f.size, len(p)) and kernel not in spare.nodes
        if is_simpler and (step := search.by(discriminant, goal, 0, kernel=kernel)):
            return step
    return None
