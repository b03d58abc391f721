"""GLP23's example (Figure 1): a triangular wave added to the middle of the normal density."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

import numpy as np
from flint import acb, arb

from ...errors import InputError
from ...numerics.balls import ball, fraction
from ...numerics.caching import cached_property
from ...numerics.floats import Array
from ...precision import workprec
from ..points import ONE, Point, clamped, surely_ordered
from .standard import StandardLaw
from .symmetric import Normal

_NORMAL = Normal()


@dataclass(frozen=True)
class Sawtooth(StandardLaw):
    """The density phi(x) + T(x) on [-1, 1], and phi(x) elsewhere.

    T is the odd triangular wave of period `width`, which rises through 0 at the given `slope`.
    """

    width: Fraction
    slope: Fraction
    name = "sawtooth"
    limits: ClassVar = {"width": ("1e-5", "1"), "slope": ("1e-100", "1e6")}
    peak = ONE

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width.numerator != 1:
            raise InputError("sawtooth: 1/width must be a whole number, as for 0.1 or 1/3")
        with workprec(128):
            if not ball(self._height) < _NORMAL.tail(1, arb(1)):
                raise InputError(
                    "sawtooth: slope * width / 4 must be below 0.24197, the normal density at 1, "
                    f"to keep the density positive; it is {float(self._height):.6g}"
                )

    @property
    def _height(self) -> Fraction:
        return self.slope * self.width / 4

    @cached_property
    def breaks(self) -> tuple[Fraction, ...]:
        teeth = self.width.denominator
        return (-ONE, *(Fraction(k, 4 * teeth) for k in range(1 - 4 * teeth, 4 * teeth, 2)), ONE)

    @cached_property
    def exact_mean(self) -> Fraction | None:
        return self._antiderivatives(ONE)[1] - self._antiderivatives(-ONE)[1]

    def _tooth(self, x: Fraction) -> tuple[Fraction, Fraction]:
        """The nearest zero of the wave, and the slope there."""
        half_periods = round(2 * x / self.width)
        return half_periods * self.width / 2, -self.slope if half_periods % 2 else self.slope

    def _antiderivatives(self, x: Fraction) -> list[Fraction]:
        """Those of x^k T(x), by parts, from the periodic antiderivatives t1, t2, t3 of T."""
        (zero, slope), q = self._tooth(x), self.width / 4
        y = x - zero
        t1 = slope * (y * y - q * q) / 2
        t2 = slope * y * (y * y - 3 * q * q) / 6
        t3 = slope * (y * y - q * q) * (y * y - 5 * q * q) / 24
        return [t1, x * t1 - t2, x * x * t1 - 2 * x * t2 + 2 * t3]

    def moments(self, lower: Point, upper: Point, order: int) -> list[arb]:
        normal = _NORMAL.moments(lower, upper, order)
        ends = clamped(lower, -ONE, ONE), clamped(upper, -ONE, ONE)
        if not all(ball(x).is_finite() for x in ends):
            return [arb.nan()] * (order + 1)
        if surely_ordered(ends[1], ends[0]):
            return normal
        # |x^k T| is at most the height, so that bounds the effect of moving an end.
        blur = arb(0, ball(self._height) * sum(x.rad() for x in ends if isinstance(x, arb)))
        a, b = (min(ONE, max(-ONE, fraction(x))) if isinstance(x, arb) else x for x in ends)
        low, high = self._antiderivatives(a), self._antiderivatives(max(a, b))
        return [normal[k] + ball(high[k] - low[k]) + blur for k in range(order + 1)]

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        normal = _NORMAL.ball_log_pdf(z, analytic, near)
        if abs(near) > 1:
            return normal
        zero, slope = self._tooth(near)
        return (normal.exp() + ball(slope) * (z - ball(zero))).log(analytic=analytic)

    def _local(self, z: Array) -> tuple[Array, Array]:
        """`_tooth` in bulk: the distance past the nearest zero, and a slope that is 0 outside."""
        half = float(self.width) / 2
        inside = np.clip(z, -1, 1)
        half_periods = np.rint(inside / half)
        odd = half_periods - 2 * np.floor(half_periods / 2)
        return inside - half_periods * half, float(self.slope) * (1 - 2 * odd) * (inside == z)

    def _wave(self, z: Array) -> Array:
        y, slope = self._local(z)
        return slope * y

    def _wave_below(self, z: Array) -> Array:
        (y, slope), q = self._local(z), float(self.width) / 4
        return (slope * (y * y - q * q) + np.abs(slope) * (q * q)) / 2

    def float_log_pdf(self, z: Array) -> Array:
        found = _NORMAL.float_log_pdf(z)
        inside = np.abs(z) < 1
        found[inside] = np.log(np.exp(found[inside]) + self._wave(z[inside]))
        return found

    def float_cdf(self, z: Array) -> Array:
        return _NORMAL.float_cdf(z) + self._wave_below(z)

    def float_sf(self, z: Array) -> Array:
        return _NORMAL.float_sf(z) - self._wave_below(z)

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        # T is odd, so the law of |x| is the normal one, and only the sign needs a biased coin.
        z = rng.standard_normal(math.prod(size))
        flips = rng.random(z.size) * np.exp(_NORMAL.float_log_pdf(z)) < -self._wave(z)
        return np.where(flips, -z, z).reshape(size)
