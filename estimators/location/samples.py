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
        rows = x[trial]
        order = np.argsort(rows[:, 0])
        if (np.diff(rows[order, 0]) == 0).any():
            order = np.lexsort(rows.T[::-1])
        np.take(rows, rng.permutation(order), axis=0, out=result[trial], mode="clip")
    return result
