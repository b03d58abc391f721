"""Integrals of an integrand against the density of one continuous law."""

import math
from fractions import Fraction
from itertools import pairwise
from typing import cast

import numpy as np
from flint import acb, arb

from ...errors import AccuracyError
from ...numerics.balls import ball, real_sqrt
from ...numerics.floats import Array, nearest
from ...numerics.integrals import Edge, integral
from ...numerics.panels import panel_nodes
from ..base import Continuous
from ..families.numeric import Numeric
from ..points import ZERO, Ends, Point, difference, exact_ends, placed
from .integrand import Integrand, float_sqrt

_GROWTH = 4
_MOST_SHELLS = 3000
_LEAST_MASS = arb((1, -20_000))  # a lighter tail is only bounded: Arb can take minutes over one
_SPARE_BITS = 10
_DOUBLE_BITS = 43
_HALVINGS = 2.0 ** -np.arange(1, 31)
ORDERS = (12, 18)  # of two Gauss rules, whose difference estimates the error


def density_integral(
    part: Continuous, lower: Point, upper: Point, integrand: Integrand, negligible: arb, aim: int
) -> arb:
    """The integral from `lower` to `upper`. An error as small as `negligible` is not pursued.

    It runs outwards from the bulk in shells of growing width, so that no peak is missed, and each
    shell gets only the digits that its mass can contribute. The whole gets nearly `aim` bits.
    """
    law = part.standard
    bits = aim - _SPARE_BITS if law.certified else _DOUBLE_BITS
    tolerance, (least, most), (middle, width) = arb((1, -bits)), law.support, law.frame

    def ends(x: Point) -> Ends:
        found = exact_ends(x if isinstance(x, float) else difference(x, part.loc))
        return placed(found, ZERO, 1 / part.scale)

    def rough(a: Edge, b: Edge) -> arb:
        if not a < b:
            return arb(0)
        return arb(0, (integrand.bound * law.continuous_moments(a, b, 0, 0)[0]).abs_upper())

    def near_pole(a: Edge, b: Edge) -> arb:
        values = g(ball(a).union(ball(b)), real_sqrt)
        return values * law.continuous_moments(a, b, 0, 0)[0] if values.is_finite() else rough(a, b)

    def shell(a: Fraction, b: Fraction, bits: int) -> arb:
        edges = [a, *(x for x in law.breaks if a < x < b), b]
        if not law.certified:
            return sum((_in_doubles(part, *ends, integrand) for ends in pairwise(edges)), arb(0))

        def f(z: acb, analytic: bool, near: Fraction) -> acb:
            value: acb = g(z, lambda y: y.sqrt(analytic=analytic))
            return value * law.family.ball_log_pdf(z, analytic, near).exp()

        poles = law.singularities
        return integral(f, edges, rough=near_pole, singular=poles, scale=width, bits=bits)

    (outer_low, low), (high, outer_high) = ends(lower), ends(upper)
    if not max(low, least) < min(high, most):
        return rough(outer_low, outer_high)
    total = rough(outer_low, low) + rough(high, outer_high)
    g = integrand.in_units(part.loc, part.scale)
    low, high = max(low, least), min(high, most)
    start = Fraction(min(max(middle, low), high))
    floor = negligible.max(integrand.bound * _LEAST_MASS)
    fronts, step = {-1: start, 1: start}, width
    for _ in range(_MOST_SHELLS):
        for way, front in list(fronts.items()):
            left = rough(front, high) if way > 0 else rough(low, front)
            allowed = floor.max(tolerance * total.abs_lower())
            if not left.rad() > allowed:
                total += left
                del fronts[way]
                continue
            fronts[way] = Fraction(min(max(start + way * step, low), high))
            matters = (left.rad() / allowed).log_base(2) if allowed > 0 else arb(bits)
            needed = min(bits, _SPARE_BITS + math.ceil(float(matters.min(bits))))
            total += shell(min(front, fronts[way]), max(front, fronts[way]), needed)
        if not fronts or not total.is_finite():
            return total
        step *= _GROWTH
    raise AccuracyError(f"the tail of {part.label} is too long to integrate")


def panel_edges(part: Continuous) -> Array:
    """Points between which an uncertified density is smooth, in its standard units."""
    if not isinstance(part.family, Numeric):
        return np.zeros(0)
    panels = part.family.table.panels
    return np.union1d(panels.low, panels.high)


def _density(law: Continuous, x: Array) -> Array:
    """An uncertified density, read from its panels where it has them: its formula may be slow."""
    table = cast(Numeric, law.family).table
    panels, i = table.panels, table.panels.find(x)
    found = panels.on(i, panels.nearest(i, x)) / float(table.moments(-math.inf, math.inf, 0, 0)[0])
    if (rest := (x < panels.low[i]) | (x > panels.high[i])).any():
        found[rest] = np.nan_to_num(law.pdf(x[rest]), posinf=0)
    return found


def _in_doubles(part: Continuous, start: Fraction, stop: Fraction, integrand: Integrand) -> arb:
    """For a density that has no balls, between two breaks. The radius is an error estimate."""
    law, g = part.standard, integrand.in_units(part.loc, part.scale, float)
    a, b, mass = nearest(start), nearest(stop), law.continuous_moments(start, stop, 0, 0)[0]
    graded = (b - a) * _HALVINGS
    edges = np.unique(np.clip([a, b, *(a + graded), *(b - graded), *panel_edges(part)], a, b))
    if len(edges) < 2:
        return arb(0, (integrand.bound * mass).abs_upper())
    estimates = []
    with np.errstate(all="ignore"):
        for order in ORDERS:
            x, weights = panel_nodes(edges, order)
            density = _density(law, x)
            masses, values = weights * density, g(x, float_sqrt)
            # Mass that the nodes miss lies at a pole, where the density is largest.
            missed = (float(mass) - masses.sum()) * values[density.argmax()]
            estimates.append(masses @ values + missed)
    doubt = float(mass.rad() / mass.mid()) if mass > 0 else 1.0
    error = abs(estimates[1] - estimates[0]) + (doubt + 1e-14) * (masses @ np.abs(values))
    return arb(float(estimates[1]), float(error))
