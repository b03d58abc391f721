"""The estimator with the least proven radius, for a law in d dimensions, n and delta."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Array
from boundkit.bounds.location.step import NewtonStep
from boundkit.errors import AccuracyError, InputError, UnmetHypothesisError, quoted
from boundkit.laws.multivariate.base import MultivariateLaw
from boundkit.laws.multivariate.matrices import psd_matrix
from boundkit.laws.multivariate.smoothed import SmoothedLaw

from ..plan import Plan
from ..search import splits
from .local import newton_step
from .order_start import LEAST_SHARE, OrderStart, order_start, rough_reach
from .search import best_smoothing
from .simple import coordinate_plan, mean_plan, order_plan, rough_order_radius

# The shares of the samples, and of delta, that the start may take.
_SPLITS = [0.001, 0.003, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65]
_SHARES = [LEAST_SHARE, Fraction(1, 20), Fraction(1, 5), Fraction(1, 2)]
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
    if method not in (None, *_METHODS):
        raise InputError(
            f"in d dimensions, method must be one of {', '.join(_METHODS)}, not {quoted(method)}"
        )
    return _best_plan(model, n, delta, method, read_metric(metric, model.dim).tobytes())


@lru_cache(maxsize=32)
def _best_plan(
    model: MultivariateLaw, n: int, delta: Fraction, method: str | None, metric: bytes
) -> Plan:
    matrix = np.frombuffer(metric).reshape(model.dim, model.dim)
    if method is not None:
        return _METHODS[method](model, n, delta, matrix)
    plans: dict[str, Plan] = {}
    refusals = []

    def attempt(name: str) -> None:
        try:
            plans[name] = _METHODS[name](model, n, delta, matrix)
        except (UnmetHypothesisError, AccuracyError) as refusal:
            refusals.append(refusal)

    attempt("mean")
    if len(set(model.marginals() or ())) <= _MOST_MARGINALS:
        attempt("coordinates")
    # Enclosing a start costs time in each coordinate, so do it only for a method that may win.
    # Rough radii run high in few dimensions, where sharper bounds on the norm apply.
    margin = 1.12 + 0.6 / model.dim
    for guess, name in sorted(_guesses(model, n, delta, matrix)):
        if all(guess <= margin * float(plan.radius) for plan in plans.values()):
            attempt(name)
    if not plans:
        raise refusals[-1]
    # On a near tie the simpler method, which is listed first, is the better one.
    least = min(plan.radius.upper for plan in plans.values()) * (1 + 1e-6)
    return next(plans[x] for x in _METHODS if x in plans and plans[x].radius.upper <= least)


def _guesses(
    model: MultivariateLaw, n: int, delta: Fraction, metric: Array
) -> Iterator[tuple[float, str]]:
    yield rough_order_radius(model, n, delta, metric), "order"
    with suppress(UnmetHypothesisError, AccuracyError):
        yield _search(model, n, delta, metric.tobytes())[0], "smoothed"


@lru_cache(maxsize=1)
def _search(
    model: MultivariateLaw, n: int, delta: Fraction, metric: bytes
) -> tuple[float, Array, int, Fraction]:
    """About the radius, then r, and the samples and the part of delta that the start takes."""
    options, first, second = splits(n, delta, _SPLITS, _SHARES)
    matrix = np.frombuffer(metric).reshape(model.dim, model.dim)
    radius, choice, r = best_smoothing(model, rough_reach(model, *first), second, matrix)
    return radius, r, *options[choice]


def _smoothed_plan(model: MultivariateLaw, n: int, delta: Fraction, metric: Array) -> Plan:
    _, r, m, spent = _search(model, n, delta, metric.tobytes())
    start, law = order_start(model, m, spent), model.smoothed(r)
    tau = float(((start.reach / r) ** 2).sum())
    step = NewtonStep(law.fisher, r, metric, law.score_error)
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
        splits=True,
    )


def _apply_smoothed(
    start: OrderStart, m: int, law: SmoothedLaw, x: Array, rng: np.random.Generator
) -> Array:
    return newton_step(x[..., m:, :], law, start.estimate(x[..., :m, :]), rng)


_METHODS = {
    "order": order_plan,
    "coordinates": coordinate_plan,
    "mean": mean_plan,
    "smoothed": _smoothed_plan,
}
