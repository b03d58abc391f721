"""Polynomials that have no negative coefficient after a change of variables."""

from itertools import permutations
from math import comb, prod

from flint import fmpq, fmpq_mpoly

from ..algebra.polynomials import Ring, times
from ..algebra.terms import Term, is_even
from ..analysis.rationals import rational
from ..budget import StuckError, tick
from ..goals import Box, Goal
from ..search import Search
from ..steps import Step, notable

_MAX_COEFFICIENTS = 4000
_MAX_SHIFT_BITS = 20_000


def _is_open_map(term: Term) -> bool:
    """Whether a smooth term certainly has no local extremum, so stays inside its enclosure."""
    if term.function and term.function.trend:
        return _is_open_map(term.args[0])
    moving = [(arg, q) for arg, q in zip(term.args, term.weights, strict=False) if arg.names]
    if term.op == "add":
        apart = sum(len(arg.names) for arg, _ in moving) == len(term.names)
        return apart and any(_is_open_map(arg) for arg, _ in moving)
    if term.op == "mul" and len(term.args) == len(moving) == 1:
        return not is_even(moving[0][1]) and _is_open_map(moving[0][0])
    return term.op == "var"


def _polynomial(f: Term) -> tuple[Ring, fmpq_mpoly]:
    """f in its kernels. It is stuck if it has a denominator."""
    ring = Ring(f)
    top, bottom = ring.quotient(f)
    if not bottom.is_constant():
        raise StuckError
    return ring, top / bottom


def _bounds(box: Box, kernel: Term) -> tuple[fmpq | None, ...]:
    if kernel.op == "var":
        return box[kernel.label].rational_ends(-1)
    return tuple(rational(x) if x.is_finite() else None for x in box.enclose(kernel))


def _onto_orthant(p: fmpq_mpoly, i: int, low: fmpq | None, high: fmpq | None) -> fmpq_mpoly:
    """A polynomial that has on t > 0 the signs that p has between the bounds of generator i."""
    context = p.context()
    generators = list(context.gens())
    t = generators[i]

    def put(q: fmpq_mpoly, image: fmpq_mpoly) -> fmpq_mpoly:
        return q.compose(*generators[:i], image, *generators[i + 1 :])

    if low is None:
        assert high is not None  # the caller needs one bound
        return put(p, high - t)
    if high is None:
        return put(p, low + t)
    p, degree = put(p, low + (high - low) * t), p.degrees()[i]
    mirrored = {(*m[:i], degree - m[i], *m[i + 1 :]): c for m, c in p.terms()}
    return put(context.from_dict(mirrored), 1 + t)


def by_coefficients(search: Search, goal: Goal, depth: int) -> Step | None:
    """A polynomial whose Bernstein coefficients, over the ranges of its kernels, are all >= 0."""
    ring, p = _polynomial(goal.f)
    degrees = p.degrees()
    if p.is_zero() or prod(d + 1 for d in degrees) > _MAX_COEFFICIENTS:
        return None
    for i, kernel in enumerate(ring.kernels):
        if degrees[i]:
            bounds = _bounds(goal.box, kernel)
            bits = [end.height_bits() for end in bounds if end is not None]
            if not bits or max(bits) * degrees[i] > _MAX_SHIFT_BITS:
                return None
            if goal.strict and not _is_open_map(kernel):
                return None
            p = _onto_orthant(p, i, *bounds)
    if any(c < 0 for c in p.coeffs()):
        return None
    sentence = (
        "{}: in the distances of {} from the ends of their ranges, no coefficient is negative."
    )
    used = [kernel for kernel, d in zip(ring.kernels, degrees, strict=False) if d]
    return Step(sentence, goal, ", ".join(map(str, used)), routine=max(degrees) <= 1)


def by_ordering(search: Search, goal: Goal, depth: int) -> Step | None:
    """For each order of variables with one lower end, write each as the last plus a gap."""
    low, *others = {span.low for span in goal.box.ranges}
    if goal.strict or others or low is None or low.op != "num" or low.value.height_bits() > 99:
        return None
    ring, p = _polynomial(goal.f)
    if (count := len(ring.kernels)) > 4 or any(kernel.op != "var" for kernel in ring.kernels):
        return None
    if comb(p.total_degree() + count + 1, count) > _MAX_COEFFICIENTS:
        return None
    *gaps, spare = ring.context.gens()
    for order in permutations(range(count)):
        tick()
        images = (sum(gaps[:place], gaps[place]) + low.value for place in order)
        if any(c < 0 for c in p.compose(*images, spare).coeffs()):
            return None
    sentence = "{}: in each order of the variables, and in their gaps, no coefficient is negative."
    return Step(sentence, goal)


def by_discriminant(search: Search, goal: Goal, depth: int) -> Step | None:
    """a·k² + b·k + c >= 0 for any k at all, if a > 0 and 4ac >= b²."""
    ring, p = _polynomial(goal.f)
    for i, kernel in enumerate(ring.kernels):
        if p.degrees()[i] != 2 or not kernel.names:
            continue
        slope = p.derivative(i)
        a, b, c = (q.subs({i: 0}) for q in (slope.derivative(i) / 2, slope, p))
        lead, spare = ring.term(a), ring.term(4 * times(a, c) - times(b, b))
        if spare.size > 4 * goal.f.size or kernel in spare.nodes:
            continue
        if steps := search.prove_all([goal.about(lead, True), goal.about(spare)], 0):
            sentence = "{}: as a quadratic in {}, it opens upwards and does not cross 0."
            return Step(sentence, goal, kernel, after=[*notable(steps[:1]), steps[1]])
    return None
