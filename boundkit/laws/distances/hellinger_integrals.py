"""The Hellinger integral of two densities that have no closed form together."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
from flint import acb, arb, ctx

from ...errors import InputError
from ...numerics.balls import ball, real_sqrt
from ...numerics.floats import Array, nearest
from ...numerics.integrals import Edge, integral
from ...numerics.panels import panel_nodes
from ...precision import workprec
from ..base import Continuous, Law
from ..points import Ends, exact_ends, surely_ordered
from ..reweighted.integrals import ORDERS, panel_edges
from ..reweighted.law import Reweighted

Root = Callable[[acb, bool], acb]

_GROWTH = 4
_APART = 100  # widths, past which two densities may share too little to be worth integrating
_FARTHEST = 10**301
_MOST_EDGES = 20_000
_LEVELS = 1 / (1 + np.exp(np.arange(0, 100, 0.5)))
_HALVINGS = 2.0 ** -np.arange(400)
_CLOSEST = 2.0**-44  # to a break, as a share of its size


def named_parts(p: Law) -> list[Continuous]:
    """The continuous laws from which a density is built."""
    return named_parts(p.base) if isinstance(p, Reweighted) else [part for _, part in p.components]


def _cuts(p: Law) -> list[Ends]:
    """Short intervals that hold the points where a weight changes its formula."""
    if not isinstance(p, Reweighted):
        return []
    return [*map(exact_ends, p.summary().weight.cuts), *_cuts(p.base)]


def intervals(points: set[Fraction]) -> list[Ends]:
    """The intervals into which some points cut the line."""
    edges: list[Edge] = [-math.inf, *sorted(points), math.inf]
    return list(pairwise(edges))


def _masses(p: Law, q: Law, a: Edge, b: Edge) -> list[arb]:
    return [x.continuous_moments(a, b, 0, 0)[0] for x in (p, q)]


def affinity_in_balls(p: Law, q: Law) -> arb:
    """The integral of sqrt(f g), certified."""
    parts = named_parts(p) + named_parts(q)
    middles, widths = zip(*(part.frame for part in parts), strict=True)
    extent = max(middles) - min(middles) + max(widths)
    if extent > _FARTHEST * min(widths):
        raise InputError(
            "these densities differ in place or width by over 1e300 times the narrowest"
        )
    ladder: set[Fraction] = set()
    for middle, width in zip(middles, widths, strict=True):
        while width <= _GROWTH * extent and len(ladder) <= _MOST_EDGES:
            ladder |= {middle - width, middle + width}
            width *= _GROWTH
    marks = ladder | {x for part in parts for x in part.breaks}
    if len(marks) > _MOST_EDGES:
        raise InputError(f"these densities need over {_MOST_EDGES} pieces to be integrated")
    singular = {x for part in parts for x in part.singularities}

    @cache
    def roots(near: Fraction) -> list[Root | None]:
        return [_root(p, near), _root(q, near)]

    def product(z: acb, analytic: bool, near: Fraction) -> acb:
        f, g = roots(near)
        return f(z, analytic) * g(z, analytic) if f and g else acb(0)

    def rough(a: Edge, b: Edge) -> arb:
        return real_sqrt(math.prod(_masses(p, q, a, b), start=arb(1))).union(0) if a < b else arb(0)

    far = math.floor(max(map(abs, middles)) / min(widths)).bit_length()
    bits, total = ctx.prec - 8, arb(0)
    with workprec(ctx.prec + far):
        if extent > _APART * max(widths):
            bound = sum((rough(*ends) for ends in intervals(ladder)), arb(0))
            if bound < arb("1e-2000"):
                return bound
        low, high = (f(x.support[i] for x in (p, q)) for i, f in enumerate((max, min)))
        for start, stop in [*sorted(_cuts(p) + _cuts(q)), (high, high)]:
            start, stop = (min(max(x, low), high) for x in (start, stop))
            edges = [low, *sorted(x for x in marks if low < x < start), start]
            if low < start:
                total += integral(
                    product, edges, rough=rough, singular=singular, scale=extent, bits=bits
                )
            total, low = total + rough(start, stop), stop
    return total


def _root(p: Law, near: Fraction) -> Root | None:
    """The square root of the density, by the formula that holds at `near`. None if it is 0."""
    if isinstance(p, Reweighted):
        scale, weight = p.summary().scale, p.summary().weight
        shape = next(
            x.shape for x in weight.pieces if x.span and not surely_ordered(x.span[1], near)
        )
        inner, (level, slope) = _root(p.base, near), shape.line.in_units(near, Fraction(1))
        if inner is None or shape.vanishes:
            return None
        return lambda z, analytic: (
            inner(z, analytic)
            * (scale * shape.ratio(level + slope * (z - ball(near)))).sqrt(analytic=analytic)
        )
    present = [(ball(w).log(), x) for w, x in p.components if x.support[0] < near < x.support[1]]

    def root(z: acb, analytic: bool) -> acb:
        logs = [weight + part.ball_log_pdf(z, analytic, near) for weight, part in present]
        if len(logs) == 1:
            return (logs[0] / 2).exp()
        # With the largest term taken out, what is left stays clear of the square root's cut.
        *others, top = sorted(logs, key=lambda x: float(x.real.mid()))
        return (top / 2).exp() * sum(((x - top).exp() for x in others), acb(1)).sqrt(
            analytic=analytic
        )

    return root if present else None


def distance_in_doubles(p: Law, q: Law) -> arb:
    """Half the integral of (sqrt f - sqrt g)^2. The radius is an error estimate."""
    if not (isinstance(p, Reweighted) or isinstance(q, Reweighted)):
        first = named_parts(p)[0]
        p, q = (x.shifted(-first.loc).scaled(1 / first.scale) for x in (p, q))
    parts = named_parts(p) + named_parts(q)
    marks = np.concatenate(
        [*map(_marks, parts), [nearest(Fraction(a)) for a, _ in _cuts(p) + _cuts(q)]]
    )
    marks = marks[np.abs(marks) < 1e290]
    breaks = {x for part in parts for x in part.breaks}
    total = arb(0)
    for start, stop in intervals(breaks):
        edges = _edges(marks, start, stop)
        if len(edges) < 2:
            total += _between(p, q, start, stop)
            continue
        low, high = Fraction(edges[0]), Fraction(edges[-1])
        total += _between(p, q, start, low) + _between(p, q, high, stop)
        with np.errstate(all="ignore"):
            rough, fine = (_gauss(p, q, edges, order) for order in ORDERS)
        total += arb(fine, abs(fine - rough) + 1e-14 * math.sqrt(fine))
    return total


def _marks(part: Continuous) -> Array:
    law = part.standard
    z = np.concatenate([law.quantile(_LEVELS), law.upper_quantile(_LEVELS), panel_edges(part)])
    with np.errstate(all="ignore"):
        return np.asarray(nearest(part.loc) + nearest(part.scale) * z)


def _edges(marks: Array, start: Edge, stop: Edge) -> Array:
    """Panels between two breaks, which shrink towards them and stop just short of them."""
    a, b = (x if isinstance(x, float) else float(nearest(x)) for x in (start, stop))
    length = min(b - a, np.ptp(marks))
    edges = np.concatenate([marks, a + length * _HALVINGS, b - length * _HALVINGS])
    low, high = (
        x + way * _CLOSEST * abs(x) if math.isfinite(x) else x for x, way in ((a, 1), (b, -1))
    )
    return np.unique(edges[(edges > low) & (edges < high)])


def _gauss(p: Law, q: Law, edges: Array, order: int) -> float:
    x, weights = panel_nodes(edges, order)
    return float(weights @ (np.exp(p.log_pdf(x) / 2) - np.exp(q.log_pdf(x) / 2)) ** 2 / 2)


def _between(p: Law, q: Law, a: Edge, b: Edge) -> arb:
    """What the two masses alone say about an interval, by Cauchy-Schwarz."""
    mine, theirs = _masses(p, q, a, b)
    return (mine + theirs) / 2 - real_sqrt(mine * theirs).union(0)
