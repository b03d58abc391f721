"""Block means and a spectral filter (Diakonikolas, Kane and Pensia, NeurIPS 2020)."""

from fractions import Fraction
from typing import Any

import numpy as np

from boundkit.numerics import Array, Number

from .multivariate.points import of_blocks

_RATE = Fraction(10)
# The share of block means that may be wild. Their number is then about log(1/delta). It is just
# short of 1/10, so that rounding never decides whether 3 of 30 equal weights reach it.
_WILD = 0.1 - 1e-9


def filtered_mean(x: Any, *, delta: Number | None = None, groups: Number | None = None) -> Any:
    """A mean with the sub-Gaussian rate of GLP23, Theorem B.15. `x` has the shape (..., n, d).

    The error is of the order `sqrt(Tr Sigma / n) + sqrt(|Sigma| log(1/delta) / n)`. The analysis
    gives no constants, so those here are our choice and there is no error bar. Unless `groups` is
    given, there are 10 log(1/delta) blocks, rounded up, and at most n.

    >>> x = np.random.default_rng(0).normal(size=(3000, 2))
    >>> x[0] = 1e9
    >>> bool(np.abs(filtered_mean(x, delta=0.05)).max() < 0.1)
    True
    """
    return of_blocks(_filtered, x, delta, groups, _RATE)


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
