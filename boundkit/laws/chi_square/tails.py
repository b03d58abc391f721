"""The generalised chi-square law: the squared norm of a Gaussian vector, far into its tail."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx
from mpmath import mpf
from numpy.typing import ArrayLike

from ...errors import AccuracyError, InputError
from ...numerics.balls import ball
from ...numerics.floats import Array, finite_array, log_of, nearest, outwards
from ...numerics.inputs import Number, exact, probability
from ...numerics.matrices.reading import MAX_DIMENSION, MAX_SPECTRUM
from ...precision import workprec
from ...value import Value
from .saddle import Tilt, WeightedSum

_WIDEST = 10**120  # the ratio of x to the weights, or of two weights, that doubles can follow
_BITS = 512
_LEAST_BITS = 128
_DIGITS = 13


def chi_square_tail(weights: ArrayLike, *, x: Number, df: ArrayLike = 1) -> Value:
    """P(Σ wᵢ Xᵢ > x), for independent chi-square variables Xᵢ with `df` degrees of freedom.

    Weights may have either sign, and `df` may be a list. Floats in a list or an array are the
    binary numbers that they hold; give decimals as text.

    >>> f"{chi_square_tail([2, 2, 1, 1], x=200):.9e}"
    '3.857499696e-22'
    """
    point = exact(x, "x")
    found = _between(weights, df, lambda w, k, scale: tail(w, k, point / scale))
    return replace(found, lower=max(found.lower, mpf(0)), upper=min(found.upper, mpf(1)))


def chi_square_quantile(weights: ArrayLike, *, delta: Number, df: ArrayLike = 1) -> Value:
    """The x at which `chi_square_tail` is `delta`.

    >>> f"{chi_square_quantile([2, 2, 1, 1], delta=1e-20):.8f}"
    '186.97939616'
    """
    level = probability(delta)
    return _between(weights, df, lambda w, k, scale: quantile(w, k, level) * ball(scale))


def _between(weights: Any, df: Any, compute: Callable[[Array, Array, Fraction], arb]) -> Value:
    """Enclose a result by those of two laws in doubles, one below the user's and one above."""
    *ends, scale = _doubles(weights, "weights", rescale=True)
    low, high = np.atleast_1d(*ends)
    fewer, more, _ = _doubles(exact(df, "df") if isinstance(df, str | float) else df, "df")
    if low.ndim != 1 or not 0 < len(low) <= MAX_SPECTRUM:
        raise InputError(f"weights must be a list of 1 to {MAX_SPECTRUM} numbers")
    if fewer.shape not in ((), low.shape):
        raise InputError(f"df must be one number, or one for each of the {len(low)} weights")
    if not 0.5 <= fewer.min() <= more.max() <= MAX_DIMENSION:
        raise InputError(f"df must lie between 0.5 and {MAX_DIMENSION:.0e}")
    if 0 < min(-low.min(), high.max()) < max(-low.min(), high.max()) / _WIDEST:
        raise InputError("the positive and negative weights differ by more than 1e120 times")
    with workprec(_BITS):
        found = compute(low, np.where(low > 0, fewer, more), scale)
        if (low != high).any() or (fewer != more).any():
            found = found.union(compute(high, np.where(high > 0, more, fewer), scale))
        return Value.from_ball(found, digits=_DIGITS)


def _doubles(x: Any, name: str, *, rescale: bool = False) -> tuple[Array, Array, Fraction]:
    """The doubles on either side of each entry, in a unit. A far tail needs the top one exact."""
    entries = x if isinstance(x, np.ndarray) else np.asarray(x, dtype=object)
    if entries.dtype.kind != "U":
        try:
            doubles = finite_array(x, name)
        except InputError:
            if not any(isinstance(entry, str) for entry in entries.flat):
                raise
        else:
            if _are_doubles(entries):
                return doubles, doubles, Fraction(1)
    numbers = [exact(np.float64(y) if type(y) is float else y, name) for y in entries.flat]
    unit = Fraction(1)
    if rescale and any(numbers):
        unit = max(numbers) if max(numbers) > 0 else -min(numbers)
    low, high = np.empty(entries.shape), np.empty(entries.shape)
    for i, number in enumerate(y / unit for y in numbers):
        low.flat[i], high.flat[i] = outwards(number, number)
    return low, high, unit


