"""What a family supplies, and how closed forms on a half line give its partial moments."""

import math
from abc import abstractmethod
from bisect import bisect
from fractions import Fraction
from typing import ClassVar

from flint import acb, arb

from ...errors import InputError
from ...numerics.balls import ball, fraction, not_negative
from ...numerics.caching import cached_property
from ...numerics.floats import Array
from ..points import LINE, ONE, ZERO, Ends, Point, recentred, surely_ordered
from ..primitives import Primitives
from ..writing import number_text

_TIGHT_BITS = 20


class StandardLaw(Primitives):
    """A member of a family, before `loc` and `scale`: a frozen dataclass of its shapes.

    A class in `symmetric.py`, `skewed.py` or `sawtooth.py` that sets `name` is the certified law
    of that name.
    """

    name: str  # SciPy's, like those of the shapes
    limits: ClassVar[dict[str, tuple[str, str]]] = {}  # of every shape, in SciPy's order
    # The breaks across which the density on one side does not continue analytically.
    singularities: tuple[Fraction, ...] = ()
    peak: Fraction | None = None  # an upper bound on the density, if one is known
    # `float_sf` and `float_upper_quantile` measure z from the second, and the other functions from
    # the first. A tail that ends at 1 would lose its digits if it were measured from 0.
    anchors = ZERO, ZERO
    certified = True
    tail_index: Fraction | float = math.inf
    frame = ZERO, ONE

    def __post_init__(self) -> None:
        for shape, (least, most) in self.limits.items():
            if not Fraction(least) <= (x := getattr(self, shape)) <= Fraction(most):
                need = "be positive" if x <= 0 else f"lie within the limits {least} and {most}"
                raise InputError(f"{self.name}: {shape} must {need}, not {number_text(x)[:40]}")

    @property
    def shapes(self) -> dict[str, Fraction]:
        return {shape: getattr(self, shape) for shape in self.limits}

    @cached_property
    def breaks(self) -> tuple[Fraction, ...]:
        return tuple(end for end in self.support if isinstance(end, Fraction))

    @property
    def has_quick_quantiles(self) -> bool:
        """Whether they have a formula or a table, and so need no bisection."""
        return type(self).float_upper_quantile is not Primitives.float_upper_quantile

    def piece(self, x: arb) -> Fraction | None:
        """A point between the same two breaks as x, or None if x may be a break."""
        if not x.is_finite():
            return None
        i = bisect(self.breaks, middle := fraction(x))
        beside = self.breaks[max(i - 1, 0) : i + 1]
        return None if any(x.overlaps(ball(end)) for end in beside) else middle

    @abstractmethod
    def moments(self, lower: Point, upper: Point, order: int) -> list[arb]:
        """The integrals of z^k times the density from lower to upper, for k up to `order`."""

    def continuous_moments(
        self, lower: Point, upper: Point, centre: Point = 0, order: int = 2
    ) -> list[arb]:
        moments = self.moments(lower, upper, order)
        return recentred(moments, -ball(centre)) if order else moments

    @abstractmethod
    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        """The formula for the log density that holds at `near`, a point inside the support."""


class HalfLine(StandardLaw):
    """A family on [start, inf) with start >= 0, given by two closed forms for each moment."""

    start = ZERO

    @cached_property
    def support(self) -> Ends:
        return self.start, math.inf

    @cached_property
    def singularities(self) -> tuple[Fraction, ...]:
        return (self.start,)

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


class Even(HalfLine):
    """A family that is even. `head` and `tail` describe its right half."""

    support = LINE
    singularities = ()
    symmetry = ZERO

    def moments(self, lower: Point, upper: Point, order: int) -> list[arb]:
        if surely_ordered(ZERO, lower):
            return super().moments(lower, upper, order)
        right, left = super().moments(lower, upper, order), super().moments(-upper, -lower, order)
        return [right[k] + (-1) ** k * left[k] for k in range(order + 1)]

    def float_cdf(self, z: Array) -> Array:
        return self.float_sf(-z)

    def float_quantile(self, level: Array) -> Array:
        return 0.0 - self.float_upper_quantile(level)
