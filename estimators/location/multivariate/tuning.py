"""The two-stage smoothed estimator in d dimensions, tuned for the least proven radius."""

from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from boundkit import MultivariateLaw
from boundkit.bounds import NewtonStep
from boundkit.errors import InputError
from boundkit.laws import SmoothedLaw
from boundkit.numerics import Array, psd_matrix

from ...plan import Plan, Setting
from ..search import splits
from .local import newton_step
from .order_start import LEAST_SHARE, OrderStart, order_start, rough_reach
from .search import best_smoothing

# The shares of the samples, and of delta, that the start may take.
_SPLITS = [0.001, 0.003, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65]
_SHARES = [LEAST_SHARE, Fraction(1, 20), Fraction(1, 5), Fraction(1, 2)]


def read_metric(metric: Any, dim: int) -> Array:
    """The matrix M of the norm sqrt(x'Mx). The default is the Euclidean norm."""
    matrix = psd_matrix(1 if metric is None else metric, "metric", dim)
    if not matrix.any():
        raise InputError("metric is 0, so every error would have the size 0")
    return matrix


@lru_cache(maxsize=1)
def _search(setting: Setting[MultivariateLaw]) -> tuple[float, Array, int, Fraction]:
    """About the radius, then r, and the samples and the part of delta that the start takes."""
    options, first, second = splits(setting.n, setting.delta, _SPLITS, _SHARES)
    reach = rough_reach(setting.known, *first)
    radius, choice, r = best_smoothing(setting.known, reach, second, setting.metric)
    return radius, r, *options[choice]


def rough_smoothed_radius(setting: Setting[MultivariateLaw]) -> float:
    """About the radius of `smoothed_plan`."""
    return _search(setting)[0]


def smoothed_plan(setting: Setting[MultivariateLaw]) -> Plan:
    """Choose r, the split and the start's share of delta, from the setting alone."""
    model, (_, r, m, spent) = setting.known, _search(setting)
    start, law = order_start(model, m, spent), model.smoothed(r)
    tau = float(((start.reach / r) ** 2).sum())
    step = NewtonStep(law.fisher, r, setting.metric, law.score_error)
    return Plan(
        setting,
        description="one smoothed Newton step from an order statistic of each coordinate",
        radius=step.radius(tau=tau, n=setting.n - m, delta=setting.delta - spent),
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
