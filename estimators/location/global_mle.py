"""The global smoothed MLE: GLP23, Algorithm 2 on the line and Algorithm 4 in d dimensions."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from boundkit import Law, MultivariateLaw, law
from boundkit.errors import InputError, one_of
from boundkit.laws import smooth
from boundkit.numerics import Array, Number, Seed, generator, log_of, probability, require_finite

from ..frames import aligned, as_result
from ..samples import read_line, read_points
from ..seeds import shuffled
from .local_mle import newton_step, newton_step_in_space, refuse_averaging
from .order_statistic import order_start, order_statistic_estimate, rough_reach
from .search import Budgets, read_metric
from .vector_means import block_means, filtered_mean, geometric_median_of_means

# The constant that the paper hides in r* = c u^(-1/8) IQR.
_SMOOTHING = 0.25
# Even at n = 1e6, the paper's share u^(-1/10) would keep 29% of the samples from the step.
_START = 0.2
_FEWEST = 2
_MEANS: dict[str, Callable[..., Array]] = {
    "filter": filtered_mean,
    "geometric": geometric_median_of_means,
    "mean": lambda x, delta: block_means(x, 1)[..., 0, :],
}
STARTS = (*_MEANS, "order")
# The bound on the bias is for the worst law. In simulations, the r that suits a start this many
# standard errors off is close to the most accurate one.
_TYPICAL = 0.2


def global_mle(
    x: Any,
    *,
    model: Any,
    delta: Number,
    r: Any = None,
    R: Any = None,
    split: Number | None = None,
    start: str | None = None,
    metric: Any = None,
    averaged: bool = False,
    rng: Seed = None,
) -> Any:
    """Estimate a start from a random share `split` of the samples, and take one step on the rest.

    With u = n/log(2/delta), the default split is u^(-1/10)/5, but at least 2/sqrt(n) and at most
    1/2. On the line the start is a sample quantile, and the default r is u^(-1/8) IQR/4.

    In d dimensions `start` is "filter" (Theorem B.15), "geometric", "mean" or "order". By default
    it is the more accurate of the first and the last, and r balances the step's bias against its
    variance, in the norm of `metric`. For an estimate that comes with a radius, use `locate`.

    Departures: the law's own quantile or mean is subtracted from the start, unlike in the paper.
    The window's half width is sqrt(2) u^(-17/40); the proof fails for the printed exponent 2/5.

    >>> x = law("laplace(loc=5)").sample(10_000, rng=1) + 2
    >>> round(global_mle(x, model="laplace(loc=5)", delta=0.05, rng=0), 1)
    2.0
    """
    random, delta = generator(rng), probability(delta)
    if isinstance(model, MultivariateLaw):
        refuse_averaging(averaged)
        rows, m = _split(read_points(x, model.dim), -2, split, delta, random)
        r, R = aligned(r, x, "r"), aligned(R, x, "R")
        metric = read_metric(aligned(metric, x, "metric"), model.dim)
        start = _default_start(model, m, metric) if start is None else start
        one_of(STARTS, start, "start")
        if r is None and R is None:
            r = _default_radii(model, m, rows.shape[-2] - m, delta, start, metric.tobytes())
        if start == "order":
            guess = order_start(model, m, delta / 2).estimate(rows[..., :m, :])
        else:
            guess = _MEANS[start](rows[..., :m, :], delta=delta / 2) - model.mean()
        found = newton_step_in_space(rows[..., m:, :], model.smoothed(r, R=R), guess, random)
        return as_result(found, x)
    if not (R is None and start is None and metric is None):
        raise InputError("R, start and metric are for a model in d dimensions")
    p, (samples, m) = law(model), _split(read_line(x), -1, split, delta, random)
    u = samples.shape[-1] / log_of(2 / delta)
    alpha = _densest_level(p, min(math.sqrt(2) * u ** (-17 / 40), 1 / 2))
    smoothed = smooth(p, _default_r(p, u) if r is None else r)
    first = order_statistic_estimate(samples[..., :m], math.ceil(alpha * m), p.quantile(alpha))
    found = newton_step(samples[..., m:], smoothed, first, None if averaged else random)
    return as_result(found, x)


def _split(
    x: Array, axis: int, split: Number | None, delta: Fraction, rng: np.random.Generator
) -> tuple[Array, int]:
    """The samples in a random order, and how many of them the start takes."""
    require_finite(x, "x")
    if (n := x.shape[axis]) < 2:
        raise InputError("the two stages need at least 2 samples")
    if split is None:
        scheduled = _START * (n / log_of(2 / delta)) ** (-1 / 10)
        share = min(max(scheduled, _FEWEST / math.sqrt(n)), 1 / 2)
    else:
        share = float(probability(split, "split"))
    return shuffled(x, rng, axis), min(max(round(n * share), 1), n - 1)


@lru_cache(maxsize=64)
def _densest_level(p: Law, q: float) -> float:
    """The alpha in [q, 1 - q] that minimises Q(alpha + q) - Q(alpha - q), on a grid."""
    centred, below = p.shifted(-p.frame[0]), np.linspace(0, 1 - 2 * q, 257)
    widths = centred.quantile(np.minimum(below + 2 * q, 1)) - centred.quantile(below)
    return float(below[np.nan_to_num(widths, nan=np.inf).argmin()] + q)


@lru_cache(maxsize=64)
def _default_r(p: Law, u: float) -> float:
    low, high = p.shifted(-p.frame[0]).quantile([0.25, 0.75])
    # An atom can hold both quartiles.
    return float(f"{_SMOOTHING * u ** (-1 / 8) * (high - low or float(p.frame[1])):.3g}")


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
def _default_radii(
    model: MultivariateLaw, m: int, rest: int, delta: Fraction, start: str, metric: bytes
) -> Array:
    from .multivariate.tuning import best_smoothing  # it loads SymPy

    reach = _TYPICAL * _standard_errors(model, m, start)
    second = Budgets(np.array([float(rest)]), np.array([log_of(delta)]))
    matrix = np.frombuffer(metric).reshape(model.dim, model.dim)
    return best_smoothing(model, reach[None], second, matrix)[2]
