"""The squared Hellinger distance H^2 = 1 - BC of any two laws, where BC = integral sqrt(dp dq).

Atoms meet only atoms and densities only densities, so each of the two parts is summed alone.
"""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx

from ...errors import AccuracyError
from ...numerics.balls import ball, is_accurate, precisions, real_sqrt
from ...numerics.inputs import digit_count
from ...precision import workprec
from ...value import DEFAULT_DIGITS, Value
from ..base import Law
from ..convert import law
from ..discrete.atoms import Atoms
from ..reweighted.law import Reweighted
from ..reweighted.sums import affordable_digits
from .hellinger_forms import log_affinity
from .hellinger_integrals import affinity_in_balls, distance_in_doubles

UNSEEN_MASS = 1e-140
_MOST_QUADRATURE_BITS = 700


@dataclass(frozen=True)
class Distance:
    """H^2 and BC as balls, each accurate where it is small, and the precision that gave them."""

    hellinger_squared: arb
    affinity: arb
    bits: int
    by_quadrature: bool = False

    def log_affinity_ends(self) -> tuple[arb, arb]:
        """Exact bounds on log BC. Either may be minus infinity."""
        if self.hellinger_squared < 0.5:
            logarithm = (-self.hellinger_squared).log1p()
            return logarithm.lower(), logarithm.upper()
        low, high = self.affinity.lower(), self.affinity.upper()
        return (
            low.log().lower() if low > 0 else arb.neg_inf(),
            high.log().upper() if high > 0 else arb.neg_inf(),
        )


def hellinger_squared(p: Any, q: Any, *, digits: int = DEFAULT_DIGITS) -> Value:
    """Half the integral of (sqrt(dp) - sqrt(dq))^2, which lies between 0 and 1.

    >>> hellinger_squared("norm()", "norm(1e-9, 1)", digits=6)
    1.25e-19
    >>> hellinger_squared("t(df=3)", "mix(0.9*norm(), 0.1*atom(5))", digits=6)
    0.07655
    """
    p, q, digits = law(p), law(q), digit_count(digits)
    return distance_value(p, q, distance(p, q, digits), digits)


def distance(p: Law, q: Law, digits: int) -> Distance:
    """Raise the precision until H^2 has this many digits, or until that stops helping."""
    if isinstance(p, Reweighted) and p.base == q:
        p, q = q, p
    if isinstance(q, Reweighted) and q.base == p:
        digits = affordable_digits(p, digits)
    for bits in precisions(digits):
        with workprec(bits):
            found = _distance(p, q)
        costly = found.by_quadrature and 2 * bits > max(_MOST_QUADRATURE_BITS, 8 * digits)
        if is_accurate(found.hellinger_squared, digits) or costly:
            break
        if not (p.certified and q.certified):
            break
    return found


def distance_value(p: Law, q: Law, found: Distance, digits: int) -> Value:
    """H^2 as a value. An estimate that has no correct digit is refused."""
    x, certified = found.hellinger_squared, p.certified and q.certified
    if not x.is_finite() or not (certified or is_accurate(x, 0)):
        raise AccuracyError(
            f"the distance between {p.label} and {q.label} is below the error of computing it"
        )
    value = Value.from_ball(x, digits=digits, certified=certified)
    zero, one = value.lower * 0, value.lower * 0 + 1
    return Value(max(value.lower, zero), min(value.upper, one), certified, None, digits)


def _distance(p: Law, q: Law) -> Distance:
    if p == q:
        return Distance(arb(0), arb(1), ctx.prec)
    if isinstance(q, Reweighted) and q.base == p:
        found = q.summary().hellinger_squared
        return Distance(found, 1 - found, ctx.prec, by_quadrature=True)
    atoms, densities = _of_atoms(p, q), _of_densities(p, q)
    affinity = atoms.affinity + densities.affinity
    total = atoms.hellinger_squared + densities.hellinger_squared
    return Distance(
        arb(1) if affinity.is_zero() else total, affinity, ctx.prec, densities.by_quadrature
    )


def _of_masses(x: arb, y: arb, gap: arb) -> arb:
    """(sqrt(x) - sqrt(y))^2 / 2, given x - y."""
    if gap.is_zero():
        return arb(0)
    total = real_sqrt(x) + real_sqrt(y)
    return gap * gap / (2 * total * total) if total > 0 else ((x + y) / 2).union(0)


