"""Cuts an integral at its kinks, and finds its value, its bounds and whether it converges."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cmp_to_key, partial
from math import inf

from ...checker.algebra.calculus import derivative
from ...checker.algebra.functions import (
    Limit,
    absolute,
    branches,
    exp,
    log,
    rebuild,
    replace,
    substitute,
)
from ...checker.algebra.operators import Operator, bind, operators
from ...checker.algebra.polynomials import cancel, expand, factor
from ...checker.algebra.terms import ONE, ZERO, Term, variable
from ...checker.budget import StuckError
from ...checker.goals import NONNEGATIVE, POSITIVE, VANISHING, Goal, Step
from ...checker.laws import unfolded
from ...checker.rules.integrals import (
    Primitive,
    Stretch,
    integrable,
    primitive,
    stretches,
    tidy,
    trichotomy,
)
from ...checker.rules.operators import convergent, defined
from ..inquiry import Found
from ..shapes import linear_in, linear_roots, roots
from .antiderivatives import antiderivative, exponent, monomials
from .estimates import Approach, Covering, Suggestion


class Survey:
    """Answers on a goal's variables. It notes the terms in them whose sign could not be found."""

    def __init__(self, cover: Covering, goal: Goal) -> None:
        self.cover, self.goal, self.open = cover, goal, list[Term]()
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

    def kinks(self, f: Term, x: str) -> list[Term]:
        """The places, in order, at which abs, max or sign may switch."""
        switches = [u.args[0] - sum(u.args[1:]) for u in f.nodes if u.op in ("abs", "max", "sign")]
        found = dict.fromkeys(r for g in switches for r in branch_roots(as_exponentials(g, x), x))
        real = [
            r for r in found if all(self.sign(g.f, g.strict) > 0 for g in defined(r, self.goal))
        ]
        return sorted(real, key=cmp_to_key(lambda a, b: -1 if self.is_below(a, b) else 1))

    def cuts(self, kernel: Operator) -> tuple[Term, ...]:
        """The kinks inside the range of an integral, from its first end to its second."""
        way = 1 if self.is_below(*kernel.ends) else -1
        (low, high), kinks = kernel.ends[::way], self.kinks(kernel.body, kernel.bound)
        return tuple(
            r for r in kinks[::way] if not (self.is_below(r, low) or self.is_below(high, r))
        )

    def by_signs(self) -> Step | None:
        """Take apart the cases in which the last of those terms is positive, negative and 0."""
        bases = [u for f in self.open[-1:] for part, _ in factor(f)[1] for u, _ in part.factors()]
        for u in bases:
            if u.names and self.use.sign(u, self.goal.box) is None:
                zeros = [variable(x) - r for x in sorted(u.names)[:1] for r in roots(u, x)]
                u = zeros[0] if len(zeros) == 1 and not linear_roots(u, self.goal.box) else u
                side = self.use.sign(u, self.goal.box, False)
                is_apart = self.use.sign(absolute(u), self.goal.box)
                signs = frozenset({side} if side else {1, -1}) | (set() if is_apart else {0})
                if not any(
                    c.term in (u, -u) and c.signs in (POSITIVE, VANISHING) for c in self.goal.given
                ):
                    return self.cover.by(trichotomy, self.goal, term=u, signs=signs)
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


def as_exponentials(f: Term, x: str) -> Term:
    """f as it is where the base of each power with x is positive."""

    def step(node: Term, args: list[Term]) -> Term:
        is_power = node.op == "pow" and x in node.names
        return exp(args[1] * log(args[0])) if is_power else rebuild(node, args)

    return f.fold(step)


def branch_roots(g: Term, x: str) -> list[Term]:
    """Guesses at the roots of g, with each branch of its kinks."""
    for node in g.nodes:
        if x in node.names and (branches(node) or node.op == "sign"):
            return [
                r for branch in branches(node) for r in branch_roots(replace(g, {node: branch}), x)
            ]
    return roots(g, x)


def _euler(at: Stretch, m: Term) -> tuple[Term, Term, Term]:
    """A monomial as a multiple of a gamma or beta density, in a new variable u."""
    x, (low, high) = variable(at.x), at.ends
    sums = [
        u
        for u in m.nodes
        if u.op == "add" and len(parts := monomials(u, at.x)) == 2 and ONE in parts
    ]
    images = [(-exponent(m, at.x), "gamma")] + [(-u, "gamma") for u in m.nodes if u.op == "log"]
    images += (
        [((x - low) / (high - low), "beta")]
        if isinstance(low, Term) and isinstance(high, Term)
        else []
    )
    images += [
        (v, "beta")
        for u in sums
        for v in (monomials(u, at.x)[ONE] / u, u / monomials(u, at.x)[ONE])
    ]
    images += [(u**2, "beta") for u in m.nodes if u.op in ("sin", "cos")]
    for u, family in images:
        with suppress(StuckError):
            slope = derivative(u, at.x)
            rate = cancel(
                derivative(m / slope, at.x) / m * u * (1 - u if family == "beta" else ONE)
            )
            if at.x in (tilt := cancel(derivative(rate, at.x) / slope)).names:
                continue
            a = cancel(rate - tilt * u) + 1
            u, shapes = (u, [a, 1 - a - tilt + 1]) if family == "beta" else (-tilt * u, [a])
            law = bind(f"E[{family}]", at.x, ONE, *shapes)
            slope = derivative(u, at.x) * (at.sign(derivative(u, at.x)) or 0)
            c = cancel(tidy(at.smooth(m / slope / unfolded(law, ONE).at(u))))
            if at.x not in c.names:
                Primitive(ZERO, ((c, u, law),)).on(at)
                return c, u, law
    raise StuckError


