"""The local smoothed MLE in d dimensions: GLP23, Algorithm 3."""

from collections.abc import Iterator

import numpy as np

from boundkit.errors import InputError
from boundkit.laws import SmoothedLaw
from boundkit.numerics import Array, require_finite

# Numbers in a block. Three blocks fit in a core's cache, so x is read from memory only once.
_BLOCK = 2**15
_LEAST_ROWS = 256


def newton_step(x: Array, law: SmoothedLaw, start: Array, rng: np.random.Generator) -> Array:
    """start - I_R^-1 times the mean of s(x + noise - start), for arrays that are checked."""
    n, d = x.shape[-2:]
    samples, origins = x.reshape(-1, n, d), (start + law.centre).reshape(-1, 1, d)
    inverse, noisy = law.fisher.inverse, law.R.any()
    capacity = max(_BLOCK // d, _LEAST_ROWS)
    rows, trials = min(n, capacity), max(capacity // n, 1)
    buffers = np.empty((2, trials * rows * d))

    def blocks(chosen: slice) -> Iterator[Array]:
        # Repeated in full, because NumPy broadcasts slowly along a short last axis.
        origin = np.repeat(origins[chosen], rows, axis=1)
        for j in range(0, n, rows):
            block = samples[chosen, j : j + rows]
            y, noise = buffers[:, : block.size].reshape(2, *block.shape)
            np.subtract(block, origin[:, : block.shape[1]], out=y)
            if not np.isfinite(np.vdot(y, y)):
                require_finite(x, "x")
            yield np.add(y, law.noise(rng, noise), out=y) if noisy else y

    totals = np.zeros((len(samples), d))
    with np.errstate(all="ignore"):
        for i in range(0, len(samples), trials):
            totals[i : i + trials] = law.total_score(blocks(slice(i, i + trials)))
        # Far from 0 the origin was rounded, and the step must leave from where it really lies.
        estimate: Array = origins[:, 0] - law.centre - totals / n @ inverse
    if not np.isfinite(estimate).all():
        raise InputError("a sample lies so far from the start that its score overflows")
    return estimate.reshape(start.shape)
