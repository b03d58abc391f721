"""A function as polynomials on panels, in doubles, with an estimate of their error."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev, legendre

from .caching import cached_property
from .floats import Array

# The nodes include both ends, so that a jump cannot hide between the last node and an edge.
_NODES = chebyshev.chebpts2(24)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))
_TO_SLOPES = chebyshev.chebval(_NODES, chebyshev.chebder(_TO_SERIES)).T
_MOST_SLIP = 1e-4
_TOLERANCE = 3e-14
_ROUNDING = 2e-15
_MOST_RANGE = 1e3
_MOST_HALVINGS = 50
_MOST_PANELS = 40_000


@cache
def _gauss(order: int) -> tuple[Array, Array]:
    return legendre.leggauss(order)


def panel_nodes(edges: Array, order: int = 16) -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights for the panels between rising edges, as flat arrays."""
    nodes, weights = _gauss(order)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()


@dataclass(frozen=True, eq=False)
class Panels:
    """Chebyshev series on disjoint rising panels. `error` estimates each one's largest error."""

    left: Array
    right: Array
    series: Array  # one column for each panel
    error: Array

    @classmethod
    def fit(cls, f: Callable[[Array], Array], left: Array, right: Array) -> Panels:
        """Halve panels until f >= 0 is matched to full relative accuracy, or to its own noise."""
        done: list[tuple[Array, ...]] = []
        before, room = np.full(len(left), np.inf), _MOST_PANELS
        for halvings in range(_MOST_HALVINGS + 1):
            x = _spread(left, right, _NODES)
            # Stay just inside, so that a jump at an edge belongs to neither panel.
            x[0], x[-1] = np.nextafter(left, right), np.nextafter(right, left)
            y = seen = f(x.ravel()).reshape(x.shape)
            # Far from 0 the nodes themselves are rounded, which would pass for noise in f.
            slip = _NODES[:, None] - (2 * (x - left) / (right - left) - 1)
            slip[:, np.abs(slip).max(axis=0) > _MOST_SLIP] = 0
            for _ in range(2):
                y = seen + slip * (_TO_SLOPES @ y)
            series, top = _TO_SERIES @ y, y.max(axis=0)
            error = 2 * np.abs(series[-6:]).sum(axis=0) + _ROUNDING * top
            # A kink troubles one half of a panel; noise troubles both, and halving does not help.
            stuck = error > before / 4
            noisy = stuck & np.roll(stuck, len(left) // 2)
            noisy &= (error < 1e-7 * top) | (error * (right - left) < 1e-17)
            even = top <= _MOST_RANGE * y.min(axis=0)
            split = ~((error <= _TOLERANCE * top) & even | noisy | (top < 1e-280))
            split &= right - left > 64 * np.spacing(np.abs(left))
            room -= 2 * int(split.sum())
            split &= room >= 0 and halvings < _MOST_HALVINGS
            # A rounded exponent in f's formula is an error too, but a smooth one that no fit shows.
            claimed = error + _ROUNDING * top * (2 + np.abs(np.log(top + 1e-300)) / 4)
            done.append((left[~split], right[~split], series[:, ~split], claimed[~split]))
            if not split.any():
                break
            left, right, before = left[split], right[split], np.tile(error[split], 2)
            middle = left + (right - left) / 2
            left, right = np.concatenate([left, middle]), np.concatenate([middle, right])
        columns = [np.concatenate(column, axis=-1) for column in zip(*done, strict=True)]
        order = np.argsort(columns[0])
        return cls(*(np.ascontiguousarray(column[..., order]) for column in columns))

    def __len__(self) -> int:
        return len(self.left)

    def locate(self, x: Array) -> Any:
        """The last panel that starts at or before each x, or else the first."""
        return np.maximum(np.searchsorted(self.left, x, side="right") - 1, 0)

    def _local(self, i: Any, x: Array) -> Array:
        left = self.left[i]
        return np.asarray(np.clip(2 * (x - left) / (self.right[i] - left) - 1, -1, 1))

    def at(self, i: Any, x: Array) -> Array:
        """The polynomial of panel i at x."""
        return _clenshaw(self.series, i, self._local(i, x))

    @cached_property
    def _antiderivatives(self) -> Array:
        return np.asarray(chebyshev.chebint(self.series, lbnd=-1) * (self.right - self.left) / 2)

    @cached_property
    def areas(self) -> Array:
        """The integral over each panel."""
        return np.asarray(self._antiderivatives.sum(axis=0))

    def area_before(self, i: Any, x: Array) -> Array:
        """The integral over the part of panel i that lies left of x."""
        local = self._local(i, x)
        return np.where(local <= -1, 0.0, _clenshaw(self._antiderivatives, i, local))

    def moments(self, i: Any, lower: Array, upper: Array, centre: float, unit: float) -> Array:
        """The integrals of ((x - centre) / unit)^k f for k <= 2, over a part of each panel i.

        Rows 0 to 2 hold them, and rows 3 to 5 their errors.
        """
        nodes, weights = _gauss(len(_NODES) // 2 + 2)
        left, width = self.left[i], self.right[i] - self.left[i]
        within = _spread(lower - left, upper - left, nodes)
        y = (left - centre + within) / unit
        values = chebyshev.chebval(2 * within / width - 1, self.series[:, i], tensor=False)
        weights = weights[:, None] * (upper - lower) / 2
        mass, blur = weights * values, weights * self.error[i]
        terms = [mass, mass * y, mass * y * y, blur, blur * np.abs(y), blur * y * y]
        return np.asarray(np.sum(terms, axis=1))

    def grid(self, per_panel: int) -> Array:
        """Evenly spaced points of each panel, with its ends, in rising order."""
        return _spread(self.left, self.right, np.linspace(-1, 1, per_panel)).T.ravel()


def _spread(left: Array, right: Array, nodes: Array) -> Array:
    return left + (right - left) * ((nodes[:, None] + 1) / 2)


def _clenshaw(series: Array, i: Any, x: Array) -> Array:
    """`chebval` with one series for each point, without copying all those series at once."""
    twice, last, before = 2 * x, np.zeros_like(x), np.zeros_like(x)
    for row in series[:0:-1]:
        last, before = row.take(i) + twice * last - before, last
    return np.asarray(series[0].take(i) + x * last - before)