def _exact(at: Stretch, body: Term) -> Primitive:
    f = at.smooth(body) if at.way else ZERO
    with suppress(StuckError):
        return Primitive(antiderivative(f, at.x))
    found, parts = ZERO, []
    for m, weight in monomials(f, at.x).items():
        try:
            c, u, law = _euler(at, m)
            parts.append((c * weight, u, law))
        except StuckError:
            found += antiderivative(m, at.x) * weight
    return Primitive(found, tuple(parts))


def _with_origin(kernel: Operator, cuts: tuple[Term, ...]) -> tuple[Term, ...]:
    return cuts or (ZERO,) * (set(kernel.ends) == {-inf, inf})


@surveying
def by_value(survey: Survey) -> Step | None:
    """Put its value in the place of an integral."""
    goal = survey.goal
    for kernel in operators(goal.f, *(c.term for c in goal.given)):
        found = survey.cuts(kernel) if kernel.op == "integral" else None
        for cuts in () if found is None else dict.fromkeys([found, _with_origin(kernel, found)]):
            parts = stretches(survey.use, goal, kernel, cuts)
            try:
                pieces = tuple(_exact(at, kernel.body) for at in parts)
            except StuckError:
                continue
            witness = {
                "kernel": kernel,
                "side": 1,
                "cuts": cuts,
                "pieces": pieces,
                "gap": VANISHING,
            }
            list(primitive(survey.use, goal, **witness))
            return survey.cover.by(primitive, goal, **witness)
    return None


def _gauges(at: Stretch, f: Term, inward: int, converges: bool) -> Iterator[Term]:
    """Powers of the distance y from an end, or of its reciprocal, and then the antiderivative."""
    x, (end, other) = variable(at.x), at.ends[::inward]
    y = (x - end) * inward if isinstance(end, Term) else ((other - x) * inward + 1) ** -1
    yield y if converges else log(y)
    with suppress(StuckError):
        [rate] = at.limits(cancel(derivative(f / derivative(y, at.x), at.x) * y / f), (inward,))
        if converges and isinstance(rate, Term):
            yield exp(log(y) * (rate + 1) / 2)
    yield antiderivative(f, at.x)


def _gauge(at: Stretch, body: Term, inward: int, converges: bool) -> Term:
    f = at.smooth(body)
    for gauge in _gauges(at, f, inward, converges):
        with suppress(StuckError):
            size, ratio = at.compared(f, gauge, inward)
            if isinstance(size, Term) == converges and (
                isinstance(ratio, Term) if converges else ratio is not ZERO
            ):
                return gauge
    raise StuckError


@surveying
def by_convergence(survey: Survey) -> Step | None:
    """Compare the integrand with a power at each end."""
    goal = survey.goal
    kernel, converges = convergent(goal, "integral"), goal.f.op == "converges"
    cuts = _with_origin(kernel, survey.cuts(kernel))
    ends = [(at, i) for at in stretches(survey.use, goal, kernel, cuts) for i in (1, -1)]
    if converges:
        gauges = [_gauge(at, kernel.body, i, True) if at.way else ZERO for at, i in ends]
        return survey.cover.by(integrable, goal, cuts=cuts, gauges=tuple(gauges))
    for k, (at, inward) in enumerate(ends):
        with suppress(StuckError):
            gauges = [ZERO] * len(ends)
            gauges[k] = _gauge(at, kernel.body, inward, False)
            return survey.cover.by(integrable, goal, cuts=cuts, gauges=tuple(gauges))
    return None


def _estimates(goal: Goal, kernel: Operator) -> Iterator[Primitive]:
    """Terms whose slopes may lie on one side of the integrand."""
    x, (low, high) = variable(kernel.bound), kernel.ends
    yield Primitive(ZERO)
    pair = linear_in(expand(goal.f), kernel)
    target = -pair[0] / pair[1] if pair else ZERO
    for end, side in ((low, -1), (high, 1)) if not operators(target) else ():
        for name in sorted(end.names & target.names) if isinstance(end, Term) else ():
            yield from (
                Primitive(substitute(target, {name: r}) * side) for r in roots(end - x, name)
            )
    if isinstance(low, Term) and isinstance(high, Term):
        if not operators(target):
            yield Primitive(x * target / (high - low))
        middle = (low + high) / 2
        with suppress(StuckError):  # the tangent in the middle, and the chord
            slope = substitute(derivative(kernel.body, x.label), {x.label: middle})
            yield Primitive(kernel.at(middle) * x + slope * (x - middle) ** 2 / 2)
            a, b = kernel.at(low), kernel.at(high)
            yield Primitive(a * x + (b - a) / (high - low) * (x - low) ** 2 / 2)


def suggestions(cover: Covering, goal: Goal, kernel: Operator) -> Iterator[Suggestion]:
    """Bounds on an integral that has no closed form, or too hard a one."""
    survey = Survey(cover, goal)
    [at] = stretches(survey.use, goal, kernel, ())
    for piece in _estimates(goal, kernel):
        with suppress(StuckError):
            slope, gain = piece.on(at)
            for side in (1, -1):
                for gap in [POSITIVE] * goal.strict + [NONNEGATIVE]:
                    if cover.search.is_plausible(at.about((kernel.body - slope) * side * at.way)):
                        witness = {"cuts": (), "pieces": (piece,), "gap": gap}
                        yield Suggestion(gain * at.way, (side,), primitive, witness)
