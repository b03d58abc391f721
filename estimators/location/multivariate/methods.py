"""The estimators of a location in d dimensions, each with its proven radius."""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from boundkit import Law, MultivariateLaw, Product, Subgamma, Value, law
from boundkit.bounds import uncertified
from boundkit.errors import InputError, UnmetHypothesisError
from boundkit.numerics import Array, log_of

from ...plan import Estimator, Plan, Setting
from ..methods import best_plan, centred_mean, plan_on_line
from ..order_statistic import order_start, rough_reach
from .tuning import rough_smoothed_radius, smoothed_plan

Model = Setting[MultivariateLaw]

# By default, coordinates are tuned one by one only if they have this few different laws.
_MOST_MARGINALS = 3


@lru_cache(maxsize=32)
def plan_in_space(setting: Model, method: str | None) -> Plan:
    """`best_plan` for a law in d dimensions."""
    # Enclosing a start costs time in each coordinate, so do it only for a method that may win.
    # Rough radii run high in few dimensions, where sharper bounds on the norm apply.
    return best_plan(METHODS, setting, method, margin=1.12 + 0.6 / setting.known.dim)


def _rough_order_radius(setting: Model) -> float:
    """About the radius of `_order_plan`, or 0 if that cannot be told without computing it."""
    reach = rough_reach(setting.known, np.array(float(setting.n)), np.array(log_of(setting.delta)))
    finite = np.isfinite(reach).all()
    return float(box_radius(reach, setting.metric, certified=False)) if finite else 0


def _order_plan(setting: Model) -> Plan:
    """One order statistic of each coordinate."""
    start = order_start(setting.known, setting.n, setting.delta)
    return Plan(
        setting,
        description="an order statistic of each coordinate, less the law's quantile",
        radius=box_radius(start.reach, setting.metric, certified=setting.known.certified),
        tuning={"ranks": start.ranks, "offsets": tuple(start.offsets.tolist())},
        apply=start.estimate,
    )


def _coordinate_plan(setting: Model) -> Plan:
    """Each coordinate by `locate`, at the level delta/d. They need not be independent."""
    model = setting.known
    if (marginals := model.marginals()) is None:
        raise UnmetHypothesisError("locating each coordinate by itself needs the law's marginals")
    each = setting.n, setting.delta / model.dim, setting.digits
    found = {p: plan_on_line(Setting(p, *each), None) for p in set(marginals)}
    plans = [found[p] for p in marginals]
    reach = np.array([float(plan.radius) for plan in plans])
    certified = model.certified and all(plan.radius.certified for plan in plans)
    return Plan(
        setting,
        description="each coordinate by the best estimator for its own law",
        radius=box_radius(reach, setting.metric, certified=certified),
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


def _mean_plan(setting: Model) -> Plan:
    """The sample mean, with the lesser of Chebyshev's radius and that from the law's cumulants."""
    model, n, delta, metric = setting.known, setting.n, setting.delta, setting.metric
    try:
        mean, covariance = model.mean(), model.covariance()
    except InputError as refusal:
        raise UnmetHypothesisError(f"the sample mean has no radius: {refusal}") from None
    with np.errstate(all="ignore"):
        # Chebyshev's inequality, in logarithms because delta may lie below every double.
        radius = np.exp((np.log(abs((metric * covariance).sum())) - log_of(n * delta)) / 2)
    with suppress(UnmetHypothesisError):  # the law may have no certified cumulant function
        if radius > 0:
            x = Subgamma.from_law(_certified_above(model))
            if np.count_nonzero(metric) == np.count_nonzero(metric.diagonal()):
                metric = metric.diagonal()  # which needs no eigensolver
                metric = metric if np.ptp(metric) else metric[0]
            radius = min(radius, float(x.radius(n=n, delta=delta, metric=metric)))
    if not np.isfinite(radius):
        raise UnmetHypothesisError("the sample mean's radius at this delta exceeds every double")
    description = "the sample mean, less the law's mean"
    return Plan(setting, description, uncertified(radius), partial(_apply_mean, mean))


def _typical_mean_error(setting: Model) -> float:
    """Its root mean square, or 0 to leave a refusal to `_mean_plan`."""
    with suppress(InputError), np.errstate(all="ignore"):
        return float(
            np.nan_to_num(np.vdot(setting.metric, setting.known.covariance()) / setting.n) ** 0.5
        )
    return 0


def _certified_above(model: MultivariateLaw) -> MultivariateLaw:
    """Moving a bounded law's mass to its ends, with the same mean, only raises its cumulants."""

    def at_ends(p: Law) -> Law:
        low, high = p.support
        with suppress(UnmetHypothesisError):
            Subgamma.from_law(p)
            return p
        if math.inf in (-low, high):
            return p
        # From the nearer end, so that a rare mass is not rounded away. A mirror image has one norm.
        gap = min(abs(float(p.shifted(-end).mean())) for end in (low, high))
        return law(f"bernoulli({Fraction(gap) / Fraction(high - low)})").scaled(high - low)

    if not isinstance(model, Product) or model.certified:
        return model
    ends = {p: at_ends(p) for p in set(model.laws)}
    return Product([ends[p] for p in model.laws])


def _apply_mean(mean: Array, x: Array, rng: np.random.Generator) -> Array:
    return centred_mean(mean, _columns(x), rng)


def _has_few_marginals(setting: Model) -> bool:
    return len(set(setting.known.marginals() or ())) <= _MOST_MARGINALS


METHODS = (
    Estimator(name="order", plan=_order_plan, guess=_rough_order_radius),
    Estimator(name="coordinates", plan=_coordinate_plan, competes=_has_few_marginals),
    Estimator(name="sample_mean", plan=_mean_plan, guess=_typical_mean_error),
    Estimator(name="smoothed", plan=smoothed_plan, guess=rough_smoothed_radius),
)
