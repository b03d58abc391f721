"""Certified integrals, also up to an infinite or a singular end."""

import math
import signal
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from itertools import pairwise
from threading import current_thread, main_thread
from typing import Any

from flint import acb, arb, ctx

from ..errors import InputError
from .balls import ball

Edge = Fraction | float
Integrand = Callable[[acb, bool, Fraction], acb]

_MOST_DOUBLINGS = 17
_SAMPLES = 4


def integral(
    f: Integrand,
    edges: Sequence[Edge],
    *,
    rough: Callable[[Edge, Edge], arb] | None = None,
    singular: Collection[Fraction] = (),
    scale: Fraction | int = 1,
    bits: int | None = None,
) -> arb:
    """Enclose the integral of a real function from the first of the rising edges to the last.

    `f(z, analytic, near)` is an integrand for `acb.integral`, and must pass `analytic` on to
    every root, power and logarithm. `near` lies between the two edges now in hand, so that f can
    pick the formula that holds there.

    Towards an infinite edge or one in `singular`, the integral is taken in the logarithm of the
    distance, starting at `scale`. It stops when `rough(a, b)`, any enclosure of the integral over
    what is left, is negligible. The aim is `bits` correct bits, by default nearly the precision.

    >>> def inverse_root(z, analytic, near):
    ...     return z.rsqrt(analytic=analytic)
    >>> zero, one = Fraction(0), Fraction(1)
    >>> rough = lambda a, b: (2 * ball(b).sqrt()).union(0)
    >>> integral(inverse_root, [zero, one], rough=rough, singular=[zero]).str(10, radius=False)
    '2.000000000'
    """
    tolerance = arb((1, -(bits or ctx.prec - 8)))
    plain, walks = _plan(edges, singular, Fraction(scale))
    if walks and rough is None:
        raise InputError("an integral with an infinite or singular edge needs `rough`")

    # An absolute tolerance keeps Arb from resolving pieces that do not matter.
    spans = plain + [
        sorted((start, start + (start - origin) / 2 * way)) for origin, start, way in walks
    ]
    floor = sum((_floor(f, a, b, tolerance) for a, b in spans), arb(0)) / max(len(spans), 1)

    def over(g: Callable[[acb, bool], acb], a: arb, b: arb) -> arb:
        allowed = floor.max(tolerance * total.abs_lower()).mid()
        return quadrature(g, a, b, rel_tol=tolerance, abs_tol=allowed)

    total = arb(0)
    for a, b in plain:
        total += over(_near(f, (a + b) / 2), ball(a), ball(b))
    for origin, start, way in walks:
        reach = start - origin
        g = _in_log2(_near(f, start + reach / 2 * way), ball(origin), ball(reach), way)
        done, rest = 0, arb.nan()
        for doubling in range(_MOST_DOUBLINGS + 1):
            total += over(g, arb(done), arb(2**doubling))
            done = 2**doubling
            end = origin if way < 0 else math.copysign(math.inf, 1 if reach > 0 else -1)
            stop = origin + reach * Fraction(2) ** (way * done)
            before, rest = rest, rough(*sorted((stop, end))) if rough else arb.nan()
            # An accurate rest that has ceased to narrow is down to its own rounding.
            stalled = 2 * rest.rad() > before.rad() and 2 * rest.rel_accuracy_bits() > ctx.prec
            # Past the working precision, points near an origin other than 0 are all the same.
            blurred = ball(origin).overlaps(ball(origin) + ball(reach) * arb((1, -2 * done)))
            negligible = rest.rad() <= (tolerance * total.abs_lower()).max(total.rad())
            if negligible or stalled or (way < 0 and blurred) or not total.is_finite():
                break
        total += rest
    return total


def quadrature(g: Callable[[acb, bool], acb], a: arb, b: arb, **tolerances: Any) -> arb:
    """`acb.integral`, which would lose an exception or a Ctrl-C and carry on with a stale value."""
    raised: list[BaseException] = []

    def guarded(z: acb, analytic: bool) -> acb:
        try:
            return acb(0) if raised else g(z, analytic)
        except BaseException as error:
            raised.append(error)
            return acb(0)

    # A signal may also land just outside the `try`, so Ctrl-C is only noted for the while.
    usual = signal.default_int_handler
    deferred = current_thread() is main_thread() and signal.getsignal(signal.SIGINT) is usual
    if deferred:
        signal.signal(signal.SIGINT, lambda *_: raised.append(KeyboardInterrupt()))
    try:
        found = acb.integral(guarded, a, b, **tolerances)
    finally:
        if deferred:
            signal.signal(signal.SIGINT, usual)
    if raised:
        raise raised[0]
    return found.real


def _plan(
    edges: Sequence[Edge], singular: Collection[Fraction], scale: Fraction
) -> tuple[list[list[Fraction]], list[tuple[Fraction, Fraction, int]]]:
    """Plain intervals, and walks (origin, start, way): away from the origin if way is 1."""
    plain, walks = [], []
    for a, b in pairwise(edges):
        if not a < b:
            continue
        finite = [Fraction(x) for x in (a, b) if not (isinstance(x, float) and math.isinf(x))]
        step = min(scale, (finite[1] - finite[0]) / 2) if len(finite) == 2 else scale
        inner = []
        for edge, sign in ((a, -1), (b, 1)):
            if edge not in finite:
                origin = finite[0] if finite else Fraction(0)
                walks.append((origin, origin + sign * step, 1))
            elif edge in singular:
                walks.append((Fraction(edge), Fraction(edge) - sign * step, -1))
            else:
                inner.append(Fraction(edge))
                continue
            inner.append(walks[-1][1])
        if inner[0] < inner[1]:
            plain.append(inner)
    return plain, walks


def _near(f: Integrand, near: Fraction) -> Callable[[acb, bool], acb]:
    return lambda z, analytic: f(z, analytic, near)


def _in_log2(
    g: Callable[[acb, bool], acb], origin: arb, reach: arb, way: int
) -> Callable[[acb, bool], acb]:
    """Substitute x = origin + reach * 2^(way u)."""
    rate = arb.const_log2()

    def substituted(u: acb, analytic: bool) -> acb:
        growth = (way * rate * u).exp()
        return g(origin + reach * growth, analytic) * growth * (abs(reach) * rate)

    return substituted


def _floor(f: Integrand, a: Fraction, b: Fraction, tolerance: arb) -> arb:
    """An error too small to matter on [a, b], judged from a few values and their own rounding."""
    places = (a + (b - a) * Fraction(2 * i + 1, 2 * _SAMPLES) for i in range(_SAMPLES))
    values = [f(acb(ball(x)), False, (a + b) / 2).real for x in places]
    allowed = (tolerance * y.abs_lower() + y.rad() for y in values if y.is_finite())
    return sum(allowed, arb(0)) * ball((b - a) / _SAMPLES)
