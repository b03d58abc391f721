"""The geometric median of block means (Minsker, Bernoulli 21, 2015)."""

from typing import Any

import numpy as np

from boundkit.bounds import GEOMETRIC_RATE, SOLVER_GAP
from boundkit.errors import AccuracyError
from boundkit.numerics import Array, Number

from .multivariate.points import of_blocks

_TOLERANCE = 1e-10
_MOST_STEPS = 2000


def geometric_median_of_means(
    x: Any, *, delta: Number | None = None, groups: Number | None = None
) -> Any:
    """The point with the least total distance to the block means. `x` has the shape (..., n, d).

    Unless `groups` is given, there are 3.5 log(1/delta) blocks, rounded up, and at most n.
    `geometric_median_radius` gives the guarantee.

    >>> geometric_median_of_means([[0, 0], [2, 0], [1, 0], [1, 1e9], [1, -1]], groups=5)
    array([1., 0.])
    """
    return of_blocks(_geometric_median, x, delta, groups, GEOMETRIC_RATE)


def _geometric_median(points: Array) -> Array:
    """Weiszfeld's iteration, but with the distance to the nearest point kept exact.

    Plain Weiszfeld crawls near a data point and is undefined on one. This form can land there.
    """
    medians, gaps = np.zeros_like(points[:, 0]), np.zeros(len(points))
    active = np.arange(len(points))
    for _ in range(_MOST_STEPS):
        gaps[active], following = _step(points[active], medians[active])
        unsettled = gaps[active] > _TOLERANCE
        active = active[unsettled]
        if not active.size:
            return medians
        medians[active] = following[unsettled]
    if _step(points[active], medians[active])[0].max() > SOLVER_GAP:
        raise AccuracyError("the geometric median did not converge: block means nearly coincide")
    return medians


def _step(points: Array, y: Array) -> tuple[Array, Array]:
    """The least norm of a subgradient of the total distance at y, and the next iterate."""
    trials, offsets = np.arange(len(y)), points - y[:, None]
    distances = _norms(offsets)
    nearest = distances.argmin(axis=1)
    anchor, toward, reach = (x[trials, nearest] for x in (points, offsets, distances))
    tied = (points == anchor[:, None]).all(axis=2)
    weights = np.divide(1, distances, out=np.zeros_like(distances), where=~tied)
    pull, stiffness = (weights[:, None] @ offsets)[:, 0], weights.sum(axis=1, keepdims=True)
    copies, on_point = tied.sum(axis=1), reach == 0
    gradient = pull + (copies / np.where(on_point, 1, reach))[:, None] * toward
    gap = (_norms(gradient) - copies * on_point).clip(0)
    # Minimise copies |y - anchor| plus the usual quadratic bound on the other distances.
    force = pull - stiffness * toward
    shrink = 1 - copies / np.maximum(_norms(force), copies)
    return gap, anchor + shrink[:, None] * force / np.where(stiffness > 0, stiffness, 1)


def _norms(x: Array) -> Array:
    """Lengths along the last axis. One wild block can scale the others to near underflow."""
    norms: Array = np.sqrt(np.einsum("...i,...i->...", x, x))
    small = norms < 1e-140
    norms[small] = np.hypot.reduce(x[small], axis=-1, initial=0)
    return norms
