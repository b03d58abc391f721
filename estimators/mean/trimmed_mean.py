"""The mean of the samples that remain when both tails are cut."""

import math
from typing import Any

import numpy as np

from boundkit.errors import InputError, quoted
from boundkit.numerics import Number, log_of, nonnegative, probability, require_finite

from ..frames import as_result
from ..samples import read_samples
from .groups import group_means


def trimmed_mean(x: Any, *, delta: Number | None = None, fraction: Number | None = None) -> Any:
    """Cut the same number of samples from each end, and average the rest, over the last axis.

    Give `fraction` to cut floor(fraction n) samples, counted exactly, or `delta` to cut
    ceil(log(1/delta)), as far as one sample is left. No radius is proven for it here.

    >>> trimmed_mean([-50, 1, 2, 3, 900], fraction=0.2)
    2.0
    """
    samples = read_samples(x)
    require_finite(samples, "x")  # or NaN would be cut as if it were an outlier
    n = samples.shape[-1]
    if delta is not None and fraction is None:
        cut = min(math.ceil(-log_of(probability(delta))), (n - 1) // 2)
    elif delta is not None or fraction is None:
        raise InputError("give exactly one of delta and fraction")
    elif 2 * (share := nonnegative(fraction, "fraction")) < 1:
        cut = math.floor(share * n)
    else:
        raise InputError(
            f"fraction is cut from each end, so it must be below 0.5, not {quoted(fraction)}"
        )
    # Two passes, because NumPy vectorises a partition only at a single index.
    kept = np.partition(samples, cut)[..., cut:]
    kept.partition(n - 2 * cut - 1)
    return as_result(group_means(kept[..., : n - 2 * cut], 1)[..., 0], x)
