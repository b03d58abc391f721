"""The families on a half line: gamma, exponential, Weibull, lognormal and Pareto."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

import numpy as np
import scipy  # its subpackages load on first use
from flint import acb, arb
from numpy.typing import NDArray

from ...numerics.balls import ball
from ...numerics.caching import cached_property
from ...numerics.floats import Array
from ...numerics.special import gamma_lower, gamma_upper
from ..points import ONE, ZERO
from .standard import HalfLine
from .symmetric import LOG_ROOT_2PI

# Shapes of the gamma law.
_STIRLING = 300
_LONG_SERIES = 10**5


def _power_of(exponent: Fraction, z: acb, analytic: bool) -> acb:
    """The logarithm of z^exponent."""
    return ball(exponent) * z.log(analytic=analytic) if exponent else acb(0)


def _inside(z: Array, log_density: Array) -> Array:
    return np.where((z < 0) | (z == np.inf), -np.inf, log_density)


class GeneralisedGamma(HalfLine):
    """The law of the Z for which Z^c has the gamma law of shape a."""

    a = c = ONE

    @cached_property
    def _exponent(self) -> Fraction:
        """That of z in the density."""
        return self.a * self.c - 1

    @cached_property
    def singularities(self) -> tuple[Fraction, ...]:
        return () if self.a == self.c == 1 else (ZERO,)

    @cached_property
    def peak(self) -> Fraction | None:
        return None if self.singularities else ONE

    def head(self, k: int, z: arb) -> arb:
        return gamma_lower(ball(self.a + k / self.c), z ** ball(self.c)) / ball(self.a).gamma()

    def tail(self, k: int, z: arb) -> arb:
        return gamma_upper(ball(self.a + k / self.c), z ** ball(self.c)) / ball(self.a).gamma()

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        rate = z if self.c == 1 else _power_of(self.c, z, analytic).exp()
        constant = ball(self.c).log() - ball(self.a).lgamma()
        return constant + _power_of(self._exponent, z, analytic) - rate


@dataclass(frozen=True)
class Gamma(GeneralisedGamma):
    a: Fraction
    name = "gamma"
    limits: ClassVar = {"a": ("1e-6", "1e6")}

    @cached_property
    def frame(self) -> tuple[Fraction, Fraction]:
        return self.a, Fraction(math.sqrt(self.a))

    @cached_property
    def exact_mean(self) -> Fraction | None:
        return self.a

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        if self.a < _STIRLING or not z.real > 0:
            return super().ball_log_pdf(z, analytic, near)
        # By the mean value theorem, since on a wide ball the two large terms would not cancel.
        slope = (ball(self._exponent) - z) / z
        return super().ball_log_pdf(z.mid(), analytic, near) + slope * (z - z.mid())

    def float_log_pdf(self, z: Array) -> Array:
        a = float(self.a)
        if a < _STIRLING:
            return _inside(z, scipy.special.xlogy(a - 1, z) - z - math.lgamma(a))
        # By Stirling's series, so that terms of size a log a need not cancel.
        gap = (z - a) / a
        logarithm = np.where(gap < -0.5, np.log(z) - math.log(a), np.log1p(gap))
        at_mean = -math.log(a) / 2 - LOG_ROOT_2PI - 1 / (12 * a) + 1 / (360 * a**3)
        return _inside(z, at_mean + (a - 1) * (logarithm - gap) - gap)

    def _cut_short(self, z: Array) -> NDArray[np.bool_] | np.bool_:
        """Where SciPy's series for the lower tail would need more than its 2000 terms."""
        a = float(self.a)
        return (z > 0.9 * a) & (z < a - 4 * math.sqrt(a)) if a > _LONG_SERIES else np.False_

    def _cdf_over_pdf(self, z: Array) -> Array:
        a = float(self.a)
        return z / a * scipy.special.hyp1f1(1, a + 1, z)

    def float_cdf(self, z: Array) -> Array:
        found: Array = np.asarray(scipy.special.gammainc(float(self.a), np.maximum(z, 0)), float)
        if (far := self._cut_short(z)).any():
            found[far] = np.exp(self.float_log_pdf(z[far])) * self._cdf_over_pdf(z[far])
        return found

    def float_sf(self, z: Array) -> Array:
        found: Array = np.asarray(scipy.special.gammaincc(float(self.a), np.maximum(z, 0)), float)
        if (far := self._cut_short(z)).any():
            found[far] = 1 - self.float_cdf(z[far])
        return found

    def float_quantile(self, level: Array) -> Array:
        z: Array = np.asarray(scipy.special.gammaincinv(float(self.a), level), float)
        if (far := self._cut_short(z)).any():  # one step of Newton's method on the log of the cdf
            ratio = self._cdf_over_pdf(z[far])
            z[far] -= ratio * (self.float_log_pdf(z[far]) + np.log(ratio) - np.log(level[far]))
        return z

    def float_upper_quantile(self, level: Array) -> Array:
        return np.asarray(scipy.special.gammainccinv(float(self.a), level), float)

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.standard_gamma(float(self.a), size)


