"""The two-stage smoothed estimator in d dimensions, tuned for the least proven radius.

The smoothing radius of each coordinate is a shape across the coordinates, times one scale.
"""

from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from boundkit import MultivariateLaw
from boundkit.bounds import NewtonStep, StepSpectra
from boundkit.errors import AccuracyError, UnmetHypothesisError
from boundkit.laws import SmoothedLaw
from boundkit.numerics import Array

from ...plan import Plan, Setting
from ..local_mle import newton_step_in_space
from ..order_statistic import LEAST_SHARE, OrderStart, order_start, rough_reach
from ..search import Budgets, best_scale, splits

# The shares of the samples, and of delta, that the start may take.
_SPLITS = [0.001, 0.003, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65]
_SHARES = [LEAST_SHARE, Fraction(1, 20), Fraction(1, 5), Fraction(1, 2)]
_STRIDE = 4.0
_FEW, _MANY = 20, 50  # dimensions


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
    return newton_step_in_space(x[..., m:, :], law, start.estimate(x[..., :m, :]), rng)


def best_smoothing(
    model: MultivariateLaw, reach: Array, second: Budgets, metric: Array
) -> tuple[float, int, Array]:
    """About the least radius, the number of the split that gives it, and r.

    Under split i, the start misses coordinate j by at most reach[i, j]. Across coordinates, r
    follows the law's width or the start's error.
    """
    if not (usable := np.isfinite(reach).all(axis=1)).any():
        raise UnmetHypothesisError("there are too few samples for a start at this delta")

    def search(shape: Array) -> tuple[float, int, Array]:
        misses, known = np.hypot.reduce(reach / shape, axis=1), dict[float, StepSpectra]()

        def attempt(scale: float) -> tuple[Array, float]:
            if (step := _between(known, scale) if model.dim > _FEW else None) is None:
                fisher = model.smoothed(scale * shape).estimate_fisher(rough=True)
                step = known[scale] = NewtonStep(fisher, scale * shape, metric).spectra
            radii = step.rough_radius(tau=(misses / scale) ** 2, **second._asdict())
            floor = step.floor(n=second.n.max(), log_delta=second.log_delta.max())
            return np.where(usable, radii, np.inf), floor

        # From about tau = 1/4. A start that makes no error allows any r, so take a small one.
        least = max(2 * misses[usable].min(), 1e-9 * (widths.max() or 1) / shape.max())
        radius, split, scale = best_scale(attempt, least, _STRIDE)
        return radius, split, scale * shape

    widths = np.ptp(np.quantile(model.sample(1000, rng=0), [0.25, 0.75], axis=0), axis=0)
    choices, refusals = [], []
    for shape in np.unique([_shape(widths), _shape(np.median(reach[usable], axis=0))], axis=0):
        try:
            choices.append(search(shape))
        except AccuracyError as refusal:
            refusals.append(refusal)
    if not choices:
        raise refusals[0]
    return min(choices, key=lambda choice: choice[0])


def _between(known: dict[float, StepSpectra], scale: float) -> StepSpectra | None:
    """Interpolate from the scales on either side, if there are any.

    (J R)^-1 less the identity is a power of the scale, both for a Gaussian and beside a jump.
    """
    low = max((x for x in known if x < scale), default=0)
    high = min((x for x in known if x > scale), default=0)
    if not (low and high):
        return None
    share = np.log(scale / low) / np.log(high / low)
    a, b = (np.array([t / k, c / k, (k - 1).clip(1e-12)]) for t, c, k in (known[low], known[high]))
    t, c, excess = a ** (1 - share) * b**share
    return StepSpectra(t * (1 + excess), c * (1 + excess), 1 + excess)


def _shape(lengths: Array) -> Array:
    """The ratios of the lengths to their median, rounded to powers of 4.

    Similar coordinates then share a radius, which keeps spherical components spherical. That
    saves so much in many dimensions that there the ratios are rounded towards 1.
    """
    if not lengths.any():
        return np.ones_like(lengths)
    logs = np.log2(lengths.clip(lengths[lengths > 0].min()))
    powers = (logs - np.sort(logs)[len(logs) // 2]) / 2
    shape: Array = 4.0 ** (np.trunc(powers) if len(logs) > _MANY else np.round(powers))
    return shape
