"""Piecewise Chebyshev interpolants in doubles, refined by bisection until they are accurate."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.polynomial import chebyshev, legendre
from numpy.typing import NDArray

from ..errors import AccuracyError
from .caching import cached_property
from .floats import Array

Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

# The nodes include both ends, so that a kink or a jump cannot hide between two panels.
NODES: Array = chebyshev.chebpts2(21)
gauss_rule = cache(legendre.leggauss)
GAUSS_NODES, GAUSS_WEIGHTS = gauss_rule(20)

# An error below this that bisection does not shrink is rounding noise in the function itself.
NOISE = 1e-4

# For `Panels.fit`, which judges the error from six terms and so needs a few more of them.
_FIT_NODES: Array = chebyshev.chebpts2(24)
_MOST_SLIP = 1e-4
_TOLERANCE = 3e-14
_ROUNDING = 2e-15
_MOST_RANGE = 1e3
_MOST_HALVINGS = 50
_MOST_PANELS = 40_000


@cache
def _to_coefficients(terms: int) -> Array:
    return np.asarray(np.linalg.inv(chebyshev.chebvander(chebyshev.chebpts2(terms), terms - 1)))


@cache
def _to_powers(terms: int) -> Array:
    rows = [np.pad(chebyshev.cheb2poly(row), (0, terms))[: max(terms, 2)] for row in np.eye(terms)]
    return np.transpose(rows)


def interpolate(values: Array) -> Array:
    """Chebyshev coefficients, on the first axis, from a row of values at the nodes per panel."""
    # Taking out a constant keeps its rounding error from leaking into the slope.
    middle = values[:, values.shape[1] // 2]
    coefficients: Array = _to_coefficients(values.shape[1]) @ (values - middle[:, None]).T
    coefficients[0] += middle
    return coefficients


def horner(powers: Array, column: Indices, t: Array) -> Array:
    """The sum of powers[k, column] t^k. Working in place halves the time of NumPy's `polyval`."""
    values: Array = powers[-1].take(column, mode="clip") * t
    for row in powers[-2:0:-1]:
        values += row.take(column, mode="clip")
        values *= t
    values += powers[0].take(column, mode="clip")
    return values


def residual(coefficients: Array) -> Array:
    """An estimate of each interpolant's error. An even or odd function needs two terms."""
    return np.asarray(np.abs(coefficients[-2:]).max(axis=0))


def steepness(linear: Array, quadratic: Array) -> Array:
    """At most 1 if the Gauss rule integrates exp(linear T1 + quadratic T2) to full precision."""
    return np.abs(linear) / 12 + np.abs(quadratic) / 2.4


def spread(low: Array, high: Array, t: Array) -> Array:
    """The points t of [-1, 1], moved to each interval: a row per interval."""
    return low[:, None] + (high - low)[:, None] / 2 * (1 + t)


