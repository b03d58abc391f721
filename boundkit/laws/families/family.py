"""What a family supplies, and how closed forms on a half line give its partial moments."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np
from flint import acb, arb

from ...arithmetic.balls import ball, fraction, not_negative
from ...arithmetic.floats import Array
from ...errors import InputError
from ..base import Point
from ..discrete.atoms import recentred
from ..writing import number_text

ZERO, ONE = Fraction(0), Fraction(1)
_TIGHT_BITS = 20


@dataclass(frozen=True)
class Family(ABC):
    """A continuous law in standard form. Its fields are its shapes, under SciPy's names.

    The members mean what those of `Law` do. A break is singular if the density on one side of it
    does not continue analytically across it.
    """

    name: ClassVar[str]
    certified: ClassVar[bool] = True
    limits: ClassVar[dict[str, tuple[str, str]]] = {}
    # `log_pdf`, `cdf` and `quantile` measure z from the first, and `sf` and `upper_quantile` from
    # the second. A tail that ends at 1 would lose its digits if it were measured from 0.
    anchors: ClassVar[tuple[Fraction, Fraction]] = (ZERO, ZERO)

    def __post_init__(self) -> None:
        for shape, (least, most) in self.limits.items():
            if not Fraction(least) <= (x := getattr(self, shape)) <= Fraction(most):
                need = "be positive" if x <= 0 else f"lie within the limits {least} and {most}"
                raise InputError(f"{self.name}: {shape} must {need}, not {number_text(x)[:40]}")

    @property
    def shapes(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def support(self) -> tuple[Fraction | float, Fraction | float]:
        return -math.inf, math.inf

    @property
    def tail_index(self) -> Fraction | float:
        return math.inf

    @property
    def frame(self) -> tuple[Fraction, Fraction]:
        return ZERO, ONE

    @property
    def breaks(self) -> tuple[Fraction, ...]:
        return tuple(end for end in self.support if isinstance(end, Fraction))

    @property
    def singularities(self) -> tuple[Fraction, ...]:
        return ()

    @property
    def symmetry(self) -> Fraction | None:
        return None

    @property
    def exact_mean(self) -> Fraction | None:
        """Read only if the mean is finite."""
        return self.symmetry

    def piece(self, x: Fraction | arb) -> Fraction | None:
        """A point between the same two breaks as x, or None if x may be a break."""
        if isinstance(x, Fraction):
            return x
        apart = x.is_finite() and not any(x.overlaps(ball(end)) for end in self.breaks)
        return fraction(x) if apart else None

    @abstractmethod
    def moments(self, lower: Point, upper: Point, order: int) -> list[arb]:
        """The integrals of z^k times the density from lower to upper, for k up to `order`."""

    def central_moments(self, lower: Point, upper: Point, centre: Point, order: int) -> list[arb]:
        """The same for (z - centre)^k."""
        moments = self.moments(lower, upper, order)
        return recentred(moments, -ball(centre)) if order else moments

    @abstractmethod
    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        """The formula for the log density that holds at `near`, a point inside the support."""

    def ball_peak(self) -> arb:
        """An upper bound on the density, or nan if none is known."""
        return arb.nan() if self.singularities else arb(1)

    @abstractmethod
    def log_pdf(self, z: Array) -> Any: ...

    @abstractmethod
    def cdf(self, z: Array) -> Any: ...

    @abstractmethod
    def sf(self, z: Array) -> Any: ...

    @abstractmethod
    def quantile(self, level: Array) -> Any: ...

    @abstractmethod
    def upper_quantile(self, level: Array) -> Any: ...

    @abstractmethod
    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Any: ...


class HalfLine(Family):
    """A family on [start, inf) with start >= 0, given by two closed forms for each moment."""

    start: ClassVar[Fraction] = ZERO

    @property
    def support(self) -> tuple[Fraction | float, Fraction | float]:
        return self.start, math.inf

    @abstractmethod
    def head(self, k: int, z: arb) -> arb:
        """The integral of x^k times the density from `start` to z."""

    @abstractmethod
    def tail(self, k: int, z: arb) -> arb:
        """The same from z to infinity, for k below the tail index. z may be exactly `start`."""

    def moments(self, lower: Point, upper: Point, order: int) -> list[arb]:
        if surely_ordered(upper, lower) or surely_ordered(upper, self.start):
            return [arb(0)] * (order + 1)
        return [self._between(k, lower, upper) for k in range(order + 1)]

    def _between(self, k: int, lower: Point, upper: Point) -> arb:
        finite = k < self.tail_index
        if isinstance(upper, float):
            return self._side(k, lower, tail=True) if finite else arb.pos_inf()
        # Subtract the smaller pair of numbers, so that a thin slice keeps its digits.
        if finite and surely_ordered(sum(self.frame), lower):
            beyond = self._side(k, upper, tail=True)
            # Under a very long tail, most of a moment lies far past the bulk.
            if not (k and 2 * beyond > self._side(k, self.start, tail=True)):
                return not_negative(self._side(k, lower, tail=True) - beyond)
        return not_negative(self._side(k, upper, tail=False) - self._side(k, lower, tail=False))

    def _side(self, k: int, x: Point, *, tail: bool) -> arb:
        if surely_ordered(x, self.start):
            return self.tail(k, ball(self.start)) if tail else arb(0)
        if isinstance(x, arb):
            if not x.is_finite():
                return arb.nan()
            if not (x > ball(self.start) and x.rel_accuracy_bits() > _TIGHT_BITS):
                # Both closed forms are monotone, and Arb is poor on wide balls.
                low, high = (self._side(k, fraction(y), tail=tail) for y in (x.lower(), x.upper()))
                return low.union(high)
        return self.tail(k, ball(x)) if tail else self.head(k, ball(x))


class Symmetric(HalfLine):
    """A family that is even. `head` and `tail` describe its right half."""

    @property
    def support(self) -> tuple[Fraction | float, Fraction | float]:
        return -math.inf, math.inf

    @property
    def symmetry(self) -> Fraction | None:
        return ZERO

    def moments(self, lower: Point, upper: Point, order: int) -> list[arb]:
        if surely_ordered(ZERO, lower):
            return super().moments(lower, upper, order)
        right, left = super().moments(lower, upper, order), super().moments(-upper, -lower, order)
        return [right[k] + (-1) ** k * left[k] for k in range(order + 1)]

    def cdf(self, z: Array) -> Any:
        return self.sf(-z)

    def quantile(self, level: Array) -> Any:
        return 0.0 - self.upper_quantile(level)


def surely_ordered(x: Point, y: Point) -> bool:
    """Whether x <= y for certain."""
    if type(x) is float and type(y) is Fraction:  # infinite; Fraction's own comparison is slow
        return x < 0
    if type(y) is float and type(x) is Fraction:
        return y > 0
    if isinstance(x, arb) or isinstance(y, arb):
        return bool(ball(x) <= ball(y))
    return x <= y


def clamped(x: Point, low: Fraction, high: Fraction) -> Any:
    """The nearest point of [low, high]: exact if it can be, and otherwise a ball."""
    if surely_ordered(x, low):
        return low
    if surely_ordered(high, x):
        return high
    return x.max(ball(low)).min(ball(high)) if isinstance(x, arb) else Fraction(x)
