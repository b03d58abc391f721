"""Sums of an integrand over atoms: in balls, or in doubles with a proven bound on the rounding."""

import math

import numpy as np
from flint import arb, ctx

from ...numerics.balls import ball, real_sqrt
from ...value import DEFAULT_DIGITS
from ..base import Law
from ..discrete.atoms import Atoms
from .integrand import Function, Integrand, Line, float_sqrt

MANY_ATOMS = 2000
_DOUBLE_DIGITS = 12
_DOUBLE_BITS = 128  # above this precision, the caller wants more than doubles can give
_ULP = 2.0**-53
_TINY = 1e-290  # covers underflow
_CHUNK = 2**14
_BLOCK = 8


def affordable_digits(p: Law, digits: int) -> int:
    """The digits to insist on. Over many atoms, the default settles for what doubles give."""
    many = len(p.atoms) > MANY_ATOMS and digits <= DEFAULT_DIGITS
    return min(digits, _DOUBLE_DIGITS) if many else digits


def exact_sum(atoms: Atoms, run: range, integrand: Integrand) -> arb:
    """The sum of mass times integrand over a run of atoms, one ball at a time."""
    if not run:
        return arb(0)
    columns = (atoms.mantissas, atoms.exponents, atoms.counts)
    rows = list(zip(*(x[run.start : run.stop].tolist() for x in columns), strict=True))
    # Counting from an atom keeps a far location out of the balls.
    middle = len(rows) // 2
    origin = rows[middle][0] << rows[middle][1]
    g = integrand.in_units(atoms.point(run[middle]), atoms.unit)
    total = sum(count * g((m << e) - origin, real_sqrt) for m, e, count in rows)
    return ball(atoms.grain) * total


def quick_sum(p: Law, run: range, line: Line, function: Function) -> arb | None:
    """The same sum in doubles, or None if the run is short or doubles will not do.

    The function must lose at most eight roundings, and be monotone in y. It may instead turn at
    y = 0, if it is at most 4 y^2 there. It is evaluated on both sides of each uncertain y.
    """
    if len(run) <= MANY_ATOMS or ctx.prec > _DOUBLE_BITS:
        return None
    unit, offsets = p.standard_offsets
    exact_level, exact_slope = line.in_units(p.frame[0], unit)
    level, slope = float(exact_level), float(exact_slope)
    if not (1e-140 < abs(slope) < 1e140 and exact_slope.rel_accuracy_bits() >= 53):
        return None
    blur = 5 * _ULP * abs(level) + 2 * float(exact_level.rad()) + 1e-150
    if p.has_density:  # the middle is then no atom, and offsets round on the atoms' own grid
        blur += 2 * _ULP * float(abs(exact_slope) * ball(p.atoms.unit / unit))
    if not blur < 1e-3:
        return None
    parts, doubt = [], 256 * blur**2 + _TINY
    with np.errstate(all="ignore"):
        for start in range(run.start, run.stop, _CHUNK):
            chunk = slice(start, min(start + _CHUNK, run.stop))
            rise, masses = slope * offsets[chunk], p.atoms.masses[chunk]
            y, error = level + rise, 11 * _ULP * np.abs(rise) + blur
            low, high = function(y - error, float_sqrt), function(y + error, float_sqrt)
            terms = masses * (low + high)
            # Short blocks, added exactly, keep the rounding error from growing with the run.
            parts += np.add.reduceat(terms, np.arange(0, len(terms), _BLOCK)).tolist()
            doubt += masses @ (np.abs(high - low) + 20 * _ULP * (np.abs(low) + np.abs(high))) / 2
    return arb(math.fsum(parts) / 2, 1.001 * float(doubt)) if math.isfinite(doubt) else None
