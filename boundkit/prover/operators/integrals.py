"""Finds the value of an integral, bounds on it, and whether it converges."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import Any

from ...checker.algebra.calculus import derivative
from ...checker.algebra.functions import HALF, Limit, exp, log, substitute
from ...checker.algebra.operators import Operator, bind, operators
from ...checker.algebra.polynomials import cancel, expand
from ...checker.algebra.terms import ONE, ZERO, Term, variable
from ...checker.budget import StuckError
from ...checker.goals import NONNEGATIVE, POSITIVE, VANISHING, Goal, Step
from ...checker.laws import unfolded
from ...checker.rules.integrals import Primitive, Stretch, integrable, primitive, stretches, tidy
from ...checker.rules.operators import convergent
from ..shapes import linear_in, roots
from .antiderivatives import antiderivative, exponent, monomials
from .estimates import Covering, Suggestion
from .kinks import Survey, surveying


def _images(at: Stretch, m: Term) -> Iterator[tuple[Term, str]]:
    """Terms that may run over the support of a gamma or a beta law."""
    yield -exponent(m, at.x), "gamma"
    yield _affine(at, (ZERO, ONE)), "beta"
    for u in (u for u in m.nodes if at.x in u.names):
        if u.op == "add" and (c := monomials(u, at.x).get(ONE)):
            yield from ((c / u, "beta"), (u / c, "beta"))
        elif u.op == "log":
            yield -u, "gamma"


def _affine(at: Stretch, ends: tuple[Limit, ...]) -> Term:
    """A map of one range onto another: for two half-lines, a shift."""
    x, pairs = variable(at.x), zip(at.ends, ends, strict=True)
    fixed = [(a, b) for a, b in pairs if isinstance(a, Term) and isinstance(b, Term)]
    (a, b), (c, d) = (fixed or [(ZERO, ZERO)])[0], (fixed or [(ZERO, ZERO)])[-1]
    return b + (x - a) * (ONE if a is c else (d - b) / (c - a))


def _euler(at: Stretch, m: Term) -> tuple[Term, Term, Term]:
    """A monomial as a multiple of a gamma or beta density, in a new variable u."""
    for u, family in _images(at, m):
        with suppress(StuckError):
            slope, room = derivative(u, at.x), 1 - u if family == "beta" else ONE
            rate = cancel(derivative(m / slope, at.x) / m * u * room)
            if at.x in (tilt := cancel(derivative(rate, at.x) / slope)).names:
                continue
            a = cancel(rate - tilt * u) + 1
            u, shapes = (u, [a, 2 - a - tilt]) if family == "beta" else (-tilt * u, [a])
            law = bind(f"E[{family}]", at.x, ONE, *shapes)
            slope = derivative(u, at.x) * (at.sign(derivative(u, at.x)) or 0)
            c = cancel(tidy(at.smooth(m / slope / unfolded(law, ONE).at(u))))
            if at.x not in c.names:
                Primitive(ZERO, ((c, u, law),)).on(at)
                return c, u, law
    raise StuckError


def _exact(at: Stretch, kernel: Operator) -> Primitive:
    found, parts = ZERO, []
    for m, weight in monomials(at.smooth(kernel.body) if at.way else ZERO, at.x).items():
        try:
            c, u, law = _euler(at, m)
            parts.append((c * weight, u, law))
        except StuckError:
            found += antiderivative(m, at.x) * weight
    return Primitive(found, tuple(parts))


def _with_origin(kernel: Operator, cuts: tuple[Term, ...]) -> tuple[Term, ...]:
    return cuts or (ZERO,) * (set(kernel.ends) == {-inf, inf})


def closed_form(survey: Survey, kernel: Operator) -> dict[str, Any]:
    """The witness by which the rule `primitive` gives the value of an integral."""
    kinks = survey.cuts(kernel)
    for cuts in dict.fromkeys([kinks, _with_origin(kernel, kinks)]):
        with suppress(StuckError):
            parts = stretches(survey.use, survey.goal, kernel, cuts)
            pieces = tuple(_exact(at, kernel) for at in parts)
            return {"kernel": kernel, "side": 1, "cuts": cuts, "pieces": pieces, "gap": VANISHING}
    raise StuckError


@surveying
def by_value(survey: Survey) -> Step | None:
    """Put its value in the place of an integral."""
    for kernel in (kernel for kernel in survey.kernels if kernel.op == "integral"):
        with suppress(StuckError):
            witness = closed_form(survey, kernel)
            if not (step := survey.cover.by(primitive, survey.goal, **witness)):
                list(primitive(survey.use, survey.goal, **witness))  # to note a sign that it lacks
            return step
    raise StuckError


def _gauges(at: Stretch, f: Term, inward: int, converges: bool) -> Iterator[Term]:
    """Powers of the distance y from an end, or of its reciprocal, and then the antiderivative."""
    x, (end, other) = variable(at.x), at.ends[::inward]
    start = other if isinstance(other, Term) else ZERO
    y = (x - end) * inward if isinstance(end, Term) else ((start - x) * inward + 1) ** -1
    yield from (y, y**HALF) if converges else [log(y)]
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
            is_near = isinstance(ratio, Term) if converges else ratio is not ZERO
            if is_near and isinstance(size, Term) == converges:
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


def _estimates(at: Stretch, kernel: Operator) -> Iterator[Primitive]:
    """Terms whose slopes may lie on one side of the integrand, such as the claim's other side."""
    x, (low, high) = variable(at.x), at.ends
    yield Primitive(ZERO)
    pair = linear_in(expand(at.goal.f), kernel)
    target = -pair[0] / pair[1] * at.way if pair else ZERO
    for other in operators(target):
        if other.op == "integral" and (both := linear_in(expand(target), other)):
            yield Primitive(ZERO, ((both[1], _affine(at, other.ends), other),))
    for end, side in ((low, -1), (high, 1)):
        if isinstance(end, Term):
            inverses = ({v: r} for v in sorted(end.names & target.names) for r in roots(end - x, v))
            yield from (Primitive(substitute(target, each) * side) for each in inverses)
    if isinstance(low, Term) and isinstance(high, Term):
        yield Primitive(x * target / (high - low))
        middle = (low + high) / 2
        with suppress(StuckError):  # the tangent in the middle, and the chord
            slope = substitute(derivative(kernel.body, x.label), {x.label: middle})
            yield Primitive(kernel.at(middle) * x + slope * (x - middle) ** 2 / 2)
            a, b = kernel.at(low), kernel.at(high)
            yield Primitive(a * x + (b - a) / (high - low) * (x - low) ** 2 / 2)


def suggestions(cover: Covering, goal: Goal, kernel: Operator) -> Iterator[Suggestion]:
    """Bounds on an integral that has no closed form, or too hard a one."""
    [at] = stretches(Survey(cover, goal).use, goal, kernel, ())
    for piece in _estimates(at, kernel):
        with suppress(StuckError):
            slope, gain = piece.on(at)
            for side in (1, -1):
                for gap in [POSITIVE] * goal.strict + [NONNEGATIVE]:
                    if cover.search.is_plausible(at.about((kernel.body - slope) * side * at.way)):
                        witness = {"cuts": (), "pieces": (piece,), "gap": gap}
                        yield Suggestion(gain * at.way, (side,), primitive, witness)
