"""Piecewise Chebyshev interpolants, refined by bisection until they are accurate."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.polynomial import chebyshev, legendre
from numpy.typing import NDArray

from ...arithmetic.caching import cached_property
from ...arithmetic.floats import Array
from ...errors import AccuracyError

Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

# The nodes include both ends, so that a kink cannot hide between two panels.
NODES = chebyshev.chebpts2(21)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(NODES, len(NODES) - 1))
_TO_POWERS = np.transpose(
    [np.pad(chebyshev.cheb2poly(row), (0, len(NODES)))[: len(NODES)] for row in np.eye(len(NODES))]
)
GAUSS_NODES, GAUSS_WEIGHTS = legendre.leggauss(20)

# An error below this that bisection does not shrink is rounding noise in the function itself.
NOISE = 1e-4


def interpolate(values: Array) -> Array:
    """Chebyshev coefficients, on the first axis, from a row of values at `NODES` per panel."""
    # Taking out a constant keeps its rounding error from leaking into the slope.
    middle = values[:, len(NODES) // 2]
    coefficients: Array = _TO_COEFFICIENTS @ (values - middle[:, None]).T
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


@dataclass(frozen=True, eq=False)
class Piecewise:
    """Polynomials on disjoint panels [low, high] in rising order, each in its own t in [-1, 1]."""

    low: Array
    high: Array
    coefficients: Array  # (terms, panels)

    @cached_property
    def half(self) -> Array:
        return (self.high - self.low) / 2

    @cached_property
    def _powers(self) -> Array:
        """The coefficients of 1, t, t², ... They are accurate, as the series fall quickly."""
        terms = len(self.coefficients)
        return _TO_POWERS[: max(terms, 2), :terms] @ self.coefficients

    def on(self, panel: Indices, t: Array) -> Array:
        """The values of the given panels at t, to whose shape `panel` broadcasts."""
        return horner(self._powers, panel, t)

    def at(self, t: Array) -> Array:
        """Every panel's values at the same points t, a row per panel."""
        return np.asarray(
            (chebyshev.chebvander(t, len(self.coefficients) - 1) @ self.coefficients).T
        )

    def find(self, x: Array) -> Indices:
        """The last panel that starts at or before x, or else the first."""
        return np.maximum(np.searchsorted(self.low, x, side="right") - 1, 0)

    def place(self, x: Array, offset: Array) -> tuple[Indices, Array]:
        """The panel and the t of x + offset. The sum is never rounded."""
        panel = self.find(x + offset)
        return panel, ((x - self.low[panel]) + offset) / self.half[panel] - 1

    def __call__(self, x: Array, offset: Array | float = 0.0) -> Array:
        """The value at x + offset, or nan off the panels."""
        panel, t = self.place(x, np.asarray(offset))
        return self.on(panel, np.where(np.abs(t) <= 1.001, t, np.nan))


class Trial(NamedTuple):
    """What fitting a batch of panels found. The last axis of each array runs over the panels."""

    coefficients: Array
    error: Array  # relative to the size of the function
    done: Mask
    discard: Mask
    noise: Array | float = NOISE


def refine(
    edges: Array, examine: Callable[[Array, Array], Trial], *, most: int, failure: str
) -> tuple[Array, Array, Array, Array]:
    """Bisect panels until `examine` is content. Returns their ends, coefficients and errors.

    It also stops where both halves of a panel are no better than the whole: a kink or a
    singularity spoils one half only, whereas noise spoils both.
    """
    low, high, parents = edges[:-1], edges[1:], None
    kept: list[tuple[Any, ...]] = []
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
    low, high, coefficients, errors = (np.concatenate(x, axis=-1) for x in zip(*kept, strict=True))
    order = np.argsort(low)
    return low[order], high[order], coefficients[..., order], errors[order]
