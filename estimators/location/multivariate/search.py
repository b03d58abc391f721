"""The search for the smoothing radii. It only steers: whatever it returns has a valid radius."""

import math
from dataclasses import dataclass

import numpy as np

from boundkit.arithmetic.floats import Array
from boundkit.errors import AccuracyError, UnmetHypothesisError
from boundkit.laws.multivariate.base import MultivariateLaw
from boundkit.theorems.location.step import Step

_STRIDE = 4.0
_MOST_STRIDES = 40


@dataclass(frozen=True, eq=False)
class Choice:
    """Smoothing radii, the best of the offered starts for them, and about the radius they give."""

    r: Array
    start: int
    radius: float


def best_smoothing(
    model: MultivariateLaw, *, reach: Array, rest: Array, log_delta: Array, metric: Array
) -> Choice:
    """Choose r, and one of several starts.

    Start i misses coordinate j by at most reach[i, j], and leaves rest[i] samples and the failure
    probability exp(log_delta[i]) to the step.
    """
    usable = np.flatnonzero(np.isfinite(reach).all(axis=1))
    if not usable.size:
        raise UnmetHypothesisError("there are too few samples for a start at this delta")
    reach, rest, log_delta = reach[usable], rest[usable], log_delta[usable]
    shape = _shape(np.median(reach, axis=0))
    squares = ((reach / shape) ** 2).sum(axis=1)
    tried: dict[float, Choice] = {}
    refusals = []

    def floor_at(scale: float) -> float:
        r = float(f"{scale:.2g}") * shape
        try:
            fisher = model.smoothed(r).estimate_fisher(rough=True)
        except AccuracyError as refusal:
            refusals.append(refusal)
            return 0
        step = Step(fisher, r, metric)
        tau = squares / (r[0] / shape[0]) ** 2
        radii = step.rough_radius(tau=tau, n=rest, log_delta=log_delta)
        tried[scale] = Choice(r, int(usable[radii.argmin()]), float(radii.min()))
        return step.floor(n=rest.max(), log_delta=log_delta.max())

    # Upwards from about tau = 1/4, until smoothing alone costs more than the best so far.
    scale = 2 * math.sqrt(squares.min()) or 1e-9 * _spread(model)
    for _ in range(_MOST_STRIDES):
        floor = floor_at(scale)
        if tried and floor >= min(choice.radius for choice in tried.values()):
            break
        scale *= _STRIDE
    if not tried:
        raise refusals[0]
    for ratio in (_STRIDE**0.5, _STRIDE**0.25):
        best = min(tried, key=lambda scale: tried[scale].radius)
        floor_at(best * ratio)
        if min(tried, key=lambda scale: tried[scale].radius) == best:
            floor_at(best / ratio)
    return min(tried.values(), key=lambda choice: choice.radius)


def _shape(reach: Array) -> Array:
    """Each coordinate's radius follows its start's error, so that units do not matter.

    Ratios are rounded to powers of 4. Similar coordinates then share a radius, which keeps
    spherical components spherical.
    """
    if not reach.any():
        return np.ones_like(reach)
    logs = np.log2(reach.clip(reach[reach > 0].min()))
    shape: Array = 4.0 ** np.round((logs - np.median(logs)) / 2)
    return shape


def _spread(model: MultivariateLaw) -> float:
    """A length that suits the law, for a start that makes no error."""
    return float(np.ptp(model.sample(100, rng=0), axis=0).max()) or 1.0
