"""Sums of an integrand over atoms: in balls, or in doubles with a proven bound on the rounding."""

import math

import numpy as np
from flint import arb, ctx

from ...numerics.balls import ball, real_sqrt
from ...numerics.panels import Indices
from ...numerics.rounded import UNIT, depth, tree_sum
from ...value import DEFAULT_DIGITS
from ..base import Law
from ..discrete.atoms import Atoms
from ..discrete.cloud import BLOCK, ORDER
from .integrand import Function, Integrand, Line, Rational, float_sqrt

MANY_ATOMS = 2000
_DOUBLE_DIGITS = 12
_DOUBLE_BITS = 128  # above this precision, the caller wants more than doubles can give
_TINY = 1e-290  # covers underflow
_CHUNK = 2**14
_SHORT = 100  # atoms, which balls add as quickly
_NARROW = 5e-4  # the most that y may stray within a block that is summed by its moments
# For y <= 0.3, bounds on a `Rational`'s second derivative, and on its Taylor coefficients 2 to 7.
_BEND, _LARGEST = 14, 300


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
    if len(p.atoms) <= MANY_ATOMS or len(run) <= _SHORT or ctx.prec > _DOUBLE_BITS:
        return None
    unit, z = p.cloud.unit, p.cloud.z
    exact_level, exact_slope = line.in_units(p.frame[0], unit)
    level, slope = float(exact_level), float(exact_slope)
    if not (1e-140 < abs(slope) < 1e140 and exact_slope.rel_accuracy_bits() >= 53):
        return None
    blur = 5 * UNIT * abs(level) + 2 * float(exact_level.rad()) + 1e-150
    if p.has_density:  # the middle is then no atom, and offsets round on the atoms' own grid
        blur += 2 * UNIT * float(abs(exact_slope) * ball(p.atoms.unit / unit))
    if not blur < 1e-3:
        return None
    with np.errstate(all="ignore"):
        parts, doubt = [0.0], 0.0
        if isinstance(function, Rational):
            parts[0], doubt, loose = _by_blocks(p, run, level, slope, blur, function)
        else:
            loose = np.arange(run.start, run.stop)
        for start in range(0, len(loose), _CHUNK):
            chunk = loose[start : start + _CHUNK]
            rise, masses = slope * z[chunk], p.atoms.masses[chunk]
            y, error = level + rise, 11 * UNIT * np.abs(rise) + blur
            low, high = function(y - error, float_sqrt), function(y + error, float_sqrt)
            parts.append(tree_sum(masses * (low + high)) / 2)
            rounding = (13 + depth(len(chunk))) * UNIT * (np.abs(low) + np.abs(high))
            doubt += masses @ (np.abs(high - low) + rounding) / 2
    doubt += 256 * blur**2 + _TINY
    return arb(math.fsum(parts), 1.001 * float(doubt)) if math.isfinite(doubt) else None


def _by_blocks(
    p: Law, run: range, level: float, slope: float, blur: float, function: Rational
) -> tuple[float, float, Indices]:
    """Sum a run's narrow blocks by Taylor's formula: the sum, its error, and the atoms left over.

    An atom has y = (its block's y) + h t + e, where |t| <= 1 and |e| <= `error`.
    """
    centres, radii, sums = p.cloud.blocks
    met = np.arange(run.start // BLOCK, -(-run.stop // BLOCK))
    chosen = met[(BLOCK * met >= run.start) & (BLOCK * (met + 1) <= run.stop)]
    stray = abs(slope) * (radii[chosen] + 11 * UNIT * np.abs(centres[chosen])) + blur
    # A block as wide as the law would lose digits to the rounding of its moments.
    chosen = chosen[(stray < _NARROW) & (radii[chosen] < sums[0] @ np.abs(centres) / 30)]
    rise, h, sums = slope * centres[chosen], slope * radii[chosen], sums.take(chosen, axis=1)
    y, error = level + rise, 11 * UNIT * (np.abs(rise) + np.abs(h)) + blur
    value, *coefficients = function.taylor(y, ORDER)
    change = 0 * y
    for coefficient, moment in zip(coefficients[::-1], sums[:0:-1], strict=True):
        change = (change + coefficient * moment) * h
    h = np.abs(h)
    steepest = np.abs(coefficients[0]) + _BEND * (h + error)  # |f'| in the block
    rounding = (13 + depth(len(y) + 1)) * UNIT * np.abs(value) + 400 * UNIT * steepest * h
    doubt = sums[0] @ (steepest * error + rounding + _LARGEST * h * (h * h * h) ** 2)
    loose = np.add.outer(BLOCK * np.delete(met, chosen - met[0]), np.arange(BLOCK))
    total = tree_sum(np.append(sums[0] * value + change, 0))
    return total, doubt, loose[(loose >= run.start) & (loose < run.stop)]
