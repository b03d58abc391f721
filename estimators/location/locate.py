"""A location with a proven radius: the estimator is chosen from the model, n and delta alone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Array, Seed, require_finite
from boundkit.arithmetic.inputs import Number, count, probability
from boundkit.errors import InputError, UnmetHypothesisError, quoted
from boundkit.laws.base import Law
from boundkit.laws.convert import law
from boundkit.laws.multivariate.base import MultivariateLaw
from boundkit.laws.smoothing.fisher import normal_variance
from boundkit.theorems.location.order_statistic import MAX_N
from boundkit.value import Value

from ..mean.groups import as_result
from .fit import fits
from .multivariate.points import read_points
from .plan import Location, Plan
from .samples import read_line
from .simple import catoni_plan, mean_plan, order_plan, widened
from .tuning import CLOSED, smoothed_plan

_PLANNERS: dict[str, Callable[[Law, int, Fraction], Plan]] = {
    "order": order_plan,
    "mean": mean_plan,
    "catoni": catoni_plan,
    "smoothed": smoothed_plan,
    "closed_form": partial(smoothed_plan, form=CLOSED),
}
# The closed form bounds the same estimator as "smoothed" does, less tightly.
_RIVALS = ("order", "mean", "catoni", "smoothed")
_ROUNDING = 1e-7  # the share of every radius that is set aside for rounding in doubles
_FALSE_ALARM = 1e-6


def locate(
    x: Any,
    *,
    model: Any,
    delta: Number,
    method: str | None = None,
    metric: Any = None,
    rng: Seed = None,
) -> Location:
    """Estimate the location of samples that are that location plus independent draws from `model`.

    `x` has the shape (..., n), or (..., n, d) for a model in d dimensions, and its order does not
    matter. The radius is that of `location_radius`, plus rounding if the data lie so far from 0
    that doubles are coarse there.

    >>> x = law("expon()").sample(1000, rng=1) + 7
    >>> found = locate(x, model="expon()", delta=0.05)
    >>> found.tuning["rank"], f"{found.radius:.4f}", abs(found.estimate - 7) < found.radius
    (1, '0.0015', True)
    """
    if isinstance(model, MultivariateLaw):
        samples, laws = read_points(x, model.dim), model.marginals() or ()
        n = samples.shape[-2]
    else:
        samples, laws = read_line(x), (model := law(model),)
        require_finite(samples, "x")
        samples, n = np.sort(samples), samples.shape[-1]
    plan = location_plan(model, n=n, delta=delta, method=method, metric=metric)
    estimate = as_result(plan.estimate(samples, rng=rng))
    if not np.isfinite(estimate).all():
        raise InputError("the estimate lies outside the range of a double")
    places = [float(p.frame[0]) for p in set(laws)] + [plan.tuning.get("offset", 0)]
    places += plan.tuning.get("offsets", ())
    rounding = 2 * float(np.spacing(np.abs(estimate).max(initial=0) + np.abs(places).max()))
    if plan.dim is not None:
        from .multivariate.tuning import read_metric

        rounding *= math.sqrt(np.abs(read_metric(metric, plan.dim)).sum())
    radius = plan.radius
    if rounding > _ROUNDING / 2 * float(radius):
        radius = widened(radius, rounding)
    notes: tuple[str, ...] = ()
    if metric is None and samples.ndim == (1 if plan.dim is None else 2):
        notes = _misfit(samples.reshape(n, -1), laws, np.ravel(estimate), float(radius))
    return Location(
        estimate, radius, plan.method, plan.description, n, plan.delta, plan.tuning, notes
    )


def location_radius(
    model: Any, *, n: Number, delta: Number, method: str | None = None, metric: Any = None
) -> Value:
    """The radius that `locate` will have on n samples. It fails with probability at most delta.

    By default it is the least among the methods. "smoothed" forces GLP23's estimator, with its
    Chernoff radius; the others are "order" and "mean", on the line "catoni" and "closed_form", and
    in d dimensions "coordinates". There the error is measured as sqrt(e'Me), for M = `metric`.

    >>> f"{location_radius('cauchy()', n=10**4, delta=0.05):.4f}"
    '0.0308'
    """
    return location_plan(model, n=n, delta=delta, method=method, metric=metric).radius


def location_plan(
    model: Any, *, n: Number, delta: Number, method: str | None = None, metric: Any = None
) -> Plan:
    """The tuned estimator behind `locate`, for running it many times. Plans are cached."""
    n, delta = count(n, most=MAX_N), probability(delta)
    method = None if method == "auto" else method
    if isinstance(model, MultivariateLaw):
        from .multivariate.tuning import best_plan

        plan = replace(
            best_plan(model, n=n, delta=delta, method=method, metric=metric), dim=model.dim
        )
    elif metric is not None:
        raise InputError("metric is for a model in d dimensions")
    elif method not in (None, *_PLANNERS):
        raise InputError(f"method must be one of {', '.join(_PLANNERS)}, not {quoted(method)}")
    else:
        plan = _plan_on_line(law(model), n, delta, method)
    if not math.isfinite(radius := float(plan.radius)):
        raise UnmetHypothesisError(f"at this delta and n = {n}, the radius exceeds every double")
    return replace(plan, radius=widened(plan.radius, _ROUNDING * radius))


@lru_cache(maxsize=128)
def _plan_on_line(p: Law, n: int, delta: Fraction, method: str | None) -> Plan:
    p.sample(1, rng=0)  # refuses, by name, a law that doubles cannot hold
    if method is None and normal_variance(p) is not None:
        method = "mean"  # no estimator that moves with the data does better
    plans: list[Plan] = []
    refusals = []
    for name in _RIVALS if method is None else [method]:
        try:
            plans.append(_PLANNERS[name](p, n, delta))
        except InputError as refusal:
            refusals.append(refusal)
        if plans and plans[0].radius.upper <= 1e-14 * float(p.frame[1]):
            break  # an atom pins the location down
    if not plans:
        raise refusals[0]
    return min(plans, key=lambda plan: plan.radius.upper)


def _misfit(columns: Array, laws: Sequence[Law], estimate: Array, radius: float) -> tuple[str, ...]:
    """A note on the first column that rules out every location within the radius."""
    for j, p in enumerate(laws):
        if not fits(columns[:, j], p, estimate[j], radius, false_alarm=_FALSE_ALARM / len(laws)):
            subject = "The data do" if len(laws) == 1 else f"Column {j + 1} does"
            return (
                f"{subject} not look like {p.label} at any location within the radius. Unless the "
                "model is right, the radius does not hold.",
            )
    return ()
