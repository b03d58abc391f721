"""Certified lower bounds on the tail of a sum of independent squares, by convolution in doubles.

Every term is positive, so rounding costs a bounded share, which `DOWN` takes off at each step.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np
from flint import arb
from numpy.typing import NDArray

from ....numerics.binomial import masses_below
from ....numerics.floats import Array
from ....precision import workprec
from .frame import DOWN

_LEAST_DELTA = 1e-250  # far above all that underflow can add to a mass
MOST_EVENTS = 10**5  # the mean of a count whose masses are listed
MOST_DOUBLINGS = 12
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True, eq=False)
class Minorant:
    """Part of the mass of a variable that is not negative, moved down to `values`."""

    values: Array
    masses: Array

    @classmethod
    def rising(cls, values: Array, masses: Array) -> Minorant:
        """From values in any order."""
        order = np.argsort(values, kind="stable")
        return cls(values[order], masses[order])

    @classmethod
    def from_tails(cls, values: Array, above: Array) -> Minorant:
        """From lower bounds on the chance of reaching each value."""
        above = np.minimum.accumulate(np.fmax(above, 0))
        return cls(values, -np.diff(above, append=0) * DOWN)

    def __mul__(self, factor: float) -> Minorant:
        return Minorant(self.values * (factor * DOWN), self.masses)

    def times(self, other: Minorant) -> Minorant:
        """The product with an independent variable, on a grid."""
        values = np.outer(self.values, other.values).ravel() * DOWN
        masses = np.outer(self.masses, other.masses).ravel() * DOWN
        return _on_grid(values, masses, values.min(), np.ptp(values) / 4096 or 1.0)

    def quantile(self, delta: float) -> float:
        """The largest value that is surely reached with probability above delta, or else 0."""
        above = np.cumsum(self.masses[::-1]) * DOWN
        place = np.searchsorted(above, delta, side="right")
        return float(self.values[-1 - place]) if place < len(above) else 0.0


def _on_grid(values: Array, masses: Array, low: float, step: float) -> Minorant:
    cells = np.bincount(((values - low) * (DOWN / step)).astype(np.intp), masses)
    return Minorant((low + step * np.arange(len(cells))) * DOWN, np.asarray(cells * DOWN))


ZERO = Minorant(np.zeros(1), np.ones(1))


@dataclass(frozen=True)
class SumGrid:
    """Sums that are resolved to this many `cells`, down to a tail somewhat below `delta`."""

    delta: float
    cells: int = 2048

    @classmethod
    def of(cls, delta: Fraction) -> SumGrid:
        """What is reached with a probability above a larger δ serves a smaller one too."""
        return cls(max(float(delta) / DOWN, _LEAST_DELTA))

    @property
    def level(self) -> float:
        """The logarithm of one over the least tail that matters."""
        return 10 - math.log(self.delta)

    def rounded(self, *terms: Minorant) -> list[Minorant]:
        """The terms on grids of one step, with their least values dropped and their largest cut."""
        cut = []
        for x in terms:
            first = min(int(np.searchsorted(np.cumsum(x.masses), _NEGLIGIBLE)), len(x.masses) - 1)
            top = max(x.quantile(self.delta / 1000), x.values[first])
            cut.append((np.minimum(x.values[first:], top), x.masses[first:]))
        step = max(sum(values[-1] - values[0] for values, _ in cut) / self.cells, 1e-300)
        return [_on_grid(values, masses, values[0], step) for values, masses in cut]

    def add(self, x: Minorant, y: Minorant) -> Minorant:
        """The sum of two independent variables."""
        if x is ZERO or y is ZERO:
            return y if x is ZERO else x
        x, y = self.rounded(x, y)
        values = np.r_[x.values + y.values[0], x.values[-1] + y.values[1:]] * DOWN
        return Minorant(values, np.convolve(x.masses, y.masses) * DOWN)

    def doubled(self, powers: list[Minorant], k: int) -> Minorant:
        """The sum of 2ᵏ copies of `powers[0]`. The list keeps those that were found."""
        while len(powers) <= k:
            powers.append(self.add(powers[-1], powers[-1]))
        return powers[k]

    def copies(self, x: Minorant, count: int) -> Minorant:
        """The sum of that many independent copies."""
        total, powers = ZERO, [x]
        for k in range(count.bit_length()):
            total = self.add(total, self.doubled(powers, k) if count >> k & 1 else ZERO)
        return total

    def weighted(
        self, powers: list[Minorant], weights: Array, count: NDArray[np.int64]
    ) -> Minorant:
        """Σ weightⱼ·Wⱼ, for copies of a W with mean 1 and variance at most 2.

        Blocks of the first weights are convolved, and Cantelli's inequality bounds the others.
        """
        total, done, ends = ZERO, 0, np.cumsum(count)
        left = count.astype(float)
        for _ in range(self.cells // 128 + 2):
            if not left @ weights or (left @ weights) ** 2 > 500 * self.level * (left @ weights**2):
                break  # what is left hardly varies
            first = int(np.searchsorted(ends, done, side="right"))
            least = np.minimum.accumulate(weights[first:])
            alike = int(ends[first + np.count_nonzero(least >= 0.85 * least[0]) - 1]) - done
            k = min(alike.bit_length() - 1, MOST_DOUBLINGS)
            done += 2**k
            weight = least[np.searchsorted(ends, done) - first]
            total = self.add(total, self.doubled(powers, k) * weight)
            left = np.clip(ends - done, 0, count).astype(float)
        if not (mean := left @ weights * DOWN):
            return total
        # P(sum ≥ mean - t·sd) ≥ t²/(1 + t²), at t = √(i/(64 - i)).
        i, sd = np.arange(63.0, 0, -1), math.sqrt(2 * left @ weights**2 + 1e-300) / DOWN
        values = np.r_[0, np.maximum(mean - np.sqrt(i / (64 - i)) * sd, 0)] * DOWN
        return self.add(total, Minorant(values, np.full(64, 1 / 64)))

    def deviation(self, n: int | None, mean: float, centre: float) -> Minorant:
        """(K - centre)², for a binomial K, or a Poisson one if n is None."""
        k, masses = masses_below(n, mean, self.level)
        return Minorant.rising(
            np.maximum(np.abs(k - centre) - 1e-14 * centre, 0) ** 2 * DOWN, masses
        )

    def signs(self, n: int) -> Minorant:
        """S²/n, for a sum S of n signs. For a large n, Tusnády's inequality compares it with Z²."""
        if n <= 2 * MOST_EVENTS:
            return self.deviation(n, n / 2, n / 2) * (4 / n)
        z = normal_square()
        root = np.sqrt(z.values) * DOWN - (2 + z.values / 4) / math.sqrt(n) / DOWN
        return Minorant(np.maximum(root, 0) ** 2 * DOWN, z.masses)


@cache
def normal_square() -> Minorant:
    """Z², for a standard normal Z. The steps in Z are finest where most of the mass is."""
    z = np.r_[np.arange(0, 3, 1 / 128), np.arange(3, 9, 1 / 32), np.arange(9, 35, 1 / 8)]
    with workprec(64):
        tails = [(x / arb(2).sqrt()).erfc() for x in z.tolist()]
        masses = [float((a - b).lower()) for a, b in zip(tails, [*tails[1:], 0], strict=True)]
    return Minorant(z * z, np.array(masses) * DOWN)
