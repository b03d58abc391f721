"""The global smoothed MLE in d dimensions: GLP23, Algorithm 4."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Array, Seed, generator, log_of
from boundkit.arithmetic.inputs import Number, probability
from boundkit.errors import InputError, quoted
from boundkit.laws.multivariate.base import MultivariateLaw

from ..geometric_median import geometric_median_of_means
from ..spectral_filter import filtered_mean
from .local import newton_step
from .order_start import order_start
from .points import block_means
from .search import Starts, best_smoothing
from .tuning import read_metric

_MEANS: dict[str, Callable[..., Array]] = {
    "filter": filtered_mean,
    "geometric": geometric_median_of_means,
    "mean": lambda x, delta: block_means(x, 1)[..., 0, :],
}
STARTS = (*_MEANS, "order")


def global_mle(
    x: Array,
    *,
    model: MultivariateLaw,
    delta: Number,
    r: Any = None,
    R: Any = None,
    split: Number = None,
    start: str | None = None,
    metric: Any = None,
    rng: Seed = None,
) -> Array:
    """Estimate a start from the share `split` of the samples, and take one step on the rest.

    `x` is finite, shuffled and of shape (..., n, d).

    `start` is "filter" (Theorem B.15), "geometric", "mean" or "order". The default is "filter" if
    the law has a known mean and covariance, and otherwise "order". The default split is 1/gamma
    for the largest gamma of Theorem B.16. The default r balances the step's bias against its
    variance, in the norm of `metric`.

    Departure: the law's mean is subtracted from the estimated mean. The paper leaves that out.
    """
    n, delta, matrix = x.shape[-2], probability(delta), read_metric(metric, model.dim)
    if start is None:
        start = "filter" if _has_moments(model) else "order"
    if start not in STARTS:
        raise InputError(f"start must be one of {', '.join(STARTS)}, not {quoted(start)}")
    if n < 2:
        raise InputError("the two stages need at least 2 samples")
    gamma = max((n / (model.dim - log_of(delta))) ** (1 / 8), 2)
    share = 1 / Fraction(gamma) if split is None else probability(split, "split")
    m = min(max(round(n * share), 1), n - 1)
    if r is None and R is None:
        r = _default_r(model, n, m, delta, start, matrix.tobytes())
    law = model.smoothed(r, R=R)
    first, rest = x[..., :m, :], x[..., m:, :]
    if start == "order":
        guess = order_start(model, m, delta / 2).estimate(first)
    else:
        guess = _MEANS[start](first, delta=delta / 2) - model.mean()
    return newton_step(rest, law, guess, generator(rng))


def _has_moments(model: MultivariateLaw) -> bool:
    try:
        model.mean(), model.covariance()
    except InputError:
        return False
    return True


@lru_cache(maxsize=32)
def _default_r(
    model: MultivariateLaw, n: int, m: int, delta: Fraction, start: str, metric: bytes
) -> Array:
    log_delta = log_of(delta / 2)
    if start == "order":
        reach = order_start(model, m, delta / 2).reach
    else:
        # The rate of Theorem B.15, shared among the coordinates.
        reach = np.sqrt(model.covariance().diagonal() / m) * (1 + (-log_delta / model.dim) ** 0.5)
    starts = Starts(reach[None], rest=np.array([float(n - m)]), log_delta=np.array([log_delta]))
    return best_smoothing(model, starts, np.frombuffer(metric).reshape(model.dim, model.dim)).r
