"""The tail of the error at every radius, for a plot. It is an estimate, and decides nothing."""

import math
import time
from dataclasses import dataclass

import numpy as np
import scipy

from ...numerics.binomial import float_level
from ...numerics.floats import Array
from ..budget import stream
from ..calls import numpy_defaults
from . import exact, rare
from .simulation import simulate
from .splitting import Aim
from .stages import TailClaim

_BAND = 0.95

_POINTS = 400
_VALUES = 2 * 10**7
_RUNS = 24
_SECONDS = 4
_MARGIN = 1.3  # the plot reaches at least this multiple of the claimed radius
_ENOUGH_MISSES = 100  # expected at delta, for simulation alone to draw the tail there


@dataclass(frozen=True)
class TailCurve:
    """P(error > radius) at each radius, between `lower` and `upper`. NaN marks what is unknown."""

    method: str
    radii: Array
    tail: Array
    lower: Array
    upper: Array


@numpy_defaults
def tail_curves(claim: TailClaim, *, seed: int) -> list[TailCurve]:
    """The exact tail if it is cheap, or else a simulated one that a rare-event method continues."""
    experiment, rng, deadline = claim.experiment, stream(seed), time.time() + _SECONDS
    first = simulate(experiment, min(experiment.batch, 256), rng)
    finite = first.errors[np.isfinite(first.errors)]
    common = float(np.quantile(finite, 0.9)) if len(finite) else 0
    if experiment.name != "error":  # a radius of 0 makes the ratio huge
        common = min(common, 3 * claim.radius)
    reach = max(_MARGIN * claim.radius, common) or 1.0
    radii = np.linspace(min(0.0, float(finite.min(initial=0))), reach, _POINTS)
    symmetric = claim.symmetric and not claim.median
    if symmetric and (found := exact.outcomes(experiment, claim.delta, rng, deadline)):
        tail = found.weighted().tails(radii)
        return [TailCurve("exact sum", radii, tail, tail, tail)]

    plain = simulate(
        experiment, max(_VALUES // max(experiment.cost, 10), 1), rng, deadline - _SECONDS / 2
    )
    curves = [_counted(radii, np.rint(plain.tails(radii) * plain.trials), plain.trials)]
    delta = max(float(claim.delta), rare.MIN_DELTA)
    if delta * plain.trials < _ENOUGH_MISSES:
        # The pilot aims at the end of the range, or at a tail well below delta if that is nearer.
        floor = max(delta / rare.FAR_BELOW, rare.MIN_DELTA)
        aim = Aim(reach, delta, floor, 4 * _VALUES / experiment.cost, deadline)
        if method := rare.choose(experiment, aim, None, rng).method:
            runs = (method.run(rng, deadline + _SECONDS / 2) for _ in range(_RUNS))
            tails = np.array([run.tails(radii) for run in runs if run])
            if len(tails) > 2:
                curves.append(_averaged(method.name, radii, tails))
    return curves


def _counted(radii: Array, misses: Array, trials: int) -> TailCurve:
    """With Clopper and Pearson's interval at each radius."""
    side, hits = (1 - _BAND) / 2, trials - misses
    lower = np.where(misses > 0, float_level(np.maximum(misses, 1), trials, side), 0)
    upper = np.where(hits > 0, 1 - float_level(np.maximum(hits, 1), trials, side), 1)
    seen = np.where(misses > 0, 1, math.nan)
    return TailCurve(
        f"simulation, {trials:,} trials", radii, seen * misses / trials, lower, seen * upper
    )


def _averaged(name: str, radii: Array, tails: Array) -> TailCurve:
    """With Student's interval over the runs, where at least half of them saw something."""
    runs, mean = len(tails), tails.mean(axis=0)
    mean = np.where(2 * np.count_nonzero(tails, axis=0) >= runs, mean, math.nan)
    spread = mean * (tails / mean).std(axis=0, ddof=1) / math.sqrt(runs)
    spread *= scipy.special.stdtrit(runs - 1, (1 + _BAND) / 2)
    return TailCurve(
        f"{name}, {runs} runs", radii, mean, np.maximum(mean - spread, 0), mean + spread
    )
