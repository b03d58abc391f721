"""The last stretch of a density, which doubles cannot reach, taken to follow a power law."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Self

import numpy as np
from flint import arb

from ...numerics.balls import ball
from ...numerics.floats import Array
from ...numerics.integrals import Edge
from ..points import Point, exact_ends, recentred, surely_ordered

_NOISE = 1e-13


@dataclass(frozen=True)
class PowerEnd:
    """The density height * u^power at x = origin + reach * u: for u > 1 if `outward`, else u < 1.

    The true power is taken to lie between the last one measured and `limit`, which continues its
    drift. So a power that has not settled gives a wide ball, or none.
    """

    origin: float
    reach: float
    outward: bool
    height: float
    power: float
    limit: float

    @classmethod
    def fit(cls, origin: float, x: Array, density: Array, stride: int) -> Self:
        """From values at points whose distances from the origin change by a steady factor."""
        distance, last = np.abs(x - origin), len(x) - 1

        def slope(i: int) -> float:
            j = max(i - stride, 0)
            return math.log(density[i] / density[j]) / math.log(distance[i] / distance[j])

        power, earlier = slope(last), slope(max(2 * last // 3, 1))
        outward = bool(distance[last] > distance[0])
        limit = power + 4 * (power - earlier)
        return cls(origin, float(x[last] - origin), outward, float(density[last]), power, limit)

    @property
    def tail_index(self) -> Fraction | float:
        steepening = self.limit < 1.02 * self.power < -8
        if not self.outward or steepening:
            return math.inf
        return Fraction(f"{-self.power - 1:.9f}")

    def moments(self, lower: Point, upper: Point, centre: Point, order: int) -> list[arb]:
        """As `Law.continuous_moments`, over the part of the interval that is in this stretch."""
        a, b = (self._u(x) for x in (lower, upper)[:: 1 if self.reach > 0 else -1])
        low, high = (1, math.inf) if self.outward else (0, 1)
        if surely_ordered(b, low) or surely_ordered(high, a) or surely_ordered(b, a):
            return [arb(0)] * (order + 1)
        # The integrand is positive and monotone in the power, so extremes lie at the corners.
        least, most = sorted((self.power, self.limit))
        spans = {
            tuple(min(max(x, low), high) for x in pair)
            for pair in zip(exact_ends(a), exact_ends(b)[::-1], strict=True)
        }
        sums = []
        for k in range(order + 1):
            corners = [
                _power_integral(arb(power) + k + 1, a, b)
                for power in (least - _NOISE, most + _NOISE)
                for a, b in spans
            ]
            hull = reduce(arb.union, corners)
            sums.append(hull * arb(self.height) * abs(self.reach) * arb(1, 10 * _NOISE))
        return recentred(sums, self.origin - ball(centre), arb(self.reach))

    def _u(self, x: Point) -> Point:
        if isinstance(x, float):
            return x * self.reach
        if isinstance(x, arb):
            return (x - self.origin) / self.reach
        return (x - Fraction(self.origin)) / Fraction(self.reach)

    def mass(self, x: Array, *, below: bool) -> Array:
        """The mass of this stretch below or above each x, in doubles."""
        u = np.clip((x - self.origin) / self.reach, *((1, np.inf) if self.outward else (0, 1)))
        whole, share = abs(self.height * self.reach / (self.power + 1)), u ** (self.power + 1)
        return whole * (share if below == ((self.reach > 0) != self.outward) else 1 - share)


def _power_integral(rate: arb, a: Edge, b: Edge) -> arb:
    """The integral of u^(rate - 1) from a to b."""
    if b <= a:
        return arb(0)
    if (b == math.inf and not rate < 0) or (a == 0 and not rate > 0):
        return arb.nan()
    top, bottom = (0 if x in (0, math.inf) else ball(x) ** rate for x in (b, a))
    return (top - bottom) / rate
