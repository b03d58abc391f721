"""A piecewise polynomial resampled on an even grid, where finding a cell needs no search."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from ...numerics.floats import Array
from ...numerics.panels import Indices, Panels

_DEGREE = 3
_POINTS = (1 + chebyshev.chebpts1(_DEGREE + 2)) / 2
_FIT = np.linalg.pinv(polynomial.polyvander(_POINTS, _DEGREE))
_MISFIT = np.eye(len(_POINTS)) - polynomial.polyvander(_POINTS, _DEGREE) @ _FIT
_TAILS = np.array([1e-6, 1e-4, 1e-3, 3e-3, 0.01, 0.02, 0.04, 0.08, 0.16])
_CELLS = 2 ** np.arange(8, 16)
# Building a cell takes about as long as one of a million queries that miss the grid.
_CELL_COST = 1e-6


class Lookup(NamedTuple):
    """x lies in the cell floor(t), for t = slope x + level, and has the value sum powers t'^k.

    Here t' is the fraction of t. The cells `first` and `last` hold nan, and take all beyond them.
    """

    powers: Array  # a row for each cell
    slope: Array | float
    level: Array | float
    first: Array | float
    last: Array | float

    def __call__(self, x: Array) -> Array:
        """The values at points that are not nan."""
        t = x * self.slope
        t += self.level
        cell = np.maximum(t, self.first)
        np.floor(np.minimum(cell, self.last, out=cell), out=cell)
        t -= cell
        powers = self.powers.take(cell.astype(np.intp), axis=0, mode="clip")
        values = np.multiply(powers[..., -1], t, out=cell)
        for k in range(_DEGREE - 1, 0, -1):
            values += powers[..., k]
            values *= t
        values += powers[..., 0]
        return values


def resampled(table: Panels, mass: Array, tolerance: float) -> Lookup:
    """Gives `table` to within `tolerance` over most of the mass, and nan elsewhere.

    `mass` is the share of the queries that each panel of the table can expect.
    """
    low, step, cells = _best_grid(table, mass / mass.sum(), tolerance / 2)
    ends = step * np.arange(cells + 1)
    values = table(np.full(1, low), ends[:-1, None] + step * _POINTS)
    # A cell that spans a whole panel could step over a narrow feature.
    resolved = np.diff(table.find(low + ends)) <= 1
    good = resolved & (np.abs(values @ _MISFIT).max(axis=1) <= tolerance / 2)
    powers = np.full((cells + 2, _DEGREE + 1), np.nan)
    powers[1:-1][good] = values[good] @ _FIT.T
    return Lookup(powers, 1 / step, 1 - low / step, 0, cells + 1)


def side_by_side(lookups: Sequence[Lookup], units: Array, owners: Indices) -> Lookup:
    """For rows of numbers: column j is x/unit in the lookup `owners[j]`, and gives value/unit."""
    powers, slope, level, _, last = zip(*lookups, strict=True)
    first = np.cumsum([0.0, *map(len, powers[:-1])])
    rows = np.concatenate([x / unit for x, unit in zip(powers, units, strict=True)])
    return Lookup(rows, *np.array([slope / units, first + level, first, first + last])[:, owners])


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
