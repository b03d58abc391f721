"""A location with a proven radius: the estimator is chosen from the model, n and delta alone."""

from functools import partial
from typing import Any

import numpy as np

from boundkit import Law, MultivariateLaw, Value, law
from boundkit.bounds import DIGITS, MAX_N
from boundkit.errors import InputError, UnmetHypothesisError
from boundkit.numerics import (
    Array,
    Number,
    Seed,
    count,
    digit_count,
    probability,
    require_finite,
    seeded,
)

from ..frames import aligned, as_result, is_frame
from ..plan import Plan, Setting, read_method
from ..result import Estimate
from ..samples import coarseness, read_line, read_points
from ..seeds import seed_note
from .fit import require_fit
from .methods import ROUNDING, plan_on_line
from .search import read_metric


def locate(
    x: Any,
    *,
    model: Any,
    delta: Number,
    method: str | None = None,
    metric: Any = None,
    rng: Seed = None,
    digits: int = DIGITS,
) -> Estimate:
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
    planned = partial(location_plan, model, n=n, delta=delta, metric=metric, digits=digits)
    plan = planned(method=method)
    steps = require_fit(samples, model, coarseness(x), list(x.columns) if is_frame(x) else None)
    recording = _length(steps, plan)  # a whole step, since the digits may have been cut off
    if plan.splits and recording > float(plan.radius):
        if read_method(method):
            raise UnmetHypothesisError(
                f"the data are rounded to steps of {steps.max():.3g}, which is too coarse for the "
                f"method {method}; use the method order, or record more digits"
            )
        plan = planned(method="order")
    estimate = plan.estimate(samples, rng=random)
    if not np.isfinite(estimate).all():
        raise InputError("the estimate lies outside the range of a double")
    radius, notes = plan.radius, [seed_note(seed)] if plan.splits else []
    rounding = recording + _length(coarseness(x) * _spacings(estimate, model, plan), plan)
    rounding = rounding if rounding > ROUNDING / 2 * float(radius) else 0.0
    radius = radius.widened(rounding)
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
    return Estimate(
        estimate=as_result(estimate, x),
        radius=radius,
        method=plan.method,
        description=plan.description,
        n=n,
        delta=plan.setting.delta,
        rounding=rounding,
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
    return np.full(plan.setting.dim or 1, 2 * spacing)


def _length(reach: Array, plan: Plan) -> float:
    """A bound on the size of an error whose coordinates are within `reach` of 0."""
    if plan.setting.dim is None:
        return float(reach[0])
    from .multivariate.methods import box_radius

    return float(box_radius(reach, plan.setting.metric, certified=False))


def location_radius(
    model: Any,
    *,
    n: Number,
    delta: Number,
    method: str | None = None,
    metric: Any = None,
    digits: int = DIGITS,
) -> Value:
    """The radius that `locate` will have on n samples. It fails with probability at most delta.

    By default it is the least among the methods. "smoothed" forces GLP23's estimator, with its
    Chernoff radius; the others are "order" and "sample_mean", on the line "catoni" and
    "closed_form", and in d dimensions "coordinates". There the error is measured as sqrt(e'Me), for
    M = `metric`.

    >>> f"{location_radius('cauchy()', n=10**4, delta=0.05):.4f}"
    '0.0308'
    """
    plan = location_plan(model, n=n, delta=delta, method=method, metric=metric, digits=digits)
    return plan.radius


def location_plan(
    model: Any,
    *,
    n: Number,
    delta: Number,
    method: str | None = None,
    metric: Any = None,
    digits: int = DIGITS,
) -> Plan:
    """The tuned estimator behind `locate`, for running it many times. Plans are cached."""
    size = count(n, most=MAX_N), probability(delta), digit_count(digits)
    method = read_method(method)
    if isinstance(model, MultivariateLaw):
        from .multivariate.methods import plan_in_space

        matrix = read_metric(metric, model.dim)
        return plan_in_space(Setting(model, *size, model.dim, matrix.tobytes()), method)
    if metric is not None:
        raise InputError("metric is for a model in d dimensions")
    return plan_on_line(Setting(law(model), *size), method)
