"""A member of a family, moved and stretched by exact amounts."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import acb, arb

from ..arithmetic.balls import ball
from ..arithmetic.caching import cached_property
from ..arithmetic.floats import Array, log_of, nearest
from ..errors import InputError
from .base import Law, Point
from .families.family import ONE, ZERO, Family
from .writing import call_text, number_text

_LEFT, _RIGHT, _LOC = range(3)


@dataclass(frozen=True, repr=False)
class Continuous(Law):
    """The law of loc + scale * Z, where Z follows `family`."""

    family: Family
    loc: Fraction = ZERO
    scale: Fraction = ONE

    def __post_init__(self) -> None:
        if self.scale <= 0:
            shown = number_text(self.scale)[:40]
            raise InputError(f"{self.family.name}: scale must be positive, not {shown}")

    @property
    def standard(self) -> Continuous:
        """The law of Z."""
        return Continuous(self.family)

    def _placed(self, z: Any) -> Any:
        return z if z is None or isinstance(z, float) else self.loc + self.scale * z

    @property
    def certified(self) -> bool:
        return self.family.certified

    @property
    def support(self) -> tuple[Fraction | float, Fraction | float]:
        low, high = self.family.support
        return self._placed(low), self._placed(high)

    @property
    def tail_index(self) -> Fraction | float:
        return self.family.tail_index

    @property
    def frame(self) -> tuple[Fraction, Fraction]:
        middle, width = self.family.frame
        return self._placed(middle), self.scale * width

    @property
    def components(self) -> tuple[tuple[Fraction, Continuous], ...]:
        return ((ONE, self),)

    @cached_property
    def breaks(self) -> tuple[Fraction, ...]:
        return tuple(map(self._placed, self.family.breaks))

    @property
    def singularities(self) -> tuple[Fraction, ...]:
        """The breaks up to which `ball_log_pdf` is not analytic, such as 0 for gamma(a=0.3)."""
        return tuple(map(self._placed, self.family.singularities))

    @property
    def symmetry(self) -> Fraction | None:
        centre: Fraction | None = self._placed(self.family.symmetry)
        return centre

    @cached_property
    def exact_mean(self) -> Fraction | None:
        return self._placed(self.family.exact_mean) if self.tail_index > 1 else None

    def __str__(self) -> str:
        return call_text(self.family.name, self.family.shapes, self.loc, self.scale)

    def _affine(self, factor: Fraction, shift: Fraction) -> Continuous:
        return Continuous(self.family, factor * self.loc + shift, factor * self.scale)

    def continuous_moments(
        self, lower: Point, upper: Point, centre: Point = 0, order: int = 2
    ) -> list[arb]:
        if any(
            isinstance(x, float) and x == end for x, end in ((lower, math.inf), (upper, -math.inf))
        ):
            return [arb(0)] * (order + 1)
        a, b, c = (standardised(x, self.loc, self.scale) for x in (lower, upper, centre))
        moments = self.family.central_moments(a, b, c, order)
        return [x * ball(self.scale**k) if k else x for k, x in enumerate(moments)]

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction | None = None) -> acb:
        """The logarithm of `ball_pdf`. It is -inf outside the support, and nan across a break."""
        loc, scale = ball(self.loc), ball(self.scale)
        y = (z - loc) / scale
        piece = self.family.piece(y.real if near is None else (near - self.loc) / self.scale)
        if piece is None:
            return acb(arb.nan())
        low, high = self.family.support
        if not low <= piece <= high:
            return acb(arb.neg_inf())
        return self.family.ball_log_pdf(y, analytic, piece) - scale.log()

    def ball_pdf(self, z: acb, analytic: bool, near: Fraction | None = None) -> acb:
        logarithm = self.ball_log_pdf(z, analytic, near)
        if logarithm.is_finite():
            return logarithm.exp()
        if logarithm.real < 0:
            return acb(0)
        if analytic or not z.imag.is_zero() or not self.certified:
            return acb(arb.nan())
        return acb(self.family.ball_peak().union(0) / ball(self.scale))

    @cached_property
    def _doubles(self) -> list[tuple[float, float, float]]:
        """For each anchor of the family and for 0: its place as a double, the rest, the scale."""
        loc, scale = float(nearest(self.loc)), float(nearest(self.scale))
        if not (abs(loc) < 1e300 and 1e-300 < scale < 1e300):
            raise InputError(f"{self.label} lies outside the range of doubles; change its units")
        places = map(self._placed, (*self.family.anchors, ZERO))
        return [(float(x), float(x - Fraction(float(x))), scale) for x in places]

    def _z(self, x: Array, anchor: int) -> Array:
        loc, rest, scale = self._doubles[anchor]
        z = x - loc if loc else x
        # At an end of the support, the double nearest to it must stand for it.
        if abs(rest) > 1e-14 * scale:
            z = z - rest
        return z if scale == 1 else z / scale

    def _x(self, z: Array, anchor: int = _LOC) -> Array:
        """The inverse of `_z`, in place."""
        loc, _, scale = self._doubles[anchor]
        if scale != 1:
            z *= scale
        if loc:
            z += loc
        return z

    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return self._x(self.family.draw(size, rng))

    def _log_pdf(self, x: Array) -> Array:
        found: Array = self.family.log_pdf(self._z(x, _LEFT))
        return found if self.scale == 1 else found - log_of(self.scale)

    def _cdf(self, x: Array) -> Array:
        return np.asarray(self.family.cdf(self._z(x, _LEFT)))

    def _sf(self, x: Array) -> Array:
        return np.asarray(self.family.sf(self._z(x, _RIGHT)))

    def _quantile(self, level: Array) -> Array:
        return self._x(np.array(self.family.quantile(level)), _LEFT)

    def _upper_quantile(self, level: Array) -> Array:
        return self._x(np.array(self.family.upper_quantile(level)), _RIGHT)


def standardised(x: Point, loc: Fraction, scale: Fraction) -> Point:
    """(x - loc) / scale, exactly unless x is a ball."""
    if isinstance(x, float):
        return x if math.isinf(x) else standardised(Fraction(x), loc, scale)
    if not loc and scale == 1:
        return x
    return (x - ball(loc)) / ball(scale) if isinstance(x, arb) else (x - loc) / scale
