"""A piecewise polynomial resampled on an even grid, where finding a cell needs no search."""

import math

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from ...numerics.floats import Array
from ...numerics.panels import Panels, horner

_DEGREE = 5
_POINTS = (1 + chebyshev.chebpts1(_DEGREE + 2)) / 2
_FIT = np.linalg.pinv(polynomial.polyvander(_POINTS, _DEGREE))
_MISFIT = np.eye(len(_POINTS)) - polynomial.polyvander(_POINTS, _DEGREE) @ _FIT
_TAILS = np.array([1e-6, 1e-4, 1e-3, 3e-3, 0.01, 0.02, 0.04, 0.08, 0.16])
_CELLS = 2 ** np.arange(8, 16)
# Building a cell takes as long as four of a million queries that miss the grid.
_CELL_COST = 4e-6


class Lookup:
    """Gives `table` to within `tolerance` over most of the mass, and nan elsewhere.

    `mass` is the share of the queries that each panel of the table can expect.
    """

    def __init__(self, table: Panels, mass: Array, tolerance: float) -> None:
        low, self.step, self.cells = _best_grid(table, mass / mass.sum(), tolerance / 2)
        self.origin = low - self.step  # one cell of nan lies beyond each end
        ends = self.step * np.arange(1, self.cells + 2)
        values = table(np.full(1, self.origin), ends[:-1, None] + self.step * _POINTS)
        # A cell that spans a whole panel could step over a narrow feature.
        resolved = np.diff(table.find(self.origin + ends)) <= 1
        good = resolved & (np.abs(_MISFIT @ values.T).max(axis=0) <= tolerance / 2)
        self.powers = np.full((_DEGREE + 1, self.cells + 2), np.nan)
        self.powers[:, 1:-1] = np.where(good, _FIT @ values.T, np.nan)

    def __call__(self, x: Array) -> Array:
        """The values at points that are not nan."""
        t = x - self.origin
        t *= 1 / self.step
        cell = np.floor(t.clip(0, self.cells + 1))
        t -= cell
        return horner(self.powers, cell.astype(np.intp), t)


def _best_grid(table: Panels, mass: Array, tolerance: float) -> tuple[float, float, int]:
    """The start, step and size of a grid that is quick to build and that few queries miss."""
    order = _DEGREE + 1
    derivative = chebyshev.chebval(
        np.linspace(-0.8, 0.8, 5), chebyshev.chebder(table.coefficients, order)
    )
    # Interpolation on a cell of width h errs by 2 (h/4)^order derivative / order!.
    size = 2 * np.abs(derivative).max(axis=1) / math.factorial(order) + tolerance
    longest = np.minimum(4 * (tolerance / size) ** (1 / order), 1) * table.half
    below, options = np.cumsum(mass), []
    for first, last in set(zip(*np.searchsorted(below, [_TAILS, 1 - _TAILS]), strict=True)):
        inside, low = slice(first, last + 1), float(table.low[first])
        steps = (table.high[last] - low) / _CELLS
        served = longest[inside] >= steps[:, None]
        # A panel that is too fine spoils the cells on both sides of it.
        spoilt = steps * (~served * (mass / table.half)[inside]).max(axis=1)
        costs = _CELL_COST * _CELLS + np.minimum(spoilt - served @ mass[inside], 0)
        best = costs.argmin()
        options.append((costs[best], low, float(steps[best]), int(_CELLS[best])))
    return min(options)[1:]
