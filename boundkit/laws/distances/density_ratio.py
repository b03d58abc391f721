"""Bounds on the supremum of dq/dp, for two laws of which neither was built from the other."""

import math
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

import numpy as np
from flint import arb

from ...numerics.balls import ball
from ..base import Continuous, Law
from ..reweighted.law import Reweighted
from .hellinger import UNSEEN_MASS, atom_mass, is_cut_short, shared_atoms
from .hellinger_integrals import intervals, named_parts

# A Fraction where possible, so that a ratio of exactly 2 passes.
Ratio: TypeAlias = Fraction | arb

_STEPS = [Fraction(2) ** k * m for k in range(-30, 60) for m in (2, 3)]
_MOST_PARTS = 12


def ratio_bounds(p: Law, q: Law) -> tuple[arb, arb]:
    """A value that dq/dp reaches or approaches, and one that it never exceeds (perhaps inf)."""
    if p == q:
        return arb(1), arb(1)
    reached, ceiling = _on_atoms(p, q)
    if q.has_density and not p.has_density:
        return arb.pos_inf(), arb.pos_inf()
    if q.has_density:
        bound, is_attained = _dominated(p, q)
        reached = _larger(reached, bound if is_attained else _on_intervals(p, q))
        ceiling = _larger(ceiling, bound)
    elif not q.continuous_moments(-math.inf, math.inf, 0, 0)[0].is_zero():  # atoms past the table
        ceiling = arb.pos_inf()
    return reached, ceiling


def _larger(x: arb, y: arb) -> arb:
    return x if x >= y else y if y >= x else x.max(y)


def _on_atoms(p: Law, q: Law) -> tuple[arb, arb]:
    mine = shared_atoms(q.atoms, p.atoms)
    seen = np.flatnonzero(q.atoms.masses >= UNSEEN_MASS * is_cut_short(q)).tolist()
    if any(j not in mine and atom_mass(q, j) > 0 for j in seen):
        return arb.pos_inf(), arb.pos_inf()
    pairs = [(mine[j], j) for j in seen if j in mine]
    if p.exact_masses and q.exact_masses and p.certified and q.certified:
        a, b = p.atoms.counts.tolist(), q.atoms.counts.tolist()
        exact = (Fraction(y, x) for x, y in {(a[i], b[j]) for i, j in pairs})
        return (ball(max(exact, default=0) * q.atoms.grain / p.atoms.grain),) * 2
    masses = ((atom_mass(p, i), atom_mass(q, j)) for i, j in pairs)
    ratios = [arb.pos_inf() if x.is_zero() else y / x for x, y in masses if not y.is_zero()]
    largest = reduce(_larger, ratios, arb(0))
    # A ratio that still rises where the table was cut may rise without limit.
    rising = is_cut_short(q) and any(
        q.atoms.masses[end] < UNSEEN_MASS and not all(ratios[end] <= x for x in inner)
        for end, inner in ((0, ratios[1:2]), (-1, ratios[-2:-1]))
    )
    return largest, arb.pos_inf() if rising else largest


def _dominated(p: Law, q: Law) -> tuple[arb, bool]:
    """Cover each part of q by one part of p. Also say whether the bound is the supremum."""
    if isinstance(p, Reweighted) or isinstance(q, Reweighted):
        return arb.pos_inf(), False
    loads: dict[Continuous, list[Ratio]] = {}
    for share, part in q.components:
        covers = [
            (_times(factor, share / weight), cover)
            for weight, cover in p.components
            if (factor := _supremum(cover, part)) is not None
        ]
        if not covers:
            return arb.pos_inf(), False
        load, cover = min(covers, key=lambda pair: ball(pair[0]).mid())
        loads.setdefault(cover, []).append(load)
    totals = (
        ball(sum(x)) if all(isinstance(y, Fraction) for y in x) else sum(map(ball, x), arb(0))
        for x in loads.values()
    )
    return reduce(_larger, totals), len(p.components) == len(q.components) == 1


def _times(x: Ratio, y: Fraction) -> Ratio:
    return x * ball(y) if isinstance(x, arb) else x * y


def _supremum(p: Continuous, q: Continuous) -> Ratio | None:
    """sup dq/dp within one family, or None if it is infinite or has no closed form here."""
    if p == q:
        return Fraction(1)
    name, d, s = p.family.name, (q.loc - p.loc) / p.scale, q.scale / p.scale
    if name == q.family.name == "pareto":
        a, b = p.family.shapes["b"], q.family.shapes["b"]
        if d == 0 and s >= 1 and b >= a:
            return b / a if s == 1 else ball(b / a) * ball(s) ** ball(a)
    if p.family != q.family:
        return None
    if name == "uniform" and d >= 0 and d + s <= 1:
        return 1 / s
    if name == "norm" and s < 1:
        return _times(ball(d * d / (2 * (1 - s * s))).exp(), 1 / s) if d else 1 / s
    if s <= 1 and (name == "laplace" or (name == "expon" and d >= 0)):
        return _times(ball(abs(d)).exp(), 1 / s) if d else 1 / s
    if name in ("t", "cauchy"):
        # The largest ratio of two quadratic forms is a root of det(P - lambda Q).
        df = p.family.shapes.get("df", Fraction(1))
        half = (1 + s * s + d * d / df) / 2
        return (ball(half) + ball(half * half - s * s).sqrt()) ** ball((df + 1) / 2) / ball(s)
    return None


def _on_intervals(p: Law, q: Law) -> arb:
    """The largest ratio of masses on short intervals, from the breaks out into the far tails."""
    marks: set[Fraction] = set()
    for part in (*named_parts(p)[:_MOST_PARTS], *named_parts(q)[:_MOST_PARTS]):
        middle, width = part.frame
        for origin in {middle, *(end for end in part.support if isinstance(end, Fraction))}:
            marks |= {origin + way * width * step for step in _STEPS for way in (-1, 0, 1)}
    largest = arb(0)
    for a, b in intervals(marks):
        under, over = (x.continuous_moments(a, b, 0, 0)[0] for x in (p, q))
        if over > 0 and under.is_zero():
            return arb.pos_inf()
        if over > 0 and under.is_finite():
            largest = largest.max((over.lower() / under.abs_upper()).lower())
        if largest > 1e6:
            break
    return largest
