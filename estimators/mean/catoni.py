"""Catoni's M-estimator (2012, arXiv:1009.2048), with the widest influence function."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from boundkit.errors import AccuracyError, InputError
from boundkit.numerics import Array, Number, positive, probability
from boundkit.theorems.mean.catoni import CATONI_SCALE

from ..frames import as_result
from ..samples import read_samples
from .groups import deviations, group_means, middle

_START_GROUPS = 9
_MOST_STEPS = 2200  # enough to bisect the whole range of doubles
_BLOCK = 2**15  # samples at a time, so that temporaries stay in the cache
_FAR = 1e150  # past it a square overflows, and psi(u) is 2 log|u| - log 2 to full precision


def catoni(x: Any, *, delta: Number, sd: Number) -> Any:
    """The theta at which sum psi(alpha (x - theta)) = 0, over the last axis.

    `sd` must be at least the true standard deviation, and n must exceed 2 log(2/delta). The error
    is then within the theorem `catoni` with probability at least 1 - delta.

    >>> round(catoni([1, 2, 3, 4, 5, 6, 7, 8, 9, 100], delta=0.1, sd=5), 2)
    9.6
    """
    samples = read_samples(x)
    n = samples.shape[-1]
    scale = _scale(positive(sd, "sd"), n, probability(delta))
    start = middle(group_means(samples, min(n, _START_GROUPS)))
    u = deviations(samples, start).reshape(-1, n)
    with np.errstate(all="ignore"):
        u /= scale
        low, high = u.min(axis=-1), u.max(axis=-1)
        if not (np.isfinite(high - low).all() and np.isfinite(scale)):
            raise InputError("sd and the spread of x differ by more than the range of a double")
    return as_result(start + scale * _root(u, low, high).reshape(start.shape), x)


@lru_cache(maxsize=64)  # simulations call the estimator many times with one design
def _scale(sd: Fraction, n: int, delta: Fraction) -> float:
    """1/alpha."""
    return float(CATONI_SCALE.value(sigma=sd, n=n, delta=delta))


def _root(u: Array, low: Array, high: Array) -> Array:
    """Newton's method on each row, kept inside a bracket by bisection."""
    roots = np.zeros(len(u))
    rows: Any = np.arange(len(u))
    theta, spread = np.zeros(len(u)), np.minimum(high - low, 1)
    far = bool((high - low > _FAR).any())
    for _ in range(_MOST_STEPS):
        total, slope = _influence(u, theta, far)
        low, high = np.where(total >= 0, theta, low), np.where(total <= 0, theta, high)
        with np.errstate(over="ignore"):
            step = total / slope
        # |psi''| <= psi'/2 everywhere, so a small step leaves an error of at most about step^2/4.
        solved = np.abs(step) <= 1e-8 * np.sqrt(spread)
        proposal, halfway = theta + step, low / 2 + high / 2
        inside = (low < proposal) & (proposal < high) & (np.abs(step) <= high / 2 - low / 2)
        theta = np.where(inside | solved, proposal, halfway)
        roots[rows] = theta
        left = ~solved & (low < halfway) & (halfway < high)
        if not left.any():
            return roots
        if not left.all():
            u, rows, theta = u[left], rows[left], theta[left]
            low, high, spread = low[left], high[left], spread[left]
    raise AccuracyError("Catoni's equation could not be solved for these samples")


def _influence(u: Array, theta: Array, far: bool) -> tuple[Array, Array]:
    """The sums of psi and psi' at u - theta, where psi(v) = sign(v) log(1 + |v| + v^2/2)."""
    total, slope = np.zeros(len(u)), np.zeros(len(u))
    height = max(1, _BLOCK // u.shape[1])
    for rows in (slice(top, top + height) for top in range(0, len(u), height)):
        for left in range(0, u.shape[1], _BLOCK):
            v = u[rows, left : left + _BLOCK] - theta[rows, None]
            size = np.abs(v)
            beyond: Array | float = 0.0
            if far:
                size, beyond = np.minimum(size, _FAR), 2 * np.log(np.maximum(size / _FAR, 1))
            growth = size * (1 + size / 2)
            total[rows] += np.copysign(np.log1p(growth) + beyond, v).sum(axis=-1)
            slope[rows] += ((1 + size) / (1 + growth)).sum(axis=-1)
    return total, slope
