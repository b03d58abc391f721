"""The rivals of the smoothed estimator in d dimensions, each with its proven radius."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from boundkit.arithmetic.floats import Array, log_of
from boundkit.bounds.location.step import uncertified
from boundkit.bounds.norm.subgamma import Subgamma
from boundkit.errors import InputError, UnmetHypothesisError
from boundkit.laws.multivariate.base import MultivariateLaw
from boundkit.value import Value

from ..locate import location_plan
from ..plan import Plan
from ..simple import centred_mean
from .order_start import OrderStart, order_start, rough_reach


def rough_order_radius(model: MultivariateLaw, n: int, delta: Fraction, metric: Array) -> float:
    """About the radius of `order_plan`, or 0 if that cannot be told without computing it."""
    reach = rough_reach(model, np.array(float(n)), np.array(log_of(delta)))
    return float(box_radius(reach, metric, certified=False)) if np.isfinite(reach).all() else 0


def order_plan(model: MultivariateLaw, n: int, delta: Fraction, metric: Array) -> Plan:
    """One order statistic of each coordinate."""
    start = order_start(model, n, delta)
    return Plan(
        n=n,
        delta=delta,
        method="order",
        description="an order statistic of each coordinate, less the law's quantile",
        radius=box_radius(start.reach, metric, certified=model.certified),
        tuning={"ranks": start.ranks, "offsets": tuple(start.offsets.tolist())},
        apply=partial(_apply_order, start),
    )


def _apply_order(start: OrderStart, x: Array, rng: np.random.Generator) -> Array:
    return start.estimate(x)


def coordinate_plan(model: MultivariateLaw, n: int, delta: Fraction, metric: Array) -> Plan:
    """Each coordinate by `locate`, at the level delta/d. They need not be independent."""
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
        radius=box_radius(reach, metric, certified=certified),
        tuning={
            "methods": tuple(plan.method for plan in plans),
            "offsets": tuple(plan.tuning.get("offset", 0.0) for plan in plans),
        },
        apply=partial(_apply_coordinates, plans),
        splits=any(plan.splits for plan in plans),
    )


def _apply_coordinates(plans: list[Plan], x: Array, rng: np.random.Generator) -> Array:
    columns = zip(plans, np.moveaxis(_columns(x), -2, 0), strict=True)
    return np.stack([plan.apply(column, rng) for plan, column in columns], axis=-1)


def _columns(x: Array) -> Array:
    """Shape (..., d, n), and contiguous, so that NumPy sums each column in pairs."""
    return np.ascontiguousarray(x.mT)


def box_radius(reach: Array, metric: Array, *, certified: bool) -> Value:
    """A bound on the norm of every vector whose coordinates are within `reach` of 0."""
    scales = np.sqrt(metric.diagonal())
    seen = (scales > 0) & (reach > 0)
    scales, metric = scales[seen], np.abs(metric[np.ix_(seen, seen)])
    with np.errstate(over="ignore"):
        lengths = (reach[seen] * scales).clip(np.finfo(float).tiny)
    radius = largest = lengths.max(initial=0)
    if 0 < largest < math.inf:
        # The sum is at least 1 and nothing cancels, so it errs by under (2 d + 16) 2^-53 of itself.
        unit = lengths / largest
        square = unit @ (metric / scales / scales[:, None]) @ unit
        radius = float(largest) * math.sqrt(square) * (1 + (len(unit) + 10) * 2.0**-52)
    return replace(Value.from_estimate(radius, 0, side="upper"), certified=certified)


def mean_plan(model: MultivariateLaw, n: int, delta: Fraction, metric: Array) -> Plan:
    """The sample mean, with the lesser of Chebyshev's radius and the sub-Gaussian one."""
    try:
        mean, covariance = model.mean(), model.covariance()
    except InputError as refusal:
        raise UnmetHypothesisError(f"the sample mean has no radius: {refusal}") from None
    with np.errstate(all="ignore"):
        # Chebyshev's inequality, in logarithms because delta may lie below every double.
        radius = np.exp((np.log(abs((metric * covariance).sum())) - log_of(n * delta)) / 2)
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
    return centred_mean(mean, _columns(x), rng)
