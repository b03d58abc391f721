"""Reading samples on the line, and an order that owes nothing to the one they came in."""

from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Array

from ..mean.groups import read_samples


def read_line(x: Any) -> Array:
    """Doubles of shape (..., n). One column, of shape (n, 1), is n samples and not n trials."""
    samples = read_samples(x)
    return read_samples(samples[:, 0]) if samples.shape[1:] == (1,) else samples


def shuffled(x: Array, rng: np.random.Generator, axis: int = -1) -> Array:
    """Sort each trial's samples, then shuffle them. `axis` is -1 for numbers and -2 for vectors.

    Independent samples stay independent, and any reordering of x gives the same result.
    """
    if axis == -1:
        ordered = np.sort(x)
        return rng.permuted(ordered, axis=-1, out=ordered)
    result = np.empty(x.shape)
    for trial in np.ndindex(x.shape[:-2]):
        order = rng.permutation(_row_order(x[trial], scratch=result[trial]))
        np.take(x[trial], order, axis=0, out=result[trial], mode="clip")
    return result


def _row_order(rows: Array, scratch: Array) -> Any:
    """Sort by one combination of the columns, since sorting by each in turn is slow."""
    weights = np.exp(-np.arange(rows.shape[1]) / rows.shape[1]) / rows.shape[1]
    np.multiply(rows, weights / 2, out=scratch)
    scratch -= scratch.min(axis=0)
    key = scratch.sum(axis=1)
    order = np.argsort(key)
    equal = np.diff(key[order]) == 0
    tied = np.append(equal, False) | np.append(False, equal)
    order[tied] = order[tied][np.lexsort((*rows[order[tied]].T, key[order[tied]]))]
    return order
