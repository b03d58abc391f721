"""Atoms in doubles, and the moments of their blocks, for quick sums over very many of them."""

from fractions import Fraction

import numpy as np

from ...numerics.caching import cached_property
from ...numerics.floats import Array
from .atoms import Atoms

BLOCK = 256
ORDER = 6
_BATCH = 64  # blocks, so that they stay in cache


class Cloud:
    """`z` holds (atom - middle) / unit to within four roundings, for a unit near `width`."""

    @np.errstate(over="ignore")
    def __init__(self, atoms: Atoms, middle: Fraction, width: Fraction) -> None:
        power = width.numerator.bit_length() - width.denominator.bit_length()
        self.atoms, self.unit = atoms, Fraction(2) ** (0 if abs(power) < 30 else power)
        if self.unit == 1:
            self.z = atoms.offsets(middle)
        else:
            self.z = atoms.affine(1 / self.unit, -middle / self.unit).points

    @cached_property
    @np.errstate(all="ignore")
    def blocks(self) -> tuple[Array, Array, Array]:
        """The centre c and the radius h of each whole block, and its sums of mass ((z - c)/h)^k.

        Row 0 of the sums is rounded once. Rows 1 to `ORDER` err by under 300 roundings of row 0.
        """
        ends = np.arange(0, len(self.z) + 1, BLOCK)
        z, masses = (x[: ends[-1]].reshape(-1, BLOCK) for x in (self.z, self.atoms.masses))
        centres = z[:, 0] / 2 + z[:, -1] / 2
        radii = np.maximum(z[:, -1] - centres, centres - z[:, 0]).clip(1e-300)
        sums = np.empty((ORDER + 1, len(z)))
        sums[0] = self.atoms.run_masses(ends)
        for start in range(0, len(z), _BATCH):
            rows = slice(start, start + _BATCH)
            t = z[rows] - centres[rows, None]
            t *= 1 / radii[rows, None]
            term = masses[rows]
            for k in range(1, ORDER + 1):
                sums[k, rows] = np.vecdot(term, t)
                term = term * t if k < ORDER else term
        return centres, radii, sums
