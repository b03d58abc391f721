"""Samples in d dimensions as the estimators take them, and their block means."""

from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Array, real_array, require_finite
from boundkit.errors import InputError

from ...mean.groups import group_means
from ...mean.pattern import require_no_pattern


def read_points(x: Any, dim: int | None = None) -> Array:
    """Doubles of shape (..., n, d). Whatever sums them checks that they are finite."""
    points = real_array(x, "x")
    if points.ndim < 2 or 0 in points.shape[-2:] or dim not in (None, points.shape[-1]):
        raise InputError(
            f"x must have the shape (n, {dim or 'd'}), with one sample in each row, "
            f"not {points.shape}"
        )
    return points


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


def standardised(points: Array) -> tuple[Array, Array, Array]:
    """For points of shape (trials, k, d): z, centre and scale, with points = centre + scale z.

    The entries of z are at most 1 in size, so squares neither overflow nor cancel.
    """
    centre = np.sort(points, axis=1)[:, points.shape[1] // 2]
    halves = points / 2 - centre[:, None] / 2
    scale = np.abs(halves).max(axis=(1, 2), initial=np.finfo(float).tiny)[:, None]
    if (scale > np.finfo(float).max / 2).any():
        raise InputError("x spans more than the range of a double; rescale it")
    return halves / scale[..., None], centre, 2 * scale
