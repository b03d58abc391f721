"""The local smoothed MLE: GLP23, Algorithm 1, and the door to Algorithm 3."""

from typing import Any

import numpy as np

from boundkit import MultivariateLaw
from boundkit.errors import InputError
from boundkit.laws import BLOCK, Smoothed, smooth
from boundkit.numerics import Array, Seed, finite_array, generator, require_finite

from ..frames import aligned, as_result
from ..samples import read_line, read_points
from .multivariate import local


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
        return as_result(local.newton_step(points, smoothed, first, generator(rng)), x)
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
