"""The local smoothed MLE in d dimensions: GLP23, Algorithm 3."""

from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Array, Seed, finite_array, generator, require_finite
from boundkit.errors import InputError
from boundkit.laws.multivariate.base import MultivariateLaw
from boundkit.laws.multivariate.smoothed import SmoothedLaw

from .points import read_points

# Numbers in a block. Three blocks fit in a core's cache, so x is read from memory only once.
_BLOCK = 2**15
_LEAST_ROWS = 256


def local_mle(
    x: Any, *, model: MultivariateLaw, r: Any = None, R: Any = None, start: Any, rng: Seed = None
) -> Array:
    """Add N(0, R) to each sample, and take one Newton step on the smoothed log likelihood.

    `x` has the shape (..., n, d). The guarantees need a `start` that is independent of it. The
    step is the same for every norm in which its error is measured.
    """
    points = read_points(x, model.dim)
    shape = (*points.shape[:-2], model.dim)
    first = finite_array(start, "start")
    try:
        first = np.broadcast_to(first, shape)
    except ValueError:
        raise InputError(f"start must have the shape {shape}, not {first.shape}") from None
    return newton_step(points, model.smoothed(r, R=R), first, generator(rng))


def newton_step(x: Array, law: SmoothedLaw, start: Array, rng: np.random.Generator) -> Array:
    """start - I_R^-1 times the mean of s(x + noise - start), for arrays that are checked."""
    n, d = x.shape[-2:]
    samples, origins = x.reshape(-1, n, d), (start + law.centre).reshape(-1, 1, d)
    inverse, noisy = law.fisher.inverse, law.R.any()
    capacity = max(_BLOCK // d, _LEAST_ROWS)
    rows, trials = min(n, capacity), max(capacity // n, 1)
    buffers = np.empty((2, trials * rows * d))
    totals = np.zeros((len(samples), d))
    with np.errstate(all="ignore"):
        for i in range(0, len(samples), trials):
            # Repeated in full, because NumPy broadcasts slowly along a short last axis.
            origin = np.repeat(origins[i : i + trials], rows, axis=1)
            for j in range(0, n, rows):
                block = samples[i : i + trials, j : j + rows]
                y, noise = buffers[:, : block.size].reshape(2, *block.shape)
                np.subtract(block, origin[:, : block.shape[1]], out=y)
                if not np.isfinite(np.vdot(y, y)):
                    require_finite(x, "x")
                if noisy:
                    y += law.noise(rng, noise)
                totals[i : i + trials] += law.total_score(y)
        # Far from 0 the origin was rounded, and the step must leave from where it really lies.
        estimate: Array = origins[:, 0] - law.centre - totals / n @ inverse
    if not np.isfinite(estimate).all():
        raise InputError("a sample lies so far from the start that its score overflows")
    return estimate.reshape(start.shape)
