"""The smallest violation that a check could have detected, as a multiple of delta."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from fractions import Fraction

import numpy as np

from ...errors import InputError, quoted
from ...numerics import e_values
from ...numerics.floats import log_of, nearest
from ...numerics.inputs import Number, exact
from ...numerics.roots import least_passing
from .experiment import WeightedErrors
from .simulation import MissCount

KEPT_RUNS = 64  # more would hardly change the estimate
_MARKS = np.array([1, 4, 30, 1000])  # the tails, over delta, at which runs are tried


def read_detect(detect: Number | None) -> float | None:
    """Read the argument `detect`."""
    if detect is None:
        return None
    if isinstance(detect, bool) or not (value := exact(detect, "detect")) > 1:
        raise InputError(f"detect is a multiple of delta above 1, such as 10, not {quoted(detect)}")
    return float(nearest(value))


def multiple(tail: float, delta: Fraction) -> float:
    """A tail over delta, rounded up to two digits. It is infinite if no tail is that large."""
    if tail >= 1:
        return math.inf
    ratio = max(Fraction(tail) / delta, Fraction(1))
    return float(Context(2, ROUND_CEILING).divide(ratio.numerator, ratio.denominator))


def of_count(count: MissCount) -> float:
    """So many plain trials reject any tail above this, except with chance `level`."""
    trials, log_odds = count.trials, log_of(count.delta) - log_of(1 - count.delta)

    def rejects(misses: int) -> bool:
        evidence = e_values.count_evidence(misses, trials, log_odds, above=True)
        return evidence >= -math.log(count.level)

    most = least_passing(rejects, 0, trials + 1) - 1
    return e_values.count_limits(min(most + count.ties, trials), trials, count.level)[1]


def of_runs(runs: Sequence[WeightedErrors], delta: float, level: float) -> float:
    """About the least tail that these runs reject, found by trying them on smaller radii.

    Runs whose mean is m reject every delta below their lower limit, so they tell a tail from one
    that is m / limit times smaller. That counts only as far down as they have followed the error.
    """
    errors = np.concatenate([run.errors for run in runs])
    pooled = WeightedErrors(errors, np.concatenate([run.weights for run in runs]) / len(runs), 0)
    marks = np.array([pooled.quantile(mark * delta) for mark in _MARKS])
    radii = np.unique([marks, np.nextafter(marks, -math.inf)])
    least = math.inf
    for estimates in np.transpose([run.tails(radii) for run in runs]):
        if limit := e_values.estimate_limit(estimates, level):
            least = min(least, estimates.mean() * max(1, delta / limit))
    return least
