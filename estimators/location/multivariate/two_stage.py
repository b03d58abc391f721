"""The global smoothed MLE in d dimensions: GLP23, Algorithm 4."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from boundkit import MultivariateLaw
from boundkit.errors import InputError, quoted
from boundkit.numerics import Array, log_of

from ..geometric_median import geometric_median_of_means
from ..search import Budgets
from ..spectral_filter import filtered_mean
from .local import newton_step
from .order_start import order_start, rough_reach
from .points import block_means
from .search import best_smoothing
from .tuning import read_metric

_MEANS: dict[str, Callable[..., Array]] = {
    "filter": filtered_mean,
    "geometric": geometric_median_of_means,
    "mean": lambda x, delta: block_means(x, 1)[..., 0, :],
}
STARTS = (*_MEANS, "order")
# The bound on the bias is for the worst law. In simulations, the r that suits a start this many
# standard errors off is close to the most accurate one.
_TYPICAL = 0.2


def two_stages(
    first: Array,
    rest: Array,
    model: MultivariateLaw,
    delta: Fraction,
    rng: np.random.Generator,
    **tuning: Any,
) -> Array:
    """A start from `first`, and one step on `rest`. `tuning` holds r, R, start and metric.

    Departure: the law's mean is subtracted from the estimated mean. The paper leaves that out.
    """
    r, R, start = tuning["r"], tuning["R"], tuning["start"]
    m, metric = first.shape[-2], read_metric(tuning["metric"], model.dim)
    if start is None:
        start = _default_start(model, m, metric)
    if start not in STARTS:
        raise InputError(f"start must be one of {', '.join(STARTS)}, not {quoted(start)}")
    if r is None and R is None:
        r = _default_r(model, m, rest.shape[-2], delta, start, metric.tobytes())
    law = model.smoothed(r, R=R)
    if start == "order":
        guess = order_start(model, m, delta / 2).estimate(first)
    else:
        guess = _MEANS[start](first, delta=delta / 2) - model.mean()
    return newton_step(rest, law, guess, rng)


@lru_cache(maxsize=32)
def _standard_errors(model: MultivariateLaw, m: int, start: str) -> Array:
    """About the standard error of each coordinate of the start."""
    if start == "order":
        return rough_reach(model, np.array(float(m)), np.array(math.log(model.dim / 3)))
    model.mean()  # refuses a law whose mean is unknown
    return np.sqrt(model.covariance().diagonal() / m)


def _default_start(model: MultivariateLaw, m: int, metric: Array) -> str:
    """The paper's start, unless the law lacks moments or order statistics are more accurate."""
    with suppress(InputError), np.errstate(invalid="ignore"):
        order, mean = (_standard_errors(model, m, x) ** 2 for x in ("order", "filter"))
        return "order" if metric.diagonal() @ (order - mean) < 0 else "filter"
    return "order"


@lru_cache(maxsize=32)
def _default_r(
    model: MultivariateLaw, m: int, rest: int, delta: Fraction, start: str, metric: bytes
) -> Array:
    reach = _TYPICAL * _standard_errors(model, m, start)
    second = Budgets(np.array([float(rest)]), np.array([log_of(delta)]))
    matrix = np.frombuffer(metric).reshape(model.dim, model.dim)
    return best_smoothing(model, reach[None], second, matrix)[2]
