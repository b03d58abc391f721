"""The two-stage smoothed estimator on the line, tuned for the least proven radius."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from boundkit import Law, Value
from boundkit.bounds import (
    MAX_ERROR,
    OrderStatistic,
    chernoff_radius,
    order_statistic,
    rough_chernoff_radii,
    rough_radii,
    with_table_error,
)
from boundkit.errors import UnmetHypothesisError
from boundkit.laws import Smoothed, smooth
from boundkit.numerics import Array, log_of

from ..plan import Plan, Setting
from .local_mle import newton_step
from .order_statistic import order_statistic_estimate
from .search import best_scale, short, splits

# The shares of the samples, and of delta, that the start may take.
_SPLITS = np.append(np.geomspace(1e-4, 0.3, 24), [0.4, 0.5, 0.65, 0.8])
_SHARES = [Fraction(k, 1000) for k in (3, 15, 50, 120, 300)]
_STRIDE = 2.5


class StepRadius(NamedTuple):
    """A radius for the second stage: roughly over arrays, and on the safe side for one start."""

    rough: Callable[..., Array]
    safe: Callable[..., Value]


def _rough_closed_radii(smoothed: Smoothed, *, eps_max: Array, n: Array, log_delta: Array) -> Array:
    from boundkit.theorems.location.radii import LOCAL_RADIUS_1D  # SymPy is slow to import

    # The radius depends on log(2/delta)/n alone, so a delta below every double is traded for n.
    kept = np.maximum(log_delta, -600)
    r, n = float(smoothed.r), np.ceil(n * (math.log(2) - kept) / (math.log(2) - log_delta))
    return r * LOCAL_RADIUS_1D.floats(
        n=n, delta=np.exp(kept), r=1, fisher=smoothed.unit_fisher, eps_max=(eps_max / r).clip(0, 20)
    )


def _closed_radius(smoothed: Smoothed, *, eps_max: float, n: int, delta: Fraction) -> Value:
    from boundkit.theorems.location.radii import LOCAL_RADIUS_1D

    fisher = smoothed.fisher.lower
    radius = LOCAL_RADIUS_1D.value(n=n, delta=delta, r=smoothed.r, fisher=fisher, eps_max=eps_max)
    return with_table_error(smoothed, float(radius), eps_max)


CHERNOFF = StepRadius(rough_chernoff_radii, chernoff_radius)
CLOSED = StepRadius(_rough_closed_radii, _closed_radius)


def smoothed_plan(form: StepRadius, setting: Setting[Law]) -> Plan:
    """Choose r, the split, the start's rank and its share of delta, from p, n and delta alone."""
    p, n, delta = setting.known, setting.n, setting.delta
    options, first, second = splits(n, delta, _SPLITS, _SHARES)
    reach = rough_radii([p], n=first.n, log_delta=first.log_delta)[p]
    if not np.isfinite(reach).any():
        raise UnmetHypothesisError(f"{n} samples are too few for two stages at this delta")

    def attempt(r: float) -> tuple[Array, float]:
        smoothed = smooth(p, r)
        radii = form.rough(smoothed, eps_max=reach, n=second.n, log_delta=second.log_delta)
        # The radius of a Gaussian error of variance 1/I_r grows with r.
        return radii, r * math.sqrt(2 * log_of(2 / delta) / n / smoothed.unit_fisher)

    least = max(float(reach.min()) / 2, 1e-9 * float(p.frame[1]))
    _, choice, r = best_scale(attempt, least, _STRIDE)
    m, spent = options[choice]
    start = order_statistic(p, n=m, delta=spent)
    eps_max = float(start.radius)
    # The search saw only an estimate of the start's radius.
    smoothed = smooth(p, max(r, short(1.06 * eps_max / MAX_ERROR)))
    return Plan(
        setting,
        description="one smoothed Newton step from an order statistic",
        radius=form.safe(smoothed, eps_max=eps_max, n=n - m, delta=delta - spent),
        tuning={
            "r": float(smoothed.r),
            "start_samples": m,
            "start_rank": start.rank,
            "start_delta": spent,
            "start_radius": start.radius,
        },
        apply=partial(_two_stages, start, p, smoothed.r),
        splits=True,
    )


def _two_stages(
    start: OrderStatistic, p: Law, r: Fraction, x: Array, rng: np.random.Generator
) -> Array:
    first = order_statistic_estimate(x[..., : start.n], start.rank, start.offset)
    return newton_step(x[..., start.n :], smooth(p, r), first, None)
