"""The generalised chi-square law: the squared norm of a Gaussian vector, far into its tail."""

import math
from fractions import Fraction

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from ...errors import AccuracyError, InputError
from ...numerics.balls import ball
from ...numerics.floats import Array, finite_array, log_of, nearest
from ...numerics.inputs import Number, exact, probability
from ...numerics.matrices.reading import MAX_DIMENSION, MAX_SPECTRUM
from ...precision import workprec
from ...value import Value
from .contour import WeightedSum

_WIDEST = 10**120  # the ratio of x to the weights, or of two weights, that doubles can follow
_BITS = 512
_DIGITS = 13


def chi_square_tail(weights: ArrayLike, *, x: Number, df: ArrayLike = 1) -> Value:
    """P(Σ wᵢ Xᵢ > x), for independent chi-square variables Xᵢ with `df` degrees of freedom.

    Weights may have either sign, and `df` may be a list. The error is estimated, not proven.

    >>> f"{chi_square_tail([2, 2, 1, 1], x=200):.9e}"
    '3.857499696e-22'
    """
    weights, df = _read(weights, df)
    with workprec(_BITS):
        return _value(tail(weights, df, exact(x, "x")))


def chi_square_quantile(weights: ArrayLike, *, delta: Number, df: ArrayLike = 1) -> Value:
    """The x at which `chi_square_tail` is `delta`.

    >>> f"{chi_square_quantile([2, 2, 1, 1], delta=1e-20):.8f}"
    '186.97939616'
    """
    weights, df = _read(weights, df)
    with workprec(_BITS):
        return _value(quantile(weights, df, probability(delta)))


def _value(x: arb) -> Value:
    return Value.from_ball(x, digits=_DIGITS, certified=False)


def _read(weights: ArrayLike, df: ArrayLike) -> tuple[Array, Array]:
    weights, df = np.atleast_1d(finite_array(weights, "weights")), finite_array(df, "df")
    if weights.ndim != 1 or not 0 < len(weights) <= MAX_SPECTRUM:
        raise InputError(f"weights must be a list of 1 to {MAX_SPECTRUM} numbers")
    if df.shape not in ((), weights.shape):
        raise InputError(f"df must be one number, or one for each of the {len(weights)} weights")
    if not 0.5 <= df.min() <= df.max() <= MAX_DIMENSION:
        raise InputError(f"df must lie between 0.5 and {MAX_DIMENSION:.0e}")
    sizes = np.abs(weights[weights != 0])
    if weights.min() < 0 < weights.max():
        ends = sorted([-weights.min(), weights.max()])
        if ends[0] < sizes.max() / _WIDEST:
            raise InputError("the positive and negative weights differ by more than 1e120 times")
    return weights, np.broadcast_to(df, weights.shape)


def tail(weights: Array, df: Array, x: Fraction) -> arb:
    """`chi_square_tail` for checked arrays, as a ball whose radius is an estimate."""
    if weights.max() <= 0 <= x:
        return arb(0)
    if weights.min() >= 0 >= x:
        return arb(1)
    size = float(np.abs(weights).max())
    if x / Fraction(size) < Fraction(float(df @ (weights / size))):
        other = _upper_tail(-weights, df, -x, complement=True)
        if not other > 0.9:
            return 1 - other
    return _upper_tail(weights, df, x, complement=False)


def _upper_tail(weights: Array, df: Array, x: Fraction, *, complement: bool) -> arb:
    mixture = WeightedSum(weights, df)
    x /= Fraction(mixture.scale)
    if abs(x) > _WIDEST or (not mixture.capped and abs(x) * _WIDEST < 1):
        if x < -1:
            return arb(1, 1e-25)
        if complement:
            return arb(0, 1e-25)
        raise AccuracyError("x and the weights differ by more than 1e120 times, which is the limit")
    found = mixture.tail(float(nearest(x)))
    return (arb(found.log, found.error) - (ball(x) / 2 if found.far else 0)).exp()


def quantile(weights: Array, df: Array, delta: Fraction) -> arb:
    """`chi_square_quantile` for checked arrays, as a ball whose radius is an estimate."""
    if not weights.any():
        return arb(0)
    if 2 * delta > 1:
        return -quantile(-weights, df, 1 - delta)
    mixture = WeightedSum(weights, df)
    goal, one_sign = log_of(delta), weights.min() >= 0 or weights.max() <= 0
    x = mixture.rough_quantile(goal)
    if weights.min() >= 0:  # Near the median of a skewed law, the approximation may be negative.
        x = max(x, float(mixture.df @ mixture.weights) / 4)
    if not mixture.capped and abs(x) * _WIDEST < 1:
        raise AccuracyError("the quantile is below 1e-120 times the weights, which is the limit")
    for _ in range(50):
        found = mixture.tail(x)
        miss = found.log - (x / 2 if found.far else 0) - goal
        step = miss / found.hazard
        error = (found.error + 4e-16 * abs(goal)) / found.hazard + 4e-16 * abs(x)
        if abs(step) <= error:
            return arb(x + step, error) * mixture.scale
        # Newton's method; in log x where the law lies on one side of 0.
        x = x * math.exp(min(step / x, 1)) if one_sign else x + step
    raise AccuracyError("the chi-square quantile did not converge for these weights")
