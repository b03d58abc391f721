"""The block means of samples in d dimensions."""

import numpy as np

from boundkit.arithmetic.floats import Array, require_finite
from boundkit.errors import InputError

from ...mean.groups import group_means
from ...mean.pattern import require_no_pattern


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
