"""The log density of a continuous law as piecewise polynomials, before any smoothing.

Every later step works on this table, so a slow density is called a few thousand times in all.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...errors import AccuracyError
from ...numerics.floats import Array
from ...numerics.panels import (
    GAUSS_NODES,
    GAUSS_WEIGHTS,
    NODES,
    NOISE,
    Mask,
    Panels,
    Trial,
    interpolate,
    refine,
    residual,
    spread,
    steepness,
)
from ..base import Law

_EPSILON = np.finfo(float).eps
_MOST_PANELS = 4000  # beyond those between the law's own breaks
_UNDERFLOW = -700.0
_FAINT = -35.0  # the log of a mass that cannot show in a double beside 1
_SHORTEST = 2.0**-36  # relative to its place: doubles cannot sample a shorter panel well
_MOST_MASS_ERROR = 1e-6


@dataclass(frozen=True, eq=False)
class Profile:
    """A density, panel by panel."""

    log_density: Panels  # its error is the density's relative error
    mass: Array
    lumped: Mask  # panels at a singularity, over which the right mass is spread evenly
    corners: Array  # where the density may jump or bend
    mass_error: float


@lru_cache(maxsize=64)
def profile(law: Law, finest: float, reach: float, cut_tails: bool) -> Profile:
    """Tabulate a law to a distance `reach`, resolving singularities down to a width `finest`.

    With `cut_tails`, a light tail ends where its density underflows.
    """

    def is_short(low: Array, high: Array) -> Mask:
        return high - low <= np.maximum(finest, _SHORTEST * np.maximum(-low, high))

    def examine(low: Array, high: Array) -> Trial:
        x, half = spread(low, high, NODES), (high - low) / 2
        # At a jump, each panel needs the limit from its own side.
        x[:, 0] = low + 2 * _EPSILON * (np.abs(low) + half)
        x[:, -1] = high - 2 * _EPSILON * (np.abs(high) + half)
        values = law.log_pdf(x)
        usable = np.abs(values) < 1e290
        whole = usable.all(axis=1)
        top = np.where(usable, values, -np.inf).max(axis=1)
        values = np.where(usable, values, 0)
        coefficients, size = interpolate(values), 1 + np.abs(values).min(axis=1)
        error = np.where(whole, residual(coefficients) / size, np.inf)
        # Rounding a node moves its value along the slope.
        jitter = np.abs(coefficients[1]) / size * (np.maximum(-low, high) / half)
        done = error <= _EPSILON * (50 + np.minimum(jitter, NOISE / _EPSILON))
        faint = top + np.log(half) < _FAINT
        done &= faint | (steepness(coefficients[1], coefficients[2]) <= 1)
        short = ~done & is_short(low, high)
        error[short] = np.inf
        discard = ~whole & (top < _UNDERFLOW)
        # An accurate panel that is merely too steep must not pass for noise.
        noise = np.where(error <= 50 * _EPSILON, -1, np.where(faint, np.inf, NOISE))
        return Trial(coefficients, error, done | short, noise, discard)

    breaks = np.array([float(x) for x in law.breaks])
    edges, most = _first_edges(law, breaks, reach, cut_tails), _MOST_PANELS + 2 * len(breaks)
    failure = f"the density of {law.label} is too rough or too noisy to smooth"
    found = refine(edges[:-1], edges[1:], examine, most=most, failure=failure)
    low, high, coefficients, error = found.low, found.high, found.coefficients, found.error
    lumped = (error > NOISE) & is_short(low, high)
    if lumped.any():
        a, b = low[lumped], high[lumped]
        mass = np.where(a < float(law.frame[0]), law.cdf(b) - law.cdf(a), law.sf(a) - law.sf(b))
        coefficients[:, lumped] = 0
        coefficients[0, lumped] = np.log(mass / (b - a))
    keep = (lumped | (error <= NOISE)) & np.isfinite(coefficients[0])
    if not keep.any():
        raise AccuracyError(f"the density of {law.label} cannot be evaluated")
    error = np.where(lumped, 0, error * (1 + np.abs(coefficients[0])))[keep]
    table = Panels(low[keep], high[keep], coefficients[:, keep], error)
    mass = np.exp(table.at(GAUSS_NODES)) @ GAUSS_WEIGHTS * table.half
    corners = np.union1d(breaks, _corners(table))
    return Profile(table, mass, lumped[keep], corners, _mass_error(law, table, mass))


def _first_edges(law: Law, breaks: Array, reach: float, cut_tails: bool) -> Array:
    """Panels that double in width away from the bulk, cut at the law's breaks."""
    middle, width = (float(x) for x in law.frame)
    low, high = (float(x) for x in law.support)
    steps = np.ldexp(width, np.arange(-1, math.ceil(math.log2(reach) - math.log2(width)) + 1))
    sides = []
    for side, end in ((middle - steps, low), (middle + steps, high)):
        inside = side[(low < side) & (side < high)]
        if cut_tails and len(gone := np.flatnonzero(~(law.log_pdf(inside) > _UNDERFLOW))):
            inside = inside[: max(gone[0], 4) + 1]
        sides.append(np.append(inside, [end] if math.isfinite(end) else []))
    edges = np.concatenate([*sides, [middle]])
    if len(breaks):
        # An edge that misses a break by a rounding error would leave a sliver.
        after = np.searchsorted(breaks, edges).clip(max=len(breaks) - 1)
        gap = np.minimum(np.abs(breaks[after] - edges), np.abs(breaks[after - 1] - edges))
        edges = edges[gap > 1e-9 * np.abs(edges)]
    return np.union1d(edges, breaks)


def _corners(table: Panels) -> Array:
    """The ends of the table, and the joints at which neighbouring panels disagree."""
    ends = np.array([-1.0, 1.0])
    values, slopes = table.at(ends), table.derivative.at(ends)
    bend = np.abs(slopes[1:, 0] - slopes[:-1, 1]) * np.minimum(table.half[1:], table.half[:-1])
    jump = np.abs(values[1:, 0] - values[:-1, 1])
    apart = (table.low[1:] != table.high[:-1]) | (jump + bend > 1e-8 * (1 + np.abs(values[1:, 0])))
    return np.append(table.low[np.append(True, apart)], table.high[np.append(apart, True)])


def _mass_error(law: Law, table: Panels, mass: Array) -> float:
    """How far the total is from 1. It exposes a missed peak, and a density that is wrong."""
    total = float(mass.sum())
    if 1 - total > 1e-13:
        with_tails = total + float(law.cdf(table.low[0]) + law.sf(table.high[-1]))
        total = with_tails if abs(with_tails - 1) < 1 - total else total
    if not abs(total - 1) < _MOST_MASS_ERROR:
        raise AccuracyError(f"the density of {law.label} integrates to {total:.8g}, not to 1")
    return abs(total - 1)
