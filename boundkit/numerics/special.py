"""Gamma functions in balls. The incomplete ones need a > 0 and z >= 0."""

from math import factorial

from flint import arb, ctx

_LARGE_SHAPE = 30


def _is_far(a: arb, z: arb) -> bool:
    return bool(z > 4 * (a + ctx.prec))


def gamma_upper(a: arb, z: arb) -> arb:
    """The integral of x^(a - 1) exp(-x) from z to infinity."""
    if z.is_zero():
        return a.gamma()
    if _is_far(a, z):  # Arb would retry at rising precision, in vain if z is inexact
        return (-z).exp() * z**a * z.hypgeom_u(1, 1 + a)
    return z.gamma_upper(a)


def gamma_lower(a: arb, z: arb) -> arb:
    """The same from 0 to z. Arb's is slow and inaccurate near the mode of a large shape."""
    if not (a > _LARGE_SHAPE or _is_far(a, z)):
        return z.gamma_lower(a)
    if not z < a:
        return a.gamma() - gamma_upper(a, z)
    # The ratio of the terms, z / (a + k), falls, so a geometric series bounds the remainder.
    term, series, k, small = arb(1), arb(1), 0, arb((1, -ctx.prec))
    while term > small:
        k += 1
        term *= z / (a + k)
        series += term
    return z**a * (-z).exp() / a * (series + arb(0, term * z / (a + k + 1 - z)))


def polygamma(order: int, x: arb) -> arb:
    """The derivative of digamma of this order, for x > 0."""
    if not x > 0:
        return arb.nan()
    return arb(order + 1).zeta(x) * factorial(order) * (-1) ** (order + 1) if order else x.digamma()