def panel_nodes(edges: Array, order: int = 16) -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights for the panels between rising edges, as flat arrays."""
    (nodes, weights), low, high = gauss_rule(order), edges[:-1], edges[1:]
    return spread(low, high, nodes).ravel(), np.outer((high - low) / 2, weights).ravel()


@dataclass(frozen=True, eq=False)
class Panels:
    """Polynomials on disjoint panels [low, high] in rising order, each in its own t in [-1, 1]."""

    low: Array
    high: Array
    coefficients: Array  # (terms, panels)
    error: Array  # an estimate for each panel

    @staticmethod
    def fit(f: Callable[[Array], Array], low: Array, high: Array) -> Panels:
        """Halve panels until f >= 0 is matched to full relative accuracy, or to its own noise."""
        derivatives = chebyshev.chebder(_to_coefficients(len(_FIT_NODES)))
        to_slopes = np.asarray(chebyshev.chebval(_FIT_NODES, derivatives), np.float64)
        room, halvings = _MOST_PANELS, 0

        def examine(low: Array, high: Array) -> Trial:
            nonlocal room, halvings
            x, width = spread(low, high, _FIT_NODES), high - low
            # Stay just inside, so that a jump at an edge belongs to neither panel.
            x[:, 0], x[:, -1] = np.nextafter(low, high), np.nextafter(high, low)
            y = seen = f(x.ravel()).reshape(x.shape)
            # Far from 0 the nodes themselves are rounded, which would pass for noise in f.
            slip = _FIT_NODES - (2 * (x - low[:, None]) / width[:, None] - 1)
            slip[np.abs(slip).max(axis=1) > _MOST_SLIP] = 0
            for _ in range(2):
                y = seen + slip * (y @ to_slopes)
            coefficients, top = interpolate(y), y.max(axis=1)
            error = 2 * np.abs(coefficients[-6:]).sum(axis=0) + _ROUNDING * top
            done = (error <= _TOLERANCE * top) & (top <= _MOST_RANGE * y.min(axis=1))
            done |= (top < 1e-280) | (width <= 64 * np.spacing(np.abs(low)))
            room, halvings = room - len(low) * bool(halvings), halvings + 1
            done |= room < 2 * np.count_nonzero(~done) or halvings > _MOST_HALVINGS
            return Trial(coefficients, error, done, np.maximum(1e-7 * top, 1e-17 / width))

        found = refine(low, high, examine)
        # A rounded exponent in f's formula is an error too, but a smooth one that no fit shows.
        top = np.abs(found.at(_FIT_NODES)).max(axis=1)
        rounding = _ROUNDING * top * (2 + np.abs(np.log(top + 1e-300)) / 4)
        return replace(found, error=found.error + rounding)

    def select(self, i: Mask | Indices) -> Panels:
        """Some of the panels."""
        return Panels(self.low[i], self.high[i], self.coefficients[..., i], self.error[i])

    @cached_property
    def half(self) -> Array:
        return (self.high - self.low) / 2

    @cached_property
    def _powers(self) -> Array:
        """The coefficients of 1, t, t², ... They are accurate, as the series fall quickly."""
        return _to_powers(len(self.coefficients)) @ self.coefficients

    def on(self, panel: Indices, t: Array) -> Array:
        """The values of the given panels at t, to whose shape `panel` broadcasts."""
        return horner(self._powers, panel, t)

    def at(self, t: Array) -> Array:
        """Every panel's values at the same points t, a row per panel."""
        basis = np.asarray(chebyshev.chebvander(t, len(self.coefficients) - 1), np.float64)
        return (basis @ self.coefficients).T

    def find(self, x: Array) -> Indices:
        """The last panel that starts at or before x, or else the first."""
        return np.maximum(np.searchsorted(self.low, x, side="right") - 1, 0)

    def nearest(self, panel: Indices, x: Array) -> Array:
        """The t of the point of each given panel that is nearest to x."""
        return np.clip((x - self.low[panel]) / self.half[panel] - 1, -1, 1)

    def place(self, x: Array, offset: Array) -> tuple[Indices, Array]:
        """The panel and the t of x + offset. The sum is never rounded."""
        panel = self.find(x + offset)
        return panel, ((x - self.low[panel]) + offset) / self.half[panel] - 1

    def __call__(self, x: Array, offset: Array | float = 0.0) -> Array:
        """The value at x + offset, or nan off the panels."""
        panel, t = self.place(x, np.asarray(offset))
        return self.on(panel, np.where(np.abs(t) <= 1.001, t, np.nan))

    @cached_property
    def derivative(self) -> Panels:
        """The slope, with `error` left as it is."""
        return replace(self, coefficients=chebyshev.chebder(self.coefficients) / self.half)

    @cached_property
    def antiderivative(self) -> Panels:
        """The integral from each panel's lower end, with `error` left as it is."""
        return replace(self, coefficients=chebyshev.chebint(self.coefficients, lbnd=-1) * self.half)

    @cached_property
    def areas(self) -> Array:
        """The integral over each panel."""
        return np.asarray(self.antiderivative.coefficients.sum(axis=0))


class Trial(NamedTuple):
    """What fitting a batch of panels found. The last axis of each array runs over the panels."""

    coefficients: Array
    error: Array
    done: Mask
    noise: Array | float  # the largest error that may be put down to noise
    discard: Mask | np.bool_ = np.False_


def refine(
    low: Array,
    high: Array,
    examine: Callable[[Array, Array], Trial],
    *,
    most: float = math.inf,
    failure: str = "",
) -> Panels:
    """Bisect panels until `examine` is content, or give the message `failure` past `most` of them.

    It also stops where both halves of a panel are no better than the whole: a kink or a
    singularity spoils one half only, whereas noise spoils both.
    """
    parents: Array | None = None
    kept: list[tuple[Array, ...]] = []
    while len(low):
        if len(low) + sum(len(batch[0]) for batch in kept) > most:
            raise AccuracyError(failure)
        trial = examine(low, high)
        middle = low / 2 + high / 2
        done = trial.done | (middle <= low) | (middle >= high)
        if parents is not None:
            stalled = ~done & (3 * trial.error >= parents) & (trial.error <= trial.noise)
            done |= stalled & np.roll(stalled, len(low) // 2)
        keep, again = done & ~trial.discard, ~done & ~trial.discard
        kept.append((low[keep], high[keep], trial.coefficients[..., keep], trial.error[keep]))
        low, high = np.append(low[again], middle[again]), np.append(middle[again], high[again])
        parents = np.tile(trial.error[again], 2)
    found = Panels(*(np.concatenate(x, axis=-1) for x in zip(*kept, strict=True)))
    return found.select(np.argsort(found.low))
