"""Where the body of an operator has kinks, and the cases on which their order depends."""

from collections.abc import Callable
from contextlib import suppress
from functools import cmp_to_key, partial
from itertools import pairwise
from math import inf

from ...checker.algebra import functions
from ...checker.algebra.functions import Limit, absolute, branches, floor, substitute
from ...checker.algebra.operators import Operator
from ...checker.algebra.polynomials import factor
from ...checker.algebra.terms import ONE, ZERO, Term, variable
from ...checker.analysis.quadrature import as_exponentials
from ...checker.budget import StuckError
from ...checker.facts import slope
from ...checker.goals import POSITIVE, VANISHING, Goal, Step
from ...checker.rules.integrals import replaced, trichotomy
from ...checker.rules.operators import defined, split
from ...checker.rules.ties import is_integer
from ..inquiry import Found
from ..shapes import linear_roots, roots
from .estimates import Approach, Covering, kernels_of

_ROUGH = ("abs", "max", "sign")


class Survey:
    """Answers on a goal's variables. It notes the terms in them whose sign could not be found."""

    def __init__(self, cover: Covering, goal: Goal) -> None:
        self.cover, self.goal, self.open = cover, goal, list[Term]()
        self.kernels = kernels_of(goal)
        self.use = cover.search.inquiry(cover.depth).under(goal.given)
        self.use.find = partial(self._noting, self.use.find)

    def _noting(self, find: Callable[..., Found | None], f: Term, *rest: object) -> Found | None:
        if (found := find(f, *rest)) is None and f.names <= self.goal.names:
            self.open.append(f)
        return found

    def sign(self, f: Term, strict: bool = True) -> int:
        """The sign of a term."""
        if (found := self.use.sign(f, self.goal.box, strict)) is None:
            raise StuckError
        return found

    def is_below(self, a: Limit, b: Limit) -> bool:
        """Whether a <= b, and otherwise a >= b."""
        if isinstance(a, Term) and isinstance(b, Term):
            return self.sign(b - a, False) >= 0
        return a == -inf or b == inf

    def _order(self, a: Term, b: Term) -> int:
        return -1 if self.is_below(a, b) else 1

    def _is_real(self, r: Term) -> bool:
        needs = (g for g in defined(r, self.goal) if g.f.op != "abs")
        return all(self.sign(g.f, g.strict) > 0 for g in needs)

    def kinks(self, f: Term, x: str) -> list[Term]:
        """The real ones of `kink_places`, in order."""
        return sorted(filter(self._is_real, kink_places(f, x)), key=cmp_to_key(self._order))

    def cuts(self, kernel: Operator) -> tuple[Term, ...]:
        """The kinks inside the range of an integral, from its first end to its second."""
        way = 1 if self.is_below(*kernel.ends) else -1
        (low, high), kinks = kernel.ends[::way], self.kinks(kernel.body, kernel.bound)[::way]
        return tuple(r for r in kinks if not (self.is_below(r, low) or self.is_below(high, r)))

    def by_signs(self) -> Step | None:
        """Take apart the cases in which the last of those terms is positive, negative and 0."""
        box, parts = self.goal.box, [part for f in self.open[-1:] for part, _ in factor(f)[1]]
        known = {absolute(c.term) for c in self.goal.given if c.signs in (POSITIVE, VANISHING)}
        for u in (u for part in parts for u, _ in part.factors() if not self.use.sign(u, box)):
            zeros = [variable(x) - r for x in sorted(u.names)[:1] for r in roots(u, x)]
            u = zeros[0] if len(zeros) == 1 and not linear_roots(u, box) else u
            if absolute(u) not in known:
                signs = {side} if (side := self.use.sign(u, box, False)) else {1, -1}
                signs |= set() if self.use.sign(absolute(u), box) else {0}
                return self.cover.by(trichotomy, self.goal, term=u, signs=frozenset(signs))
        return None


def surveying(approach: Callable[[Survey], Step | None]) -> Approach:
    """If an approach is stuck for want of a sign, try it again in each case."""

    def in_cases(cover: Covering, goal: Goal) -> Step | None:
        survey = Survey(cover, goal)
        try:
            return approach(survey)
        except StuckError:
            return survey.by_signs()

    return in_cases


def kink_places(f: Term, x: str) -> list[Term]:
    """Guesses at where abs, max or sign may switch, or the base of a power is 0."""
    terms = [u.args[0] - sum(u.args[1:]) for u in f.nodes if u.op in _ROUGH]
    terms += [u.args[0] for u in f.nodes if u.op == "pow" and u.args[0].op in ("var", "add")]
    return list(dict.fromkeys(r for g in terms for r in branch_roots(as_exponentials(g, x), x)))


def switches(f: Term) -> list[Term]:
    """The terms at whose zeros f passes from one branch to another."""
    return [a - b for u in f.nodes for a, b in pairwise(branches(u))]


def turning_points(f: Term, x: str) -> list[Term]:
    """Guesses at the kinks of f, and at the places where it has no slope."""
    terms = switches(f)
    with suppress(StuckError):
        terms.append(slope(f, x))
    return sorted({r for g in terms for r in branch_roots(g, x)}, key=lambda r: r.rank)


def branch_roots(g: Term, x: str) -> list[Term]:
    """Guesses at the roots of g, with each branch of its kinks."""
    for node in (node for node in g.nodes if x in node.names and node.op in _ROUGH):
        options = (functions.replace(g, {node: branch}) for branch in branches(node))
        return [r for option in options for r in branch_roots(option, x)]
    return roots(g, x)


@surveying
def by_cutting(survey: Survey) -> Step | None:
    """Put a branch in the place of abs, max or sign in a sum, or else cut the sum at the kink."""
    cover, goal = survey.cover, survey.goal
    for kernel in (kernel for kernel in survey.kernels if kernel.op == "sum"):
        x, (low, high) = kernel.bound, kernel.ends
        rough = [u for u in kernel.body.nodes if u.op in _ROUGH and x in u.names]
        for part in rough[-1:]:
            for image in [ZERO, ONE, -ONE] if rough[0].op == "sign" else branches(part):
                if step := cover.by(replaced, goal, kernel=kernel, part=part, image=image):
                    return step
            for r in survey.kinks(part, x):
                here, after = (substitute(part, {x: r + k}) for k in (0, 1))
                joins = survey.use.smoothed(here - after, goal.box) is ZERO
                down = -floor(-r) - 1 if joins else floor(r)
                down = r - joins if is_integer(r, goal.box) else down
                if not (survey.is_below(down + 1, low) or survey.is_below(high, down)):
                    return cover.by(split, goal, kernel=kernel, at=down + 1)
    return None
