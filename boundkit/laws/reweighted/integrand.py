"""Bounded products of functions of straight lines: all that a reweighted law has to integrate."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from flint import arb

from ...numerics.balls import ball
from ...numerics.floats import Array
from ..points import Point, difference

# A function of y, written once for real balls, complex balls and arrays. It takes its square root.
Function = Callable[[Any, Callable[[Any], Any]], Any]


def float_sqrt(x: Array) -> Array:
    """The square root of doubles that only rounding can make negative."""
    return np.sqrt(np.maximum(x, 0))


@dataclass(frozen=True)
class Rational:
    """The `Function` s, y s or s^2 of y <= 0.3, where s = y/(1 - y)."""

    form: Literal["s", "y s", "s^2"]

    def __call__(self, y: Any, sqrt: Any = None) -> Any:
        s = y / (1 - y)
        return s if self.form == "s" else s * (y if self.form == "y s" else s)

    def taylor(self, y: Array, order: int) -> list[Array]:
        """The coefficients at y, from order 0. They follow from y s = s - y and s = u - 1."""
        u = 1 / (1 - y)
        s, power = y * u, u * u
        slope = power if self.form == "s" else s * (1 + u if self.form == "y s" else 2 * power)
        found = [self(y), slope]
        for k in range(2, order + 1):
            power = power * u
            found.append(power * ((k + 1) * u - 2) if self.form == "s^2" else power)
        return found


@dataclass(frozen=True)
class Line:
    """y = level + slope * (x - centre)."""

    level: arb
    slope: arb
    centre: Point

    def __call__(self, x: Point) -> arb:
        return self.level + self.slope * ball(difference(x, self.centre))

    def at(self, y: arb | int) -> arb:
        """The x at which the line takes the value y."""
        return ball(self.centre) + (y - self.level) / self.slope

    def in_units(self, origin: Fraction, unit: Fraction) -> tuple[arb, arb]:
        """The level and the slope in the variable (x - origin) / unit."""
        return self(origin), self.slope * ball(unit)


@dataclass(frozen=True)
class Integrand:
    """The product of function(line(x)) over the factors. Its size is at most `bound`."""

    factors: tuple[tuple[Line, Function], ...]
    bound: arb

    def in_units(
        self, origin: Fraction, unit: Fraction, number: Callable[[arb], Any] = arb
    ) -> Function:
        """The integrand as a function of (x - origin) / unit, with coefficients of one type."""
        terms = [(*map(number, line.in_units(origin, unit)), f) for line, f in self.factors]

        def product(z: Any, sqrt: Callable[[Any], Any]) -> Any:
            return math.prod(f(level + slope * z, sqrt) for level, slope, f in terms)

        return product
