"""The estimator of Lee and Valiant (FOCS 2021, arXiv:2011.08384)."""

import math
from typing import Any

import numpy as np

from boundkit.numerics import Array, Number, log_of, probability

from ..frames import as_result
from ..samples import read_samples
from .groups import deviations, group_means, middle

_SAFE_EXPONENT = 300  # below it, a sum of cubes neither overflows nor underflows
_BLOCK = 2**16
_LEAST_BLOCKS = 4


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
    budget = log_inverse / 3
    if n < _BLOCK * _LEAST_BLOCKS:
        corrections = _correction(deviations(rows, kappa), np.zeros(3), budget, n)
    else:
        parts = (_fold(row, centre, budget) for row, centre in zip(rows, kappa, strict=True))
        corrections = np.concatenate([_correction(z[None], sums, budget, n) for z, sums in parts])
    return as_result((kappa + corrections).reshape(samples.shape[:-1]), x)


def _fold(x: Array, kappa: Any, budget: float) -> tuple[Array, Array]:
    """The z = x - kappa that might be clipped, and the sums of z, z^2 and z^3 over all others.

    One pass, a block at a time, so that nothing leaves the cache.
    """
    blocks = [x[start : start + _BLOCK] for start in range(0, len(x), _BLOCK)]
    sums, (first, second, ones) = np.empty((len(blocks), 3)), np.ones((3, _BLOCK))
    with np.errstate(all="ignore"):
        for row, block in zip(sums, blocks, strict=True):
            size = len(block)
            z = np.subtract(block, kappa, out=first[:size])
            row[:] = z @ ones[:size], z @ z, z @ np.square(z, out=second[:size])
        # At most `budget` blocks hold a clipped sample, so the others give a floor for 1/alpha.
        floor = np.sort(sums[:, 1])[: max(len(blocks) - math.floor(budget), 0)].sum() / budget
    safe = (sums[:, 1] <= floor) & (2.0**-_SAFE_EXPONENT < floor < 2.0**_SAFE_EXPONENT)
    doubtful = [block for block, folded in zip(blocks, safe, strict=True) if not folded]
    return deviations(np.concatenate([[kappa], *doubtful]), kappa), sums[safe].sum(axis=0)


def _correction(z: Array, sums: Array, budget: float, n: int) -> Array:
    """For each row, the sum of z (1 - min(alpha z^2, 1))/n, where sum min(alpha z^2, 1) = budget.

    `sums` come from `_fold`. A clipped sample counts 1 in the equation and has weight 0, so we zero
    it and solve again. Alpha only grows, so no sample ever comes back.
    """
    left = np.full(len(z), budget)
    while True:
        reach = np.maximum(z.max(axis=-1), -z.min(axis=-1))
        exponent = np.frexp(np.maximum(reach, math.sqrt(sums[1])))[1]
        if (np.abs(exponent) > _SAFE_EXPONENT).any():
            # Squares of a copy, because samples that are tiny beside an outlier are needed later.
            unit = np.ldexp(1.0, exponent - 1)
            scaled = z / unit[:, None]
        else:
            unit, scaled = np.ones(len(z)), z
        squares = np.vecdot(scaled, scaled) + sums[1] / unit / unit
        alpha = np.divide(left, squares, out=np.zeros(len(z)), where=squares > 0)
        with np.errstate(divide="ignore", over="ignore"):
            limit = unit / np.sqrt(alpha)
        if (reach <= limit).all():
            break
        clipped = (z > limit[:, None]) | (z < -limit[:, None])
        row, column = np.divmod(np.flatnonzero(clipped), z.shape[1])
        z[row, column] = 0
        left = np.maximum(left - np.bincount(row, minlength=len(z)), 0)
    cubes = np.einsum("ij,ij,ij->i", scaled, scaled, scaled) + sums[2] / unit / unit / unit
    correction: Array = (scaled.sum(axis=-1) + sums[0] / unit - alpha * cubes) / n * unit
    return correction
