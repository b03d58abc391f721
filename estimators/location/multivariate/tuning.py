"""The estimator with the least proven radius, for a law in d dimensions, n and delta."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Array, log_of
from boundkit.errors import AccuracyError, InputError, UnmetHypothesisError, quoted
from boundkit.laws.multivariate.base import MultivariateLaw
from boundkit.laws.multivariate.matrices import psd_matrix
from boundkit.laws.multivariate.smoothed import SmoothedLaw
from boundkit.theorems.location.step import Step, uncertified
from boundkit.theorems.norm.subgamma import Subgamma
from boundkit.value import Value

from ..locate import location_plan
from ..plan import Plan
from .local import newton_step
from .order_start import OrderStart, order_start, rough_reach
from .points import block_means
from .search import Starts, best_smoothing

# The shares of the samples, and of delta, that the start may take.
_SPLITS = [Fraction(k, 1000) for k in (1, 3, 10, 20, 40, 70, 100, 150, 200, 300, 400, 500, 650)]
_SHARES = [Fraction(k, 100) for k in (1, 5, 20, 50)]
# By default, coordinates are tuned one by one only if they have this few different laws.
_MOST_MARGINALS = 3


def read_metric(metric: Any, dim: int) -> Array:
    """The matrix M of the norm sqrt(x'Mx). The default is the Euclidean norm."""
    matrix = psd_matrix(1 if metric is None else metric, "metric", dim)
    if not matrix.any():
        raise InputError("metric is 0, so every error would have the size 0")
    return matrix


def best_plan(
    model: MultivariateLaw,
    *,
    n: int,
    delta: Fraction,
    method: str | None = None,
    metric: Any = None,
) -> Plan:
    """The plan of `method`, or by default that of the method whose radius is least."""
    if method is not None and method not in _METHODS:
        raise InputError(
            f"in d dimensions, method must be one of {', '.join(_METHODS)}, not {quoted(method)}"
        )
    return _best_plan(model, n, delta, method, read_metric(metric, model.dim).tobytes())


@lru_cache(maxsize=32)
def _best_plan(
    model: MultivariateLaw, n: int, delta: Fraction, method: str | None, metric: bytes
) -> Plan:
    matrix = np.frombuffer(metric).reshape(model.dim, model.dim)
    plans, refusals = [], []
    costly = len(set(model.marginals() or ())) > _MOST_MARGINALS
    rivals = [name for name in _METHODS if not (costly and name == "coordinates")]
    for name in rivals if method is None else [method]:
        try:
            plans.append(_METHODS[name](model, n, delta, matrix))
        except (UnmetHypothesisError, AccuracyError) as refusal:
            refusals.append(refusal)
    if not plans:
        raise refusals[0]
    # On a near tie the simpler method, which comes first, is the better one.
    least = min(plan.radius.upper for plan in plans)
    return next(plan for plan in plans if plan.radius.upper <= least * (1 + 1e-6))


def _order_plan(model: MultivariateLaw, n: int, delta: Fraction, metric: Array) -> Plan:
    start = order_start(model, n, delta)
    return Plan(
        n=n,
        delta=delta,
        method="order",
        description="an order statistic of each coordinate, less the law's quantile",
        radius=_box_radius(start.reach, metric, certified=model.certified),
        tuning={"ranks": start.ranks, "offsets": tuple(start.offsets.tolist())},
        apply=partial(_apply_order, start),
    )


def _apply_order(start: OrderStart, x: Array, rng: np.random.Generator) -> Array:
    return start.estimate(x)


def _coordinate_plan(model: MultivariateLaw, n: int, delta: Fraction, metric: Array) -> Plan:
    marginals = model.marginals()
    if marginals is None:
        raise UnmetHypothesisError("locating each coordinate by itself needs the law's marginals")
    found = {p: location_plan(p, n=n, delta=delta / model.dim) for p in set(marginals)}
    plans = [found[p] for p in marginals]
    reach = np.array([float(plan.radius) for plan in plans])
    certified = model.certified and all(plan.radius.certified for plan in plans)
    return Plan(
        n=n,
        delta=delta,
        method="coordinates",
        description="each coordinate by the best estimator for its own law",
        radius=_box_radius(reach, metric, certified=certified),
        tuning={
            "methods": tuple(plan.method for plan in plans),
            "offsets": tuple(plan.tuning.get("offset", 0.0) for plan in plans),
        },
        apply=partial(_apply_coordinates, plans),
    )


def _apply_coordinates(plans: list[Plan], x: Array, rng: np.random.Generator) -> Array:
    # Sorted, because some estimators on the line would let rounding depend on the order.
    columns = zip(plans, np.sort(np.moveaxis(x, -1, 0)), strict=True)
    return np.stack([plan.estimate(column, rng=rng) for plan, column in columns], axis=-1)


def _box_radius(reach: Array, metric: Array, *, certified: bool) -> Value:
    """A bound on the norm of every vector whose coordinates are within `reach` of 0."""
    largest = reach.max(initial=np.finfo(float).tiny)
    unit = reach / largest
    # Nothing cancels, so the relative rounding error is below (2 d + 16) 2^-53.
    radius = largest * math.sqrt(unit @ np.abs(metric) @ unit) * (1 + (len(unit) + 8) * 2.0**-52)
    return replace(Value.from_estimate(radius, 0, side="upper"), certified=certified)


def _mean_plan(model: MultivariateLaw, n: int, delta: Fraction, metric: Array) -> Plan:
    try:
        mean, covariance = model.mean(), model.covariance()
    except InputError as refusal:
        raise UnmetHypothesisError(f"the sample mean has no radius: {refusal}") from None
    with np.errstate(all="ignore"):
        # Chebyshev's inequality, in logarithms because delta may lie below every double.
        radius = np.exp((np.log(abs((metric * covariance).sum()) / n) - log_of(delta)) / 2)
    proxy = model.variance_proxy()
    if proxy is not None and radius > 0:
        bound = Subgamma(sigma=proxy, c=0).radius(n=n, delta=delta, metric=metric)
        radius = min(radius, float(bound))
    if not np.isfinite(radius):
        raise UnmetHypothesisError("the sample mean's radius at this delta exceeds every double")
    return Plan(
        n=n,
        delta=delta,
        method="mean",
        description="the sample mean, less the law's mean",
        radius=uncertified(radius),
        tuning={},
        apply=partial(_apply_mean, mean),
    )


def _apply_mean(mean: Array, x: Array, rng: np.random.Generator) -> Array:
    # A second pass, on residuals, keeps the digits that a sum far from 0 loses.
    first = block_means(x, 1)
    return (first - mean + block_means(x - first, 1))[..., 0, :]


def _smoothed_plan(model: MultivariateLaw, n: int, delta: Fraction, metric: Array) -> Plan:
    if n < 2:
        raise UnmetHypothesisError("the smoothed estimator needs at least 2 samples")
    sizes = sorted({max(int(n * split), 1) for split in _SPLITS})
    options = [(m, delta * share) for m in sizes for share in _SHARES]
    starts = Starts(
        reach=rough_reach(
            model,
            np.array([float(m) for m, _ in options]),
            np.array([log_of(spent) for _, spent in options]),
        ),
        rest=np.array([float(n - m) for m, _ in options]),
        log_delta=np.array([log_of(delta - spent) for _, spent in options]),
    )
    choice = best_smoothing(model, starts, metric)
    (m, spent), r = options[choice.start], choice.r
    start, law = order_start(model, m, spent), model.smoothed(r)
    tau = float(((start.reach / r) ** 2).sum())
    step = Step(law.fisher, r, metric, law.score_error)
    return Plan(
        n=n,
        delta=delta,
        method="smoothed",
        description="one smoothed Newton step from an order statistic of each coordinate",
        radius=step.radius(tau=tau, n=n - m, delta=delta - spent),
        tuning={
            "r": float(r[0]) if np.ptp(r) == 0 else tuple(r.tolist()),
            "start_samples": m,
            "start_delta": spent,
        },
        apply=partial(_apply_smoothed, start, m, law),
    )


def _apply_smoothed(
    start: OrderStart, m: int, law: SmoothedLaw, x: Array, rng: np.random.Generator
) -> Array:
    return newton_step(x[..., m:, :], law, start.estimate(x[..., :m, :]), rng)


_METHODS = {
    "order": _order_plan,
    "coordinates": _coordinate_plan,
    "mean": _mean_plan,
    "smoothed": _smoothed_plan,
}
