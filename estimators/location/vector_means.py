"""Means in d dimensions that resist heavy tails, from the means of blocks of samples."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from boundkit.bounds import GEOMETRIC_RATE, SOLVER_GAP, block_count
from boundkit.errors import AccuracyError, InputError
from boundkit.numerics import Array, Number, require_finite

from ..frames import as_result
from ..mean.groups import group_means
from ..mean.pattern import require_no_pattern
from ..samples import read_points

_TOLERANCE = 1e-10
_MOST_STEPS = 2000
_FILTER_RATE = Fraction(10)
# The share of block means that may be wild. Their number is then about log(1/delta). It is just
# short of 1/10, so that rounding never decides whether 3 of 30 equal weights reach it.
_WILD = 0.1 - 1e-9


def geometric_median_of_means(
    x: Any, *, delta: Number | None = None, groups: Number | None = None
) -> Any:
    """The point with the least total distance to the block means. `x` has the shape (..., n, d).

    Unless `groups` is given, there are 3.5 log(1/delta) blocks, rounded up, and at most n.
    `geometric_median_radius` gives the guarantee (Minsker, Bernoulli 21, 2015).

    >>> geometric_median_of_means([[0, 0], [2, 0], [1, 0], [1, 1e9], [1, -1]], groups=5)
    array([1., 0.])
    """
    return _of_blocks(_geometric_median, x, delta, groups, GEOMETRIC_RATE)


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


def filtered_mean(x: Any, *, delta: Number | None = None, groups: Number | None = None) -> Any:
    """A mean with the sub-Gaussian rate of GLP23, Theorem B.15. `x` has the shape (..., n, d).

    It is a spectral filter on block means (Diakonikolas, Kane and Pensia, NeurIPS 2020).
    The error is of the order `sqrt(Tr Sigma / n) + sqrt(|Sigma| log(1/delta) / n)`. The analysis
    gives no constants, so those here are our choice and there is no error bar. Unless `groups` is
    given, there are 10 log(1/delta) blocks, rounded up, and at most n.

    >>> x = np.random.default_rng(0).normal(size=(3000, 2))
    >>> x[0] = 1e9
    >>> bool(np.abs(filtered_mean(x, delta=0.05)).max() < 0.1)
    True
    """
    return _of_blocks(_filtered, x, delta, groups, _FILTER_RATE)


def _filtered(points: Array) -> Array:
    """Lower the weights of the points farthest along the top eigenvector, until enough is gone."""
    trials, k, _ = points.shape
    weights, active = np.full((trials, k), 1 / k), np.arange(trials if k > 2 else 0)
    while active.size:
        w = weights[active]
        scores = _squared_projections(points[active], w)
        # Only the points that make up the outermost share of the weight are touched.
        order = np.argsort(-scores, axis=1)
        ranked = np.take_along_axis(w, order, axis=1)
        outermost = np.empty(w.shape, dtype=bool)
        np.put_along_axis(outermost, order, ranked.cumsum(axis=1) - ranked < _WILD, axis=1)
        top = scores.max(axis=1, keepdims=True)
        weights[active] = w * (1 - outermost * scores / np.where(top > 0, top, 1))
        # Each round takes all the weight of one point, so there are at most k / 5 + 1 rounds.
        active = active[(weights[active].sum(axis=1) > 1 - 2 * _WILD) & (top[:, 0] > 0)]
    mean: Array = (weights[:, None] @ points)[:, 0] / weights.sum(axis=1, keepdims=True)
    return mean


def _squared_projections(points: Array, w: Array) -> Array:
    """Along the top eigenvector of the weighted covariance, and 0 where no weight is left."""
    mean = (w[:, None] @ points) / w.sum(axis=1)[:, None, None]
    offsets = (points - mean) * (w > 0)[..., None]
    offsets /= np.abs(offsets).max(axis=(1, 2), keepdims=True, initial=np.finfo(float).tiny)
    rows = np.sqrt(w)[..., None] * offsets
    if rows.shape[2] <= rows.shape[1]:
        direction = np.linalg.eigh(rows.mT @ rows)[1][..., -1:]
    else:
        direction = rows.mT @ np.linalg.eigh(rows @ rows.mT)[1][..., -1:]
    projections: Array = (offsets @ direction)[..., 0]
    return projections**2


def block_means(x: Array, groups: int) -> Array:
    """The means of `groups` blocks of rows, with row i in block i mod `groups`."""
    *batch, n, d = x.shape
    try:
        means = group_means(x.reshape(*batch, n * d), groups * d)
    except InputError:
        require_finite(x, "x")  # names the entry by its row and column
        raise
    means = means.reshape(*batch, groups, d)
    if not batch:
        require_no_pattern(x, means)
    return means


def _of_blocks(
    combine: Callable[[Array], Array],
    x: Any,
    delta: Number | None,
    groups: Number | None,
    rate: Fraction,
) -> Any:
    """An estimate from the block means of x, of which there are `rate` log(1/delta) by default.

    `combine` gets them with the shape (trials, k, d), and moved and scaled to at most 1 in size, so
    that squares neither overflow nor cancel.
    """
    *batch, n, d = (samples := read_points(x)).shape
    k = block_count(n, delta, groups, rate=rate)
    points = block_means(samples, k).reshape(-1, k, d)
    centre = np.sort(points, axis=1)[:, k // 2]
    halves = points / 2 - centre[:, None] / 2
    scale = np.abs(halves).max(axis=(1, 2), initial=np.finfo(float).tiny)[:, None]
    if (scale > np.finfo(float).max / 2).any():
        raise InputError("x spans more than the range of a double; rescale it")
    return as_result(
        (centre + 2 * scale * combine(halves / scale[..., None])).reshape(*batch, d), x
    )
