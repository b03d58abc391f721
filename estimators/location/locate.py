"""A location with a proven radius: the estimator is chosen from the model, n and delta alone."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Array, Seed, require_finite, seeded
from boundkit.arithmetic.inputs import Number, count, probability
from boundkit.bounds.location.order_statistic import MAX_N
from boundkit.errors import InputError, UnmetHypothesisError, quoted
from boundkit.laws.base import Law
from boundkit.laws.convert import law
from boundkit.laws.multivariate.base import MultivariateLaw
from boundkit.laws.smoothing.fisher import normal_variance
from boundkit.value import Value

from ..frames import aligned, as_result, is_frame
from ..mean.groups import coarseness
from ..seeds import seed_note
from .fit import require_fit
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

    `x` has the shape (..., n), or (..., n, d) for a model in d dimensions, and may come in any
    order. Data that contradict the model are refused. The radius is that of `location_radius`, plus
    rounding if ties show that the data were rounded, or if floats are coarse where they lie. For a
    method that shuffles the samples or adds noise, the probability includes the seed.

    >>> x = law("expon()").sample(1000, rng=1) + 7
    >>> found = locate(x, model="expon()", delta=0.05)
    >>> found.tuning["rank"], f"{found.radius:.4f}", abs(found.estimate - 7) < found.radius
    (1, '0.0015', True)
    """
    if isinstance(model, MultivariateLaw):
        samples = read_points(x, model.dim)
        n = samples.shape[-2]
    else:
        samples, model = read_line(x), law(model)
        n = samples.shape[-1]
    require_finite(samples, "x")
    metric, (random, seed) = aligned(metric, x, "metric"), seeded(rng)
    plan = location_plan(model, n=n, delta=delta, method=method, metric=metric)
    steps = require_fit(samples, model, coarseness(x), list(x.columns) if is_frame(x) else None)
    recording = _length(steps / 2, plan, metric)
    if plan.splits and 2 * recording > float(plan.radius):
        if method not in (None, "auto"):
            raise UnmetHypothesisError(
                f"the data are rounded to steps of {steps.max():.3g}, which is too coarse for the "
                f"method {method}; use the method order, or record more digits"
            )
        plan = location_plan(model, n=n, delta=delta, method="order", metric=metric)
    estimate = plan.estimate(samples, rng=random)
    if not np.isfinite(estimate).all():
        raise InputError("the estimate lies outside the range of a double")
    radius, notes = plan.radius, [seed_note(seed)] if plan.splits else []
    rounding = recording + _length(coarseness(x) * _spacings(estimate, model, plan), plan, metric)
    if rounding > _ROUNDING / 2 * float(radius):
        radius = widened(radius, rounding)
    if isinstance(model, MultivariateLaw) and model.seed is not None:
        notes.append(
            f"The probability includes the seed of the model's simulations ({model.seed}), which "
            "CustomLaw takes as rng."
        )
    if recording > float(radius) / 1000:
        notes.append(
            f"Ties show that the data are rounded, to steps of {steps.max():.3g}. "
            f"The radius includes {recording:.3g} for that."
        )
    return Location(
        estimate=as_result(estimate, x),
        radius=radius,
        method=plan.method,
        description=plan.description,
        n=n,
        delta=plan.delta,
        tuning=plan.tuning,
        notes=tuple(notes),
        seed=seed if plan.splits else None,
    )


def _spacings(estimate: Array, model: Law | MultivariateLaw, plan: Plan) -> Array:
    """How far the rounding of doubles can move each coordinate of the estimate."""
    laws = (model,) if isinstance(model, Law) else model.marginals() or ()
    places = [float(p.frame[0]) for p in set(laws)] + [plan.tuning.get("offset", 0)]
    places += plan.tuning.get("offsets", ())
    spacing = np.spacing(np.abs(estimate).max(initial=0) + np.abs(places).max())
    return np.full(plan.dim or 1, 2 * spacing)


def _length(reach: Array, plan: Plan, metric: Any) -> float:
    """A bound on the size of an error whose coordinates are within `reach` of 0."""
    if plan.dim is None:
        return float(reach[0])
    from .multivariate.simple import box_radius
    from .multivariate.tuning import read_metric

    return float(box_radius(reach, read_metric(metric, plan.dim), certified=False))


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
