"""Whether data could come from a model at any location. See docs/proofs/contradiction.md."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import scipy

from boundkit.arithmetic.floats import Array
from boundkit.errors import UnmetHypothesisError
from boundkit.laws.base import Law
from boundkit.laws.multivariate.base import MultivariateLaw

from ..band import FALSE_ALARM, band
from .multivariate.order_start import sorted_simulation

_QUANTILE_ERROR = 1e-9  # relative


def require_fit(
    samples: Array, model: Law | MultivariateLaw, coarseness: float, names: Sequence[Any] | None
) -> Array:
    """Refuse samples that contradict the model. Return the step to which each axis was rounded."""
    laws = (model,) if isinstance(model, Law) else model.marginals()
    points = samples[..., None] if isinstance(model, Law) else samples
    n, d = points.shape[-2:]
    columns = np.moveaxis(points, -1, 0).copy().reshape(d, -1, n)
    columns.sort()
    trials, steps = columns.shape[1], np.zeros(d)
    level = FALSE_ALARM / max(d * trials, 1)
    for j, ordered in enumerate(columns):
        p = laws[j] if laws else None
        ranks, low, high = _window(p, n, level) if p else _simulated_window(model, j, n, level)
        with np.errstate(over="ignore", invalid="ignore"):
            least, most, steps[j] = _before_rounding(ordered, ranks, p, coarseness)
            # Each rank confines the location to an interval, and some point must lie in them all.
            misfits = np.flatnonzero((least - high).max(axis=1) > (most - low).min(axis=1))
        if misfits.size:
            place = j if d > 1 else misfits[0]
            where = f" in column {names[place] if names else place + 1}" if names or d > 1 else ""
            where += f" of trial {misfits[0]}" if trials > 1 and not names else ""
            raise UnmetHypothesisError(
                f"the data{where} contradict the model {(p or model).label} at every location, by "
                f"a test of their quantiles at level {FALSE_ALARM:g}; check the model's scale and "
                "tails, or estimate a mean with no model"
            )
    return steps


@lru_cache(maxsize=2048)
def _window(p: Law, n: int, false_alarm: float) -> tuple[Any, Array, Array]:
    """Ranks, and limits that hold all those order statistics of the noise, less its centre."""
    ranks, levels = band(n, false_alarm)
    centred = p.shifted(-p.frame[0])
    low, high = centred.quantile(levels), centred.upper_quantile(levels[::-1])
    return ranks, low - _QUANTILE_ERROR * np.abs(low), high + _QUANTILE_ERROR * np.abs(high)


def _simulated_window(model: Any, j: int, n: int, false_alarm: float) -> tuple[Any, Array, Array]:
    """The same for a coordinate whose law is unknown. Half the level pays for the simulation."""
    ranks, levels = band(n, false_alarm / 2)
    table = sorted_simulation(model)[:, j]
    size = len(table) - 2
    rows = scipy.stats.binom.ppf(false_alarm / (4 * len(ranks)), size, levels).astype(int)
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
            continue
        gaps = np.pad(np.diff(distinct), 1, mode="edge")
        places = np.searchsorted(distinct, values[trial])
        least[trial] -= gaps[places] / 2
        most[trial] += gaps[places + 1] / 2
        # With significant digits the step varies, and the least gap is finer than the bulk's.
        bulk = np.arange(1, 10) * (len(row) - 1) // 10
        places = np.searchsorted(distinct, row[bulk[tied[trial, bulk]]])
        step = max(step, np.minimum(gaps[places], gaps[places + 1]).max(initial=gaps.min()))
    return least, most, step
