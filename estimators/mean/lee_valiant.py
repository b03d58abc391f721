"""The estimator of Lee and Valiant (FOCS 2021, arXiv:2011.08384)."""

import math
from typing import Any

import numpy as np

from boundkit.arithmetic.floats import log_of
from boundkit.arithmetic.inputs import Number, probability

from .groups import as_result, deviations, group_means, middle, read_samples

_SAFE_EXPONENT = 300  # below it, a sum of cubes neither overflows nor underflows


def lee_valiant(x: Any, *, delta: Number) -> Any:
    """Median-of-means, corrected by a mean in which far samples weigh less.

    The error is sigma (1 + o(1)) sqrt(2 log(1/delta)/n). The o(1) is not explicit, so there is no
    guarantee at a given n.

    >>> round(lee_valiant([1, 2, 3, 4, 5, 6, 7, 8, 9, 1e9], delta=0.01), 2)
    5.13
    """
    samples = read_samples(x)
    n, log_inverse = samples.shape[-1], -log_of(probability(delta))
    rows = samples.reshape(-1, n)
    kappa = middle(group_means(samples, min(n, max(1, math.ceil(log_inverse))))).reshape(-1)
    z = deviations(rows, kappa)

    # Solve sum min(alpha z^2, 1) = log(1/delta)/3. A clipped sample counts 1 there and has weight
    # 0, so zero it and solve again. Alpha only grows, so no sample ever comes back.
    budget = np.full(len(z), log_inverse / 3)
    while True:
        reach = np.maximum(z.max(axis=-1), -z.min(axis=-1))
        exponent = np.frexp(reach)[1]
        if (np.abs(exponent) > _SAFE_EXPONENT).any():
            # Squares of a copy, because samples that are tiny beside an outlier are needed later.
            unit = np.ldexp(1.0, exponent - 1)
            scaled = z / unit[:, None]
        else:
            unit, scaled = np.ones(len(z)), z
        squares = np.vecdot(scaled, scaled)
        alpha = np.divide(budget, squares, out=np.zeros(len(z)), where=squares > 0)
        with np.errstate(divide="ignore", over="ignore"):
            limit = unit / np.sqrt(alpha)
        if (reach <= limit).all():
            break
        clipped = (z > limit[:, None]) | (z < -limit[:, None])
        row, column = np.divmod(np.flatnonzero(clipped), n)
        z[row, column] = 0
        budget = np.maximum(budget - np.bincount(row, minlength=len(z)), 0)

    cubes = np.einsum("ij,ij,ij->i", scaled, scaled, scaled)
    correction = (scaled.sum(axis=-1) - alpha * cubes) / n * unit
    return as_result((kappa + correction).reshape(samples.shape[:-1]))
