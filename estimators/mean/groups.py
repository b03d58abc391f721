"""Group means and medians that neither overflow nor miss a NaN."""

import numpy as np

from boundkit.errors import InputError
from boundkit.numerics import Array, require_finite

_HEADROOM = 2.0**64


def group_means(x: Array, groups: int) -> Array:
    """The means of `groups` groups along the last axis, with sample i in group i mod `groups`.

    That split ignores the values, so every guarantee holds, and it spreads sorted data evenly.

    >>> group_means(np.arange(7.0), 3).tolist()
    [3.0, 2.5, 3.5]
    """
    size, surplus = divmod(x.shape[-1], groups)
    whole = x[..., : size * groups].reshape(*x.shape[:-1], size, groups)
    with np.errstate(all="ignore"):
        means: Array = np.ones(size) @ whole if groups > 1 else whole.sum(axis=-2)
        means[..., :surplus] += x[..., size * groups :]
    # Any NaN or infinity reaches a sum, so clean data need no pass of their own.
    if not np.isfinite(means).all():
        require_finite(x, "x")
        return group_means(x / _HEADROOM, groups) * _HEADROOM
    means /= size + (np.arange(groups) < surplus)
    return means


def middle(x: Array) -> Array:
    """The median along the last axis, which cannot overflow."""
    ordered, count = np.sort(x), x.shape[-1]
    high: Array = ordered[..., count // 2]
    return high if count % 2 else ordered[..., count // 2 - 1] / 2 + high / 2


def deviations(x: Array, centre: Array) -> Array:
    """x - centre, with one centre for each data set."""
    try:
        with np.errstate(over="raise"):
            return x - centre[..., None]
    except FloatingPointError:
        raise InputError("x spans more than the range of a double; rescale it") from None
