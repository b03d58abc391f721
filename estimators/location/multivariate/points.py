"""The block means of samples in d dimensions."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from boundkit.bounds import block_count
from boundkit.errors import InputError
from boundkit.numerics import Array, Number, require_finite

from ...frames import as_result
from ...mean.groups import group_means
from ...mean.pattern import require_no_pattern
from ...samples import read_points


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


def of_blocks(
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
