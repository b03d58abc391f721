"""A first guess at the optimal partner, in doubles, on a few thousand points that stand for p."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ....laws.base import Law
from ....laws.reweighted.law import Reweighted
from ....laws.reweighted.sums import MANY_ATOMS
from ....numerics.floats import Array, nearest
from ....numerics.search import crossing

_CAP = 1 - math.sqrt(0.5)
_HUGE = 1e150
_WITHIN = 1e-11
_LEVELS = 1500
_RUNS = 500


@dataclass(frozen=True)
class Sketch:
    """Points z = (x - p.frame[0]) / unit with masses. The weight is that of y = level + slope z."""

    unit: Fraction
    z: Array
    masses: Array

    def _s(self, level: float, slope: float) -> Array:
        """sqrt(w) - 1."""
        y = np.minimum(level + slope * self.z, _CAP)
        return np.asarray(y / (1 - y))

    def _balanced(self, slope: float, size: float) -> float:
        """The level at which the mass is 1. Its search runs on a scale that suits any size."""

        def excess(v: float) -> float:
            s = self._s(size * math.sinh(v), slope)
            return math.asinh(self.masses @ (s * (2 + s)) / size)

        reach = math.asinh(2 * (1 + abs(slope) * np.abs(self.z).max()) / size)
        return size * math.sinh(crossing(excess, 0, -reach, reach))

    def solve(self, budget: float, sign: int) -> tuple[float, float]:
        """The level and the slope at which the mass is 1 and H^2 is the budget."""
        size = math.sqrt(budget)

        def spent(log_steepness: float) -> float:
            slope = sign * math.exp(log_steepness)
            s = self._s(self._balanced(slope, size), slope)
            return math.sqrt(self.masses @ (s * s) / 2) / size - 1

        guess = math.log(size / max(float(self.masses @ np.abs(self.z)), 1 / _HUGE))
        steepest = math.log(_HUGE / max(1, np.abs(self.z).max() * 1e-100))
        with np.errstate(all="ignore"):
            slope = sign * math.exp(
                crossing(spent, guess, -math.log(_HUGE), steepest, within=_WITHIN)
            )
            return self._balanced(slope, size), slope

    def jacobian(self, level: float, slope: float) -> tuple[Fraction, Array]:
        """A pivot, and the derivatives of the mass and of H^2 by the level and by the log slope.

        The line turns about the pivot, which lies where w responds, so that the two stay distinct.
        """
        s = self._s(level, slope)
        change = np.where(level + slope * self.z < _CAP, self.masses * (1 + s) ** 2, 0)
        pivot = float(np.nan_to_num(change @ self.z / change.sum()))
        rise = slope * (self.z - pivot)
        rows = [[(change * x).sum(), (change * x) @ rise] for x in (2 + 2 * s, s)]
        return Fraction(pivot), np.array(rows)


def sketch(p: Law, budget: float) -> Sketch:
    """Stand-ins for p that reach as far into its tails as a mass well below the budget."""
    if isinstance(p, Reweighted):
        inner = sketch(p.base, budget)
        ratios = p.ratio(float(p.frame[0]) + float(inner.unit) * inner.z)
        return Sketch(inner.unit, inner.z, inner.masses * ratios)
    unit, z = p.cloud.unit, p.cloud.z
    # Of many atoms, the middle one stands for each run, and runs are short near the ends.
    many = len(z) > MANY_ATOMS
    ranks = np.geomspace(1, len(z) / 2, _RUNS).astype(int) if many else np.arange(len(z))
    ends = np.unique([0, *ranks, *(len(z) - ranks), len(z)])
    parts = [(z[(ends[:-1] + ends[1:]) // 2].clip(-_HUGE, _HUGE), p.atoms.run_masses(ends))]
    # The trapezoid rule in the log-odds of the level converges quickly on any tail.
    components = p.components if p.has_density else ()
    count = _LEVELS // math.isqrt(len(components) or 1)
    step = (20 - math.log(budget)) / count
    levels = 1 / (1 + np.exp(step * (np.arange(count) + 0.5)))
    shares = np.tile(levels * (1 - levels), 2)
    for weight, part in components:
        law = part.standard
        z = np.concatenate([law.quantile(levels), law.upper_quantile(levels)])
        with np.errstate(all="ignore"):
            z = nearest((part.loc - p.frame[0]) / unit) + nearest(part.scale / unit) * z
        parts.append((np.nan_to_num(z).clip(-_HUGE, _HUGE), shares * float(weight) / shares.sum()))
    return Sketch(unit, *map(np.concatenate, zip(*parts, strict=True)))
