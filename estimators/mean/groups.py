"""Samples as the mean estimators take them, and their group means."""

from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Array, real_array, require_finite
from boundkit.errors import InputError

from ..frames import is_frame

_HEADROOM = 2.0**64


def read_samples(x: Any) -> Array:
    """Doubles with the samples on the last axis. `group_means` checks that they are finite.

    The samples of a data frame are its rows, so each of its columns is a data set.
    """
    samples = real_array(x, "x")
    if is_frame(x):
        if not samples.size:
            raise InputError(f"x needs a row and a column, but has the shape {samples.shape}")
        require_finite(samples, "x")  # while an entry still has its row and column
        samples = samples[:, 0] if samples.shape[1] == 1 else samples.T
    if samples.ndim == 0 or samples.shape[-1] == 0:
        raise InputError(
            f"x needs at least one sample on its last axis, but has shape {samples.shape}"
        )
    return samples


def coarseness(x: Any) -> float:
    """The spacing of the floats that x came in, over that of doubles: 2^29 for float32."""
    types = list(getattr(x, "dtypes", ())) if is_frame(x) else [getattr(x, "dtype", None)]
    sizes = {getattr(each, "itemsize", 8) for each in types if getattr(each, "kind", "") == "f"}
    return 2.0 ** (52 - np.finfo(f"f{min({8, *sizes})}").nmant)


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
