"""Whether data could come from a model at any location. See docs/proofs/contradiction.md."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from boundkit import Law, MultivariateLaw
from boundkit.errors import UnmetHypothesisError
from boundkit.numerics import Array

from ..band import FALSE_ALARM, band
from .order_statistic import sorted_simulation

_QUANTILE_ERROR = 1e-9  # relative
_DIRECTIONS = 4
_HEAP = 4  # how many times more often than its neighbours a value occurs, if not by chance
_SIMULATED_NUMBERS = 2**20
_MOST_SIMULATED = 2**15
# In widths. A singular model has directions of no width, where rounding shows before any tie does.
_UNSEEN_ROUNDING = 0.002


def require_fit(
    samples: Array, model: Law | MultivariateLaw, coarseness: float, names: Sequence[Any] | None
) -> Array:
    """Refuse samples that contradict the model. Return the step to which each axis was rounded."""
    laws = (model,) if isinstance(model, Law) else model.marginals()
    points = samples[..., None] if isinstance(model, Law) else samples
    n, d = points.shape[-2:]
    trials, (steps, spacings) = math.prod(points.shape[:-2]), np.zeros((2, d))
    level = FALSE_ALARM / max(trials, 1) / (d if d == 1 else d + _DIRECTIONS)
    with np.errstate(over="ignore", invalid="ignore"):
        for j, ordered in enumerate(_sorted_columns(points)):
            p = laws[j] if laws else None
            if p is None:
                ranks, low, high = _simulated_window(sorted_simulation(model)[:, j], n, level)
            else:
                ranks, low, high = _window(p, n, level)
            least, most, steps[j] = _before_rounding(ordered, ranks, p, coarseness)
            spacings[j] = np.spacing(np.abs(ordered[:, [0, -1]]).max(initial=0))
            if (misfits := _misfits(least - high, most - low)).size:
                where = _place(j, d, misfits[0], trials, names)
                raise _contradiction(f"the data{where}", p or model, "scale and tails")
        if d > 1:
            directions, table = _directions(model)
            reach = steps / 2 + (d + coarseness) * spacings
            blurs = reach @ np.abs(directions) + _UNSEEN_ROUNDING
            for j, ordered in enumerate(_sorted_columns(points @ directions)):
                ranks, low, high = _simulated_window(table[:, j], n, level)
                values = ordered[:, ranks - 1]
                if _misfits(values - blurs[j] - high, values + blurs[j] - low).size:
                    raise _contradiction("the columns, taken together,", model, "correlations")
    return steps


def _sorted_columns(points: Array) -> Array:
    """From the shape (..., n, d) to (d, trials, n)."""
    n, d = points.shape[-2:]
    columns = np.moveaxis(points, -1, 0).copy().reshape(d, -1, n)
    columns.sort()
    return columns


def _misfits(lower: Array, upper: Array) -> Any:
    """Each rank confines the location to an interval. The trials where no point lies in all."""
    return np.flatnonzero(lower.max(axis=1) > upper.min(axis=1))


def _place(j: int, d: int, trial: int, trials: int, names: Sequence[Any] | None) -> str:
    """Which data misfit. For a law on the line, the columns of a data frame are its trials."""
    if names:
        return f" in column {names[j if d > 1 else trial]}"
    column = f" in column {j + 1}" if d > 1 else ""
    return f"{column} of trial {trial}" if trials > 1 else column


def _contradiction(subject: str, model: Law | MultivariateLaw, suspect: str) -> Exception:
    return UnmetHypothesisError(
        f"{subject} contradict the model {model.label} at every location, by a test of their "
        f"quantiles at level {FALSE_ALARM:g}; check the model's {suspect}, or estimate a mean "
        "with no model"
    )


@lru_cache(maxsize=8)
def _directions(model: MultivariateLaw) -> tuple[Array, Array]:
    """Directions that show dependence, as columns, and a table like `sorted_simulation` for them.

    In units of each coordinate's width, they are the sum, the alternating sum, and the directions
    in which the model is narrowest and widest. Each has the absolute sum 1.
    """
    d, seed = model.dim, np.random.SeedSequence(1, spawn_key=(2**31,))
    size = min(_SIMULATED_NUMBERS // d, _MOST_SIMULATED)
    pilot, draws = model.sample((2, size), rng=seed)
    low, high = np.quantile(pilot, [0.05, 0.95], axis=0)
    widths = np.where(high > low, high - low, 1)
    z = (pilot.clip(low, high) - low) / widths
    axes = np.linalg.eigh(np.cov(z.T))[1]
    directions = np.column_stack([np.ones(d), (-1) ** np.arange(d), axes[:, 0], axes[:, -1]])
    directions /= np.abs(directions).sum(axis=0) * widths[:, None]
    table = np.sort(draws @ directions, axis=0)
    return directions, np.pad(table, [(1, 1), (0, 0)], constant_values=(-np.inf, np.inf))


@lru_cache(maxsize=2048)
def _window(p: Law, n: int, false_alarm: float) -> tuple[Any, Array, Array]:
    """Ranks, and limits that hold all those order statistics of the noise, less its centre."""
    ranks, levels = band(n, false_alarm)
    centred = p.shifted(-p.frame[0])
    low, high = centred.quantile(levels), centred.upper_quantile(levels[::-1])
    return ranks, low - _QUANTILE_ERROR * np.abs(low), high + _QUANTILE_ERROR * np.abs(high)


def _simulated_window(table: Array, n: int, false_alarm: float) -> tuple[Any, Array, Array]:
    """The same from sorted draws between two infinities. Half the level pays for their luck."""
    ranks, levels = band(n, false_alarm / 2)
    size = len(table) - 2
    expected, log_level = size * levels, math.log(4 * len(ranks) / false_alarm)
    rows = (expected - np.sqrt(2 * expected * log_level)).clip(0).astype(int)  # Chernoff's bound
    return ranks, table[rows], table[size + 1 - rows[::-1]]


def _before_rounding(
    ordered: Array, ranks: Any, p: Law | None, coarseness: float
) -> tuple[Array, Array, float]:
    """Limits for the order statistics of each trial before they were recorded, and the step.

    A density gives no ties, so more repeated values than the law has atoms show rounding.
    """
    values = ordered[:, ranks - 1]
    blur = (3 + coarseness) * np.spacing(np.abs(values) + abs(float(p.frame[0]) if p else 0))
    least, most, step = values - blur, values + blur, 0.0
    if p and not p.has_density:
        return least, most, step
    tied = ordered[:, 1:] == ordered[:, :-1]
    repeated = tied[:, :1].sum(axis=1) + (tied[:, 1:] > tied[:, :-1]).sum(axis=1)
    for trial in np.flatnonzero(repeated > (len(p.atoms) if p else 0)):
        row = ordered[trial]
        distinct = row[np.append(True, ~tied[trial])]
        if len(distinct) == 1:
            if p and blur[trial, 0] < _QUANTILE_ERROR * float(p.frame[1]):
                raise UnmetHypothesisError(
                    f"the data contradict the model {p.label}, since all are equal to {row[0]:g}; "
                    "check the model, or record more digits"
                )
            continue
        gaps = np.pad(np.diff(distinct), 1, mode="edge")
        places = np.searchsorted(distinct, values[trial])
        least[trial] -= gaps[places] / 2
        most[trial] += gaps[places + 1] / 2
        # With significant digits the step varies, and the least gap is finer than the bulk's.
        bulk = np.arange(1, 10) * (len(row) - 1) // 10
        places = np.searchsorted(distinct, row[bulk[tied[trial, bulk]]])
        step = max(step, np.minimum(gaps[places], gaps[places + 1]).max(initial=gaps.min()))
        step = max(step, _coarser_step(row, distinct, len(p.atoms) if p else 0))
    return least, most, step


def _coarser_step(row: Array, distinct: Array, atoms: int) -> float:
    """If only some samples were rounded coarsely, they form heaps far above their neighbours."""
    counts = np.pad(np.diff(np.searchsorted(row, distinct), append=len(row)), 1)
    heaps = distinct[counts[1:-1] > _HEAP * (np.maximum(counts[:-2], counts[2:]) + 1)]
    return float(np.diff(heaps).min()) if len(heaps) > atoms + 2 else 0.0
