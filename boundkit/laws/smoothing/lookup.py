"""A piecewise polynomial resampled on an even grid, where finding a cell needs no search."""

from __future__ import annotations

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from ...arithmetic.floats import Array
from .panels import Piecewise

_CELLS = 2048
_DEGREE = 5
_POINTS = (1 + chebyshev.chebpts1(_DEGREE + 2)) / 2
_FIT = np.linalg.pinv(polynomial.polyvander(_POINTS, _DEGREE))
_MISFIT = np.eye(len(_POINTS)) - polynomial.polyvander(_POINTS, _DEGREE) @ _FIT


class Lookup:
    """Gives `table` to within `tolerance` over most of the mass, and nan elsewhere.

    `mass` is the share of the queries that each panel of the table can expect.
    """

    def __init__(self, table: Piecewise, mass: Array, tolerance: float) -> None:
        low, high = _best_range(table, mass)
        self.step = (high - low) / _CELLS
        self.origin = low - self.step  # one cell of nan lies beyond each end
        ends = self.step * np.arange(1, _CELLS + 2)
        values = table(np.full(1, self.origin), ends[:-1, None] + self.step * _POINTS)
        # A cell that spans a whole panel could step over a narrow feature.
        resolved = np.diff(table.find(self.origin + ends)) <= 1
        good = resolved & (np.abs(values @ _MISFIT).max(axis=1) <= tolerance / 4)
        self.coefficients = np.full((_DEGREE + 1, _CELLS + 2), np.nan)
        self.coefficients[:, 1:-1] = np.where(good, _FIT @ values.T, np.nan)

    def __call__(self, x: Array) -> Array:
        """The values at finite points."""
        t = x - self.origin
        t *= 1 / self.step
        np.clip(t, 0, _CELLS + 1, out=t)
        cell = t.astype(np.intp)
        t -= cell
        values: Array = self.coefficients[-1].take(cell, mode="clip")
        for row in self.coefficients[-2::-1]:
            values *= t
            values += row.take(cell, mode="clip")
        return values


def _best_range(table: Piecewise, mass: Array) -> tuple[float, float]:
    """A wider range holds more mass, but its cells are too coarse for more of the panels."""
    below, options = np.cumsum(mass) / mass.sum(), []
    for tail in (1e-5, 1e-3, 1e-2, 0.04, 0.15):
        first, last = np.searchsorted(below, [tail, 1 - tail])
        low, high = float(table.low[first]), float(table.high[last])
        fine = table.half[first : last + 1] >= 20 * (high - low) / _CELLS
        options.append((mass[first : last + 1][fine].sum(), low, high))
    return max(options)[1:]
