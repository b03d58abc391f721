"""Median-of-means: DLSV23, Algorithm 1."""

from typing import Any

import numpy as np

from boundkit.bounds import group_count
from boundkit.numerics import Number, require_finite

from ..frames import as_result, is_frame
from ..samples import read_samples
from .groups import group_means, middle
from .pattern import require_no_pattern


def median_of_means(
    x: Any,
    *,
    delta: Number | None = None,
    groups: Number | None = None,
    discard_surplus: bool = False,
) -> Any:
    """The median of the group means, over the last axis.

    Departure: the paper's 4.5 log(1/delta) groups of equal size rarely exist. Unless `groups` is
    given, we take the next odd count, at most n. Sizes differ by at most one, or are equal if
    `discard_surplus` leaves out the last n mod `groups` samples. Sample i is in group i mod
    `groups`, and a data set whose order has a pattern in step with that is refused.

    >>> median_of_means([1, 2, 3, 4, 5, 6, 7, 8, 1e9], groups=3)
    5.0
    """
    samples = read_samples(x)
    n = samples.shape[-1]
    k = group_count(n, delta, groups)
    if discard_surplus:
        require_finite(samples, "x")
        samples = samples[..., : n - n % k]
    means = group_means(samples, k)
    if samples.ndim == 1 or is_frame(x):
        require_no_pattern(np.atleast_2d(samples).T, np.atleast_2d(means).T)
    return as_result(middle(means), x)
