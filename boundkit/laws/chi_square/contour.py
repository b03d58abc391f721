"""The tail of Q = Σ wᵢ χ²(kᵢ), by inverting its moment generating function along a contour.

P(Q > x) is the integral of exp(φ(t))/(2πi), where φ(t) = -Σ (kᵢ/2) log(1 - twᵢ) - tx/2 - log t,
upwards along any line with 0 < Re t < 1/max w. Through the saddle point of φ the integrand has the
size of the answer, so nothing cancels however far out x is. Bent into a hyperbola, the line also
makes the integrand decay fast, and the trapezoidal rule then converges geometrically.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import AccuracyError
from ...numerics.floats import Array
from ...numerics.search import crossing, logistic

_BEND = math.tan(math.pi / 8)  # half-way between vertical and 45°, where a Gaussian stops decaying
_STEPS = (1 / 14, 1 / 28, 1 / 56, 1 / 112, 1 / 224)
_LONGEST = 300  # of the hyperbola's parameter
_SERIES_RADIUS, _SERIES_TERMS = 0.1, 16
_MOST_CELLS = 2**18
_FARTHEST = 600.0


@dataclass(frozen=True)
class LogTail:
    """log P(Q > x) = `log` - x/2 if `far`, and otherwise `log`. Keeping x apart saves digits."""

    log: float
    far: bool
    hazard: float  # the density over the tail
    error: float  # an estimate, for `log`


@dataclass(frozen=True)
class Saddle:
    """φ at a real t. Slopes are in units of `unit`, the distance to the nearest singularity."""

    t: float
    gap: float
    unit: float
    slopes: Array  # wᵢ/(1 - twᵢ)
    mean: float  # the x for which t is the saddle point


class WeightedSum:
    """Q in units of `scale`, which makes the largest of its nonzero weights 1 or negative."""

    def __init__(self, weights: Array, df: Array) -> None:
        self.capped = bool(weights.max() > 0)
        self.scale = float(weights.max() if self.capped else -weights.min())
        self.weights: Array = weights[weights != 0] / self.scale
        self.df, self._large = df[weights != 0], self.weights > 0.5

    def _tilt(self, p: float) -> Saddle:
        t, gap = logistic(p) if self.capped else (math.exp(p), math.inf)
        slopes = self.weights / self._factors(t, gap)
        unit = min(t, gap)
        return Saddle(t, gap, unit, unit * slopes, float(self.df @ slopes) - 2 / t)

    def _factors(self, t: float, gap: float) -> Array:
        factors = 1 - t * self.weights
        factors[self._large] = gap + t * (1 - self.weights[self._large])
        return factors

    def _log_det(self, at: Saddle) -> tuple[float, float]:
        """-Σ kᵢ log(1 - twᵢ), and the sum of the sizes of its terms."""
        products = at.t * self.weights
        logs = np.log1p(-products.clip(max=0.5))
        near = products > 0.5
        logs[near] = np.log(self._factors(at.t, at.gap)[near])
        return -float(self.df @ logs), float(self.df @ np.abs(logs))

    def _width(self, at: Saddle) -> float:
        """1/sqrt(φ''), in the tilt's unit."""
        return 1 / math.sqrt(float(self.df @ at.slopes**2) / 2 + (at.unit / at.t) ** 2)

    def rough_quantile(self, log_delta: float) -> float:
        """The x at which the saddle-point approximation to the tail is delta."""

        def miss(p: float) -> float:
            at = self._tilt(p)
            peak = (self._log_det(at)[0] - at.t * at.mean) / 2
            spread = self._width(at) * at.unit / at.t / math.sqrt(2 * math.pi)
            return math.asinh(log_delta - peak - math.log(spread))

        return self._tilt(crossing(miss, 0.0, -_FARTHEST, _FARTHEST)).mean

    def tail(self, x: float) -> LogTail:
        """P(Q > x), for an x that Q can exceed. It is best for a tail below about 1/2."""

        def miss(p: float) -> float:
            at = self._tilt(p)
            return math.asinh((at.mean - x) * at.unit * self._width(at))

        at = self._tilt(crossing(miss, 0.0, -_FARTHEST, _FARTHEST))
        log_det, size = self._log_det(at)
        far = at.gap < 0.5
        linear = at.gap * x / 2 if far else -at.t * x / 2
        integral, density, error = self._integrate(at, x)
        log = log_det / 2 + linear + math.log(integral * at.unit / at.t)
        rounding = 4e-16 * (size + abs(linear))
        return LogTail(log, far, at.t / 2 * density / integral, error + rounding + 2e-14)

    def _integrate(self, at: Saddle, x: float) -> tuple[float, float, float]:
        """The integrals for the tail and the density, and the first one's relative error."""
        # With weights of both signs, the integrand may decay only to the left.
        for bend in (_BEND, -_BEND, 0.0):
            for step in _STEPS:
                if (nodes := self._nodes(at, x, bend, step)) is None:
                    break
                terms, ratios = nodes
                terms[0] /= 2
                fine, coarse = terms.imag.sum(), 2 * terms[::2].imag.sum()
                # Halving the step squares the error.
                if fine > 0 and (change := abs(coarse / fine - 1)) < 1e-8:
                    error = 1e-5 * change + 1e-15 * np.abs(terms).sum() / fine
                    weight = step / math.pi
                    return weight * fine, weight * (terms * ratios).imag.sum(), float(error)
        raise AccuracyError("the chi-square tail did not converge for these weights")

    def _nodes(self, at: Saddle, x: float, bend: float, step: float) -> tuple[Any, Any] | None:
        """The integrand and t/t₀ along half the hyperbola; None if the integrand does not decay."""
        width, per_block = self._width(at), 2 * round(1 / step)
        terms, ratios = [], []
        for first in range(0, round(_LONGEST / step), per_block):
            u = step * np.arange(first, first + per_block)
            z = width * (bend * (np.cosh(u) - 1) + 1j * np.sinh(u))
            ratio = 1 + z * (at.unit / at.t)
            exponent = self._exponent(at, z, x)
            term = np.exp(exponent.real.clip(max=50) + 1j * exponent.imag) / ratio
            term *= width * (bend * np.sinh(u) + 1j * np.cosh(u))
            small = np.abs(term) < 1e-18 * width
            end = int(small.argmax()) + 1 if small.any() else per_block
            if np.abs(term[:end]).max() > 100 * width:
                return None
            terms.append(term[:end])
            ratios.append(ratio[:end])
            if small.any():
                return np.concatenate(terms), np.concatenate(ratios)
        return None

    def _exponent(self, at: Saddle, z: Any, x: float) -> Any:
        """-Σ (kᵢ/2) log(1 - z·slopeᵢ) - z·unit·x/2. Small slopes enter by a power series."""
        reach = float(np.abs(z).max())
        small = np.abs(at.slopes) * reach < _SERIES_RADIUS
        scaled, powers = at.slopes[small] * reach, self.df[small] / 2
        coefficients = []
        for order in range(1, _SERIES_TERMS + 1):
            powers = powers * scaled
            coefficients.append(powers.sum() / order)
        # The two linear terms nearly cancel, so they are combined before the contour's points.
        coefficients[0] -= reach * at.unit * x / 2
        total = np.polyval([*reversed(coefficients), 0], z / reach)
        slopes, halves = at.slopes[~small], self.df[~small] / 2
        rows = max(_MOST_CELLS // len(z), 1)
        for first in range(0, len(slopes), rows):
            part = slice(first, first + rows)
            a, b = np.outer(slopes[part], z.real), np.outer(slopes[part], z.imag)
            total -= halves[part] @ np.log1p(a * (a - 2) + b * b) / 2
            total += 1j * (halves[part] @ np.arctan2(b, 1 - a))
        return total
