"""Puts its value in the place of a limit, in as many cases as the parameters call for."""

from collections.abc import Iterable, Iterator

from ...checker.algebra.operators import Operator, operators
from ...checker.algebra.polynomials import factor
from ...checker.algebra.terms import ONE, Term
from ...checker.budget import StuckError
from ...checker.goals import Box, Goal, Step
from ...checker.rules.extrema import asymptotic, trichotomy
from ..inquiry import Found, Inquiry
from .estimates import Covering

_MAX_CONDITIONS = 8


def of_kinds(goal: Goal, *kinds: str) -> Iterator[tuple[Operator, Operator]]:
    """Each kernel that is such an operator or states its convergence, with that operator."""
    for kernel in operators(goal.f, *(c.term for c in goal.given)):
        inner = kernel.body if kernel.op == "converges" else kernel
        if isinstance(inner, Operator) and inner.op in kinds:
            yield kernel, inner


def noting(cover: Covering, unsigned: list[Term]) -> Inquiry:
    """An inquiry that lists the terms whose sign it could not find."""
    use = cover.search.inquiry(max(cover.depth, 1))
    find = use.find

    def noted(f: Term, box: Box, *others: object) -> Found | None:
        found = find(f, box, *others)  # type: ignore[arg-type]
        unsigned.extend([f] * (found is None))
        return found

    use.find = noted
    return use


def by_signs(cover: Covering, goal: Goal, terms: Iterable[Term]) -> Step | None:
    """Take cases by the first factor of these terms whose sign is not known."""
    plain = tuple(c for c in goal.given if not operators(c.term))
    use = cover.search.inquiry(cover.depth).under(plain)
    settled = {g for c in plain if c.signs != {0, 1} for g in (c.term, -c.term)}
    for g in terms if len(plain) < _MAX_CONDITIONS else ():
        for part, _ in factor(g)[1]:
            if part.names and part not in settled and use.sign(part, goal.box) is None:
                return cover.by(trichotomy, goal, term=part)
    return None


def by_limits(cover: Covering, goal: Goal) -> Step | None:
    """Each sign that the expansion of a limit depends on must be the same throughout."""
    for kernel, _ in of_kinds(goal, "limit", "near"):
        use = noting(cover, unsigned := list[Term]())
        try:
            parts = list(asymptotic(use, goal, kernel))
        except StuckError:
            return cover.of(goal.about(-ONE)) or by_signs(cover, goal, reversed(unsigned))
        steps = [step for part in parts if (step := cover.of(part))]
        is_proved = len(steps) == len(parts)
        return use.step(asymptotic, goal, {"kernel": kernel}, steps) if is_proved else None
    return None
