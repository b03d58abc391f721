"""Location from one order statistic, less the quantile of the law that it estimates."""

import numpy as np

from boundkit.numerics import Array


def order_statistic_estimate(x: Array, rank: int, offset: float) -> Array:
    """The `rank`-th smallest sample of each trial, counted from 1, less `offset`."""
    if rank in (1, x.shape[-1]):
        return np.asarray((x.min(axis=-1) if rank == 1 else x.max(axis=-1)) - offset)
    return np.asarray(np.partition(x, rank - 1)[..., rank - 1] - offset)
