"""The search for the split and for r. It only steers: whatever it returns has a valid radius."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from boundkit.errors import AccuracyError, InputError, UnmetHypothesisError
from boundkit.numerics import Array, log_of, minimum, psd_matrix

_MOST_STRIDES = 60
_MOST_REFUSALS = 12


class Budgets(NamedTuple):
    """The samples, and the log of the failure probability, that a stage gets under each split."""

    n: Array
    log_delta: Array


def read_metric(metric: Any, dim: int) -> Array:
    """The matrix M of the norm sqrt(x'Mx). The default is the Euclidean norm."""
    matrix = psd_matrix(1 if metric is None else metric, "metric", dim)
    if not matrix.any():
        raise InputError("metric is 0, so every error would have the size 0")
    return matrix


def splits(
    n: int, delta: Fraction, of_samples: Iterable[float], of_delta: list[Fraction]
) -> tuple[list[tuple[int, Fraction]], Budgets, Budgets]:
    """The start's samples and delta for each pair of shares, and the budgets of the two stages."""
    if n < 2:
        raise UnmetHypothesisError("the smoothed estimator needs at least 2 samples")
    sizes = sorted({max(int(short(n * share)), 1) for share in of_samples} - {n})
    options = [(m, delta * share) for m in sizes for share in of_delta]
    first = np.array([(float(m), log_of(spent)) for m, spent in options])
    second = np.array([(float(n - m), log_of(delta - spent)) for m, spent in options])
    return options, Budgets(*first.T), Budgets(*second.T)


def short(x: float) -> float:
    """Two digits are enough for a tuning constant."""
    return float(f"{x:.2g}")


def best_scale(
    attempt: Callable[[float], tuple[Array, float]], least: float, stride: float
) -> tuple[float, int, float]:
    """About the least radius, the number of the split that gives it, and the scale of r.

    `attempt(scale)` returns each split's radius, and a floor under those of all larger scales.
    """
    tried: dict[float, Array] = {}
    refusals = []

    def floor_at(scale: float) -> float:
        try:
            radii, floor = attempt(short(scale))
        except AccuracyError as refusal:
            refusals.append(refusal)
            return 0
        tried[short(scale)] = np.nan_to_num(radii, nan=np.inf, posinf=np.inf)
        return floor

    def least_at(scale: float) -> float:
        if short(scale) not in tried:
            floor_at(scale)
        return float(np.min(tried.get(short(scale), np.inf)))

    def best() -> float:
        return min(tried, key=lambda scale: tried[scale].min())

    for step in range(_MOST_STRIDES):
        floor = floor_at(least * stride**step)
        if (tried and floor >= 0.995 * tried[best()].min()) or len(refusals) > _MOST_REFUSALS:
            break
    if not tried:
        raise refusals[-1]
    middle = best()
    # The radius is flat near its best scale, so a tenth of a stride is near enough.
    minimum(lambda p: least_at(middle * stride ** (0.8 * p)), 0, -1.25, 1.25, within=0.12)
    return float(tried[best()].min()), int(tried[best()].argmin()), best()
