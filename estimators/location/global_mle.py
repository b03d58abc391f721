"""The global smoothed MLE: GLP23, Algorithm 2, and the door to Algorithm 4."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from boundkit import Law, MultivariateLaw, law
from boundkit.errors import InputError
from boundkit.laws import smooth
from boundkit.numerics import Array, Number, Seed, generator, log_of, probability, require_finite

from ..frames import aligned, as_result
from ..samples import read_line, read_points
from ..seeds import shuffled
from .local_mle import newton_step, refuse_averaging
from .order_statistic import order_statistic_estimate

# The constant that the paper hides in r* = c u^(-1/8) IQR.
_SMOOTHING = 0.25
# Even at n = 1e6, the paper's share u^(-1/10) would keep 29% of the samples from the step.
_START = 0.2
_FEWEST = 2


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

    Departures: the law's own quantile is subtracted from the start, which the paper leaves out.
    The window's half width is sqrt(2) u^(-17/40); the proof fails for the printed exponent 2/5.

    >>> x = law("laplace(loc=5)").sample(10_000, rng=1) + 2
    >>> round(global_mle(x, model="laplace(loc=5)", delta=0.05, rng=0), 1)
    2.0
    """
    random, delta = generator(rng), probability(delta)
    if isinstance(model, MultivariateLaw):
        from .multivariate.two_stage import two_stages

        refuse_averaging(averaged)
        rows, m = _split(read_points(x, model.dim), -2, split, delta, random)
        tuning = {"r": r, "R": R, "metric": metric}
        tuning = {name: aligned(value, x, name) for name, value in tuning.items()}
        found = two_stages(
            rows[..., :m, :], rows[..., m:, :], model, delta, random, start=start, **tuning
        )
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
