"""The global smoothed MLE: GLP23, Algorithm 2, and the door to Algorithm 4."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Seed, generator, log_of, require_finite
from boundkit.arithmetic.inputs import Number, probability
from boundkit.errors import InputError, UnmetHypothesisError
from boundkit.laws.base import Law
from boundkit.laws.convert import law
from boundkit.laws.multivariate.base import MultivariateLaw
from boundkit.laws.smoothing.smoothed import smooth

from ..mean.groups import as_result
from .local_mle import newton_step, refuse_averaging
from .order_statistic import order_statistic_estimate
from .samples import read_line, shuffled

# The constant that the paper hides in r* = c u^(-1/8) IQR.
_SMOOTHING = 0.25


def global_mle(
    x: Any,
    *,
    model: Any,
    delta: Number,
    r: Any = None,
    R: Any = None,
    split: Number = None,
    start: str | None = None,
    metric: Any = None,
    averaged: bool = False,
    rng: Seed = None,
) -> Any:
    """Estimate a start from a random share `split` of the samples, and take one step on the rest.

    On the line the start is a sample quantile. With u = n/log(2/delta), the defaults are the
    paper's: split = u^(-1/10), but at most 1/2, and r = u^(-1/8) IQR/4. `R`, `start` (the name of
    an estimator of the mean) and `metric` are for d dimensions. For an estimate that comes with a
    radius, use `locate`.

    Departures: the law's own quantile is subtracted from the start, which the paper leaves out.
    The window's half width is sqrt(2) u^(-17/40); the proof fails for the printed exponent 2/5.

    >>> x = law("laplace(loc=5)").sample(10_000, rng=1) + 2
    >>> round(global_mle(x, model="laplace(loc=5)", delta=0.05, rng=0), 1)
    2.0
    """
    random = generator(rng)
    if isinstance(model, MultivariateLaw):
        from .multivariate import points, two_stage

        refuse_averaging(averaged)
        require_finite(rows := points.read_points(x, model.dim), "x")
        tuning = {"r": r, "R": R, "split": split, "start": start, "metric": metric}
        rows = shuffled(rows, random, -2)
        return two_stage.global_mle(rows, model=model, delta=delta, rng=random, **tuning)
    if not (R is None and start is None and metric is None):
        raise InputError("R, start and metric are for a model in d dimensions")
    p, samples = law(model), read_line(x)
    require_finite(samples, "x")
    if (n := samples.shape[-1]) < 2:
        raise InputError("the two stages need at least 2 samples")
    u = n / log_of(2 / probability(delta))
    share = min(u ** (-1 / 10), 1 / 2) if split is None else probability(split, "split")
    m = min(max(round(n * share), 1), n - 1)
    alpha = _densest_level(p, min(math.sqrt(2) * u ** (-17 / 40), 1 / 2))
    smoothed = smooth(p, _default_r(p, u) if r is None else r)
    samples = shuffled(samples, random)
    first = order_statistic_estimate(samples[..., :m], math.ceil(alpha * m), p.quantile(alpha))
    return as_result(newton_step(samples[..., m:], smoothed, first, None if averaged else random))


@lru_cache(maxsize=64)
def _densest_level(p: Law, q: float) -> float:
    """The alpha in [q, 1 - q] that minimises Q(alpha + q) - Q(alpha - q), on a grid."""
    centred, below = p.shifted(-p.frame[0]), np.linspace(0, 1 - 2 * q, 257)
    widths = centred.quantile(np.minimum(below + 2 * q, 1)) - centred.quantile(below)
    return float(below[np.nan_to_num(widths, nan=np.inf).argmin()] + q)


@lru_cache(maxsize=64)
def _default_r(p: Law, u: float) -> float:
    low, high = p.shifted(-p.frame[0]).quantile([0.25, 0.75])
    if not high > low:
        raise UnmetHypothesisError(
            f"Algorithm 2 sets r from the interquartile range, which is 0 for {p.label}; give r"
        )
    return float(f"{_SMOOTHING * u ** (-1 / 8) * (high - low):.3g}")
