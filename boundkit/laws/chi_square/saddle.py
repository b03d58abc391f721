"""The tail of Q = Σ wᵢ χ²(2hᵢ), by inverting its moment generating function.

Take any θ above 0 and every weight, and put sᵢ = wᵢ/(θ - wᵢ) and ξ = x/(2θ). Then P(Q > x) is
Chernoff's bound exp(-ξ) Π (1 + sᵢ)^hᵢ, times Im ∫ exp(-ξz) Π (1 - sᵢz)^(-hᵢ) dz/(π(1 + z)) from 0
to i∞. If θ makes 0 a saddle point, nothing cancels however far out x is.
"""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np
from flint import arb

from ...errors import AccuracyError
from ...numerics import rounded
from ...numerics.balls import ball
from ...numerics.floats import Array
from ...numerics.search import crossing
from .contour import Contour, descent

_FARTHEST = 330.0  # of log(gap)


class WeightedSum:
    """Q in units of `scale`, a power of two. θ is `top + gap`, which keeps a tiny gap's digits."""

    def __init__(self, weights: Array, df: Array) -> None:
        largest, least = float(weights.max()), float(weights.min())
        if 0 < largest < -least * 1e-140:
            raise AccuracyError("the positive weights are below 1e-140 times the negative ones")
        power = math.frexp(largest if largest > 0 else least)[1]
        order = np.argsort(weights)
        order = order[weights[order] != 0]
        self.scale = Fraction(2) ** power
        self.weights, self.h = np.ldexp(weights[order], -power), df[order] / 2
        self.top = max(float(self.weights[-1]), 0.0)

    def slopes(self, gap: float) -> Array:
        """The sᵢ, each to a share of 3 units."""
        return np.asarray(self.weights / (gap + (self.top - self.weights)))

    def _saddle(self, p: float) -> tuple[float, float, float]:
        """At the gap eᵖ: θ, the ξ for which 0 is the saddle point, and the width of the peak."""
        s = self.slopes(gap := math.exp(p))
        return self.top + gap, float(self.h @ s) - 1, 1 / math.hypot(math.sqrt(self.h @ s**2), 1)

    def rough_quantile(self, log_delta: float) -> float:
        """The x at which the saddle-point approximation to the tail is delta."""
        weights, h = self.weights, self.h

        def miss(p: float) -> float:
            (theta, xi, width), s = self._saddle(p), self.slopes(math.exp(p))
            logs = np.log1p(s.clip(-0.5))
            logs[s < -0.5] = np.log(theta / (theta - weights[s < -0.5]))
            return math.asinh(h @ logs - xi + math.log(width / math.sqrt(math.tau)) - log_delta)

        theta, xi, _ = self._saddle(crossing(miss, 0.0, -_FARTHEST, _FARTHEST, within=1e-12))
        return 2 * theta * xi

    def near(self, x: float) -> Tilt:
        """The integral that suits this x."""

        def miss(p: float) -> float:
            theta, xi, width = self._saddle(p)
            return math.asinh(min(max((x / theta / 2 - xi) * width, -1e300), 1e300))

        p = crossing(miss, 0.0, -_FARTHEST, _FARTHEST, within=1e-12)
        return Tilt(self, math.exp(p), x if abs(p) < _FARTHEST else None)


class Tilt:
    """One θ, and a contour for points near x. Without an x, there is only Chernoff's bound."""

    def __init__(self, law: WeightedSum, gap: float, x: float | None) -> None:
        s, theta = law.slopes(gap), law.top + gap
        terms = law.h * rounded.log(theta / (gap + (law.top - law.weights)), s)
        share = rounded.LOG_ERROR + (rounded.depth(len(s)) + 2) * rounded.UNIT
        error = share * float(np.abs(terms).sum()) + 1e-100
        self.log_product = arb(float(rounded.tree_sum(terms)), error)
        self.theta, self.x, self.contour = arb(law.top) + gap, x, None
        if x is not None:
            # The contour works with z in a unit that keeps every slope at most 1.
            self.unit = math.ldexp(1, -math.frexp(max(float(s[-1]), 1))[1])
            s, h = np.append(s, -1) * self.unit, np.append(law.h, 1)
            self.contour = Contour(s, h, descent(s, h, x / theta / 2 * self.unit))

    def suits(self, x: float) -> bool:
        """Whether the contour loses little accuracy at this x."""
        if self.contour is None or self.x is None:
            return False
        return abs((x - self.x) * self.unit * self.contour.end) < 3 * float(self.theta)

    def tail(self, x: Fraction | float) -> tuple[arb, float]:
        """P(Q > x), and about the density over it, which is nan if the tail is not settled."""
        xi = ball(x) / (2 * self.theta)
        chernoff = (self.log_product - xi).exp()
        if self.contour is not None:
            integral, bare = self.contour.integral(float(xi * self.unit))
            if integral > 0:
                hazard = bare / float(2 * self.theta * integral)
                return chernoff * integral * self.unit / arb.pi(), hazard
        return chernoff.union(0), math.nan
