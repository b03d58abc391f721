"""The smoothing radius of each coordinate: a shape across the coordinates, times one scale."""

from functools import partial

import numpy as np

from boundkit import MultivariateLaw
from boundkit.bounds import NewtonStep
from boundkit.errors import AccuracyError, UnmetHypothesisError
from boundkit.numerics import Array

from ..search import Budgets, best_scale

_STRIDE = 4.0
_MANY = 50


def best_smoothing(
    model: MultivariateLaw, reach: Array, second: Budgets, metric: Array
) -> tuple[float, int, Array]:
    """About the least radius, the number of the split that gives it, and r.

    Under split i, the start misses coordinate j by at most reach[i, j]. Across coordinates, r
    follows the law's width or the start's error.
    """
    if not (usable := np.isfinite(reach).all(axis=1)).any():
        raise UnmetHypothesisError("there are too few samples for a start at this delta")

    def attempt(shape: Array, misses: Array, scale: float) -> tuple[Array, float]:
        step = NewtonStep(
            model.smoothed(scale * shape).estimate_fisher(rough=True), scale * shape, metric
        )
        radii = step.rough_radius(tau=(misses / scale) ** 2, n=second.n, log_delta=second.log_delta)
        floor = step.floor(n=second.n.max(), log_delta=second.log_delta.max())
        return np.where(usable, radii, np.inf), floor

    widths = np.ptp(np.quantile(model.sample(1000, rng=0), [0.25, 0.75], axis=0), axis=0)
    choices, refusals = [], []
    for shape in np.unique([_shape(widths), _shape(np.median(reach[usable], axis=0))], axis=0):
        misses = np.hypot.reduce(reach / shape, axis=1)
        # From about tau = 1/4. A start that makes no error allows any r, so take a small one.
        least = max(2 * misses[usable].min(), 1e-9 * (widths.max() or 1) / shape.max())
        try:
            radius, split, scale = best_scale(partial(attempt, shape, misses), least, _STRIDE)
        except AccuracyError as refusal:
            refusals.append(refusal)
        else:
            choices.append((radius, split, scale * shape))
    if not choices:
        raise refusals[0]
    return min(choices, key=lambda choice: choice[0])


def _shape(lengths: Array) -> Array:
    """The ratios of the lengths to their median, rounded to powers of 4.

    Similar coordinates then share a radius, which keeps spherical components spherical. That
    saves so much in many dimensions that there the ratios are rounded towards 1.
    """
    if not lengths.any():
        return np.ones_like(lengths)
    logs = np.log2(lengths.clip(lengths[lengths > 0].min()))
    powers = (logs - np.sort(logs)[len(logs) // 2]) / 2
    shape: Array = 4.0 ** (np.trunc(powers) if len(logs) > _MANY else np.round(powers))
    return shape
