"""The local smoothed MLE: GLP23, Algorithm 1 on the line and Algorithm 3 in d dimensions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from boundkit import MultivariateLaw
from boundkit.errors import InputError
from boundkit.laws import BLOCK, Smoothed, SmoothedLaw, smooth
from boundkit.numerics import Array, Seed, finite_array, generator, require_finite

from ..frames import aligned, as_result
from ..samples import read_line, read_points

# Numbers in a block. A few blocks fit in a core's cache, so x is read from memory only once.
_NUMBERS = 2**15
_LEAST_ROWS = 256


def local_mle(
    x: Any,
    *,
    model: Any,
    r: Any = None,
    R: Any = None,
    start: Any,
    averaged: bool = False,
    rng: Seed = None,
) -> Any:
    """Add N(0, r²) to each sample, and take one Newton step on the smoothed log likelihood.

    The samples are the location plus draws from `model`. `x` has the shape (..., n), or (..., n, d)
    for a model in d dimensions, which may be smoothed by a covariance `R` instead. The guarantees
    need a `start` that is independent of x. On the line, `averaged=True` takes the expectation
    over the added noise, which makes the estimate deterministic and no less concentrated.

    Departure: the score has the sign of the derivative of log f_r. Lemma B.1 prints the other.

    >>> round(local_mle([1.0, 2.0, 6.0], model="norm()", r=0.5, start=0, averaged=True), 9)
    3.0
    """
    start = aligned(start, x, "start")
    if isinstance(model, MultivariateLaw):
        refuse_averaging(averaged)
        points = read_points(x, model.dim)
        first = _read_start(start, (*points.shape[:-2], model.dim))
        smoothed = model.smoothed(aligned(r, x, "r"), R=aligned(R, x, "R"))
        return as_result(newton_step_in_space(points, smoothed, first, generator(rng)), x)
    if R is not None or r is None:
        raise InputError("a law on the line needs r, the standard deviation of the added noise")
    samples = read_line(x)
    first = _read_start(start, samples.shape[:-1])
    return as_result(
        newton_step(samples, smooth(model, r), first, None if averaged else generator(rng)), x
    )


def _read_start(start: Any, shape: tuple[int, ...]) -> Array:
    first = finite_array(start, "start")
    try:
        return np.broadcast_to(first, shape)
    except ValueError:
        raise InputError(
            f"start must be one location, or one for each trial: the shape {shape}, "
            f"not {first.shape}"
        ) from None


def refuse_averaging(averaged: bool) -> None:
    """For a model in d dimensions."""
    if averaged:
        raise InputError("the averaged score exists only for a law on the line")


def newton_step(x: Array, law: Smoothed, start: Array, rng: np.random.Generator | None) -> Array:
    """start - mean of s(x + noise - start) / I_r. Without `rng`, the score is the averaged one."""
    n, r = x.shape[-1], float(law.r)
    score = law.unit_score if rng else law.unit_averaged_score
    samples, origins = x.reshape(-1, n), np.reshape(start + law.centre, (-1, 1))
    trials, totals = max(BLOCK // n, 1), np.zeros(len(samples))
    with np.errstate(over="ignore", invalid="ignore"):
        for i in range(0, len(samples), trials):
            for j in range(0, n, BLOCK):
                u = samples[i : i + trials, j : j + BLOCK] - origins[i : i + trials]
                u *= 1 / r
                if not np.isfinite(u.sum()):
                    require_finite(x, "x")
                if rng:
                    u += rng.standard_normal(u.shape)
                totals[i : i + trials] += score(u.ravel()).reshape(u.shape).sum(axis=1)
    # Far from 0 the origin was rounded, and the step must leave from where it really lies.
    estimate = (origins[:, 0] - law.centre) - r * totals / (n * law.unit_fisher)
    return np.reshape(estimate, x.shape[:-1])


def newton_step_in_space(
    x: Array, law: SmoothedLaw, start: Array, rng: np.random.Generator
) -> Array:
    """start - I_R^-1 times the mean of s(x + noise - start), for arrays that are checked."""
    n, d = x.shape[-2:]
    samples, origins = x.reshape(-1, n, d), (start + law.centre).reshape(-1, 1, d)
    inverse, noisy = law.fisher.inverse, law.R.any()
    capacity = max(_NUMBERS // d, _LEAST_ROWS)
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