def _are_doubles(entries: Any) -> bool:
    if entries.dtype.kind == "f":
        return bool(entries.itemsize <= 8)
    listed = entries.ravel().tolist()
    return all(isinstance(y, int | float) and y == float(y) for y in listed)


def tail(weights: Array, df: Array, x: Fraction) -> arb:
    """`chi_square_tail` for checked arrays of exact doubles, as a proven ball."""
    if weights.max() <= 0 <= x:
        return arb(0)
    if weights.min() >= 0 >= x:
        return arb(1)
    size = float(np.abs(weights).max())
    with workprec(max(ctx.prec, _LEAST_BITS)):
        if x / Fraction(size) < Fraction(float(df @ (weights / size))):
            other, settled = _upper_tail(-weights, df, -x)
            if other < (0.9 if settled else 1e-20):
                return 1 - other
        found, settled = _upper_tail(weights, df, x)
    if not settled:
        raise AccuracyError("x and the weights differ by more than 1e120 times, which is the limit")
    return found


def _upper_tail(weights: Array, df: Array, x: Fraction) -> tuple[arb, bool]:
    law = WeightedSum(weights, df)
    x /= law.scale
    with workprec(ctx.prec + min(int(abs(x)).bit_length(), _BITS)):
        found, hazard = law.near(float(nearest(x))).tail(x)
    return found, not math.isnan(hazard)


def quantile(weights: Array, df: Array, delta: Fraction) -> arb:
    """`chi_square_quantile` for checked arrays of exact doubles, as a proven ball."""
    if not weights.any():
        return arb(0)
    if 2 * delta > 1:
        return -quantile(-weights, df, 1 - delta)
    law = WeightedSum(weights, df)
    x = law.rough_quantile(log_of(delta))
    with workprec(max(ctx.prec, _LEAST_BITS)):
        x, error, tilt = _newton(law, x, delta)
        for _ in range(60):
            ends = x - error, x + error
            more, less = ((tilt if tilt.suits(y) else law.near(y)).tail(y)[0] for y in ends)
            if more > ball(delta) > less:
                return arb(ends[0]).union(ends[1]) * ball(law.scale)
            error *= 3
    raise AccuracyError("the chi-square quantile could not be enclosed for these weights")


def _newton(law: WeightedSum, x: float, delta: Fraction) -> tuple[float, float, Tilt]:
    """About the quantile and its error, for delta ≤ 1/2, with a contour that suits it."""
    # A median is within one standard deviation of the mean.
    mean, sd = 2 * float(law.h @ law.weights), 2 * math.sqrt(law.h @ law.weights**2)
    below, above = mean - sd, math.inf if law.top else 0.0
    x = x if x > below else mean
    tilt = law.near(x)
    for _ in range(200):
        tilt = tilt if tilt.suits(x) else law.near(x)
        found, hazard = tilt.tail(x)
        if math.isnan(hazard):
            raise AccuracyError("the quantile is below the limit of 1e-120 times the weights")
        miss, hazard = (found / ball(delta)).log(), max(hazard, 1e-3 / sd)
        step, error = float(miss) / hazard, float(miss.rad()) / hazard + 4e-16 * abs(x)
        if abs(step) <= error:
            return x + step, max(1.2 * error, 0 if x else 1e-26 * sd), tilt
        below, above = (x, above) if step > 0 else (below, x)
        # Below 0, the tail of a negative law is nearly a power of x.
        x = x + step if law.top else x * math.exp(min(step / x, 1))
        if not below < x < above or (law.top and abs(step) > (above - below) / 2):
            x = (below + above) / 2
    raise AccuracyError("the chi-square quantile did not converge for these weights")
