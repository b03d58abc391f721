"""The search for the smoothing radii. It only steers: whatever it returns has a valid radius."""

import math
from dataclasses import dataclass, replace

import numpy as np

from boundkit.arithmetic.floats import Array
from boundkit.errors import AccuracyError, UnmetHypothesisError
from boundkit.laws.multivariate.base import MultivariateLaw
from boundkit.theorems.location.step import Step

_STRIDE = 4.0
_MOST_STRIDES = 40


@dataclass(frozen=True, eq=False)
class Starts:
    """Ways to start, among which the search chooses.

    Start i misses coordinate j by at most reach[i, j], and leaves rest[i] samples and the failure
    probability exp(log_delta[i]) to the step.
    """

    reach: Array
    rest: Array
    log_delta: Array


@dataclass(frozen=True, eq=False)
class Choice:
    """Smoothing radii, the number of the best start for them, and about the radius they give."""

    r: Array
    start: int
    radius: float


def best_smoothing(model: MultivariateLaw, starts: Starts, metric: Array) -> Choice:
    """Choose a start and r. Across coordinates, r follows the law's width or the start's error."""
    usable = np.flatnonzero(np.isfinite(starts.reach).all(axis=1))
    if not usable.size:
        raise UnmetHypothesisError("there are too few samples for a start at this delta")
    starts = Starts(starts.reach[usable], starts.rest[usable], starts.log_delta[usable])
    widths = np.ptp(np.quantile(model.sample(1000, rng=0), [0.25, 0.75], axis=0), axis=0)
    # A start that makes no error allows any r, and this one is small beside the law.
    least = 1e-9 * (widths.max() or 1)
    shapes = np.unique([_shape(widths), _shape(np.median(starts.reach, axis=0))], axis=0)
    choices = [choice for shape in shapes for choice in _scan(model, starts, metric, shape, least)]
    if not choices:
        raise AccuracyError(
            f"the Fisher matrix of {model.label} cannot be computed at any useful r"
        )
    best = min(choices, key=lambda choice: choice.radius)
    return replace(best, start=int(usable[best.start]))


def _scan(
    model: MultivariateLaw, starts: Starts, metric: Array, shape: Array, least: float
) -> list[Choice]:
    """Try multiples of `shape`."""
    squares = ((starts.reach / shape) ** 2).sum(axis=1)
    tried: dict[float, Choice] = {}

    def attempt(scale: float) -> float:
        """Record this scale's radius, and return a floor under those of all larger scales."""
        scale = float(f"{scale:.2g}")
        try:
            fisher = model.smoothed(scale * shape).estimate_fisher(rough=True)
        except AccuracyError:
            return 0
        step = Step(fisher, scale * shape, metric)
        radii = step.rough_radius(tau=squares / scale**2, n=starts.rest, log_delta=starts.log_delta)
        tried[scale] = Choice(step.r, int(radii.argmin()), float(radii.min()))
        return step.floor(n=starts.rest.max(), log_delta=starts.log_delta.max())

    def best() -> float:
        return min(tried, key=lambda scale: tried[scale].radius)

    # Upwards from about tau = 1/4, until smoothing alone costs more than the best so far.
    scale = max(2 * math.sqrt(squares.min()), least / shape.max())
    for stride in range(_MOST_STRIDES):
        floor = attempt(scale * _STRIDE**stride)
        if tried and floor >= tried[best()].radius:
            break
    for ratio in (_STRIDE**0.5, _STRIDE**0.25) if tried else ():
        centre = best()
        attempt(centre * ratio)
        if best() == centre:
            attempt(centre / ratio)
    return list(tried.values())


def _shape(lengths: Array) -> Array:
    """The ratios of the lengths to their median, rounded to powers of 4.

    Similar coordinates then share a radius, which keeps spherical components spherical.
    """
    if not lengths.any():
        return np.ones_like(lengths)
    logs = np.log2(lengths.clip(lengths[lengths > 0].min()))
    powers = np.round((logs - np.sort(logs)[len(logs) // 2]) / 2)
    shape: Array = 4.0**powers
    return shape