def _of_atoms(p: Law, q: Law) -> Distance:
    """The part that the atoms contribute. Equal pairs of masses are taken together."""
    shared = shared_atoms(p.atoms, q.atoms)
    if p.exact_masses and q.exact_masses:
        a, b = p.atoms.counts.tolist(), q.atoms.counts.tolist()
        tally = Counter((a[i], b[j]) for i, j in shared.items())
        pairs: list[Any] = [
            (k, x * p.atoms.grain, y * q.atoms.grain) for (x, y), k in tally.items()
        ]
        alone = p.atoms.total + q.atoms.total - sum(k * (x + y) for k, x, y in pairs)
    else:
        pairs = [(1, atom_mass(p, i), atom_mass(q, j)) for i, j in shared.items()]
        alone = sum(atom_mass(p, i) for i in {*range(len(p.atoms))} - {*shared})
        alone += sum(atom_mass(q, j) for j in {*range(len(q.atoms))} - {*shared.values()})
    apart = sum(k * _of_masses(ball(x), ball(y), ball(x - y)) for k, x, y in pairs)
    affinity = sum((k * real_sqrt(ball(x * y)) for k, x, y in pairs), arb(0))
    # What two tables leave out may overlap, by about the root of its mass.
    unseen = arb(10 * math.sqrt(UNSEEN_MASS) * (is_cut_short(p) or is_cut_short(q))).union(0)
    return Distance(ball(alone) / 2 + apart - unseen, affinity + unseen, ctx.prec)


def is_cut_short(p: Law) -> bool:
    """Whether a law's atoms may go on, with less than `UNSEEN_MASS` each, past its table."""
    return bool(p.atoms.error and p.atoms.masses[[0, -1]].min() < UNSEEN_MASS)


def atom_mass(p: Law, i: int) -> arb:
    """The mass of atom i."""
    return p.atom_moments(i, i + 1, 0, 0)[0]


def shared_atoms(one: Atoms, other: Atoms) -> dict[int, int]:
    """For each atom of one table that the other has too, its number there."""
    common = math.lcm(*(x.denominator for t in (one, other) for x in (t.unit, t.offset)))

    def numbered(atoms: Atoms, against: Atoms) -> dict[int, int]:
        i = np.flatnonzero(np.isin(atoms.points, against.points))  # the doubles must agree
        places = int(atoms.offset * common) + int(atoms.unit * common) * atoms.wholes(i)
        return dict(zip(places.tolist(), i.tolist(), strict=True))

    mine, theirs = numbered(one, other), numbered(other, one)
    return {i: theirs[x] for x, i in mine.items() if x in theirs}


def _of_densities(p: Law, q: Law) -> Distance:
    """The part that the densities contribute."""
    mine, theirs = (x.continuous_moments(-math.inf, math.inf, 0, 0)[0] for x in (p, q))
    if not (p.has_density and q.has_density):
        # Past its table of atoms, a law on the integers may share any amount with the other.
        affinity = sum((_beyond_table(x, y) for x, y in ((p, q), (q, p))), arb(0))
        return Distance((mine + theirs) / 2 - affinity, affinity, ctx.prec)
    if (known := _closed_form(p, q)) is not None:
        return known
    if p.certified and q.certified:
        affinity = affinity_in_balls(p, q)
        return Distance((mine + theirs) / 2 - affinity, affinity, ctx.prec, by_quadrature=True)
    found = distance_in_doubles(p, q)
    return Distance(found, (mine + theirs) / 2 - found, ctx.prec)


def _beyond_table(p: Law, q: Law) -> arb:
    if p.has_density or not isinstance(p.support[1], float):
        return arb(0)
    last = p.atoms.point(len(p.atoms) - 1)
    return real_sqrt(p.ball_sf(last) * q.ball_sf(last)).union(0)


def _closed_form(p: Law, q: Law) -> Distance | None:
    """For densities that are proportional to each other, or each to one member of a family."""
    if isinstance(p, Reweighted) or isinstance(q, Reweighted):
        return None
    x, y = (sum((w for w, _ in each.components), Fraction(0)) for each in (p, q))
    mine = {part: w / x for w, part in p.components}
    theirs = {part: w / y for w, part in q.components}
    if mine != theirs and len(mine) + len(theirs) > 2:
        return None
    if (logarithm := arb(0) if mine == theirs else log_affinity(*mine, *theirs)) is None:
        return None
    both, apart = ball(x * y).sqrt(), _of_masses(ball(x), ball(y), ball(x - y))
    if logarithm == arb.neg_inf():
        return Distance(apart + both, arb(0), ctx.prec)
    return Distance(apart - both * logarithm.expm1(), both * logarithm.exp(), ctx.prec)
