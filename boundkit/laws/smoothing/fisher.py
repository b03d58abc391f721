"""`boundkit.fisher_information`, and its course over a range of r."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from ...errors import AccuracyError, InputError
from ...numerics.floats import Array
from ...numerics.inputs import Number, digit_count, nonnegative
from ...value import DEFAULT_DIGITS, Value
from ..base import Continuous, Law
from ..convert import law
from ..multivariate.base import MultivariateLaw
from .smoothed import smooth

_CURVE_POINTS = 33


def fisher_information(
    p: Any, *, r: Any = None, R: Any = None, error: bool = False, digits: int = DEFAULT_DIGITS
) -> Any:
    """The Fisher information about location in p convolved with N(0, r²); r = 0 gives that of p.

    On the line it is a `Value`, which is certified only where it has a closed form. In d dimensions
    it is a matrix, for a radius r, one radius for each coordinate, or a covariance R; `error=True`
    gives a record that also holds its estimated error.

    >>> fisher_information("laplace()", r=0.1, digits=10)
    0.8945783197
    >>> fisher_information("norm(0, 2)", r=1), fisher_information("expon()", r=0)
    (0.2, inf)
    """
    if isinstance(p, MultivariateLaw):
        fisher = p.smoothed(r, R=R).fisher
        return fisher if error else fisher.matrix.copy()
    if R is not None or r is None:
        raise InputError("a law on the line needs r, the standard deviation of the added noise")
    p, radius, digits = law(p), nonnegative(r, "r"), digit_count(digits)
    variance = normal_variance(p)
    if variance is not None and (variance or radius):
        return Value.from_fraction(1 / (variance + radius**2), digits=digits)
    return replace(smooth(p, radius).fisher if radius else _unsmoothed(p), digits=digits)


def normal_variance(p: Law) -> Fraction | None:
    """The variance of a normal law or of a single atom, and None for any other law."""
    if isinstance(p, Continuous) and p.family.name == "norm":
        return p.scale**2
    return Fraction(0) if p.support[0] == p.support[1] else None


def _unsmoothed(p: Law) -> Value:
    """I_0. It is convex in the density, so it is finite if that of each component is."""
    if p.atoms:
        return Value.from_estimate(math.inf, 0)
    found = _limit(p)
    # A jump in a light component shows only at radii far below those that were tried.
    if len(p.components) > 1 and math.isfinite(found):
        for part in {part.standard for _, part in p.components}:
            if not math.isfinite(_limit(part)):
                raise AccuracyError(
                    f"the Fisher information of {p.label} may be infinite, as that of "
                    f"{part.label} is; use r > 0"
                )
    return found


def _limit(p: Law) -> Value:
    """The limit of I_r as r falls to 0, by Aitken's extrapolation from four small radii."""
    gaps = [b - a for a, b in pairwise(p.breaks)]
    finest = min(gaps + [part.frame[1] for _, part in p.components])
    try:
        found = [smooth(p, finest / 10**k).fisher for k in range(4, 8)]
    except InputError as refusal:
        raise AccuracyError(f"r = 0 is taken as a limit of small r, and {refusal}") from None
    values = np.array([float(x) for x in found])
    noise = sum(float(x.upper - x.lower) for x in found)
    steps = np.diff(values)
    if abs(steps[-1]) <= 10 * noise:
        return Value.from_estimate(values[-1], abs(steps[-1]) + noise)
    ratios = steps[1:] / steps[:-1]
    if abs(ratios[1] - 10) < 0.01 and abs(ratios[0] - 10) < 0.1:  # I_r grows as 1/r at a jump
        return Value.from_estimate(math.inf, 0)
    if not ((ratios > 0) & (ratios < 0.8)).all():
        raise AccuracyError(
            f"the Fisher information of {p.label} may be infinite: I_r is still growing at "
            f"r = {float(finest) / 1e7:.2g}, where it is {values[-1]:.4g}; use r > 0"
        )
    limits = values[2:] + steps[1:] * ratios / (1 - ratios)
    return Value.from_estimate(limits[1], abs(limits[1] - limits[0]) + 10 * noise)


def fisher_curve(
    p: Law | MultivariateLaw, *, r: Number, progress: Callable[[float], None]
) -> Array:
    """Rows of a radius, and the least and greatest eigenvalue of the Fisher information there.

    The radii span those at which it changes, and `r`, as far down as it can be computed.
    """
    if isinstance(p, MultivariateLaw):
        quartiles = np.quantile(p.sample(200, rng=0), [0.25, 0.75], axis=0)
        width = float(np.ptp(quartiles, axis=0).max()) / 2 or 1.0
    else:
        width = float(p.frame[1])
    marked = float(nonnegative(r, "r")) or width
    radii = np.geomspace(max(10 * width, 3 * marked), min(width / 1000, marked / 3), _CURVE_POINTS)
    rows: list[tuple[float, float, float]] = []
    for radius in radii.tolist():
        try:
            if isinstance(p, MultivariateLaw):
                least, greatest = p.smoothed(radius).estimate_fisher(rough=True).extremes
            else:
                least = greatest = float(fisher_information(p, r=radius))
        except InputError:
            if not rows:
                raise
            break
        rows.append((radius, least, greatest))
        progress(len(rows) / len(radii))
    return np.array(rows[::-1])
