"""Samples as the estimators take them."""

from typing import Any

import numpy as np

from boundkit.errors import InputError
from boundkit.numerics import Array, real_array, require_finite

from .frames import is_frame, plain


def read_samples(x: Any) -> Array:
    """Doubles with the samples on the last axis. `group_means` checks that they are finite.

    The samples of a data frame are its rows, so each of its columns is a data set.
    """
    samples = real_array(plain(x, "x"), "x")
    if is_frame(x):
        if not samples.size:
            raise InputError(f"x needs a row and a column, but has the shape {samples.shape}")
        require_finite(samples, "x")  # while an entry still has its row and column
        samples = samples[:, 0] if samples.shape[1] == 1 else samples.T
    elif hasattr(x, "iloc") and samples.ndim > 1:
        raise InputError("x holds vectors; pass a data frame, or give their support or max_norm")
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


def read_points(x: Any, dim: int | None = None) -> Array:
    """Doubles of shape (..., n, d). Whatever sums them checks that they are finite."""
    points = real_array(x, "x")
    if points.ndim < 2 or 0 in points.shape[-2:] or dim not in (None, points.shape[-1]):
        raise InputError(
            f"x must have the shape (n, {dim or 'd'}), with one sample in each row, "
            f"not {points.shape}"
        )
    return points


def read_line(x: Any) -> Array:
    """Doubles of shape (..., n). One column, of shape (n, 1), is n samples and not n trials."""
    samples = read_samples(x)
    one_column = samples.shape[1:] == (1,) and not is_frame(x)
    return read_samples(samples[:, 0]) if one_column else samples