@dataclass(frozen=True)
class Weibull(GeneralisedGamma):
    c: Fraction
    name = "weibull_min"
    limits: ClassVar = {"c": ("1e-2", "1e4")}

    @cached_property
    def frame(self) -> tuple[Fraction, Fraction]:
        return ONE, min(ONE, 1 / self.c)

    @cached_property
    def exact_mean(self) -> Fraction | None:
        return Fraction(math.factorial(self.c.denominator)) if self.c.numerator == 1 else None

    def float_log_pdf(self, z: Array) -> Array:
        c = float(self.c)
        return _inside(z, math.log(c) + scipy.special.xlogy(c - 1, z) - z**c)

    def float_cdf(self, z: Array) -> Array:
        return -np.expm1(-(np.maximum(z, 0) ** float(self.c)))

    def float_sf(self, z: Array) -> Array:
        return np.exp(-(np.maximum(z, 0) ** float(self.c)))

    def float_quantile(self, level: Array) -> Array:
        return (-np.log1p(-level)) ** float(1 / self.c)

    def float_upper_quantile(self, level: Array) -> Array:
        return (-np.log(level)) ** float(1 / self.c)

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        x = rng.standard_exponential(size)
        return x if self.c == 1 else np.power(x, float(1 / self.c), out=x)


@dataclass(frozen=True)
class Exponential(Weibull):
    name = "expon"
    limits: ClassVar = {}


@dataclass(frozen=True)
class Lognormal(HalfLine):
    s: Fraction
    name = "lognorm"
    limits: ClassVar = {"s": ("1e-9", "30")}

    @cached_property
    def frame(self) -> tuple[Fraction, Fraction]:
        return ONE, min(ONE, self.s)

    def _share(self, k: int, z: arb, sign: int) -> arb:
        # Weighting by x^k moves the mean of log x to k s^2.
        s = ball(self.s)
        share = 1 if z.is_zero() else (sign * (z.log() / s - k * s) / arb(2).sqrt()).erfc() / 2
        return ball((k * self.s) ** 2 / 2).exp() * share

    def head(self, k: int, z: arb) -> arb:
        return self._share(k, z, -1)

    def tail(self, k: int, z: arb) -> arb:
        return self._share(k, z, 1)

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        s, y = ball(self.s), z.log(analytic=analytic)
        return -y * (1 + y / (2 * s * s)) - (2 * arb.pi() * s * s).log() / 2

    def _score(self, z: Array) -> Array:
        return np.log(np.maximum(z, 0)) / float(self.s)

    def float_log_pdf(self, z: Array) -> Array:
        s, y = float(self.s), self._score(z)
        return -y * (s + y / 2) - math.log(s) - LOG_ROOT_2PI

    def float_cdf(self, z: Array) -> Array:
        return scipy.special.ndtr(self._score(z))

    def float_sf(self, z: Array) -> Array:
        return scipy.special.ndtr(-self._score(z))

    def float_quantile(self, level: Array) -> Array:
        return np.exp(float(self.s) * scipy.special.ndtri(level))

    def float_upper_quantile(self, level: Array) -> Array:
        return np.exp(-float(self.s) * scipy.special.ndtri(level))

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        x = rng.normal(0, float(self.s), size)
        return np.exp(x, out=x)


@dataclass(frozen=True)
class Pareto(HalfLine):
    b: Fraction
    name = "pareto"
    start = ONE
    anchors = ONE, ONE
    singularities = ()
    limits: ClassVar = {"b": ("1e-3", "1e9")}

    @cached_property
    def tail_index(self) -> Fraction | float:
        return self.b

    @cached_property
    def frame(self) -> tuple[Fraction, Fraction]:
        return 1 + 1 / self.b, 1 / self.b

    @cached_property
    def exact_mean(self) -> Fraction | None:
        return self.b / (self.b - 1) if self.b > 1 else None

    def head(self, k: int, z: arb) -> arb:
        if k == self.b:
            return k * z.log()
        return ball(self.b / (k - self.b)) * (ball(k - self.b) * z.log()).expm1()

    def tail(self, k: int, z: arb) -> arb:
        return ball(self.b / (self.b - k)) * z ** ball(k - self.b)

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        return ball(self.b).log() + _power_of(-self.b - 1, z, analytic)

    @cached_property
    def peak(self) -> Fraction | None:
        return self.b

    def float_log_pdf(self, z: Array) -> Array:
        return _inside(z, math.log(self.b) - float(self.b + 1) * np.log1p(z))

    def float_cdf(self, z: Array) -> Array:
        return -np.expm1(-float(self.b) * np.log1p(np.maximum(z, 0)))

    def float_sf(self, z: Array) -> Array:
        return np.exp(-float(self.b) * np.log1p(np.maximum(z, 0)))

    def float_quantile(self, level: Array) -> Array:
        return np.expm1(np.log1p(-level) / -float(self.b))

    def float_upper_quantile(self, level: Array) -> Array:
        return np.expm1(np.log(level) / -float(self.b))

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        x = rng.exponential(float(1 / self.b), size)
        return np.exp(x, out=x)
