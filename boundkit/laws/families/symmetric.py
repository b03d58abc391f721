"""The symmetric families: normal, Student's t, Cauchy, Laplace and uniform."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import ClassVar

import numpy as np
import scipy  # its subpackages load on first use
from flint import acb, arb, ctx

from ...numerics.balls import ball, fraction, power
from ...numerics.caching import cached_property
from ...numerics.floats import Array
from ...numerics.special import gamma_lower, gamma_upper
from ...precision import workprec
from ..points import ONE, ZERO, Point, clamped, surely_ordered
from .standard import Even, StandardLaw

LOG_ROOT_2PI = math.log(2 * math.pi) / 2
_FAR = 10**6  # well beyond it, Arb's erfc gives only a bound


@dataclass(frozen=True)
class Normal(Even):
    name = "norm"
    peak = ONE

    def head(self, k: int, z: arb) -> arb:
        if k == 0:
            return (z / arb(2).sqrt()).erf() / 2
        return gamma_lower(arb(k + 1) / 2, z * z / 2) * self._factor(k)

    def tail(self, k: int, z: arb) -> arb:
        if k == 0:
            if z > _FAR:
                return gamma_upper(arb(0.5), z * z / 2) / (2 * arb.pi().sqrt())
            return (z / arb(2).sqrt()).erfc() / 2
        density = (-z * z / 2).exp() * self._factor(1)
        return density if k == 1 else z * density + self.tail(0, z)

    @staticmethod
    def _factor(k: int) -> arb:
        return (arb(2) ** (k - 2) / arb.pi()).sqrt()

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        return -(z * z + (2 * arb.pi()).log()) / 2

    def float_log_pdf(self, z: Array) -> Array:
        return -0.5 * z * z - LOG_ROOT_2PI

    def float_sf(self, z: Array) -> Array:
        return scipy.special.ndtr(-z)

    def float_upper_quantile(self, level: Array) -> Array:
        return 0.0 - scipy.special.ndtri(level)

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.standard_normal(size)


@lru_cache(maxsize=64)
def _student(top: int, bottom: int, bits: int) -> tuple[arb, arb]:
    """df = top/bottom and the log density at 0, at the working precision `bits`."""
    df = arb(top) / bottom
    return df, ((df + 1) / 2).lgamma() - (df / 2).lgamma() - (df * arb.pi()).log() / 2


@dataclass(frozen=True)
class Student(Even):
    df: Fraction
    name = "t"
    limits: ClassVar = {"df": ("1e-3", "1e6")}
    peak = ONE

    @cached_property
    def tail_index(self) -> Fraction | float:
        return self.df

    def head(self, k: int, z: arb) -> arb:
        far = k < self.df and z > 2
        return self.tail(k, arb(0)) - self.tail(k, z) if far else self._series(k, z)

    def _series(self, k: int, z: arb) -> arb:
        df, log_peak = _student(*self.df.as_integer_ratio(), ctx.prec)
        a, b = ball((self.df + 1) / 2), arb(k + 1) / 2
        # Arb must be told of whole differences, which it cannot see in inexact parameters.
        whole = (self.df - k) % 2 == 0
        series = (-z * z / df).hypgeom_2f1(a, b, b + 1, ab=whole, bc=True)
        return log_peak.exp() * z ** (k + 1) / (k + 1) * series

    def tail(self, k: int, z: arb) -> arb:
        df, log_peak = _student(*self.df.as_integer_ratio(), ctx.prec)
        a, b = ball((self.df - k) / 2), arb(k + 1) / 2
        factor = log_peak.exp() * df**b / 2
        if z.is_zero():
            return factor * (a.lgamma() + b.lgamma() - (a + b).lgamma()).exp()
        if z < 1:
            return self.tail(k, arb(0)) - self._series(k, z)
        if k == 1 or self.df < 8 * ctx.prec:
            return factor * (df / (df + z * z)).beta_lower(a, b)
        # At so large a df, Arb takes milliseconds over the incomplete beta function.
        w = z * z / df
        integrand = (log_peak - (df + 1) / 2 * w.log1p()).exp() * z**k
        if not z * z > 2 * ctx.prec:
            with workprec(ctx.prec + 2 * math.ceil(fraction(z * z)) + 30):  # for what cancels
                at_middle = self.tail(k, arb(0)) - self._series(k, z.mid())
            return at_middle + integrand * arb(0, z.rad())
        # The series of E (1 + T/w)^(b - 1) for T ~ Beta(1, a), which errs by under its next term.
        term, series, j = (b - 1) / (a + 1) / w, arb(1), 1
        while term.abs_upper() > arb((1, -ctx.prec)) and j < ctx.prec:
            series, term, j = series + term, term * (b - 1 - j) / (a + 1 + j) / w, j + 1
        return integrand * (df + z * z) / (2 * a * z) * (series + arb(0, term.abs_upper()))

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        df, log_peak = _student(*self.df.as_integer_ratio(), ctx.prec)
        return log_peak - (df + 1) / 2 * _log_one_plus_square(z / df.sqrt(), analytic)

    def float_log_pdf(self, z: Array) -> Array:
        df = float(self.df)
        y = np.abs(z) / math.sqrt(df)
        logarithm = np.log1p(y * y)
        if (far := y > 1e150).any():
            logarithm[far] = 2 * np.log(y[far])
        peak = scipy.special.poch(df / 2, 0.5) / math.sqrt(df * math.pi)
        return math.log(peak) - (df + 1) / 2 * logarithm

    def float_sf(self, z: Array) -> Array:
        df, size = float(self.df), np.abs(z)
        if df == 1:  # SciPy's formula for this case loses half its digits near 0
            return Cauchy().float_sf(z)
        beyond = scipy.special.stdtr(df, -size)
        if (far := (size > 1e100) & np.isfinite(z)).any():  # SciPy squares z
            beyond[far] = np.exp(self.float_log_pdf(size[far]) + np.log(size[far] / df))
        return np.where(z < 0, 1 - beyond, beyond)

    def float_upper_quantile(self, level: Array) -> Array:
        # SciPy's own inverse fails in the far tail, where the power law is exact in doubles.
        df = float(self.df)
        z = np.exp(
            (self.float_log_pdf(np.zeros(1)) + (df - 1) / 2 * math.log(df) - np.log(level)) / df
        )
        near = z < 1e9 * max(df, 1.0)
        twice = 2 * level[near]
        outer = scipy.special.betaincinv(df / 2, 0.5, twice)
        inner = scipy.special.betainccinv(0.5, df / 2, twice)
        z[near] = np.sqrt(df * inner / outer)
        return z

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.standard_t(float(self.df), size)


def _log_one_plus_square(z: acb, analytic: bool) -> acb:
    if abs(z) < 0.5:
        return (z * z).log1p()
    # As two factors, since the square of a wide ball would reach the branch cut.
    return (1 + 1j * z).log(analytic=analytic) + (1 - 1j * z).log(analytic=analytic)


@dataclass(frozen=True)
class Cauchy(Even):
    name = "cauchy"
    peak = ONE
    tail_index = ONE

    def head(self, k: int, z: arb) -> arb:
        return (z.atan(), (z * z).log1p() / 2, z - z.atan())[k] / arb.pi()

    def tail(self, k: int, z: arb) -> arb:
        return arb.atan2(arb(1), z) / arb.pi()

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        return -arb.pi().log() - _log_one_plus_square(z, analytic)

    def float_log_pdf(self, z: Array) -> Array:
        return np.asarray(-math.log(math.pi) - 2 * np.log(np.hypot(1.0, z)))

    def float_sf(self, z: Array) -> Array:
        return np.asarray(np.arctan2(1.0, z) / np.pi)

    def float_upper_quantile(self, level: Array) -> Array:
        return np.where(level < 0.25, 1 / np.tan(np.pi * level), np.tan(np.pi * (0.5 - level)))

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.standard_cauchy(size)


@dataclass(frozen=True)
class Laplace(Even):
    name = "laplace"
    peak = ONE
    breaks = (ZERO,)

    def head(self, k: int, z: arb) -> arb:
        return gamma_lower(arb(k + 1), z) / 2

    def tail(self, k: int, z: arb) -> arb:
        return (arb(1), z + 1, z * (z + 2) + 2)[k] * (-z).exp() / 2

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        return (-z if near > 0 else z) - arb.const_log2()

    def float_log_pdf(self, z: Array) -> Array:
        return -np.abs(z) - math.log(2)

    def float_sf(self, z: Array) -> Array:
        beyond = np.exp(-np.abs(z)) / 2
        return np.where(z < 0, 1 - beyond, beyond)

    def float_upper_quantile(self, level: Array) -> Array:
        return 0.0 - np.log(2 * level)

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.laplace(size=size)


@dataclass(frozen=True)
class Uniform(StandardLaw):
    name = "uniform"
    peak = ONE
    anchors = support = ZERO, ONE
    frame = ONE / 2, ONE / 4
    symmetry = ONE / 2

    def moments(self, lower: Point, upper: Point, order: int) -> list[arb]:
        a, b = clamped(lower, ZERO, ONE), clamped(upper, ZERO, ONE)
        if surely_ordered(b, a):
            return [arb(0)] * (order + 1)
        ks = range(1, order + 2)
        if isinstance(a, Fraction) and isinstance(b, Fraction):
            return [ball((b**k - a**k) / k) for k in ks]
        return [(power(ball(b), k) - power(ball(a), k)).nonnegative_part() / k for k in ks]

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        return acb(0)

    def float_log_pdf(self, z: Array) -> Array:
        return np.where((z < 0) | (z > 1), -np.inf, 0.0 * z)

    def float_cdf(self, z: Array) -> Array:
        return np.clip(z, 0, 1)

    def float_sf(self, z: Array) -> Array:
        return np.clip(0.0 - z, 0, 1)

    def float_quantile(self, level: Array) -> Array:
        return level

    def float_upper_quantile(self, level: Array) -> Array:
        return -level

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.random(size)
